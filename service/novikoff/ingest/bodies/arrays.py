"""Rows that arrive as one typed array, and labels that leave as one."""

import json
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from novikoff.errors import InvalidError, cell_fault, counted, listed, quoted
from novikoff.ingest.categories import UNSEEN
from novikoff.ingest.cell_text import bare, is_finite_float, number_text
from novikoff.ingest.date_text import read_date, read_dates
from novikoff.ingest.long_text import cell_complaint, check_predicted_text, long_cell_fault
from novikoff.ingest.sizes import check_size
from novikoff.ingest.table import Columns
from novikoff.learning.arrays import Floats
from novikoff.learning.cells import Cells, with_texts
from novikoff.learning.params import Label
from novikoff.limits import Limits


def label_array(labels: Sequence[Label | None]) -> NDArray[Any]:
    """Give labels the one type that holds them all exactly. Text is held as objects.

    No such type has a null, so a rest of several labels is the empty text.

    >>> label_array([1, -1]), label_array([1, 0.5]), label_array([3, None])
    (array([ 1, -1]), array([1. , 0.5]), array(['3', ''], dtype=object))
    """
    kinds = set(map(type, labels))
    numbers = [label for label in labels if isinstance(label, int | float)]
    if kinds == {bool}:
        return np.array(labels, np.bool_)
    if kinds == {int} and all(-(2**63) <= number < 2**63 for number in numbers):
        return np.array(labels, np.int64)
    if kinds <= {int, float} and all(isinstance(n, float) or abs(n) <= 2**53 for n in numbers):
        return np.array(labels, np.float64)
    rest = "(rest)" if "" in labels else ""
    texts = [rest if x is None else x if isinstance(x, str) else json.dumps(x) for x in labels]
    return np.array(texts, object)


def without_optional(columns: Columns) -> str:
    if not columns.optional:
        return ""
    return f" A row may also leave out all of {listed(list(map(columns.name, columns.optional)))}."


def check_shape(shape: Sequence[int], columns: Columns, limits: Limits) -> None:
    if len(shape) != 2 or shape[0] < 1 or shape[1] not in (columns.count, columns.n_required):
        raise InvalidError(
            f"features has the shape {list(shape[:8])}, but the run was trained on "
            f"{counted(columns.count, 'feature')}. Send the shape [rows, {columns.count}], with "
            f"at least one row.{without_optional(columns)}"
        )
    check_size(shape[0] * shape[1], 0, limits)


def check_text(array: NDArray[Any], columns: Columns, limits: Limits) -> None:
    if array.dtype.kind not in "OU":
        return
    texts = []
    for column in range(array.shape[1]):
        written = array[:, column].astype(object, copy=False)
        for text in dict.fromkeys(written):
            if complaint := cell_complaint(text, limits):
                raise long_cell_fault(written.tolist().index(text), columns.key(column), complaint)
        texts += [written] if column in columns.texts else []
    check_predicted_text(texts, limits)


def cells_of(array: NDArray[Any], columns: Columns, fills_missing: bool = True) -> Cells:
    """Convert numbers or text, in a shape that has passed `check_shape`. NaN is missing."""
    texts, (count, width) = {}, array.shape
    if array.dtype.kind in "OU":
        cells = np.zeros(array.shape)
        for column in range(width):
            written = array[:, column].tolist()
            if column in columns.texts:
                filled = ["" if text.strip() in columns.gaps else text for text in written]
                texts[column] = np.array(filled, object)
            else:
                cells[:, column] = _text_column(written, column, columns)
    elif columns.texts and columns.texts[0] < width:
        name = columns.name(columns.texts[0])
        raise InvalidError(
            f"Column {quoted(name)} of features holds numbers, but the run was trained on its "
            "words. Send all cells as text.",
            column=name,
        )
    else:
        # Always a copy: a view of the body is read-only, and Numba would compile anew for that.
        with np.errstate(over="ignore", invalid="ignore"):
            cells = np.array(array, np.float64, order="C")
        for column in (one for one in columns.categories if one < width):
            cells[:, column] = _numbered_categories(array[:, column], column, columns)
        for column in (one for one in columns.dates if one < width):
            digits = map(number_text, cells[:, column].tolist())
            cells[:, column] = read_dates(digits, columns.dates[column])
    if width < columns.count:
        cells = np.hstack([cells, np.full((count, columns.count - width), np.nan)])
        for column in (one for one in columns.texts if one >= width):
            cells[:, column], texts[column] = 0, np.full(count, "", object)
    if not np.isfinite(cells).all():
        _check_gaps(cells, columns, fills_missing)
    return csr_array(cells) if columns.sparse else with_texts(cells, texts)


def _text_column(texts: list[str], column: int, columns: Columns) -> list[float]:
    codes = columns.category_codes.get(column)
    values: dict[str, float] = {}
    for text in dict.fromkeys(texts):
        if codes is not None:
            values[text] = codes.code(text)
            continue
        if column in columns.dates:
            values[text] = read_date(bare(text), columns.dates[column])
            continue
        try:
            values[text] = math.nan if bare(text) in columns.gaps else float(text)
        except ValueError:
            what = f"the text {quoted(text)}"
            raise cell_fault(texts.index(text), columns.key(column), what) from None
    return [values[text] for text in texts]


def _numbered_categories(numbers: NDArray[Any], column: int, columns: Columns) -> Floats:
    codes = columns.category_codes[column]
    distinct, places = np.unique(numbers, return_inverse=True)
    found = np.array([codes.code(str(number)) for number in distinct], np.float64)
    # Someone's own codes for the categories would otherwise all pass as unseen ones.
    if (found == UNSEEN).any() and not any(map(is_finite_float, columns.categories[column])):
        raise InvalidError(
            f"Column {quoted(columns.name(column))} of features holds numbers, but the run was "
            f"trained on categories such as {listed(columns.categories[column], 3)}. Send all "
            "cells as text.",
            column=columns.name(column),
        )
    return found[places]


def _check_gaps(cells: Floats, columns: Columns, fills_missing: bool) -> None:
    may_be_missing = np.full(columns.count, fills_missing and columns.takes_missing)
    may_be_missing[list(columns.categories)] = fills_missing
    may_be_missing[[*columns.dates, *columns.optional]] = True
    faults = np.isinf(cells) | (np.isnan(cells) & ~may_be_missing)
    if faults.any():
        row, column = divmod(int(faults.argmax()), columns.count)
        what = "infinite" if np.isinf(cells[row, column]) else "missing (NaN)"
        raise cell_fault(row, columns.key(column), what)
