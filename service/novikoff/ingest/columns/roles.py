"""Judges what a column is: numbers, categories, or something that a perceptron should not see."""

import re
from enum import Enum

import numpy as np

from novikoff.errors import quoted
from novikoff.ingest.cell_text import is_number
from novikoff.ingest.columns.ids import is_id
from novikoff.ingest.columns.mixed_cells import NUMBER_WITH_UNIT, Counts, is_numeric
from novikoff.ingest.grid import Column, Grid, Numbers, Texts
from novikoff.learning.encoding.words import UNSPACED_TEXT


class Role(Enum):
    NUMBERS = "numbers"
    CATEGORIES = "categories"
    EMPTY = "no values"
    ID = "ids or row names"
    DATES = "dates or times"
    TEXT = "free text"
    WORDS = "text that is used"


# Catches dates that are written as numbers: 20240301, or a spreadsheet's count of days.
_DATE_NAME = re.compile(r"(?:.*[ _.])?date", re.IGNORECASE)
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*+\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d++)?)?\s?(?:[ap]m|z|utc|gmt|[+-]\d\d:?\d\d)?"
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*+,?\s)?"
    r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d{4}|\d\d)|(?:19|20)\d\d[-/][01]\d"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[ -]{_MONTH}[ ,-]++\d{{2,4}}"
    rf"|{_MONTH}\s\d\d?(?:st|nd|rd|th)?,?\s\d{{4}})"
    rf"(?:(?:t|,?\s){_TIME})?|{_TIME}|\d{{8}}t\d{{6}}",
    re.IGNORECASE,
)
_MOST_CATEGORIES = 1000


def is_empty(cells: Column) -> bool:
    return bool(cells.missing.all())


def role_of(grid: Grid, column: int, kept: bool) -> Role:
    """A `kept` column is numbers or categories, whatever it looks like."""
    cells = grid.columns[column]
    if np.isnan(cells.values).all() if isinstance(cells, Numbers) else not cells.counts():
        if not kept:
            return Role.EMPTY
        return Role.CATEGORIES if column in grid.nominal else Role.NUMBERS
    if not kept and is_id(grid, column):
        return Role.ID
    is_named_date = _DATE_NAME.fullmatch(str(grid.key(column)))
    if not kept and is_named_date and isinstance(cells, Numbers) and np.nanmin(cells.values) > 1e4:
        return Role.DATES
    if column in grid.nominal:
        return Role.CATEGORIES
    if isinstance(cells, Numbers):
        return Role.NUMBERS
    counts = cells.counts()
    words = {cell: count for cell, count in counts.items() if not is_number(cell)}
    if column in grid.numeric or is_numeric(counts, words):
        return Role.NUMBERS
    if kept:
        return Role.CATEGORIES
    role = role_of_words(counts, list(words))
    if role is not Role.DATES:
        _refuse_units(grid, column, cells, list(words)[:200])
    return role


def role_of_words(counts: Counts, words: list[str]) -> Role:
    """`words` are those of a column's distinct cells that are not numbers."""
    sample = words[:200]
    if 2 * sum(bool(_DATE.fullmatch(cell)) for cell in sample) > len(sample):
        return Role.DATES
    rows = sum(counts.values())
    prose = 2 * sum(cell.count(" ") >= 3 for cell in sample) > len(sample)
    if (
        len(counts) > _MOST_CATEGORIES
        or len(counts) == rows >= 8
        or (2 * len(counts) > rows and (len(counts) > 20 or prose))
    ):
        has_words = any(" " in cell or UNSPACED_TEXT.search(cell) for cell in sample)
        return Role.TEXT if has_words else Role.ID
    return Role.CATEGORIES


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
