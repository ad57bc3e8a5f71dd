from math import sqrt

import pytest

from tests.support.client import LI_HANG, XOR, ok, problem


@pytest.fixture(scope="module")
def run(server):
    return server.api.train(LI_HANG | {"feature_names": ["b", "a"]})


@pytest.mark.one_database
def test_a_score_of_zero_is_not_positive(api, run):
    assert api.predict(run, [[4, 4], [1, 2]]) == {
        "labels": [1, -1],
        "scores": [[5], [0]],
        "distances": [[5 / sqrt(2)], [0]],
        "warnings": [],
    }


@pytest.mark.one_database
def test_names_are_matched_whatever_their_order(api):
    run = api.train(
        {"features": [[1, 0], [0, 1]], "labels": ["b", "a"], "feature_names": ["b", "a"]}
    )
    assert api.predict(run, [{"a": 0, "b": 1}, {"b": 0, "a": 1}])["labels"] == ["b", "a"]


def test_any_step_predicts_with_its_own_weights(api, run):
    steps = api.steps(run, from_step=0)
    assert len(steps) == 8
    for step in steps:
        expected = 2 * step["weights"][0] + 5 * step["weights"][1] + step["bias"]
        assert api.predict(run, [[2, 5]], step=step["step"])["scores"] == [[expected]]


@pytest.mark.one_database
def test_there_is_no_distance_where_the_weights_are_zero(api):
    assert api.predict(api.train(XOR), [[1, 1]])["distances"] == [[None]]


@pytest.mark.one_database
def test_a_rest_of_several_labels_is_null(api):
    run = api.train({"features": [[0], [5], [6]], "labels": ["a", "b", "c"]}, positive_label="a")
    assert api.predict(run, [[0], [6]])["labels"] == ["a", None]
    assert run["training_accuracy"] == 1


def test_a_deleted_run_stops_predicting(api):
    run = api.train(LI_HANG)
    api.predict(run, [[1, 1]])
    api.delete(f"/v1/runs/{run['id']}")
    problem(api.post(f"/v1/runs/{run['id']}/predict", json={"features": [[1, 1]]}), 404)


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"features": [[1, 2], [1, 2, 3]]}, ["ow 1", "3", "2"]),
        ({"features": [{"a": 1}]}, ['"b"']),
        ({"features": [{"a": 1, "c": 3}]}, ['"b"', '"c"']),
        ({"features": [[1, "2"]]}, ['"2"']),
        ({"features": [[1, None]]}, ["null"]),
        ({"features": [1, 2]}, ["ow 0"]),
        ({"features": [[1, 1], [1.7e308, 1.7e308]]}, ["row 1", "overflows"]),
        ({"features": [[1, 1]], "step": 8}, ["step", "0 to 7"]),
        ({"features": [[1, 1]], "classifier": -1}, ["classifier"]),
        ({}, ["features", "required"]),
    ],
)
def test_bad_rows_are_refused_with_their_place(api, run, body, words):
    problem(api.post(f"/v1/runs/{run['id']}/predict", json=body), 422, *words)


@pytest.mark.one_database
@pytest.mark.parametrize("option", ["drop", "label_index"])
def test_an_extra_column_can_be_named_as_the_refusal_advises(api, option):
    run, file = api.train(LI_HANG), b"3,-90,3\n1,90,1\n"
    path = f"/v1/runs/{run['id']}/predict"
    assert ok(api.post(path, content=file, params={option: 1}))["labels"] == [1, -1]
    scoring = api.score(file, run_id=run["id"], **{option: 1})
    assert [row["label"] for row in api.scored_rows(scoring)] == [1, -1]
