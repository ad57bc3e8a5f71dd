"""Probabilities, thresholds and contributions, by every way out."""

import io

import numpy as np
import pytest

from tests.support.client import LI_HANG, ok, problem
from tests.support.models import SHIRT_ROWS, SHIRTS, as_typed, named, numeric_run

pytestmark = pytest.mark.one_database

AS_NPY = {"Accept": "application/x-npy"}
VALIDATED = ["validated", "validated, against the rest", "threshold"]
LOGISTIC = ["logistic", "multinomial", "logistic, against the rest"]


def post(api, run, rows, headers=None, **query):
    path = f"/v1/runs/{run['id']}/predict"
    return api.post(path, json={"features": rows}, params=query, headers=headers)


@pytest.mark.parametrize("kind", [*VALIDATED, *LOGISTIC])
def test_json_npy_and_v2_give_the_same_labels_and_probabilities(api, kind):
    run, rows = numeric_run(api, kind)
    answer, name = api.predict(run, rows), named(api, run)
    chances, labels = np.array(answer["probabilities"]), as_typed(answer["labels"], run)
    assert chances.shape == (len(rows), len(run["labels"]))
    assert chances.sum(axis=1) == pytest.approx(1)
    for output, expected in (("probabilities", chances.tolist()), ("labels", labels)):
        content = post(api, run, rows, AS_NPY, output=output).content
        assert np.load(io.BytesIO(content)).tolist() == expected
    tensor = {"name": "features", "shape": np.shape(rows), "datatype": "FP64", "data": rows}
    outputs = ok(api.post(f"/v2/models/{name}/infer", json={"inputs": [tensor]}))["outputs"]
    assert (outputs[0]["data"], outputs[2]["data"]) == (labels, chances.ravel().tolist())
    assert ok(api.get(f"/v2/models/{name}"))["outputs"][2]["shape"] == [-1, len(run["labels"])]


def test_the_threshold_decides_the_label_but_not_that_of_an_earlier_step(api):
    run, rows = numeric_run(api, "threshold")
    answer = api.predict(run, rows)
    assert run["params"]["positive_label"] == 0  # The rarer one.
    assert answer["labels"] == [int(chance <= 0.9) for chance, _ in answer["probabilities"]]
    by_score = [int(score <= 0) for (score,) in answer["scores"]]
    assert answer["labels"] != by_score
    at_step = api.predict(run, rows, step=run["classifiers"][0]["updates"])
    assert (at_step["labels"], "probabilities" in at_step) == (by_score, False)


def test_a_streamed_answer_has_them_too(api):
    run, rows = numeric_run(api, "validated")
    assert (
        api.predict(run, rows * 150)["probabilities"]
        == api.predict(run, rows)["probabilities"] * 150
    )


def test_a_run_without_validation_has_none(api):
    run = api.train(LI_HANG)
    assert "probabilities" not in api.predict(run, [[1, 1]])
    problem(post(api, run, [[1, 1]], AS_NPY, output="probabilities"), 422, "validation")


def test_contributions_are_named_ordered_and_add_up_to_the_score(api):
    run = api.train(api.upload(SHIRTS)["id"], standardize=True)
    answer = ok(post(api, run, SHIRT_ROWS, include="contributions"))
    for terms, (score,) in zip(answer["contributions"], answer["scores"], strict=True):
        sizes = [term["contribution"] for term in terms]
        assert sizes == sorted(
            (term["weight"] * term["value"] for term in terms), key=abs, reverse=True
        )
        assert sum(sizes) + run["classifiers"][0]["bias"] == pytest.approx(score)
    assert {"size", "colour=red"} == {term["feature"] for term in answer["contributions"][0]}


def test_with_several_labels_they_are_those_of_the_label_that_won(api):
    run, rows = numeric_run(api, "several labels")
    answer = ok(post(api, run, rows, include="contributions"))
    weights = {one["positive_label"]: one["weights"] for one in run["classifiers"]}
    for label, terms in zip(answer["labels"], answer["contributions"], strict=True):
        assert terms
        assert all(term["weight"] == weights[label][int(term["feature"][1:])] for term in terms)


def test_a_stored_dataset_is_predicted_as_its_rows_are(api):
    run, rows = api.train(api.upload(SHIRTS)["id"]), [["Red", 1], ["mauve", 7]]
    other = api.add({"features": rows, "labels": [8, 9], "feature_names": ["colour", "size"]})
    answer = ok(api.post(f"/v1/runs/{run['id']}/predict", json={"dataset_id": other["id"]}))
    assert answer == api.predict(run, [row[::-1] for row in rows])
    assert answer["warnings"]
