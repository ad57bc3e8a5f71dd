"""Settles whether 1.234 is a little over one or a little over a thousand."""

import re
from collections.abc import Iterable
from dataclasses import replace

from novikoff.errors import quoted
from novikoff.ingest.cell_text import decimals_shown, is_ambiguous, number_text, read_number
from novikoff.ingest.grid import Column, DecimalMark, Grid, Numbers, Texts
from novikoff.ingest.options import ReadOptions

_BELOW_A_THOUSAND = re.compile(r"[^0-9.,]*+[0-9]{1,3}[^0-9.,]*+")


def with_decimal(
    grid: Grid, numeric: Iterable[int], options: ReadOptions, inherited: str | None = None
) -> Grid:
    """Settle the file's mark, if those of the `numeric` columns that show one agree."""
    decimal = options.decimal or grid.detected.get("decimal")
    if decimal is not None:
        return replace(grid, detected=grid.detected | {"decimal": decimal})
    marks = frozenset(mark for column in numeric for mark in _shown(grid.columns[column]))
    if len(marks) < 2:
        decimal = min(marks, default=inherited)
    return replace(grid, marks=marks, detected=grid.detected | {"decimal": decimal})


def _shown(cells: Column) -> set[str]:
    return set(cells.shown) if isinstance(cells, Numbers) else decimals_shown(cells.distinct)


def warn_of_points(grid: Grid, numeric: Iterable[int]) -> None:
    if grid.detected["decimal"] or grid.detected.get("delimiter", ",") == ",":
        return
    for column in numeric:
        if isinstance(cells := grid.columns[column], Numbers) and cells.unsure:
            grid.warnings.append(
                f"The points in {grid.title(column)} are taken as decimal marks. If they group "
                'thousands, set `decimal` to ",".'
            )
            return


def column_decimal(grid: Grid, column: int, cells: Texts) -> str:
    mark, doubted = grid.settled.get(column) or judge_mark(grid, cells)
    if doubted:
        _refuse_ambiguous(grid, column, cells, doubted)
    return mark


def judge_mark(grid: Grid, cells: Texts) -> DecimalMark:
    shown = decimals_shown(cells.distinct)
    decimal = min(shown) if len(shown) == 1 else grid.detected.get("decimal")
    delimiter = grid.detected.get("delimiter")
    if decimal == "," and delimiter == ",":
        # Between commas, a bare 1.234 is too ordinary a number for other cells to overrule.
        return DecimalMark(",", doubted=".")
    if decimal is None and not shown:
        grouped = delimiter not in (",", None) and _looks_grouped(cells)
        doubts_points = delimiter == ";" or "," in grid.marks or grouped
        return DecimalMark(".", doubted=".," if doubts_points else ",")
    return DecimalMark(decimal or ".")


def _looks_grouped(cells: Texts) -> bool:
    """Whoever writes 1.200 for 1.2 also writes 850.000, and not 850."""
    unmarked = [cell for cell in cells.counts() if "." not in cell]
    return bool(unmarked) and all(map(_BELOW_A_THOUSAND.fullmatch, unmarked))


def _refuse_ambiguous(grid: Grid, column: int, cells: Texts, marks: str) -> None:
    rows = cells.where(lambda cell: any(mark in cell for mark in marks) and is_ambiguous(cell))
    if rows.any():
        raise grid.fault(rows, column, lambda row: _unsettled(cells.cell(row)))


def _unsettled(cell: str) -> str:
    point, comma = (number_text(read_number(cell, mark) or 0.0) for mark in ".,")
    return (
        f"is {quoted(cell)}, and the file does not settle which number that is. "
        f'Set `decimal` to "." for {point}, or to "," for {comma}.'
    )
