import numpy as np
import pytest

from tests.support.client import LI_HANG, WAIT, ok, problem
from tests.support.embedded import embedded_with_worker


def test_a_bound_is_computed_once_and_shared_with_runs(api):
    dataset_id = api.add(LI_HANG)["id"]
    path = f"/v1/datasets/{dataset_id}/bound"
    first = api.post(path)
    bound = ok(api.get(first.headers["Location"], headers=WAIT))
    assert (bound["status"], bound["error"], bound["updates"]) == ("succeeded", None, None)
    assert bound["support_rows"] == [0, 2]
    assert "at most 117 updates" in bound["explanation"]
    assert ok(api.post(path, json={"positive_label": 1, "fit_bias": True})) == bound
    of_run = api.bound(api.train(dataset_id, learning_rate=0.5))
    assert of_run == bound | {"updates": 7, "applies": True, "holds": True}


def test_the_bias_and_the_label_are_part_of_the_question(api):
    path = f"/v1/datasets/{api.add(LI_HANG)['id']}/bound"
    plain, turned, unbiased = (
        ok(api.post(path, json=body, headers=WAIT))
        for body in ({}, {"positive_label": -1}, {"fit_bias": False})
    )
    assert turned["separator"]["bias"] == pytest.approx(-plain["separator"]["bias"])
    assert (unbiased["separable"], unbiased["witness"]["rows"]) == (False, [0, 2])


def test_a_bound_that_overflows_is_null(api):
    run = api.train(
        {"features": [[1e-300], [-1e-300], [1e100]], "labels": [1, -1, 1]}, fit_bias=False
    )
    bound = api.bound(run)
    assert (bound["separable"], bound["bound"]) == (True, None)
    assert "overflows" in bound["explanation"]


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"reference": {"weights": [1, 1], "bias": -2}}, ["does not separate", "row 2"]),
        ({"reference": {"weights": [0, 0]}}, ["does not separate"]),
        ({"reference": {"weights": [1]}}, ["reference.weights", "2, not 1"]),
        ({"reference": {"weights": [1, "1"]}}, ["reference.weights[1]"]),
        ({"reference": [1, 1]}, ["reference", "object"]),
        ({"reference": {"weights": [1, 1], "bias": -3}, "fit_bias": False}, ["reference.bias"]),
        ({"positive_label": "1"}, ["positive_label", "1 (2)"]),
    ],
)
def test_a_bad_request_for_a_bound_names_its_cause(api, body, words):
    problem(api.post(f"/v1/datasets/{api.add(LI_HANG)['id']}/bound", json=body), 422, *words)


@pytest.mark.one_database
def test_a_bound_among_several_labels_needs_one_named(api):
    dataset = api.add({"features": [[0], [1], [2]], "labels": ["a", "b", "c"]})
    problem(api.post(f"/v1/datasets/{dataset['id']}/bound"), 422, "positive_label", '"c" (1)')


def test_a_search_that_ran_out_of_time_is_tried_again_when_more_is_allowed(tmp_path, database_url):
    wide = {"features": np.eye(70).tolist(), "labels": [True, False] * 35}
    with embedded_with_worker(tmp_path, database_url, verdict_seconds=0) as api:
        dataset_id = api.add(wide)["id"]
        path = f"/v1/datasets/{dataset_id}/bound"
        for body in ({}, {"positive_label": False}):
            undecided = ok(api.post(path, json=body, headers=WAIT))
            assert undecided["separable"] is None
            assert "ran out of time" in undecided["explanation"]
            assert "NOVIKOFF_VERDICT_SECONDS" in undecided["explanation"]
            assert (undecided["support_rows"], " row" in undecided["explanation"]) == ([], False)
        run = api.train(dataset_id, positive_label=False)
        assert (run["separable"], api.bound(run)["holds"]) == (True, True)
    with embedded_with_worker(tmp_path, database_url, verdict_seconds=600) as api:
        assert ok(api.post(path, headers=WAIT))["separable"] is True


@pytest.mark.one_database
def test_a_run_on_data_that_is_not_separable_has_its_updates_beside_the_mistake_bound(api):
    features = [[(-1) ** row + row / 1000] for row in range(100)]
    dataset_id = api.add({"features": features, "labels": [0, 1] * 25 + [1, 1] + [0, 1] * 24})["id"]
    bound = api.bound(api.train(dataset_id, order="shuffle", max_epochs=9))
    found = bound["mistake_bound"]
    assert (bound["applies"], bound["bound"], found["epochs"], found["holds"]) == (
        False,
        None,
        9,
        True,
    )
    root = (found["radius"] + 3 * found["deviation"]) / found["margin"]
    assert bound["updates"] <= found["bound"] == pytest.approx(root**2)
    assert found["per_epoch"] < 30
    assert f"the run made {bound['updates']}" in bound["explanation"]
    for uncovered in ({"order": "random_mistake"}, {"algorithm": "adaline"}, {"initial_bias": 1}):
        run = api.train(dataset_id, max_epochs=2, **uncovered)
        assert "holds" not in api.bound(run)["mistake_bound"]


@pytest.mark.one_database
def test_a_converged_kernel_run_gives_its_own_separator_where_the_search_has_no_time(
    tmp_path, database_url
):
    wide = {"features": np.eye(70).tolist(), "labels": [True, False] * 35}
    with embedded_with_worker(tmp_path, database_url, verdict_seconds=0) as api:
        run = api.train(wide, algorithm="dual", kernel={"type": "polynomial"})
        bound = api.bound(run)
        assert (run["separable"], bound["holds"], len(bound["separator"]["rows"])) == (
            True,
            True,
            70,
        )
