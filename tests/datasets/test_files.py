"""Files as people have them, from upload to prediction."""

import gzip
import io

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from tests.ingest.test_real_files import FILES
from tests.support.client import WAIT, ok, problem

SHOP = b"id,size,colour,label\n7,1,red,no\n8,,red,no\n\n9,5,blue,yes\n10,6,?,yes\n11,3,red,\n"


def predict_file(api, run, content, **query):
    return ok(api.post(f"/v1/runs/{run['id']}/predict", content=content, params=query))


def libsvm(features, labels):
    file = io.BytesIO()
    dump_svmlight_file(features, labels, file, zero_based=False)
    return file.getvalue()


@pytest.mark.one_database
@pytest.mark.parametrize("name", FILES)
def test_a_real_file_loads_trains_and_predicts_itself(api, real_file, name):
    label_column, width, counts = FILES[name]
    dataset = api.upload(
        real_file(name), **({"label_column": label_column} if label_column else {})
    )
    assert dataset["n_features"] == width
    assert {entry["label"]: entry["count"] for entry in dataset["labels"]} == counts
    run = api.train(dataset["id"], max_epochs=3)
    assert (run["status"], run["separable"] is None) == ("succeeded", False)
    labels = [
        row["label"]
        for row in api.pages(f"/v1/datasets/{dataset['id']}/rows", "rows", limit=20_000)
    ]
    predicted = predict_file(api, run, real_file(name))["labels"]
    assert np.equal(predicted, labels).mean() == run["training_accuracy"]


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("name", "options", "result", "margin", "bound"),
    [
        ("hw1_15_train.dat", {}, (45, 3, -3), 0.0664579708, 952.0025),
        ("mushrooms.csv", {"label_column": "type"}, (152, 23, 0), 0.274754838, 304.675224),
        ("agaricus.txt.train", {}, (139, 15, 1), 0.274754838, 304.675224),
    ],
)
def test_real_files_give_the_known_run_and_bound(
    api, real_file, name, options, result, margin, bound
):
    run = api.train(api.upload(real_file(name), **options)["id"])
    (one,) = run["classifiers"]
    assert (one["updates"], one["epochs"], one["bias"]) == result
    found = api.bound(run)
    assert (found["margin"], found["bound"]) == approx((margin, bound), rel=1e-7)


@pytest.mark.one_database
def test_agaricus_gets_all_of_its_test_file_right(api, real_file):
    run, test = (
        api.train(api.upload(real_file("agaricus.txt.train"))["id"]),
        real_file("agaricus.txt.test"),
    )
    assert predict_file(api, run, test)["labels"] == [
        int(line.split()[0]) for line in test.splitlines()
    ]


@pytest.mark.one_database
def test_wdbc_loses_its_id_column_and_has_the_known_bounds(api, real_file):
    dataset = api.upload(real_file("wdbc_kaggle.csv"), label_column="diagnosis")
    assert any('"id"' in warning for warning in dataset["warnings"])
    path = f"/v1/datasets/{dataset['id']}/bound"
    raw, scaled = (
        ok(api.post(path, json={"standardize": flag}, headers=WAIT)) for flag in (False, True)
    )
    assert (raw["bound"], scaled["bound"]) == approx((1.44592898e16, 218_204_382), rel=1e-8)


@pytest.mark.one_database
def test_heart_scale_is_not_separable(api, real_file):
    assert api.train(api.upload(real_file("heart_scale"))["id"])["separable"] is False


def test_a_messy_file_trains_like_its_clean_numbers(api):
    dataset = api.upload(SHOP)
    rows = api.pages(f"/v1/datasets/{dataset['id']}/rows", "rows")
    assert [(row["line"], row["features"]) for row in rows] == [
        (2, [1, "red"]),
        (3, [None, "red"]),
        (5, [5, "blue"]),
        (6, [6, None]),
    ]
    run = api.train(dataset["id"])
    encoded = [[1, 0, 1, 0], [4, 0, 1, 0], [5, 1, 0, 0], [6, 0, 0, 1]]
    clean = api.train({"features": encoded, "labels": ["no", "no", "yes", "yes"]})
    assert run["classifiers"] == clean["classifiers"]
    assert ok(api.get(f"/v1/runs/{run['id']}/features"))["features"] == [
        "size",
        "colour=blue",
        "colour=red",
        "colour=(missing)",
    ]
    expected = api.predict(clean, [[4, 1, 0, 0], [2, 0, 0, 0], [2, 0, 0, 1]])
    expected["warnings"] = [
        'Column "size" has a missing cell in 1 row.',
        'Column "colour" has an unknown category in 1 row and a missing cell in 1 row. '
        'The run knows "blue", "red".',
    ]
    assert (
        api.predict(run, [[None, "blue"], [2, "unseen"], {"size": 2, "colour": None}]) == expected
    )
    assert predict_file(api, run, gzip.compress(b"colour;size\nblue;\nunseen;2\n;2\n")) == expected


@pytest.mark.one_database
def test_a_gap_at_prediction_follows_the_rule_that_the_dataset_was_read_with(api):
    content = b"size,label\n1,no\n5,yes\n"
    filling, strict = (
        api.train(api.upload(content, **more)["id"]) for more in ({}, {"missing": "reject"})
    )
    warned = {"warnings": ['Column "size" has a missing cell in 1 row.']}
    assert api.predict(filling, [[None]]) == api.predict(filling, [[3]]) | warned
    problem(api.post(f"/v1/runs/{strict['id']}/predict", json={"features": [[None]]}), 422, "size")


@pytest.mark.parametrize(
    "params", [{}, {"predictor": "averaged"}, {"standardize": True}, {"algorithm": "dual"}]
)
def test_sparse_and_dense_rows_give_the_same_run(api, params):
    random = np.random.default_rng(5)
    features = random.integers(1, 40, (60, 12)) / 8 * (random.random((60, 12)) < 0.3)
    labels = random.integers(0, 2, 60)
    dataset = api.upload(libsvm(features, labels))
    thin = api.train(dataset["id"], max_epochs=20, **params)
    full = api.train(
        {"features": features.tolist(), "labels": labels.tolist()}, max_epochs=20, **params
    )
    assert dataset["sparse"]
    assert thin["classifiers"] == full["classifiers"]
    assert api.steps(thin) == api.steps(full)
    assert api.predict(thin, features.tolist()) == api.predict(full, features.tolist())


def test_a_million_features_stay_sparse_from_file_to_trace(api):
    random = np.random.default_rng(6)
    features = sparse.random_array((2000, 1_000_000), density=1e-5, format="csr", rng=random)
    labels = random.integers(0, 2, 2000)
    dataset = api.upload(libsvm(features, labels))
    capped = api.train(dataset["id"], max_epochs=1)
    assert (capped["separable"], capped["classifiers"][0]["weights"]) == (True, None)
    bound = api.bound(capped)
    assert 0 < bound["margin"] <= bound["margin_upper"]

    run = api.train(dataset["id"], fit_bias=False, max_epochs=50)
    first = api.pages(f"/v1/datasets/{dataset['id']}/rows", "rows", row=0)[0]
    names, sign = list(first["features"])[:2], 2 * first["label"] - 1
    (step,) = api.steps(run, to_step=1, features=",".join(names))
    assert step["weights"] == [sign * first["features"][name] for name in names]
    problem(api.get(f"/v1/runs/{run['id']}/trace?features=x9999999"), 422, "x9999999")
    (score,) = api.predict(run, [first["features"]])["scores"]
    wider = libsvm(features[[0]], labels[:1]).rstrip() + b" 2000000:1\n"
    assert predict_file(api, run, wider)["scores"] == [score]
    problem(api.start(dataset["id"], standardize=True), 422, "standardize", "sparse")


@pytest.mark.one_database
def test_a_feature_that_training_never_saw_still_counts_in_a_distance(api):
    rbf, far = {"algorithm": "dual", "kernel": {"type": "rbf"}}, b"1 1:1 3:5\n-1 2:1\n"
    narrow, wide = (
        api.train(api.upload(content)["id"], **rbf)
        for content in (b"1 1:1\n-1 2:1\n", b"1 1:1 3:0\n-1 2:1\n")
    )
    assert predict_file(api, narrow, far) == predict_file(api, wide, far)
    assert abs(predict_file(api, narrow, far)["scores"][0][0]) < 1e-9
    body = {"dataset_id": api.upload(b"-1 1:1 3:5\n1 2:1\n")["id"]}
    first, second = (
        ok(api.post(f"/v1/runs/{run['id']}/evaluate", json=body)) for run in (narrow, wide)
    )
    assert first["loss"] == second["loss"]


@pytest.mark.one_database
def test_a_feature_with_a_comma_in_its_name_can_be_chosen(api):
    dataset = {
        "features": [[1, 2, 3], [0, 0, 0]],
        "labels": [1, 0],
        "feature_names": ["a", "b,c", "d"],
    }
    assert api.steps(api.train(dataset), to_step=1, features="d,b,c,a")[0]["weights"] == [3, 2, 1]


@pytest.mark.one_database
@pytest.mark.parametrize("option", ["format", "missing", "decimal", "index_base"])
def test_an_option_that_is_none_of_its_choices_is_named(api, option):
    response = api.post("/v1/datasets", content=b"x,label\n1,a\n2,b\n", params={option: "7"})
    problem(response, 422, f"{option}: Must be one of")
