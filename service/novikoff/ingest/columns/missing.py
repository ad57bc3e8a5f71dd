"""Finds the missing cells of a table."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from novikoff.ingest.cell_text import DASHES, is_nan, likely_decimal, read_number
from novikoff.ingest.gaps import Gaps
from novikoff.ingest.grid import Column, Grid, Mask, Numbers, Texts
from novikoff.ingest.options import ReadOptions

GAPS_ARE_FILLED = (
    "Curves give a gap a weight of its own. Any other run takes the column's mean for a missing "
    "number, and a missing category as one of its own."
)
MARKS_ADVICE = "`missing_values` says which cells count as missing, in place of NA and the like."


def with_marked_gaps(grid: Grid, gaps: Gaps, categories: Collection[str] = ()) -> Grid:
    """Empty every cell that spells a gap, unless it is one of a trained run's `categories`."""
    is_nan_a_word = not gaps.are_usual or any(map(is_nan, categories))

    def marked(column: int, cells: Column) -> Column:
        if isinstance(cells, Numbers):
            return _without_numbers(cells, gaps.numbers)
        if column in grid.nominal and gaps.are_usual:
            return replace(cells, literal=True)
        written = cells
        cells = cells.emptied(lambda cell: cell in gaps and cell not in categories)
        if gaps.numbers:
            mark = grid.detected.get("decimal") or likely_decimal(cells.distinct)
            cells = cells.emptied(lambda cell: read_number(cell, mark) in gaps.numbers)
        unmarked = written if gaps.are_usual and cells is not written else None
        return replace(cells, literal=is_nan_a_word, unmarked=unmarked)

    return replace(grid, columns=[marked(*entry) for entry in enumerate(grid.columns)])


def _without_numbers(cells: Numbers, numbers: list[float]) -> Numbers:
    if not numbers:
        return cells
    rows = np.isin(cells.values, numbers) | (np.isnan(cells.values) & np.isnan(numbers).any())
    return replace(cells, values=np.where(rows, np.nan, cells.values), missing=cells.missing | rows)


def with_gaps(
    grid: Grid, numeric: Iterable[int], categories: Iterable[int], options: ReadOptions
) -> Grid:
    """Make gaps of the marks whose meaning depends on the column.

    Among numbers a dash may also mean zero, and NaN a failed calculation.
    """
    gaps, columns = options.gaps, list(grid.columns)
    marks = ({"."} if options.missing is None else {".", *DASHES}) if gaps.are_usual else set()
    for column in numeric:
        if isinstance(cells := columns[column], Texts):
            cells = cells.emptied(lambda cell: cell in marks or cell in gaps)
            columns[column] = replace(cells, literal=False)
    for column in categories:
        if isinstance(cells := columns[column], Texts):
            columns[column] = cells.emptied(cells.is_nan)
        else:
            columns[column] = replace(cells, missing=np.isnan(cells.values))
    return replace(grid, columns=columns)


def absent(grid: Grid, column: int, options: ReadOptions) -> Mask:
    """The rows that have no value in a column."""
    cells = grid.columns[column]
    missing = cells.missing
    nan = (
        cells.where(cells.is_nan) if isinstance(cells, Texts) else np.isnan(cells.values) & ~missing
    )
    if options.missing is None and nan.any():
        raise grid.fault(
            nan,
            column,
            "is NaN. Correct it, or say with `missing` (mean or drop) that NaN is a missing cell.",
        )
    return missing | nan
