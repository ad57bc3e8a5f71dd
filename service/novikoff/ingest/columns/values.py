"""Reads a column as numbers or as categories, and names the cell that will not be read."""

import math
from collections import defaultdict

import numpy as np

from novikoff.errors import joined, quoted
from novikoff.ingest.cell_text import (
    DASHES,
    any_zero_padded,
    is_number,
    number_text,
    read_number,
    shortest_form,
)
from novikoff.ingest.columns.decimals import column_decimal
from novikoff.ingest.columns.missing import absent
from novikoff.ingest.grid import UNSTORABLE, CellsError, Grid, Numbers, Texts
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.sample import unsampled
from novikoff.learning.arrays import Floats


def numbers(grid: Grid, column: int, options: ReadOptions, advice: str = "") -> Floats:
    """NaN marks a missing cell. `advice` is a further way out for a cell that is no number."""
    cells = grid.columns[column]
    absent(grid, column, options)
    if isinstance(cells, Numbers):
        values = cells.values
    else:
        values = _read_texts(grid, column, cells, options, advice)
    if (infinite := np.isinf(values)).any():
        complaint = "is infinite, or too large for a 64-bit float. Give a finite number."
        raise grid.fault(infinite, column, complaint)
    return values


def _read_texts(grid: Grid, column: int, cells: Texts, options: ReadOptions, advice: str) -> Floats:
    try:
        decimal = options.decimal or column_decimal(grid, column, cells)
    except CellsError as doubt:
        if options.line_numbers:  # Another piece of the file may show the mark.
            doubt.facts["lacks_decimal"] = True
        raise
    read = [read_number(cell, decimal) if cell else math.nan for cell in cells.distinct]
    if None in read:
        rows = cells.where(lambda cell: cell and read_number(cell, decimal) is None)
        fault = grid.fault(rows, column, lambda row: _no_number(cells.cell(row), decimal, advice))
        raise unsampled(fault, grid.lines) if options.line_numbers else fault
    return np.array(read)[cells.codes]


def _no_number(cell: str, decimal: str, advice: str) -> str:
    if is_number(cell):
        return (
            f"is {quoted(cell)}, but the column's decimal mark is {quoted(decimal)}. "
            "Write its numbers one way, or set `decimal`."
        )
    if cell in DASHES:
        return (
            f"is {quoted(cell)}, which may be a zero or a gap. Write 0{advice}. With "
            "`missing` set (mean or drop), a dash is a missing cell."
        )
    return f"is {quoted(cell)}, which is not a number. Correct the cell{advice}."


def texts(grid: Grid, column: int, options: ReadOptions) -> Texts:
    """A column's cells as the names of categories or labels. A missing cell is empty."""
    cells = grid.columns[column]
    absent(grid, column, options)
    if isinstance(cells, Numbers):
        distinct, codes = np.unique(numbers(grid, column, options) + 0.0, return_inverse=True)
        cells = Texts([number_text(number) for number in distinct.tolist()], codes)
    if (rows := cells.where(UNSTORABLE.search)).any():
        raise grid.fault(rows, column, "holds a NUL or a broken character. Remove it.")
    return cells.emptied(cells.is_nan)


def categories(cells: Texts) -> tuple[list[str], Floats]:
    """The sorted categories, and each row's place among them."""
    names = sorted(cell for cell in cells.distinct if cell)
    places = {name: place for place, name in enumerate(names)}
    return names, np.array([places.get(c, math.nan) for c in cells.distinct], float)[cells.codes]


def warn_of_merges(grid: Grid, column: int) -> None:
    """Among quantities, a stray 01 and 1 are one number, though they may be two things."""
    cells = grid.columns[column]
    if isinstance(cells, Numbers) or not any_zero_padded(cells.distinct):
        return
    spellings: dict[str, list[str]] = defaultdict(list)
    for cell in sorted(cells.distinct):
        if number := shortest_form(cell):
            spellings[number].append(cell)
    for alike in spellings.values():
        if len(alike) > 1 and any_zero_padded(alike):
            grid.warnings.append(
                f"In {grid.title(column)}, {joined(list(map(quoted, alike)))} are read as one "
                "number. If they are different codes, name the column in `categorical`."
            )
            return
