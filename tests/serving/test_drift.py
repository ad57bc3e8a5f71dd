"""Rows to predict that are not quite like those of training."""

import io
import json

import numpy as np
import pytest

from tests.support.client import WAIT, ok, problem
from tests.support.models import named, saved

pytestmark = pytest.mark.one_database

TABLE = b"""id,size,colour,member,label
a1,1,Red,True,no
a2,2,Blue,False,no
a3,5,Red,False,yes
a4,6,Green,True,yes
"""
ODD = [[1, "mauve", True], [None, "teal", False], [2, None, True], [2, "Red", True]]
WARNINGS = [
    'Column "size" has a missing cell in 1 row.',
    'Column "colour" has an unknown category in 2 rows and a missing cell in 1 row. '
    'The run knows "Blue", "Green", "Red".',
]
NPY = {"Content-Type": "application/x-npy", "Accept": "application/x-npy"}


@pytest.fixture(scope="module")
def run(server):
    return server.api.train(server.api.upload(TABLE)["id"])


def infer(api, run, data, datatype="BYTES", **more):
    tensor = {"name": "features", "shape": np.shape(data), "datatype": datatype, "data": data}
    return api.post(f"/v2/models/{named(api, run)}/infer", json={"inputs": [tensor]} | more)


def as_text(rows):
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


@pytest.mark.parametrize("yes", [1, 1.0, "1", True, "TRUE", "yes"])
def test_a_value_that_can_mean_only_one_category_means_it(api, run, yes):
    exact = api.predict(run, [[3, "Red", "True"], [3, "Blue", "False"]])
    assert api.predict(run, [[3, "red", yes], [3, " BLUE", 0]]) == exact
    file = f"size,colour,member\n3,red,{yes}\n3,BLUE,0\n"
    assert ok(api.post(f"/v1/runs/{run['id']}/predict", content=file)) == exact
    assert exact["warnings"] == []


def test_a_value_that_can_mean_two_categories_means_neither(api):
    run = api.train(api.upload(b"unit,label\nmW,a\nMW,b\nmW,a\n")["id"])
    assert "an unknown category in 1 row" in api.predict(run, [["mw"], ["MW"]])["warnings"][0]


def test_evaluating_and_continuing_match_categories_in_the_same_way(api, run):
    lower = api.upload(TABLE.lower())["id"]
    answers = [
        ok(api.post(f"/v1/runs/{run['id']}/evaluate", json={"dataset_id": one}, headers=WAIT))
        for one in (run["dataset_id"], lower)
    ]
    assert answers[0]["classifiers"] == answers[1]["classifiers"]
    child = api.train(lower, continue_from=run["id"])
    rows = [ok(api.get(f"/v1/runs/{one['id']}/rows"))["rows"] for one in (run, child)]
    assert rows[0] == rows[1]


def test_every_way_out_names_and_counts_unknown_categories_and_gaps(api, run):
    path = f"/v1/runs/{run['id']}/predict"
    file = "size,colour,member\n" + "".join(",".join(row) + "\n" for row in as_text(ODD))
    assert api.predict(run, ODD)["warnings"] == WARNINGS
    assert ok(api.post(path, content=file))["warnings"] == WARNINGS
    array = api.post(path, content=saved(np.array(as_text(ODD))), headers=NPY)
    assert json.loads(array.headers["Novikoff-Warnings"]) == WARNINGS
    assert np.load(io.BytesIO(array.content)).tolist() == api.predict(run, ODD)["labels"]
    assert ok(infer(api, run, as_text(ODD)))["parameters"] == {"warnings": " ".join(WARNINGS)}


def test_strict_refuses_such_rows(api, run):
    for path in (f"/v1/runs/{run['id']}/predict", f"/v1/models/{named(api, run)}/predict"):
        refused = api.post(f"{path}?strict=true", json={"features": ODD})
        body = problem(refused, 422, "3 rows", *WARNINGS)
        assert (body["rows"], body["row"], body["column"]) == ([0, 1, 2], 0, "colour")
        assert ok(api.post(f"{path}?strict=true", json={"features": ODD[3:]}))["warnings"] == []
    refused = infer(api, run, as_text(ODD), parameters={"strict": True})
    assert (refused.status_code, WARNINGS[1] in refused.json()["error"]) == (400, True)


def test_json_rows_may_hold_the_columns_that_a_file_may(api, run):
    row = {"size": 3, "colour": "Red", "member": True}
    expected = api.predict(run, [row])
    for given, more in (
        (row | {"id": "b1"}, {"ids": ["b1"]}),
        (row | {"user_id": 7, "label": "no"}, {"ids": ["7"]}),
        (["b1", *row.values(), "no"], {"ids": ["b1"]}),
        (row | {"sise": 3}, {}),
    ):
        assert api.predict(run, [given]) == expected | more


def test_a_json_dataset_takes_the_rows_that_predict_takes(api):
    rows = [
        {"id": "a", "size": 1, "colour": "red", "member": True},
        {"id": "b", "member": False, "colour": "blue", "size": None},
        {"id": "c", "size": 5, "colour": None, "member": False},
        {"id": "d", "size": 6, "colour": "red", "member": True},
    ]
    labels, names = ["no", "no", "yes", "yes"], ["size", "colour", "member"]
    file = json.dumps([row | {"label": label} for row, label in zip(rows, labels, strict=True)])
    arrays = [[row[name] for name in names] for row in rows]
    datasets = [
        api.upload(file),
        api.add({"features": rows, "labels": labels}),
        api.add({"features": rows, "labels": labels, "feature_names": names}),
        api.add({"features": arrays, "labels": labels, "feature_names": names}),
    ]
    categories = {"colour": ["blue", "red"], "member": ["false", "true"]}
    assert all((one["feature_names"], one["categories"]) == (names, categories) for one in datasets)
    runs = [api.train(one["id"]) for one in datasets]
    runs.append(api.train({"features": rows, "labels": labels}))
    first, *others = (api.predict(one, rows) for one in runs)
    assert (first["labels"], others) == (labels, [first] * 4)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([{"a": 1, "b": 2}, {"a": 1}], 'Row 1 of features lacks "b"'),
        ([{"a": 1}, {"a": 1, "b": 2}], 'Row 1 of features names "b"'),
        ([[1], {"a": 1}], "Row 1 of features is an object"),
        ([{"a": "x"}, {"a": "y"}, {"a": 3}], 'Row 2, column "a" of features is 3'),
        ([["x\0"], ["y"]], "NUL"),
    ],
)
def test_a_json_dataset_with_unlike_rows_is_refused(api, rows, words):
    dataset = {"features": rows, "labels": [0, 1, 1][: len(rows)]}
    problem(api.post("/v1/datasets", json=dataset), 422, words)


@pytest.mark.parametrize("datatype", ["FP64", "FP32", "INT64", "BYTES"])
def test_null_in_a_tensor_is_a_missing_number(api, datatype):
    run = api.train({"features": [[1, 2], [None, 5], [3, 9]], "labels": [0, 1, 1]})
    answer = ok(infer(api, run, [[None, "4" if datatype == "BYTES" else 4]], datatype))
    assert answer["outputs"][1]["data"] == api.predict(run, [[2, 4]])["scores"][0]


def test_a_model_s_metadata_lists_its_columns(api, run):
    assert ok(api.get(f"/v2/models/{named(api, run)}"))["columns"] == [
        {"name": "size", "categories": None},
        {"name": "colour", "categories": ["Blue", "Green", "Red"]},
        {"name": "member", "categories": ["False", "True"]},
    ]
