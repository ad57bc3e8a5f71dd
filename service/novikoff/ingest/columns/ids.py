"""Tells the columns that number or name the rows."""

import re

import numpy as np

from novikoff.ingest.cell_text import is_number
from novikoff.ingest.grid import Column, Grid, Numbers, Texts

_ID = re.compile(r"id|uuid|row ?names?|row ?(?:id|number)|unnamed: 0(?:\.\d)?|__index_level_\d__")
_PERHAPS_ID = re.compile(r"(?i:.*[ _.-]id|id[ _.-].*|sample code number)|.*[a-z](?:Id|ID)")
_COUNTER = re.compile(r"|#|x|index|idx|row|obs|(?:s|sl|sr|serial)?[ ._]*n[or]\.?|number|case")
# Without a list of what gets numbered, grid and humid would be ids too.
_NUMBERED = re.compile(
    r"index|idx|level_0|(?:user|cust|customer|client|emp|employee|patient|person|passenger|member"
    r"|student|subject|respondent|account|acct|order|invoice|transaction|policy|loan|ticket|item"
    r"|product|movie|record|sample|case|serial|session)[ _.-]?(?:id|no|nr|num|number|key)\.?"
)


def is_id(grid: Grid, column: int) -> bool:
    cells = grid.columns[column]
    rows = len(grid.lines)
    if grid.names is None:
        return column == 0 and rows >= 50 and len(grid.columns) > 4 and _counts_rows(cells)
    name = grid.names[column]
    if _ID.fullmatch(name.casefold()):
        return True
    first = all(before.missing.all() for before in grid.columns[: min(column, 50)])
    # The index of joined or resampled data frames repeats.
    if first and not name and _is_whole(cells):
        return True
    if _PERHAPS_ID.fullmatch(name) or _NUMBERED.fullmatch(name.casefold()) or (first and not name):
        has_words = isinstance(cells, Texts) and not all(map(is_number, cells.counts()))
        return (has_words or _is_whole(cells)) and _is_distinct(cells)
    if first and _COUNTER.fullmatch(name.casefold()) and _counts_rows(cells):
        # R's read.csv calls a column of row names X, but a small x is a coordinate.
        return name != "x" and (name != "X" or (rows >= 20 and len(grid.columns) > 3))
    return False


def is_id_name(name: str) -> bool:
    """Whether a column of this name is likely to hold ids, whatever its values."""
    folded = name.casefold()
    return not name or bool(
        _ID.fullmatch(folded) or _NUMBERED.fullmatch(folded) or _PERHAPS_ID.fullmatch(name)
    )


def resembles_ids(cells: Column) -> bool:
    """Whether values alone suggest ids. They may as well be amounts, so this is no proof."""
    if isinstance(cells, Texts) or len(cells.values) < 20:
        return False
    if not (np.isfinite(cells.values).all() and _is_whole(cells) and _is_distinct(cells)):
        return False
    least, most = float(cells.values.min()), float(cells.values.max())
    return most - least < len(cells.values) or (
        least >= 0 and bool((cells.values >= 1e4).mean() > 0.5)
    )


def _is_whole(cells: Column) -> bool:
    if isinstance(cells, Numbers):
        return bool((cells.values == np.floor(cells.values)).all())
    return all(map(str.isdigit, cells.distinct))


def _is_distinct(cells: Column) -> bool:
    values = cells.values if isinstance(cells, Numbers) else cells.codes
    return len(np.unique(values)) >= 0.9 * len(values)


def _counts_rows(cells: Column) -> bool:
    """Whether a column is 0, 1, 2, ... or 1, 2, 3, ..."""
    if isinstance(cells, Texts) or cells.values[0] not in (0, 1):
        return False
    return np.array_equal(cells.values, cells.values[0] + np.arange(len(cells.values)))
