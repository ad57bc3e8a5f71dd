"""Judges what a column is: numbers, categories, or something that a perceptron should not see."""

import re
from enum import Enum

import numpy as np

from novikoff.errors import quoted
from novikoff.formats.grid import Column, Grid, Numbers, Texts
from novikoff.formats.numerals import is_number


class Role(Enum):
    NUMBERS = "numbers"
    CATEGORIES = "categories"
    EMPTY = "no values"
    ID = "ids or row names"
    DATES = "dates or times"
    TEXT = "free text"


_ID = re.compile(r"id|uuid|row ?names?|row ?(?:id|number)|unnamed: 0(?:\.\d)?|__index_level_\d__")
_PERHAPS_ID = re.compile(r"(?i:.*[ _.-]id|id[ _.-].*|sample code number)|.*[a-z](?:Id|ID)")
_COUNTER = re.compile(r"|#|x|index|idx|row|obs|(?:s|sl|sr|serial)?[ ._]*n[or]\.?|number|case")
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
_MEASURE = re.compile(r"[+-]?\d[\d.,]*+\s?[^\W\d_]{1,6}|[A-Z]{3}\s[+-]?\d[\d.,]*+")
_MOST_CATEGORIES = 1000


def is_empty(cells: Column) -> bool:
    return bool(cells.missing.all())


def judge(grid: Grid, column: int, kept: bool) -> Role:
    """A `kept` column is numbers or categories, whatever it looks like."""
    cells = grid.columns[column]
    if is_empty(cells) or (isinstance(cells, Numbers) and np.isnan(cells.values).all()):
        return Role.EMPTY
    if not kept and _is_id(grid, column):
        return Role.ID
    is_named_date = _DATE_NAME.fullmatch(str(grid.key(column)))
    if not kept and is_named_date and isinstance(cells, Numbers) and np.nanmin(cells.values) > 1e4:
        return Role.DATES
    if column in grid.nominal:
        return Role.CATEGORIES
    if isinstance(cells, Numbers):
        return Role.NUMBERS
    counts = cells.counts()
    if not counts:
        return Role.EMPTY
    words = {cell: count for cell, count in counts.items() if not is_number(cell)}
    if column in grid.numeric or _is_numeric(counts, words):
        return Role.NUMBERS
    if kept:
        return Role.CATEGORIES
    sample = list(words)[:200]
    if 2 * sum(bool(_DATE.fullmatch(cell)) for cell in sample) > len(sample):
        return Role.DATES
    _refuse_units(grid, column, cells, sample)
    rows = sum(counts.values())
    prose = 2 * sum(cell.count(" ") >= 3 for cell in sample) > len(sample)
    if (
        len(counts) > _MOST_CATEGORIES
        or len(counts) == rows >= 8
        or (2 * len(counts) > rows and (len(counts) > 20 or prose))
    ):
        return Role.TEXT if any(" " in cell for cell in sample) else Role.ID
    return Role.CATEGORIES


def _is_numeric(counts: dict[str, int], words: dict[str, int]) -> bool:
    """Whether the words, if any, are strays among numbers."""
    rows, word_rows = sum(counts.values()), sum(words.values())
    distinct_numbers = len(counts) - len(words)
    # Ticket numbers, some of them with letters.
    if len(words) > 10 and 10 * word_rows > rows and not all(map(_MEASURE.fullmatch, words)):
        return False
    # Counts with an open end: 2, 3, 4, 5more.
    open_ended = all(n > 1 and re.search(r"\d|more", word) for word, n in words.items())
    if (
        words
        and open_ended
        and len(counts) <= 10
        and all(c.isdigit() or c in words for c in counts)
    ):
        return False
    return 2 * word_rows <= rows or distinct_numbers > max(len(words), 5)


def _refuse_units(grid: Grid, column: int, cells: Texts, sample: list[str]) -> None:
    """As categories or as free text, such a column would lose its meaning."""
    units = {re.sub(r"[\d.,+\s-]", "", cell) for cell in sample}
    measured = len(sample) > 12 or any("." in cell or "," in cell for cell in sample)
    if measured and len(units) <= 2 and all(map(_MEASURE.fullmatch, sample)):
        raise grid.fault(
            cells.where([cell == sample[0] for cell in cells.distinct]),
            column,
            f"is {quoted(sample[0])}, a number with a unit. Remove the units, or name the column "
            "in `drop` or `categorical`.",
        )


def _is_id(grid: Grid, column: int) -> bool:
    cells = grid.columns[column]
    rows = len(grid.lines)
    if grid.names is None:
        return column == 0 and rows >= 50 and len(grid.columns) > 4 and counts_rows(cells)
    name = grid.names[column]
    if _ID.fullmatch(name.casefold()):
        return True
    first = all(is_empty(before) for before in grid.columns[: min(column, 50)])
    if _PERHAPS_ID.fullmatch(name) or (first and not name):
        if isinstance(cells, Texts):
            return len(cells.distinct) >= 0.9 * rows
        whole = bool((cells.values == np.floor(cells.values)).all())
        return whole and len(np.unique(cells.values)) >= 0.9 * rows
    if first and _COUNTER.fullmatch(name.casefold()) and counts_rows(cells):
        # R's read.csv calls a column of row names X, but a small x is a coordinate.
        return name != "x" and (name != "X" or (rows >= 20 and len(grid.columns) > 3))
    return False


def counts_rows(cells: Column) -> bool:
    """Whether a column is 0, 1, 2, ... or 1, 2, 3, ..."""
    if isinstance(cells, Texts) or cells.values[0] not in (0, 1):
        return False
    return np.array_equal(cells.values, cells.values[0] + np.arange(len(cells.values)))
