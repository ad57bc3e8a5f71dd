"""Tells the columns that number or name the rows, or the things that several rows are about."""

import re
from enum import Enum, auto

import numpy as np

from novikoff.ingest.cell_text import is_number, name_words
from novikoff.ingest.columns.codes import QUANTITY, is_quantity_name
from novikoff.ingest.grid import Column, Grid, Numbers, Texts
from novikoff.learning.arrays import Floats

_ROW_NAME = re.compile(r"row ?names?|row ?(?:id|number|num|no)|unnamed 0(?: \d)?|index level \d")
_COUNTER = re.compile(
    r"|#|index|idx|ix|level 0|row(?: index| idx| #)?|line(?: no| number)?|obs(?:ervation)?|record"
    r"|entry|seq(?:uence)?|serial|counter|(?:s|sl|sr|serial)? ?n[or]|num(?:ber)?|case"
)
_AXIS = re.compile(r"[a-hj-mo-z] ?\d*")
_PEOPLE = "patient|subj(?:ect)?|participant|respondent|user|customer|client|speaker"
_PERSON = rf"{_PEOPLE}|pt|cust|emp|employee|person|passenger|member|student|household|account|acct"
# Without a list of what gets numbered, grid and humid would be ids too.
_THING = (
    rf"{_PERSON}|order|invoice|transaction|policy|loan|ticket|item|product|movie|record|sample|case"
    "|serial|session|store|shop|site|device|school|hospital|visit|group|encounter|admission|claim"
    "|doctor|physician|provider"
)
_NUMBER = "id|no|nr|nbr|number|key|#"
_PERSON_NUMBER = rf"(?:{_PERSON}) ?(?:{_NUMBER}|num|code)|id ?(?:{_PERSON})|mrn"
# num_user_id and days_since_id_check are quantities that only speak of ids.
_ID = re.compile(
    r"(?!(?:n|num|count) .+ id)(?:.* )?(?:id|uuid|guid)"
    rf"|(?!.*\b{QUANTITY}\b)(?:.* )?(?:id|uuid|guid) .*|[cpsu]id|sample code number"
    rf"|(?:{_THING}) ?(?:{_NUMBER})|id(?:{_THING})|{_PERSON_NUMBER}"
)
_INITIALS_ID = re.compile(r"(?!(?:A|B|D|K|L|M|AC|AR|AV|GR|LA|PA|RA|SA|SK|VO)ID)[A-Z]{1,2}ID")
# Where they repeat, these may as well be counts.
_PERHAPS_ID = re.compile(rf"index|idx|level 0|(?:{_THING}) ?num")
_PERSON_ID = re.compile(rf"(?:.* )?(?:{_PERSON}|{_PERSON_NUMBER})")
_HASH = re.compile(r"(?=.*[a-f])[0-9a-f]{8}(?:-?[0-9a-f]{4}){2,}+", re.IGNORECASE)
_WHOLE = re.compile(r"[+-]?(?:\d++|\d{1,3}(?:[,. '’\u202f\u2009]\d{3})++)(?:[.,]00?)?")
MOST_CATEGORIES, _MOST_PEOPLE = 20, 10


class IdKind(Enum):
    ROW = auto()
    """Each row, or nearly each, has its own."""
    MANY = auto()
    FEW = auto()


def id_kind(grid: Grid, column: int) -> IdKind | None:
    """None for a column that holds no ids."""
    if _numbers_rows(grid, column):
        return IdKind.ROW
    cells, words = grid.columns[column], _words(grid, column)
    if _PERHAPS_ID.fullmatch(words) and not _PERSON_ID.fullmatch(words):
        return IdKind.ROW if _may_be_ids(cells) and is_distinct(cells) else None
    if not _names_things(grid, column):
        return IdKind.ROW if words in ("id", "uuid") else None
    distinct, rows = _distinct_and_filled(cells)
    if distinct - _unseen_repeats(grid, cells, distinct) >= 0.9 * rows:
        return IdKind.ROW
    if words in ("id", "uuid") and not 4 <= 2 * distinct <= min(rows, 2 * MOST_CATEGORIES):
        return IdKind.ROW
    return IdKind.MANY if _are_many(grid, column, distinct) else IdKind.FEW


def is_id(grid: Grid, column: int) -> bool:
    """Whether a column names each row."""
    return id_kind(grid, column) is IdKind.ROW


def choose_group(grid: Grid, ids: list[int]) -> int | None:
    """Of these columns of ids, give the one whose rows must stay together, if any repeats.

    A person comes before a thing. Then the fewest values win: a customer's orders stay with them.
    """
    ranks = {}
    for column in ids:
        cells, words = grid.columns[column], _words(grid, column)
        distinct, rows = _distinct_and_filled(cells)
        repeated = rows - distinct + _unseen_repeats(grid, cells, distinct)
        if _names_things(grid, column):
            # A stray repeat or two among row ids moves no figure.
            repeats = 100 * repeated >= len(grid.lines)
        else:
            repeats = 2 * repeated >= rows and are_serials(words, cells)
        if repeats and _are_many(grid, column, distinct):
            ranks[column] = (not _PERSON_ID.fullmatch(words), distinct)
    return min(ranks, key=ranks.__getitem__, default=None)


def is_id_name(name: str) -> bool:
    """Whether a column of this name is likely to hold ids, whatever its values.

    >>> [is_id_name(name) for name in ("PID", "StoreID", "patient_no", "PAID", "grid")]
    [True, True, True, False, False]
    """
    words = name_words(name)
    patterns = (_ROW_NAME, _ID, _PERHAPS_ID)
    return (
        not name or any(p.fullmatch(words) for p in patterns) or bool(_INITIALS_ID.fullmatch(name))
    )


def may_name_ids(name: str) -> bool:
    """Whether a column of this name holds ids if its values look the part."""
    words = name_words(name)
    return is_id_name(name) or bool(re.fullmatch(_PEOPLE, words) or _COUNTER.fullmatch(words))


def resembles_ids(cells: Column) -> bool:
    """Whether values alone suggest ids. They may as well be amounts, so this is no proof."""
    if isinstance(cells, Texts) or len(cells.values) < 20:
        return False
    if not (np.isfinite(cells.values).all() and are_whole(cells) and is_distinct(cells)):
        return False
    least, most = float(cells.values.min()), float(cells.values.max())
    return most - least < len(cells.values) or (
        least >= 0 and bool((cells.values >= 1e4).mean() > 0.5)
    )


def are_whole(cells: Column) -> bool:
    """Missing cells aside."""
    if isinstance(cells, Numbers):
        return not (cells.values > np.floor(cells.values)).any()
    return all(map(_WHOLE.fullmatch, cells.counts()))


def _words(grid: Grid, column: int) -> str:
    return name_words(grid.names[column]) if grid.names else ""


def _are_many(grid: Grid, column: int, distinct: int) -> bool:
    """New rows will be about the same twelve stores, but not about the same twelve patients."""
    most = _MOST_PEOPLE if _PERSON_ID.fullmatch(_words(grid, column)) else MOST_CATEGORIES
    return max(distinct, len(grid.file_counts.get(column, ()))) > most


def _names_things(grid: Grid, column: int) -> bool:
    """Whether a column holds the ids of something that more than one row may be about."""
    cells, words = grid.columns[column], _words(grid, column)
    if _ROW_NAME.fullmatch(words):
        return False
    if _ID.fullmatch(words) or (grid.names and _INITIALS_ID.fullmatch(grid.names[column])):
        return _may_be_ids(cells)
    if re.fullmatch(_PEOPLE, words) and _may_be_ids(cells) and _distinct_and_filled(cells)[0] > 2:
        # A subject may also be that of a lesson, or of a letter.
        is_subject = words.startswith("subj")
        return not is_subject or isinstance(cells, Numbers) or are_serials(words, cells)
    return isinstance(cells, Texts) and len(cells.distinct) > 1 and _are_all(_HASH, cells)


def are_serials(name: str, cells: Column) -> bool:
    """Such as P0123. The index of a resampled data frame repeats too, but means nothing."""
    words = name_words(name)
    is_index = bool(_ROW_NAME.fullmatch(words) or _COUNTER.fullmatch(words))
    return not is_index and isinstance(cells, Texts) and _are_all(r"[^\s\d]*+\d\S*+", cells)


def _are_all(pattern: str | re.Pattern[str], cells: Texts) -> bool:
    return all(re.fullmatch(pattern, cell) for cell in cells.distinct[:200] if cell)


def _may_be_ids(cells: Column) -> bool:
    has_words = isinstance(cells, Texts) and not all(map(is_number, cells.counts()))
    return has_words or are_whole(cells)


def _distinct_and_filled(cells: Column) -> tuple[int, int]:
    if isinstance(cells, Texts):
        counts = cells.counts()
        return len(counts), sum(counts.values())
    filled = cells.values[~np.isnan(cells.values)]
    return len(np.unique(filled)), len(filled)


def _unseen_repeats(grid: Grid, cells: Column, distinct: int) -> float:
    """Estimate how many more of a sample's ids repeat in its file.

    Of two rows that stand far apart, it holds the second no more often than any other row.
    """
    if not grid.seams:
        return 0
    values = (
        cells.values if isinstance(cells, Numbers) else np.where(cells.missing, np.nan, cells.codes)
    )
    stretches = np.split(values, np.add(grid.seams, 1))
    far_apart = sum(len(np.unique(one[~np.isnan(one)])) for one in stretches) - distinct
    share = len(grid.lines) / int(grid.lines[-1] - grid.lines[0] + 1)
    return far_apart * (1 / share - 1)


def is_distinct(cells: Column) -> bool:
    distinct, rows = _distinct_and_filled(cells)
    return distinct >= 0.9 * rows


def _numbers_rows(grid: Grid, column: int) -> bool:
    """Whether a column is a counter, or the row names that R and pandas write."""
    cells, rows, width = grid.columns[column], len(grid.lines), len(grid.columns)
    if grid.names is None:
        return rows >= 50 and width > 2 and _starts_count(cells) and _counts_rows(grid, cells)
    name, words = grid.names[column], _words(grid, column)
    if _ROW_NAME.fullmatch(words):
        return True
    is_first = all(before.missing.all() for before in grid.columns[: min(column, 50)])
    if is_first and not name:
        # The index of joined or resampled data frames repeats. And from row 1.000 on, a mark of
        # thousands may pass for a decimal point.
        if isinstance(cells, Numbers):
            return not cells.missing.any() and are_whole(cells.take(np.arange(rows) < 900))
        return are_whole(cells) or (_may_be_ids(cells) and is_distinct(cells))
    if _COUNTER.fullmatch(words):
        if _counts_rows(grid, cells):
            return rows >= 5 or (is_first and _starts_count(cells))
        return rows >= 20 and _is_shuffled_counter(cells)
    # R's read.csv calls a column of row names X, but a small x is a coordinate.
    if name == "X":
        return rows >= 20 and width > 3 and _counts_rows(grid, cells)
    is_long = rows >= (30 if _starts_count(cells) else 100)
    if not (is_long and width > 2 and _counts_rows(grid, cells)):
        return False
    # A column may go up by one, and yet measure something.
    return not (_AXIS.fullmatch(words) or is_quantity_name(name))


def _counts_rows(grid: Grid, cells: Column) -> bool:
    """Whether a column goes up by one, but for a few rows that were taken out."""
    if isinstance(cells, Numbers) and not cells.values[0].is_integer():
        return False
    if (values := _whole_numbers(cells)) is None:
        return False
    steps = np.diff(values)
    near = np.delete(steps, [seam for seam in grid.seams if 0 <= seam < len(steps)])
    return bool(near.sum() < 1.1 * (len(near) + 1) - 1 and (steps > 0).all())


def _starts_count(cells: Column) -> bool:
    return isinstance(cells, Numbers) and cells.values[0] in (0, 1)


def _is_shuffled_counter(cells: Column) -> bool:
    """Whether a column is distinct numbers from one stretch, in any order."""
    values = _whole_numbers(cells)
    if values is None:
        return False
    return bool(np.ptp(values) < 2 * len(values)) and len(np.unique(values)) == len(values)


def _whole_numbers(cells: Column) -> Floats | None:
    """None unless every row has its own."""
    if isinstance(cells, Numbers):
        start = cells.values[:20]
        if len(set(start.tolist())) < len(start):
            return None
        return cells.values if np.isfinite(cells.values).all() and are_whole(cells) else None
    if len(cells.distinct) < len(cells.codes) or not all(map(_WHOLE.fullmatch, cells.distinct)):
        return None
    digits = [re.sub(r"[.,]00?$|\D", "", cell)[:300] for cell in cells.distinct]
    return np.array(digits, float)[cells.codes]
