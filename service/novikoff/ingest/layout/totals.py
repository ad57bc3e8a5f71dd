"""Leaves out the rows of totals that end a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat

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


@dataclass(frozen=True)
class ColumnSums:
    """What some rows of a column add up to."""

    rows: int = 0
    numbers: int = 0
    nonzero: int = 0
    total: float = 0.0
    least: float = np.inf
    most: float = -np.inf
    captions: frozenset[str] = frozenset()

    def plus(self, cells: Column, end: int | None = None) -> "ColumnSums":
        values = _numbers(cells)[:end]
        finite = values[np.isfinite(values)]
        words = cells.distinct if isinstance(cells, Texts) else ()
        with np.errstate(all="ignore"):
            return ColumnSums(
                self.rows + len(values),
                self.numbers + len(finite),
                self.nonzero + int(np.count_nonzero(values)),
                self.total + finite.sum(),
                finite.min(initial=self.least),
                finite.max(initial=self.most),
                self.captions.union(filter(_SUMMARY.fullmatch, words)),
            )


def without_totals(grid: Grid, above: Sequence[ColumnSums] = ()) -> Grid:
    """`above` has each column's earlier rows, if the grid is only the end of its table."""
    columns = list(zip(grid.columns, chain(above, repeat(ColumnSums())), strict=False))
    rows = end = len(grid.lines)
    while end > max(rows - _MOST_ROWS, 2) and _caption(columns, end - 1):
        end -= 1
    if end == rows:
        if rows < 6 or not _is_bare_total(columns):
            return grid
        end -= 1
    elif not any(_summarises(cells, end, sums.plus(cells, end)) for cells, sums in columns):
        grid.warnings.append(
            f"{grid.unit} {grid.lines[end]} starts with {quoted(_caption(columns, end))}, but does "
            "not add up the rows above, so it is read as a row. Remove it if it is none."
        )
        return grid
    grid.warnings.append(f"Skipped the totals below the table, from line {grid.lines[end]}.")
    return grid.take(np.arange(rows) < end)


def may_end_in_totals(end: Grid) -> bool:
    """Judge by the last rows of a long table, beside which most sums are large."""
    if len(end.lines) < 3:
        return False
    if _caption([(cells, ColumnSums()) for cells in end.columns], -1):
        return True
    filled = (np.abs(_numbers(cells)) for cells in end.columns if not cells.missing[-1])
    are_large = [one[-1] > 2 * np.fmax.reduce(one[:-1], initial=0) for one in filled if one[-1]]
    return 2 * sum(are_large) >= len(are_large) >= 2


def _caption(columns: list[tuple[Column, ColumnSums]], row: int) -> str | None:
    """The word such as Total that starts a row, and no other."""
    cells, above = next((one for one in columns if not one[0].missing[row]), (None, ColumnSums()))
    if not isinstance(cells, Texts) or (word := cells.cell(row)) in above.captions:
        return None
    return word if _SUMMARY.fullmatch(word) and cells.counts()[word] == 1 else None


def _numbers(cells: Column) -> Floats:
    if isinstance(cells, Numbers):
        return cells.values
    decimal = likely_decimal(cells.distinct)
    return np.array([read_number(cell, decimal) for cell in cells.distinct], float)[cells.codes]


def _summarises(cells: Column, end: int, above: ColumnSums) -> bool:
    """Whether the rows from `end` hold the column's sum or mean, or its only words."""
    if isinstance(cells, Texts) and _SUMMARY.fullmatch(cells.cell(end)):
        return above.numbers == above.rows
    if above.numbers < 2:
        return False
    # The mean of a constant column is in every row.
    varies, total = above.least < above.most, above.total
    summaries = [total, total / above.numbers] if varies else [total or np.nan]
    with np.errstate(all="ignore"):
        return bool(np.isclose(_numbers(cells)[end:, None], summaries, rtol=2e-3).any())


def _is_bare_total(columns: list[tuple[Column, ColumnSums]]) -> bool:
    """Whether every cell of the last row is the sum of those above it."""
    sums = 0
    for cells, earlier in columns:
        if cells.missing[-1]:
            continue
        if isinstance(cells, Texts) and not is_number(cells.cell(-1)):
            return False
        above = earlier.plus(cells, -1)
        with np.errstate(all="ignore"):
            if not np.isclose(_numbers(cells)[-1], above.total, rtol=1e-6, atol=0):
                return False
        # Zeros, and a column with a single 1, add up by chance.
        sums += int(above.nonzero > 2)
    return sums >= 2
