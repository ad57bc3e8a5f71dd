import json

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novikoff.ingest.bodies.json_values import plain_features, read_matrix

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=300)
NUMBERS = st.from_regex(
    r"-?(0|[1-9][0-9]{0,22})(\.[0-9]{1,25})?([eE][+-]?0{0,4}[0-2]?[0-9]{1,2})?", fullmatch=True
)
VALUES = st.recursive(
    st.integers(-9, 9) | st.booleans() | st.none() | st.text("[]1,", max_size=3),
    lambda inner: st.lists(inner, max_size=3),
)


def read(text, width):
    """The quick reader of whole bodies may decline, but must otherwise give the same bits."""
    found = read_matrix(msgspec.Raw(text.encode()), width, 10**6)
    if (quick := read_body(f'"features": {text}', width)) is not None:
        assert (quick.shape, quick.tobytes()) == (found.shape, found.tobytes())
    return found


def read_body(fields, width, most_cells=10**6):
    return plain_features(f"{{{fields}}}".encode().ljust(5000), width, most_cells)


@SEEDED
@given(st.lists(NUMBERS, min_size=1, max_size=8))
def test_each_number_is_the_float_that_python_reads(texts):
    expected = np.array([float(json.loads(text)) for text in texts])
    found = read("[ [" + " ,\t".join(texts) + "\n]]", len(texts))
    assert found.tobytes() == expected.tobytes() if np.isfinite(expected).all() else found is None


def test_many_full_precision_numbers_come_back_exactly():
    random = np.random.default_rng(0)
    cells = random.normal(size=(2000, 50)) * 10.0 ** random.integers(-30, 30, (2000, 50))
    assert read(json.dumps(cells.tolist()), 50).tobytes() == cells.tobytes()


@SEEDED
@given(VALUES, st.integers(1, 3))
def test_nothing_but_rows_of_numbers_is_taken(value, width):
    def is_row(row):
        return isinstance(row, list) and [type(cell) for cell in row] == [int] * width

    found = read(json.dumps(value), width)
    if isinstance(value, list) and value and all(map(is_row, value)):
        assert found.tolist() == value
    else:
        assert found is None


@pytest.mark.parametrize(
    "text",
    ["[[1,[2]],[3,4]]", "[[1,2,3],[4]]", "[[1,2],3,4]", "[[1,1e999]]", "[[3e00005]]", "[[],[1,2]]"],
)
def test_near_misses_are_declined(text):
    assert read(text, 2) is None


def test_only_a_body_of_nothing_but_rows_is_read_quickly():
    pytest.importorskip("simdjson")
    rows = '"features": [[1, -0], [3.5, -0.0]]'
    assert read_body(rows, 2).tobytes() == np.array([[1, 0], [3.5, -0.0]]).tobytes()
    assert read_body(rows, 2, most_cells=3) is None
    for more in (', "step": 1', ', "features": 1', f", {rows}", ",", "}"):
        assert read_body(rows + more, 2) is None
    for others in ('[[1, 2], "[["]', '[[1, 2], {"a": [], "b": 1}]', "[[1, 2], [true, null]]"):
        assert read_body(f'"features": {others}', 2) is None
