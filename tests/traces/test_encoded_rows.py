import numpy as np
import pytest

from tests.support.client import LI_HANG, ok, problem

pytestmark = pytest.mark.one_database

MIXED = b"size,colour,label\n1,red,a\n,blue,b\n5,red,c\n3,blue,a\n"


def read(api, run, **query):
    return api.get(f"/v1/runs/{run['id']}/rows", params=query)


def test_rows_are_filled_in_and_one_hot_encoded(api):
    page = ok(read(api, api.train(api.upload(MIXED)["id"])))
    assert [one["name"] for one in page["features"]] == ["size", "colour=blue", "colour=red"]
    assert page["rows"][:2] == [
        {"row": 0, "features": [1, 0, 1], "label": "a"},
        {"row": 1, "features": [3, 1, 0], "label": "b"},
    ]


def test_standardized_rows_go_with_the_weights_and_lead_back_to_the_cells(api):
    run = api.train(api.upload(MIXED)["id"], standardize=True)
    page = ok(read(api, run, classifier="b", step=2))
    (step,) = api.steps(run, classifier="b", from_step=2, to_step=2)
    values = np.array([row["features"] for row in page["rows"]])
    scores = values @ step["weights"] + step["bias"]
    assert [row["score"] for row in page["rows"]] == pytest.approx(scores)
    size = page["features"][0]
    assert values[:, 0] * size["scale"] + size["centre"] == pytest.approx([1, 3, 5, 3])
    problem(read(api, run, step=2), 422, "classifier")


def test_rows_are_thinned_picked_and_paged(api):
    run = api.train({"features": [[n] for n in range(10)], "labels": [n > 4 for n in range(10)]})

    def numbers(**query):
        return [row["row"] for row in api.pages(f"/v1/runs/{run['id']}/rows", "rows", **query)]

    assert numbers(every=3, limit=1) == [0, 3, 6, 9]
    assert numbers(row=[7, 2, 7, 99], limit=1) == [2, 7]
    assert numbers(row=[7, 2], every=2) == [2]


def test_wide_rows_give_only_the_features_asked_for(api):
    run = api.train(api.upload(b"1 1:2 20000:3\n-1 2:5\n")["id"])
    assert ok(read(api, run))["rows"][0]["features"] == []
    page = ok(read(api, run, features="x19999,x1", step=1))
    assert (page["width"], [one["index"] for one in page["features"]]) == (20000, [19999, 1])
    assert [(row["features"], row["score"]) for row in page["rows"]] == [([3, 0], 14), ([0, 5], 1)]


def test_an_unknown_feature_or_step_is_named(api):
    run = api.train(LI_HANG)
    problem(read(api, run, features="depth"), 422, "depth")
    problem(read(api, run, step=8), 422, "no step 8")


def test_the_heaviest_weights_come_first_and_are_paged(api):
    run = api.train({"features": [[1, 0, -5, 3], [-1, 0, 5, -3]], "labels": [1, -1]})
    weights = api.pages(f"/v1/runs/{run['id']}/weights", "weights", heaviest=True, limit=2)
    assert [(one["index"], one["weight"]) for one in weights] == [(2, -5), (3, 3), (0, 1)]
