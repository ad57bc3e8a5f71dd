"""Spell a new file's categories and labels as an earlier dataset has them."""

import math
from collections.abc import Callable
from dataclasses import replace

from novikoff.errors import listed, quoted
from novikoff.ingest.categories import UNSEEN, CategoryCodes, merged_categories
from novikoff.ingest.cell_text import is_number
from novikoff.ingest.columns.optional import as_written
from novikoff.ingest.columns.typed import value_text
from novikoff.ingest.gaps import Gaps
from novikoff.ingest.grid import Column, Grid, Numbers, Texts
from novikoff.ingest.like.template import Template
from novikoff.ingest.sample import unsampled

Spellings = dict[str, str]
"""Each spelling that was read as another, with that other."""


def categories_alike(
    grid: Grid, column: int, template: Template, feature: int, gaps: Gaps
) -> tuple[Texts, Spellings]:
    known = template.features.categories[feature]
    earlier = merged_categories(template.detected, template.features.name(feature))
    is_counted = template.is_sample and column in grid.file_counts
    known = sorted({*known, *earlier.values()}) if is_counted else known
    codes, exact = CategoryCodes(known, gaps, earlier), {*known, *earlier}

    def code_of(cell: str) -> float:
        """A sample that had the file's counts has named all the words that are merged."""
        code = codes.code(cell)
        if not is_counted or cell in exact or not code >= 0:
            return code
        return code if is_number(cell) and is_number(known[int(code)]) else UNSEEN

    cells, merged = _respelled(grid, column, template, known, code_of)
    return cells, earlier | merged


def labels_alike(grid: Grid, column: int, template: Template, gaps: Gaps) -> Column:
    """It notes what was respelled in the grid's `detected`."""
    labels, known = template.labels, list(map(value_text, template.labels))
    are_booleans = isinstance(labels[0], bool)
    if isinstance(grid.columns[column], Numbers) and not (template.has_text_labels or are_booleans):
        return grid.columns[column]
    earlier = template.detected.get("respelled_labels", {})
    codes = CategoryCodes(known, gaps, {cell: value_text(one) for cell, one in earlier.items()})

    def code_of(cell: str) -> float:
        code = codes.code(cell)
        return codes.code(cell.removesuffix(".")) if code == UNSEEN else code

    cells, merged = _respelled(grid, column, template, known, code_of)
    if read_as := earlier | {cell: labels[known.index(one)] for cell, one in merged.items()}:
        grid.detected["respelled_labels"] = read_as
    if not template.has_text_labels:
        fits = ("true", "false").__contains__ if are_booleans else is_number
        if (
            unfit := cells.where(lambda cell: cell and not cells.is_nan(cell) and not fits(cell))
        ).any():
            complaint = (
                f"is {quoted(cells.cell(unfit.argmax()))}, but the dataset in `like` has labels "
                f"such as {listed(labels, 3)}. Correct the cell."
            )
            fault = grid.fault(unfit, column, complaint)
            raise unsampled(fault, grid.lines) if template.is_sample else fault
    return replace(cells, booleans=are_booleans)


def _respelled(
    grid: Grid, column: int, template: Template, known: list[str], code_of: Callable[[str], float]
) -> tuple[Texts, Spellings]:
    cells = grid.columns[column]
    if isinstance(cells, Numbers):
        written = as_written(cells)
        cells = Texts(written.values, written.codes)
    cells = cells.unmarked or cells  # NA may be among the known values.
    spellings, merged = [], {}
    for cell in cells.distinct:
        code = code_of(cell)
        if math.isnan(code):
            spellings.append(cell if cells.literal else "")
            continue
        spellings.append(cell if code == UNSEEN else known[int(code)])
        if spellings[-1] != cell:
            merged[cell] = spellings[-1]
    # Nobody needs telling that 1.0 is 1.
    if words := [cell for cell in merged if not is_number(cell)]:
        usual = "the usual one" if template.is_sample else "that of the dataset in `like`"
        grid.warnings.append(
            f"In {grid.title(column)}, a spelling such as {quoted(words[0])} is taken as {usual}, "
            f"{quoted(merged[words[0]])}."
        )
    return replace(cells.respelled(spellings), literal=True, unmarked=None), merged
