"""Notice rows to predict that are unlike any that the run was trained on."""

from collections import Counter
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from novikoff.errors import InvalidError, counted, joined, listed, quoted
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.cells import Cells, Texts, parts_of
from novikoff.learning.encoding.text import terms_of
from novikoff.learning.histograms import are_within
from novikoff.predicting.model import Model

_MOST_COLUMNS = 1000
# Most texts have a known word among their first few.
_TEXT_START = 40


class _Fault(IntEnum):
    """The gravest comes last."""

    GAP = 1
    UNKNOWN_CATEGORY = 2
    NO_KNOWN_WORD = 3
    FAR = 4


class _OddCells(NamedTuple):
    """They are in the order of their rows, and then of their columns."""

    rows: Integers
    columns: Integers
    faults: NDArray[np.int8]


def check_rows(model: Model, cells: Cells, strict: bool) -> list[str]:
    """Give a warning for each column that has odd cells. With `strict`, refuse the rows instead."""
    if (odd := _odd_cells(model, cells)) is None:
        return []
    found: dict[int, Counter[int]] = {}
    keys, counts = np.unique(odd.columns * 8 + odd.faults, return_counts=True)
    for key, count in zip(keys.tolist(), counts.tolist(), strict=True):
        found.setdefault(key // 8, Counter())[key % 8] = count
    columns = list(found)
    warnings = [_warning(model, column, found[column]) for column in columns[:_MOST_COLUMNS]]
    what = "unknown categories or gaps"
    if odd.faults.max() > _Fault.UNKNOWN_CATEGORY:
        what = "cells unlike those of training"
    if more := len(columns[_MOST_COLUMNS:]):
        warnings.append(f"{what.capitalize()} are also in {counted(more, 'more column')}.")
    if strict:
        rows = np.unique(odd.rows).tolist()
        raise InvalidError(
            f"strict: {what} are in {counted(len(rows), 'row')}, first in row {rows[0]}. "
            f"{' '.join(warnings[:10])} Correct those rows, or leave out strict.",
            row=rows[0],
            column=model.columns.key(int(odd.columns[0])),
            rows=rows[:100],
        )
    return warnings


def row_warnings(model: Model, cells: Cells) -> tuple[list[str], Integers]:
    """Give distinct messages, of which the first is empty, and each row's place among them.

    A row's message names its gravest fault, and counts the others.
    """
    places = np.zeros(cells.shape[0], np.int64)
    if (odd := _odd_cells(model, cells)) is None:
        return [""], places
    starts = np.flatnonzero(np.diff(odd.rows, prepend=-1))
    others, width = np.diff(starts, append=len(odd.rows)) - 1, cells.shape[1]
    gravest = np.maximum.reduceat(
        odd.faults.astype(np.int64) * width + width - 1 - odd.columns, starts
    )
    keys, inverse = np.unique(gravest * width + others, return_inverse=True)
    places[odd.rows[starts]] = 1 + inverse
    messages = [""]
    for key in keys.tolist():
        fault, column, more = key // width**2, width - 1 - key // width % width, key % width
        also = f" The row has {counted(more, 'more odd cell')}." if more else ""
        name = quoted(model.columns.name(column))
        messages.append(f"Column {name} has {_in_words(model, column, fault)}.{also}")
    return messages, places


def _odd_cells(model: Model, cells: Cells) -> _OddCells | None:
    numbers, texts = parts_of(cells)
    low, high = model.fences
    if not isinstance(numbers, np.ndarray):
        return _far_values(numbers, low, high)
    faults = None
    if not are_within(numbers, low, high):
        faults = np.isnan(numbers).astype(np.int8)
        rows, columns = ((numbers < low) | (numbers > high)).nonzero()
        is_category = np.zeros(len(low), bool)
        is_category[list(model.columns.categories)] = True
        faults[rows, columns] = np.where(is_category[columns], _Fault.UNKNOWN_CATEGORY, _Fault.FAR)
    for column, one in texts.items():
        if any(of_texts := _text_faults(model, column, one)):
            faults = np.zeros(numbers.shape, np.int8) if faults is None else faults
            faults[:, column] = of_texts
    if faults is None:
        return None
    found = np.flatnonzero(faults)
    return _OddCells(*np.divmod(found, len(low)), faults.ravel()[found])


def _far_values(cells: csr_array, low: Floats, high: Floats) -> _OddCells | None:
    if are_within(cells.data[:, None], low, high):
        return None
    far = np.flatnonzero((cells.data < low) | (cells.data > high))
    rows = np.searchsorted(cells.indptr, far, "right") - 1
    faults = np.full(len(far), _Fault.FAR, np.int8)
    return _OddCells(rows, cells.indices[far].astype(np.int64), faults)


def _text_faults(model: Model, column: int, texts: Texts) -> list[int]:
    summary = model.summary
    needs_text = column in model.columns.optional or (summary and column in summary.needs_text)
    of_empty = _Fault.GAP if needs_text else 0
    if summary is None or column not in summary.needs_word:
        return [0 if text else of_empty for text in texts]
    known = model.known_words[column]

    def fault(text: str) -> int:
        # The last piece may be a word cut short. Splitting at spaces is much the quicker.
        if not known.isdisjoint(text[:_TEXT_START].lower().split(" ")[:-1]):
            return 0
        return _Fault.NO_KNOWN_WORD if known.isdisjoint(terms_of(text)) else 0

    return [fault(text) if text else of_empty for text in texts]


def _warning(model: Model, column: int, counts: Counter[int]) -> str:
    faults = [
        f"{_in_words(model, column, fault, ',')} in {counted(count, 'row')}"
        for fault, count in sorted(counts.items(), reverse=True)
    ]
    known = ""
    if counts[_Fault.UNKNOWN_CATEGORY]:
        known = f" The run knows {listed(model.columns.categories[column], 5)}."
    if counts[_Fault.FAR] and model.summary:
        least, greatest = model.summary.seen(column)
        known = f" Training had values from {least:.6g} to {greatest:.6g}."
    return f"Column {quoted(model.columns.name(column))} has {joined(faults)}.{known}"


def _in_words(model: Model, column: int, fault: int, after_aside: str = "") -> str:
    if fault == _Fault.GAP and column in model.columns.dates:
        return f"a missing cell, or one that is not clearly a date{after_aside}"
    return {
        _Fault.GAP: "a missing cell",
        _Fault.UNKNOWN_CATEGORY: "an unknown category",
        _Fault.NO_KNOWN_WORD: "a text with no known word",
        _Fault.FAR: "a value far outside what training saw",
    }[_Fault(fault)]
