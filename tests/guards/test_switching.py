"""A switch by hand that would break or mislead a model's callers needs `force`."""

import pytest

from tests.support.client import ok, problem
from tests.support.models import named, point

pytestmark = pytest.mark.one_database
TABLE = b"age,pay,label\n1,9,no\n2,8,no\n8,2,yes\n9,1,yes\n"
THREE = TABLE + b"5,20,maybe\n6,21,maybe\n"
SPARSE = b"1 1:1 2:1\n-1 2:3\n"
CHANGES = {
    "columns reordered": (TABLE, TABLE.replace(b"age,pay", b"pay,age"), {}, {}, "another order"),
    "a column renamed": (TABLE, TABLE.replace(b"pay", b"debt"), {}, {}, '"debt"'),
    "a column fewer": (TABLE, TABLE, {"drop": "pay"}, {}, "columns"),
    "numbers as categories": (TABLE, TABLE, {"categorical": "pay"}, {}, '"pay" holds categories'),
    "other labels": (TABLE, TABLE.replace(b"yes", b"si"), {}, {}, '"si"'),
    "a label more": (TABLE, THREE, {}, {}, '"maybe"'),
    "scores turned round": (TABLE, TABLE, {}, {"positive_label": "no"}, "positive label"),
    "one label against the rest": (THREE, THREE, {}, {"positive_label": "no"}, "without a `pos"),
    "booleans for numbers": (b"x,y\n0,0\n1,1\n", b"x,y\n0,false\n1,true\n", {}, {}, "labels"),
    "features counted from 0": (SPARSE, SPARSE, {"index_base": 0}, {}, "counts its features"),
    "dense for sparse": (SPARSE, b"1,1,1\n0,3,-1\n", {}, {}, "leave out their zeros"),
}


@pytest.mark.parametrize(
    ("old", "new", "options", "params", "words"), CHANGES.values(), ids=CHANGES
)
def test_other_columns_or_labels_need_force_guard_or_not(api, old, new, options, params, words):
    name = named(api, api.train(api.upload(old)["id"], max_epochs=5))
    path = f"/v1/models/{name}"
    run = api.train(api.upload(new, **options)["id"], max_epochs=5, **params)
    problem(api.put(path, json={"run_id": run["id"]}), 409, words, "force")
    assert api.delete(f"{path}/guard").status_code == 204
    problem(api.put(path, json={"run_id": run["id"]}), 409, words, "force")
    assert ok(api.get(path))["version"] == 1
    assert words in point(api, name, run, force=True)["warnings"][0]
    assert ok(api.post(f"{path}/rollback"))["version"] == 3


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"shop,label\na,no\nb,yes\n", b"shop,label\nc,yes\nb,yes\na,no\n"),
        (SPARSE, SPARSE + b"1 7:1\n"),
        (b"0,1,0\n1,0,1\n", b"x0,x1,label\n0,1,0\n1,0,1\n"),
    ],
    ids=["a new category", "more sparse features", "the names that it had by default"],
)
def test_a_run_that_takes_the_same_rows_needs_no_force(api, old, new):
    first, second = (api.train(api.upload(one)["id"]) for one in (old, new))
    assert point(api, named(api, first), second)["warnings"] == []


def test_a_run_without_probabilities_is_warned_of(api):
    dataset_id = api.upload(TABLE)["id"]
    name = named(api, api.train(dataset_id, validation={"folds": 2}))
    assert "no probabilities" in point(api, name, api.train(dataset_id))["warnings"][0]


def test_two_sweeps_that_differ_in_the_rarer_label_are_told_the_way_out(api):
    def winner(last_row, **fields):
        dataset = api.upload(TABLE + b"3,7,no\n7,3,yes\n" + last_row)
        return api.sweep(dataset["id"], grid={"max_epochs": [5]}, **fields)["best_run_id"]

    path = f"/v1/models/{named(api, {'id': winner(b'0,9,no')})}"
    refusal = api.put(path, json={"run_id": winner(b"9,0,yes")})
    problem(refusal, 409, 'sweep again with `positive_label` set to "yes"', "`base`", "force")
    run_id = winner(b"9,0,yes", base={"positive_label": "yes"})
    assert ok(api.put(path, json={"run_id": run_id}))["warnings"] == []
