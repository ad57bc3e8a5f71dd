"""Judges what a column is: numbers, categories, or something that a perceptron should not see."""

import re
from enum import Enum
from itertools import islice

import numpy as np

from novikoff.errors import quoted
from novikoff.ingest.cell_text import is_number, number_text
from novikoff.ingest.columns.codes import are_written_as_codes, is_code_name, is_dotted_code_name
from novikoff.ingest.columns.dates import are_dates, are_numbered_dates
from novikoff.ingest.columns.ids import IdKind, are_whole, id_kind
from novikoff.ingest.columns.mixed_cells import NUMBER_WITH_UNIT, Counts, is_numeric
from novikoff.ingest.columns.spellings import usual_truths
from novikoff.ingest.grid import Column, Grid, Numbers, Texts
from novikoff.learning.encoding.text import UNSPACED_TEXT


class ColumnRole(Enum):
    NUMBERS = "numbers"
    CATEGORIES = "categories"
    EMPTY = "no values"
    ID = "ids or row names"
    REPEATED_ID = "ids that repeat"
    CODES = "codes that seldom repeat, or too many"
    DATES = "dates or times"
    TEXT = "free text"
    WORDS = "text that is used"


MOST_CATEGORIES = 1000


def is_empty(cells: Column) -> bool:
    return bool(cells.missing.all())


def is_constant(cells: Column) -> bool:
    values = cells.values if isinstance(cells, Numbers) else cells.codes
    return bool((values == values[0]).all())


def role_of(grid: Grid, column: int, kept: bool) -> ColumnRole:
    """A `kept` column is numbers or categories, whatever it looks like."""
    cells = grid.columns[column]
    if np.isnan(cells.values).all() if isinstance(cells, Numbers) else not cells.counts():
        if not kept:
            return ColumnRole.EMPTY
        return ColumnRole.CATEGORIES if column in grid.nominal else ColumnRole.NUMBERS
    if not kept and (role := _role_if_no_quantity(grid, column)):
        return role
    if column in grid.nominal:
        return ColumnRole.CATEGORIES
    if isinstance(cells, Numbers):
        return ColumnRole.NUMBERS
    counts = grid.file_counts.get(column) or cells.counts()
    words = {cell: count for cell, count in counts.items() if not is_number(cell)}
    if column in grid.numeric or (is_numeric(counts, words) and not usual_truths(counts)):
        return ColumnRole.NUMBERS
    if kept:
        return ColumnRole.CATEGORIES
    role = role_of_words(counts, list(words))
    if role is not ColumnRole.DATES:
        own = (word for word in cells.counts() if word in words)
        _refuse_units(grid, column, cells, list(islice(own, 200)))
    return role


def _role_if_no_quantity(grid: Grid, column: int) -> ColumnRole | None:
    """Ids, dates and codes may be written as numbers, but their size means nothing."""
    cells, name = grid.columns[column], grid.names[column] if grid.names else ""
    kind = id_kind(grid, column)
    if kind is IdKind.ROW:
        return ColumnRole.ID
    if are_numbered_dates(name, cells):
        return ColumnRole.DATES
    if kind is not None:
        return ColumnRole.REPEATED_ID if kind is IdKind.MANY else ColumnRole.CATEGORIES
    if column in grid.nominal:
        return None
    if isinstance(cells, Numbers):
        if not (is_dotted_code_name(name) or (is_code_name(name) and are_whole(cells))):
            return None
        values, rows = np.unique(cells.values[~np.isnan(cells.values)], return_counts=True)
        counts = dict(zip(map(number_text, values.tolist()), rows.tolist(), strict=True))
    else:
        counts = cells.counts()
        is_named = is_code_name(name) and (
            any(map(str.isdecimal, counts)) or is_dotted_code_name(name)
        )
        if not (is_named or (column not in grid.numeric and are_written_as_codes(name, counts))):
            return None
    if role_of_words(grid.file_counts.get(column) or counts, []) is ColumnRole.CATEGORIES:
        return ColumnRole.CATEGORIES
    return ColumnRole.CODES if is_code_name(name) else ColumnRole.ID


def role_of_words(counts: Counts, words: list[str]) -> ColumnRole:
    """`words` are those of a column's distinct cells that are not numbers."""
    sample = words[:200]
    if are_dates(sample):
        return ColumnRole.DATES
    rows = sum(counts.values())
    prose = 2 * sum(cell.count(" ") >= 3 for cell in sample) > len(sample)
    if (
        len(counts) > MOST_CATEGORIES
        or len(counts) == rows >= 8
        or (2 * len(counts) > rows and (len(counts) > 20 or prose))
    ):
        has_words = any(" " in cell or UNSPACED_TEXT.search(cell) for cell in sample)
        return ColumnRole.TEXT if has_words else ColumnRole.ID
    return ColumnRole.CATEGORIES


def _refuse_units(grid: Grid, column: int, cells: Texts, sample: list[str]) -> None:
    """As categories or as free text, such a column would lose its meaning."""
    units = {re.sub(r"[\d.,+\s-]", "", cell) for cell in sample}
    measured = len(sample) > 12 or any("." in cell or "," in cell for cell in sample)
    # Where each number has a name of its own, as 1.0 Low has, they are a scale.
    is_scale = len(units) == len(sample) > 1 and all(len(u) > 2 and u.istitle() for u in units)
    if (
        measured
        and not is_scale
        and len(units) <= 2
        and all(map(NUMBER_WITH_UNIT.fullmatch, sample))
    ):
        raise grid.fault(
            cells.where(lambda cell: cell == sample[0]),
            column,
            f"is {quoted(sample[0])}, a number with a unit. Remove the units, or name the column "
            "in `drop` or `categorical`.",
        )
