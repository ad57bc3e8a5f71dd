"""`include=contributions`: a row's score by column, in its caller's own values."""

import io

import numpy as np
import pytest
from sklearn.datasets import load_wine

from tests.support.client import XOR, bundled, ok
from tests.support.models import named, reviews
from tests.support.planted import COLUMNS, CURVES, as_csv, planted

pytestmark = pytest.mark.one_database

RBF, POLYNOMIAL = {"type": "rbf", "gamma": 0.1}, {"type": "polynomial", "degree": 3, "gamma": 0.2}
LOGISTIC = {"algorithm": "logistic", "standardize": True}
WEIGHTED = {
    "plain": {"max_epochs": 3},
    "standardized": LOGISTIC,
    "dual": {"algorithm": "dual", "max_epochs": 3},
    "curves": CURVES | {"pairs": 2},
    "a perceptron on curves": {"curves": True, "max_epochs": 3},
}
KERNELS = {
    "landmarks": LOGISTIC | {"kernel": RBF, "landmarks": 30},
    "polynomial landmarks": LOGISTIC | {"kernel": POLYNOMIAL, "landmarks": 30},
    "landmarks beside curves": LOGISTIC | {"kernel": RBF, "landmarks": 30, "curves": True},
    "dual with a kernel": {
        "algorithm": "dual",
        "kernel": RBF,
        "standardize": True,
        "max_epochs": 3,
    },
}
ROWS = [*planted(20, seed=1)[0], [None, 5, "gold", 0.5, 0.5, 0], [30, 900, None, 0, 0, 0]]


@pytest.fixture
def table(api):
    return api.upload(as_csv(*planted(1000)[:2]))["id"]


def explained(api, run, rows=None, path=None, params=(), **request):
    path, request = path or f"/v1/runs/{run['id']}", request or {"json": {"features": rows}}
    query = {"include": "contributions", **dict(params)}
    answer = ok(api.post(f"{path}/predict", params=query, **request))
    assert answer["scores"]
    for entries, base, scores in zip(
        answer["contributions"], answer["base_scores"], answer["scores"], strict=True
    ):
        assert base + sum(one["contribution"] for one in entries) == pytest.approx(max(scores))
        assert all(one["value"] * one["weight"] == one["contribution"] for one in entries)
        assert all(one["columns"] for one in entries[:-1])
    return answer


def rests(answer):
    return [sum(e["contribution"] for e in r if not e["columns"]) for r in answer["contributions"]]


@pytest.mark.parametrize("kind", [*WEIGHTED, *KERNELS])
def test_they_are_by_column_have_the_row_s_own_cells_and_add_up(api, table, kind):
    answer = explained(api, api.train(table, **(WEIGHTED | KERNELS)[kind]), ROWS)
    for row, entries in zip(ROWS, answer["contributions"], strict=True):
        entries = [one for one in entries if one["columns"]]
        assert len({tuple(one["columns"]) for one in entries}) == len(entries) > 1
        for one in entries:
            assert one["cells"] == [row[COLUMNS.index(name)] for name in one["columns"]]
            assert one.get("is_estimate", False) == (kind in KERNELS)
            if one["columns"] == ["plan"]:
                assert one["feature"] == f"plan={row[2] or '(missing)'}"
    # No column is left out, so a rest would be what the entries have got wrong.
    allowed = 0.01 * np.std(answer["scores"]) if kind in KERNELS else 0
    assert np.abs(rests(answer)).max() <= allowed
    assert set(answer["explained_labels"]) == {"yes"}


def test_those_of_curves_are_counted_from_the_mean_score_at_any_step(api, table):
    run, rows = api.train(table, **CURVES, pairs=2), planted(1000)[0]
    for step in ({}, {"step": 0}):
        answer = explained(api, run, rows, params=step)
        assert answer["base_scores"] == pytest.approx([np.mean(answer["scores"])] * 1000)


@pytest.mark.parametrize("params", [LOGISTIC, CURVES, KERNELS["dual with a kernel"]])
def test_with_several_labels_the_winner_is_explained_and_a_last_entry_has_the_rest(api, params):
    wine = bundled(load_wine)
    answer = explained(api, api.train(wine, **params), wine["features"])
    assert answer["explained_labels"] == answer["labels"]
    assert len(set(answer["base_scores"])) == 3
    assert {(len(row), row[-1]["feature"]) for row in answer["contributions"]} == {
        (11, "(the rest)")
    }


@pytest.mark.parametrize("params", [{}, CURVES, {"algorithm": "dual", "kernel": RBF}])
def test_those_of_a_text_are_words_that_it_has(api, params):
    run = api.train(api.upload(reviews(), text="review")["id"], **params)
    (entries,) = explained(api, run, [{"review": "Not good!", "stars": 3}])["contributions"]
    words = {one["word"]: one for one in entries if "word" in one}
    assert "not good" in words.keys() <= {"not", "good", "not good"}
    assert words["not good"]["feature"] == "review:not good"
    assert words["not good"]["cells"] == ["Not good!"]


@pytest.mark.parametrize(
    "params", [{}, LOGISTIC, CURVES, {"algorithm": "dual", "kernel": RBF}, KERNELS["landmarks"]]
)
def test_sparse_rows_have_them(api, params):
    content = b"1 1:0.5 9:1\n-1 2:1\n1 2:0.25 4:1\n-1 1:0.5 9:0.5\n" * 5
    run = api.train(api.upload(content)["id"], **params)
    answer = explained(api, run, [{"x3": 1, "x8": 0.75}])
    assert {one["feature"]: one["cells"] for one in answer["contributions"][0]}["x3"] == [1]
    assert abs(rests(answer)[0]) < 0.01


def test_a_column_past_the_training_file_s_last_counts_towards_the_rest(api):
    run = api.train(api.upload(b"1 1:1\n-1 2:1\n")["id"], algorithm="dual", kernel=RBF)
    assert abs(rests(explained(api, run, [{"x0": 1, "x7": 3}]))[0]) > 0.01


def test_every_form_of_request_gets_its_own_spellings_back(api, table):
    run = api.train(table, **LOGISTIC)
    rows = [[30, 900, "BASIC", 0.5, 0.5, 0.5], [40, 800, "gold", 0.5, 0.5, 0.5]]
    expected = explained(api, run, rows)["contributions"]
    plans = [(e["feature"], e["cells"]) for row in expected for e in row if "plan" in e["columns"]]
    assert plans == [("plan=basic", ["BASIC"]), ("plan=gold", ["gold"])]
    array = io.BytesIO()
    np.save(array, np.array(rows, str))
    other = {"features": [row[::-1] for row in rows], "feature_names": COLUMNS[::-1]}
    for request in (
        {"rows": [dict(zip(COLUMNS, row, strict=True)) for row in rows]},
        {"rows": rows, "path": f"/v1/models/{named(api, run)}"},
        {"content": as_csv(rows, ["yes", "no"]), "headers": {"Content-Type": "text/csv"}},
        {"files": {"file": ("rows.csv", as_csv(rows, ["yes", "no"]))}},
        {"content": array.getvalue()},
        {"json": {"dataset_id": api.add(other | {"labels": [1, 2]})["id"]}},
    ):
        assert explained(api, run, **request)["contributions"] == expected


def test_a_streamed_answer_has_the_same(api, table):
    run = api.train(table, **CURVES, pairs=2)
    few, many = explained(api, run, ROWS), explained(api, run, ROWS * 150)
    assert many["contributions"] == few["contributions"] * 150


def test_a_kernel_shares_out_what_no_column_does_alone(api):
    run = api.train(XOR, algorithm="dual", kernel={"type": "rbf"})
    (entries,) = explained(api, run, [[1, 0]])["contributions"]
    assert {one["feature"] for one in entries[:2] if one["contribution"] > 0} == {"x0", "x1"}
