import json

import msgspec
import pytest

from novikoff.errors import InvalidError, MalformedError, TooLargeError
from novikoff.ingest.bodies.json_dataset import read_dataset
from novikoff.ingest.bodies.json_rows import read_rows
from novikoff.ingest.bodies.json_values import decode_object, decode_value
from novikoff.ingest.table import Columns
from novikoff.limits import Limits
from tests.ingest.files import LIMITS, listed

NUMBERS = Columns(2, ["b", "a"], {})
MIXED = Columns(2, ["size", "kind"], {1: ["2007", "True", "red"]}, takes_missing=True)


def decoded(body):
    return {name: decode_value(raw, name) for name, raw in decode_object(body).items()}


def dataset(features, labels="[1, 2]", names=None, limits=LIMITS):
    return read_dataset(msgspec.Raw(features), msgspec.Raw(labels), names, limits)


def rows(features, columns):
    return read_rows(msgspec.Raw(json.dumps(features)), columns, LIMITS)


def test_a_body_may_start_with_a_bom():
    assert decoded(b'\xef\xbb\xbf{"a": [1, "NaN"]}') == {"a": [1, "NaN"]}


@pytest.mark.parametrize(
    ("body", "error", "words"),
    [
        (b"", MalformedError, "empty"),
        (b'{"a": 1', MalformedError, "ends too early"),
        (b'{\n"a": oops}', MalformedError, "line 2, column 6"),
        (b'{"a": "\xff"}', MalformedError, "in a: a byte is not UTF-8"),
        (b'{"a": "\\ud800"}', MalformedError, "surrogate"),
        (b"[1, 2", MalformedError, "ends too early"),
        (b"[1]", InvalidError, "must be an object"),
        (b'{"a": {"b": [[1, 2], ["x,", NaN]]}}', InvalidError, "a.b[1][1] is NaN"),
        (b'{"a": 1, "b": -Infinity}', InvalidError, "b is Infinity"),
        (b'{"a": {"b": [1e9, 1e999]}}', InvalidError, "a.b[1] is a number too large"),
        (b'{"a": ' + b"[" * 100 + b"]" * 100 + b"}", InvalidError, "nested too deeply"),
        (b'{"a": ' + b"[" * 100_000, InvalidError, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_in_a_body_is_named_with_its_place(body, error, words):
    with pytest.raises(error) as caught:
        decoded(body)
    assert words in caught.value.detail


@pytest.mark.parametrize(
    ("given", "labels"),
    [
        ('["b", "B", "b"]', ["B", "b"]),
        ('["5", "3", "5"]', ["3", "5"]),
        ("[true, false, true]", [False, True]),
        ("[1, -0.5, 1.0]", [-0.5, 1]),
        (f"[{2**70 + 1}, {2**70}, {2**70 + 1}]", [2**70, 2**70 + 1]),
    ],
)
def test_labels_come_back_as_given_and_sorted(given, labels):
    table = dataset("[[1, 2.5], [3, 4], [5, 6]]", given)
    assert repr(table.labels) == repr(labels)
    assert table.label_codes.tolist() == [1, 0, 1]
    assert table.cells.tolist() == [[1, 2.5], [3, 4], [5, 6]]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["[]"], "empty"),
        (["[[], []]"], "Row 0 of features is empty"),
        (["{}"], "array of rows"),
        (["[1, 2]"], "Row 0 of features is 1"),
        (["[[1, 2], [3]]"], "Row 1 of features has 1 value"),
        (['[[1, 2], [3, "4"]]'], 'Row 1, column 1 of features is the text "4"'),
        (["[[1, 2], [true, 4]]"], "Row 1, column 0 of features is true"),
        (["[[1, [2]], [3, 4]]"], "Row 0, column 1 of features is an array"),
        (["[[1], [1e999]]"], "features[1][0] is a number too large"),
        ([f"[[1], [{10**400}]]"], "Row 1, column 0 of features is a number too large"),
        (["[[1], [2]]", "[1]"], "2 rows but labels has 1 label"),
        (["[[1], [2]]", "[1, true]"], "row 1 is true, but that of row 0 is a number"),
        (["[[1], [2]]", "[null, 1]"], "row 0 is null"),
        (["[[1], [2]]", "[1, 1.0]"], "only one label in labels: 1 (2 rows)"),
        (["[[1], [2]]", '["a", "\\u0000"]'], "row 1 holds a NUL"),
        (["[[1], [2]]", "[1, 2]", ["a", "b"]], "2 names"),
        (["[[1, 2], [3, 4]]", "[1, 2]", ["a", "a"]], "column 0 and column 1"),
    ],
)
def test_a_fault_in_a_dataset_is_named_with_its_place(arguments, words):
    with pytest.raises(InvalidError) as caught:
        dataset(*arguments)
    assert words in caught.value.detail


def test_a_dataset_past_the_limit_is_too_large():
    with pytest.raises(TooLargeError):
        dataset("[[1, 2], [3, 4]]", limits=Limits(cells=3))


def test_rows_are_taken_by_position_or_by_name():
    assert rows([[1, 0]], NUMBERS).tolist() == [[1, 0]]
    assert rows([{"a": 0, "b": 1}, [2, 3]], NUMBERS).tolist() == [[1, 0], [2, 3]]
    assert rows([{"x1": 0, "x0": 1}], Columns(2, None, {})).tolist() == [[1, 0]]


def test_raw_values_are_coded_as_in_training():
    given = [[1, "red"], [None, "green"], [2, None], [3, 2007.0], [4, True], [5, 1.5]]
    assert listed(rows(given, MIXED)) == [[1, 2], [None, -1], [2, None], [3, 0], [4, 1], [5, -1]]


def test_sparse_rows_name_only_what_is_not_zero():
    cells = rows([{"x999999": 2, "x3": 1}, {}], Columns(10**6, None, {}, sparse=True))
    assert cells.shape == (2, 10**6)
    assert (cells.indices.tolist(), cells.data.tolist()) == ([3, 999_999], [1, 2])


@pytest.mark.parametrize(
    ("features", "columns", "words"),
    [
        ([], NUMBERS, "at least one row"),
        ([1, 2], NUMBERS, "Row 0 of features is 1"),
        ([[1, 2], [3]], NUMBERS, "Row 1 of features has 1 value"),
        ([{"a": 1}], NUMBERS, 'lacks "b"'),
        ([{"a": 1, "B ": 2}], NUMBERS, 'It has "B ", which the run was not trained on'),
        ([[1, None]], NUMBERS, 'Row 0, column "a" of features is null'),
        ([["1", "red"]], MIXED, 'column "size" of features is the text "1"'),
        ([[1, ["red"]]], MIXED, "Give a category"),
        ([{"x01": 1}], Columns(9, None, {}, sparse=True), '"x0" to "x8"'),
    ],
)
def test_a_fault_in_a_row_is_named_with_its_place(features, columns, words):
    with pytest.raises(InvalidError) as caught:
        rows(features, columns)
    assert words in caught.value.detail
