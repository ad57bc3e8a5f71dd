"""Leaves out the rows of totals that end a table."""

import re

import numpy as np

from novikoff.errors import quoted
from novikoff.ingest.cell_text import is_number, likely_decimal, read_number
from novikoff.ingest.grid import Column, Grid, Numbers, Texts
from novikoff.learning.arrays import Floats

_SUMMARY = re.compile(
    r"(?:(?:grand |sub)?totals?|totale|sum|summe|gesamt(?:ergebnis)?|all|average|avg|mean):?",
    re.IGNORECASE,
)
_MOST_ROWS = 3


def without_totals(grid: Grid) -> Grid:
    rows = end = len(grid.lines)
    while end > max(rows - _MOST_ROWS, 2) and _caption(grid, end - 1):
        end -= 1
    if end == rows:
        if rows < 6 or not _is_bare_total(grid):
            return grid
        end -= 1
    elif not any(_summarises(cells, end) for cells in grid.columns):
        grid.warnings.append(
            f"{grid.unit} {grid.lines[end]} starts with {quoted(_caption(grid, end))}, but does "
            "not add up the rows above, so it is read as a row. Remove it if it is none."
        )
        return grid
    grid.warnings.append(f"Skipped the totals below the table, from line {grid.lines[end]}.")
    return grid.take(np.arange(rows) < end)


def _caption(grid: Grid, row: int) -> str | None:
    """The word such as Total that starts a row, and no other."""
    cells = next((cells for cells in grid.columns if not cells.missing[row]), None)
    if not isinstance(cells, Texts):
        return None
    word = cells.cell(row)
    return word if _SUMMARY.fullmatch(word) and cells.counts()[word] == 1 else None


def _numbers(cells: Column) -> Floats:
    if isinstance(cells, Numbers):
        return cells.values
    decimal = likely_decimal(cells.distinct)
    return np.array([read_number(cell, decimal) for cell in cells.distinct], float)[cells.codes]


def _summarises(cells: Column, end: int) -> bool:
    """Whether the rows from `end` hold the column's sum or mean, or its only words."""
    values = _numbers(cells)
    above = values[:end][np.isfinite(values[:end])]
    if isinstance(cells, Texts) and _SUMMARY.fullmatch(cells.cell(end)):
        return len(above) == end
    if len(above) < 2:
        return False
    with np.errstate(all="ignore"):
        # The mean of a constant column is in every row.
        summaries = [above.sum(), above.mean()] if np.ptp(above) else [above.sum() or np.nan]
        return bool(np.isclose(values[end:, None], summaries, rtol=2e-3).any())


def _is_bare_total(grid: Grid) -> bool:
    """Whether every cell of the last row is the sum of those above it."""
    sums = 0
    for cells in grid.columns:
        if cells.missing[-1]:
            continue
        if isinstance(cells, Texts) and not is_number(cells.cell(-1)):
            return False
        values = _numbers(cells)
        with np.errstate(all="ignore"):
            if not np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-6, atol=0):
                return False
        # Zeros, and a column with a single 1, add up by chance.
        sums += int(np.count_nonzero(values[:-1]) > 2)
    return sums >= 2
