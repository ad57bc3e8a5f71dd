"""Settles each column's decimal mark once for a file, so that no part reads 1.234 its own way."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from novikoff.ingest.cell_text import decimals_shown
from novikoff.ingest.columns.decimals import judge_mark
from novikoff.ingest.file_format import ReadContext
from novikoff.ingest.grid import DecimalMark, Grid, Texts
from novikoff.ingest.predict_rows import numeric_columns, with_its_decimal

CellsByColumn = dict[int, list[str]]


def settled_marks(
    head: Grid, places: list[int | None], later: Iterator[CellsByColumn], context: ReadContext
) -> dict[int, DecimalMark]:
    """Go by the head and, until some cell shows its mark, by the `later` parts."""
    options, trained = context.options, context.trained
    assert trained is not None
    numeric = numeric_columns(places, trained)
    if options.decimal:
        return dict.fromkeys(numeric, DecimalMark(options.decimal))
    found = cells_by_column(head, numeric)
    if found and not _shows_a_mark(found):
        more = next(filter(_shows_a_mark, later), {})
        found = {column: cells + more.get(column, []) for column, cells in found.items()}
    texts = {column: _without_strays(cells) for column, cells in found.items()}
    grid = replace(head, columns=[texts.get(at, one) for at, one in enumerate(head.columns)])
    grid = with_its_decimal(grid, places, options, trained)
    return {column: judge_mark(grid, cells) for column, cells in texts.items()}


def cells_by_column(grid: Grid, columns: list[int]) -> CellsByColumn:
    return {at: one.distinct for at in columns if isinstance(one := grid.columns[at], Texts)}


def _shows_a_mark(found: CellsByColumn) -> bool:
    return any(decimals_shown([cell]) for cells in found.values() for cell in cells)


def _without_strays(cells: list[str]) -> Texts:
    """Where a column shows both marks, the cells with the rarer are its bad rows."""
    marks = [min(decimals_shown([cell]), default="") for cell in cells]
    counts = Counter(marks)
    stray = "," if counts["."] >= counts[","] else "."
    kept = [cell for cell, mark in zip(cells, marks, strict=True) if mark != stray]
    return Texts(kept, np.arange(len(kept)))
