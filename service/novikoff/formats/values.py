"""Reads a column as numbers or as categories, and names the cell that will not be read."""

import math
from dataclasses import replace

import numpy as np

from novikoff.errors import quoted
from novikoff.formats.grid import UNSTORABLE, Grid, Mask, Numbers, Texts
from novikoff.formats.numerals import decimals_shown, is_ambiguous, is_number, read_number
from novikoff.formats.options import ReadOptions
from novikoff.formats.spelling import NAN_MARKS, number_text
from novikoff.learning.arrays import Floats


def with_decimal(grid: Grid, options: ReadOptions) -> Grid:
    """Settle the file's decimal mark, if the cells that show one agree."""
    decimal = options.decimal or grid.detected.get("decimal")
    if decimal is None:
        texts = (column for column in grid.columns if isinstance(column, Texts))
        shown = decimals_shown(cell for column in texts for cell in column.distinct)
        decimal = shown.pop() if len(shown) == 1 else None
    return replace(grid, detected=grid.detected | {"decimal": decimal})


def absent(grid: Grid, column: int, options: ReadOptions) -> Mask:
    """The rows that have no value in a column."""
    cells = grid.columns[column]
    nan = cells.says_nan if isinstance(cells, Texts) else np.isnan(cells.values) & ~cells.missing
    if options.missing is None and nan.any():
        raise grid.fault(
            nan,
            column,
            "is NaN. Correct it, or say with `missing` (mean or drop) that NaN is a missing cell.",
        )
    return cells.missing | nan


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
    decimal = options.decimal or _column_decimal(grid, column, cells)
    read = [read_number(cell, decimal) if cell else math.nan for cell in cells.distinct]
    if None in read:
        rows = cells.where([number is None for number in read])
        cell = cells.distinct[cells.codes[rows.argmax()]]
        if is_number(cell):
            complaint = (
                f"is {quoted(cell)}, but the column's decimal mark is {quoted(decimal)}. "
                "Write its numbers one way, or set `decimal`."
            )
        else:
            complaint = f"is {quoted(cell)}, which is not a number. Correct the cell{advice}."
        raise grid.fault(rows, column, complaint)
    return np.array(read)[cells.codes]


def _column_decimal(grid: Grid, column: int, cells: Texts) -> str:
    shown = decimals_shown(cells.distinct)
    if len(shown) == 1:
        return shown.pop()
    if decimal := grid.detected.get("decimal"):
        return str(decimal)
    if shown:
        return "."
    # 1.234 is in doubt only beside semicolons, the delimiter of those who write decimal commas.
    doubted = ".," if grid.detected.get("delimiter") == ";" else ","
    doubtful = [any(m in cell for m in doubted) and is_ambiguous(cell) for cell in cells.distinct]
    if any(doubtful):
        rows = cells.where(doubtful)
        cell = cells.distinct[cells.codes[rows.argmax()]]
        point, comma = (number_text(read_number(cell, mark) or 0.0) for mark in ".,")
        complaint = (
            f"is {quoted(cell)}, and nothing in the file says which number that is. "
            f'Set `decimal` to "." for {point}, or to "," for {comma}.'
        )
        raise grid.fault(rows, column, complaint)
    return "."


def texts(grid: Grid, column: int, options: ReadOptions) -> Texts:
    """A column's cells as the names of categories or labels. A missing cell is empty."""
    cells = grid.columns[column]
    absent(grid, column, options)
    if isinstance(cells, Numbers):
        distinct, codes = np.unique(numbers(grid, column, options) + 0.0, return_inverse=True)
        cells = Texts([number_text(number) for number in distinct.tolist()], codes)
    if UNSTORABLE.search("".join(cells.distinct)):
        rows = cells.where([bool(UNSTORABLE.search(cell)) for cell in cells.distinct])
        raise grid.fault(rows, column, "holds a NUL or a broken character. Remove it.")
    spellings = ["" if cell in NAN_MARKS else cell for cell in cells.distinct]
    return replace(Texts.of(spellings, cells.codes, cells.booleans), padded=cells.padded)


def categories(cells: Texts) -> tuple[list[str], Floats]:
    """The sorted categories, and each row's place among them."""
    names = sorted(cell for cell in cells.distinct if cell)
    places = {name: place for place, name in enumerate(names)}
    return names, np.array([places.get(c, math.nan) for c in cells.distinct], float)[cells.codes]
