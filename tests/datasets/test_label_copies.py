import pytest

from tests.support.client import ok

pytestmark = pytest.mark.one_database


def upload(api, name, cells, labels, query="", **more):
    rows = [{name: cell, "size": row % 7 + 0.5} for row, cell in enumerate(cells)]
    body = {"features": rows, "labels": labels, **more}
    return ok(api.post(f"/v1/datasets{query}", json=body), 201)


@pytest.mark.parametrize(
    ("name", "cells", "labels"),
    [
        ("churn", ["no", "yes"] * 10, ["no", "yes"] * 10),
        ("y", [0.0, 1.0] * 10, [0, 1] * 10),
        ("paid", [False, True] * 10, [0, 1] * 10),
        ("label", ["no", "yes"], ["no", "yes"]),
        ("Class", ["b", "a", "c", "a"], [0, 1, 2, 1]),
        ("target", [0, 1, 1], ["no", "yes", "yes"]),
    ],
)
def test_a_column_that_repeats_the_labels_is_left_out(api, name, cells, labels):
    dataset = upload(api, name, cells, labels)
    assert (dataset["feature_names"], dataset["detected"]["drop"]) == (["size"], [name])
    (warning,) = dataset["warnings"]
    assert warning.startswith(f'Left out "{name}": the same as `labels` in every row')
    chosen = upload(api, name, cells, labels, feature_names=[name, "size"])
    assert chosen["feature_names"] == [name, "size"]


@pytest.mark.parametrize(
    ("name", "cells", "labels"),
    [
        ("y", [0, 1, 0, 1], [0, 1, 0, 1]),
        ("a", [0, 1] * 8, [0, 1] * 8),
        ("rare", [1] + [0] * 99, [1] + [0] * 99),
        ("colour", ["red", "blue"] * 20, ["no", "yes"] * 20),
        ("class", [1, 2, 1, 3], [0, 1, 0, 1]),
        ("class", [1, 1, 2], ["a", "b", "c"]),
        ("class", ["a", None], [0, 1]),
        ("churn", [0, 1] * 20 + [0], [0, 1] * 20 + [1]),
    ],
)
def test_a_column_that_differs_or_may_match_by_chance_stays(api, name, cells, labels):
    assert upload(api, name, cells, labels)["feature_names"] == [name, "size"]


def test_the_only_column_stays(api):
    body = {"features": [{"label": 0}, {"label": 1}], "labels": [0, 1]}
    assert ok(api.post("/v1/datasets", json=body), 201)["feature_names"] == ["label"]


@pytest.mark.parametrize("name", ["label", "target"])
def test_later_rows_may_carry_the_column_or_lack_it(api, name):
    dataset = upload(api, name, [0, 1], ["no", "yes"])
    run = api.train(dataset["id"])
    rows = [{"size": 0.5, name: 1}, {"size": 1.5}]
    answer = ok(api.post(f"/v1/runs/{run['id']}/predict", json={"features": rows}))
    assert answer["labels"] == ["no", "yes"]
    like = f"/v1/datasets?like={dataset['id']}"
    for sent in (
        {"json": {"features": rows[:1], "labels": ["yes"]}},
        {"json": {"features": rows[1:], "labels": ["yes"]}},
        {"content": f"size,{name}\n1.5,yes\n"},
    ):
        later = ok(api.post(like, **sent), 201)
        assert later["feature_names"] == ["size"]
        assert [one["label"] for one in later["labels"]] == ["yes"]
