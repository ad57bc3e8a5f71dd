"""The reference cases, over HTTP. Their values come from textbooks and independent programs."""

from math import sqrt

import pytest
from pytest import approx  # noqa: PT013
from sklearn.datasets import load_breast_cancer, load_iris

from tests.support.client import LI_HANG, WAIT, XOR, bundled, ok

TWO_POINTS = {"features": [[1, 1], [-1, -1]], "labels": [1, -1]}
AND = {"features": [[0, 0], [0, 1], [1, 0], [1, 1]], "labels": [-1, -1, -1, 1]}


def check_bound(bound, radius_squared, margin, value):
    assert bound["separable"] is True
    assert bound["radius"] ** 2 == approx(radius_squared, rel=1e-8)
    assert bound["margin"] == approx(margin, rel=1e-8)
    assert bound["margin"] <= bound["margin_upper"] == approx(margin, rel=1e-8)
    assert bound["bound"] == approx(value, rel=1e-8)
    assert (bound["applies"], bound["holds"], bound["witness"]) == (True, True, None)


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("dataset", "fit_bias", "result", "figures"),
    [
        (TWO_POINTS, False, (1, 2, [1, 1], 0), (2, sqrt(2), 1)),
        (TWO_POINTS, True, (1, 2, [1, 1], 1), (3, sqrt(2), 1.5)),
        (
            {"features": [[2, 1], [-2, -1]], "labels": [1, -1]},
            True,
            (1, 2, [2, 1], 1),
            (6, sqrt(5), 1.2),
        ),
        (LI_HANG, True, (7, 6, [1, 1], -3), (26, 0.471404521, 117)),
        (AND, True, (18, 9, [3, 2], -4), (3, 0.242535625, 51)),
        (
            {"features": [[3], [4]], "labels": [-1, 1]},
            True,
            (53, 31, [2], -7),
            (17, 0.137360564, 901),
        ),
    ],
)
def test_small_separable_cases_give_the_known_weights_and_bound(
    api, dataset, fit_bias, result, figures
):
    run = api.train(dataset, fit_bias=fit_bias)
    (one,) = run["classifiers"]
    assert (one["updates"], one["epochs"], one["weights"], one["bias"]) == result
    assert (one["stop_reason"], one["training_errors"], one["oscillation"]) == (
        "converged",
        0,
        None,
    )
    assert (run["status"], run["converged"], run["separable"]) == ("succeeded", True, True)
    assert run["training_accuracy"] == 1
    check_bound(api.bound(run), *figures)


def test_li_hang_has_the_textbook_trace(api):
    steps = api.steps(api.train(LI_HANG))
    assert [tuple(step.values()) for step in steps] == [
        (1, 1, 0, 1, 0, [3, 3], 1),
        (2, 1, 2, -1, 7, [2, 2], 0),
        (3, 2, 2, -1, 4, [1, 1], -1),
        (4, 3, 2, -1, 1, [0, 0], -2),
        (5, 4, 0, 1, -2, [3, 3], -1),
        (6, 4, 2, -1, 5, [2, 2], -2),
        (7, 5, 2, -1, 2, [1, 1], -3),
    ]


@pytest.mark.one_database
def test_a_reference_gets_its_own_margin_and_bound(api):
    run, body = api.train(LI_HANG), {"reference": {"weights": [1, 1], "bias": -3}}
    of_run = ok(api.post(f"/v1/runs/{run['id']}/bound", json=body))
    of_dataset = ok(api.post(f"/v1/datasets/{run['dataset_id']}/bound", json=body))
    for bound in (of_run, of_dataset):
        assert (bound["margin"], bound["bound"]) == (approx(1 / sqrt(11)), 286)
    assert (of_run["updates"], of_run["holds"]) == (7, True)


def test_xor_cycles_and_all_four_rows_are_the_witness(api):
    run = api.train(XOR)
    (one,) = run["classifiers"]
    assert (run["status"], run["converged"], run["separable"]) == ("succeeded", False, False)
    assert (one["stop_reason"], one["weights"], one["bias"]) == ("cycle", [0, 0], 0)
    assert one["oscillation"]["cycle"] == {"period_epochs": 1, "period_updates": 4}
    assert (one["training_errors"], run["training_accuracy"]) == (4, 0.5)
    assert "not linearly separable" in run["explanation"]
    assert "rows 0, 1, 2 and 3" in run["explanation"]
    bound = api.bound(run)
    assert bound["witness"] == {"rows": [0, 1, 2, 3], "coefficients": [0.25] * 4}
    assert (bound["separator"], bound["bound"], bound["applies"], bound["holds"]) == (
        None,
        None,
        False,
        None,
    )


@pytest.mark.one_database
def test_a_late_cycle_is_found_at_its_first_repeat(api):
    features = [[2, 1], [1, -1], [3, -3], [1, 2], [2, 0]]
    (one,) = api.train({"features": features, "labels": [-1, -1, -1, -1, 1]})["classifiers"]
    assert (one["stop_reason"], one["epochs"], one["weights"]) == ("cycle", 11, [1, 0])


@pytest.mark.one_database
def test_a_far_row_does_not_fake_a_witness(api):
    run = api.train({"features": [[0], [1], [2], [1e14]], "labels": [-1, -1, 1, 1]})
    assert run["separable"] is True


@pytest.mark.one_database
def test_a_timestamp_beside_a_tiny_column_is_separable(api):
    signs = [1 if row % 3 else -1 for row in range(200)]
    features = [
        [1.7e12 + 1000 * row, sign * (0.001 + row * 1e-6)] for row, sign in enumerate(signs)
    ]
    run = api.train({"features": features, "labels": signs})
    assert (run["converged"], run["separable"]) == (False, True)


@pytest.mark.one_database
def test_data_that_needs_a_bias_is_told_so(api):
    run = api.train({"features": [[1], [2]], "labels": [-1, 1]}, fit_bias=False)
    assert run["separable"] is False
    assert "separable with a bias" in run["explanation"]


@pytest.mark.one_database
def test_the_bias_is_one_number(api):
    run = api.train({"features": [[1, 1, 1], [-1, -1, -1]], "labels": [1, -1]})
    assert api.steps(run)[0]["bias"] == 1


@pytest.mark.one_database
def test_setosa_against_the_rest_converges(api):
    run = api.train(bundled(load_iris), positive_label=0)
    (one,) = run["classifiers"]
    assert (one["updates"], one["epochs"], one["bias"]) == (5, 4, 1)
    assert one["weights"] == approx([1.3, 4.1, -5.2, -2.2])
    check_bound(api.bound(run), 124.46, 0.749117332, 221.783946)


def test_raw_breast_cancer_is_separable_yet_hits_the_cap(api):
    run = api.train(bundled(load_breast_cancer))
    assert (run["classifiers"][0]["stop_reason"], run["separable"]) == ("max_epochs", True)
    check_bound(api.bound(run), 24_747_613.9, 4.13707301e-5, 1.44592898e16)


@pytest.mark.one_database
def test_iris_csv_setosa(api, real_file):
    run = api.train(api.upload(real_file("iris.csv"))["id"], positive_label="Iris-setosa")
    (one,) = run["classifiers"]
    assert (one["updates"], one["epochs"], one["bias"]) == (5, 4, 1)
    check_bound(api.bound(run), 124.46, 0.749117332, 221.783946)


@pytest.mark.one_database
def test_banknote_hits_the_cap_with_a_short_witness(api, real_file):
    run = api.train(api.upload(real_file("banknote_authentication.csv"))["id"])
    (one,) = run["classifiers"]
    assert (one["updates"], one["epochs"], one["bias"], one["training_errors"]) == (
        12_562,
        1000,
        276,
        14,
    )
    assert (one["stop_reason"], one["separable"]) == ("max_epochs", False)
    assert len(api.bound(run)["witness"]["rows"]) <= 6


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("name", "label"),
    [("ionosphere.csv", None), ("iris.csv", "Iris-versicolor"), ("iris.csv", "Iris-virginica")],
)
def test_real_files_that_are_not_separable_get_a_witness(api, real_file, name, label):
    dataset = api.upload(real_file(name))
    body = {"positive_label": label}
    bound = ok(api.post(f"/v1/datasets/{dataset['id']}/bound", json=body, headers=WAIT))
    assert bound["separable"] is False
    assert 0 < len(bound["witness"]["rows"]) <= dataset["n_features"] + 2
    assert api.train(dataset["id"], **body)["separable"] is False


def test_sonar_is_called_separable_at_the_cap_and_converges_without_it(api, real_file):
    dataset = api.upload(real_file("sonar.csv"))
    capped = api.train(dataset["id"])
    assert (capped["classifiers"][0]["stop_reason"], capped["separable"]) == ("max_epochs", True)
    assert "is linearly separable" in capped["explanation"]
    assert "raise max_epochs" in capped["explanation"]

    run = api.train(dataset["id"], max_epochs=300_000)
    (one,) = run["classifiers"]
    assert (one["updates"], one["epochs"], one["bias"]) == (2_729_231, 275_227, 219)
    check_bound(api.bound(run), 16.43062248, 0.00107931339, 14_104_538.8)

    rows = api.pages(f"/v1/datasets/{dataset['id']}/rows", "rows")
    for step in (1, 8192, 8193, 1_234_567, 2_729_231):
        before, after = api.steps(run, from_step=step - 1, to_step=step)
        row = rows[after["row"]]
        y = 1 if row["label"] == "R" else -1
        assert after["weights"] == [
            w + y * x for w, x in zip(before["weights"], row["features"], strict=True)
        ]
        assert y * after["score"] <= 0
    assert after["weights"] == one["weights"]
