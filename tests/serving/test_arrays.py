import io

import numpy as np
import pytest

from tests.support.client import LI_HANG, ok, problem
from tests.support.models import SHIRT_ROWS, SHIRTS, as_typed, numeric_run, saved

pytestmark = pytest.mark.one_database

NPY = "application/x-npy"
ROWS = np.array([[4, 4], [0, 1]])


@pytest.fixture(scope="module")
def run(server):
    return server.api.train(LI_HANG)


def post(api, run, body, accept="*/*", **query):
    headers = {"Content-Type": NPY, "Accept": accept}
    return api.post(f"/v1/runs/{run['id']}/predict", content=body, headers=headers, params=query)


def loaded(response):
    assert response.headers["Content-Type"] == NPY, response.text
    return np.load(io.BytesIO(response.content), allow_pickle=False)


@pytest.mark.parametrize("kind", ["standardized", "several labels", "booleans", "against the rest"])
def test_arrays_give_exactly_what_json_gives(api, kind):
    run, rows = numeric_run(api, kind)
    expected, body = api.predict(run, rows), saved(np.array(rows))
    assert ok(post(api, run, body)) == expected
    assert loaded(post(api, run, body, NPY)).tolist() == as_typed(expected["labels"], run)
    for output in ("scores", "distances"):
        assert loaded(post(api, run, body, NPY, output=output)).tolist() == expected[output]


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_every_version_of_the_format_is_read_again_and_again(api, run, version):
    for rows, scores in [(ROWS, [[5], [-2]]), (ROWS[::-1], [[-2], [5]])]:
        file = io.BytesIO()
        np.lib.format.write_array(file, rows, version)
        assert ok(post(api, run, file.getvalue()))["scores"] == scores


@pytest.mark.parametrize("dtype", ["<f2", "<f4", ">f8", "i1", ">i8", "<u2", "<U3"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_any_real_dtype_and_layout_is_read(api, run, dtype, order):
    assert ok(post(api, run, saved(ROWS.astype(dtype, order=order))))["scores"] == [[5], [-2]]


def test_the_answer_follows_accept_whatever_was_sent(api, run):
    path, body = f"/v1/runs/{run['id']}/predict", {"features": ROWS.tolist()}
    assert loaded(api.post(path, json=body, headers={"Accept": NPY})).tolist() == [1, -1]
    assert ok(api.post(path, files={"file": saved(ROWS)}))["labels"] == [1, -1]
    assert ok(post(api, run, saved(ROWS), f"{NPY};q=0.5, application/json"))["labels"] == [1, -1]
    problem(post(api, run, saved(ROWS), output="scores"), 422, "Accept")
    problem(post(api, run, saved(ROWS), delimiter=","), 422, "delimiter")


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (saved(ROWS.astype(object), allow_pickle=True), 422, "pickled"),
        (saved(ROWS.astype(complex)), 422, "complex128"),
        (saved(ROWS[0]), 422, "shape [2]"),
        (saved(np.ones((2, 3))), 422, "[rows, 2]"),
        (saved(np.ones((0, 2))), 422, "at least one row"),
        (saved([[1, 2], [3, np.nan]]), 422, "Row 1, column 1 of features is missing"),
        (saved([[1, -np.inf]]), 422, "infinite"),
        (saved(ROWS)[:-1], 400, "32 bytes of data, but 31"),
        (saved(ROWS) * 2, 400, "one whole array"),
        (saved(ROWS).replace(b"(2, 2), }" + b" " * 11, b"(999999999999, 2), }"), 413, "cells"),
        (saved([["1", "2"]])[:-4] + b"\xff" * 4, 400, "not Unicode"),
        (saved(ROWS)[:20], 400, "header"),
        (b"", 400, "header"),
        (b"\x93NUMPY\x01\x00\x29\x23" + b"-" * 9000 + b"1", 400, "header"),
        (
            saved(ROWS).replace(b"(2, 2), }" + b" " * 24, b"(0x" + b"f" * 23 + b", 2), }"),
            400,
            "header",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_array_is_refused_with_its_fault(api, run, body, status, words):
    problem(post(api, run, body), status, words)


def test_nan_is_missing_where_the_run_fills_gaps(api):
    run = api.train(api.upload(b"a,b,label\n1,2,x\n?,3,y\n3,5,y\n0,1,x\n")["id"])
    body = saved([[np.nan, 2]])
    assert ok(post(api, run, body)) == api.predict(run, [[None, 2]])
    problem(post(api, run, body, missing="reject"), 422, '"a"', "missing")


def test_categories_go_as_text_or_as_the_numbers_that_they_are(api):
    run = api.train(api.upload(SHIRTS)["id"])
    texts = [["" if cell is None else str(cell) for cell in row] for row in SHIRT_ROWS]
    assert ok(post(api, run, saved(texts))) == api.predict(run, SHIRT_ROWS)
    years = api.upload(b"year,label\n2007,a\n2008,b\n2009,a\n", categorical="year")
    run, rows = api.train(years["id"]), [[2008.0], [2007.0], [1999.0]]
    assert ok(post(api, run, saved(rows))) == api.predict(run, rows)
