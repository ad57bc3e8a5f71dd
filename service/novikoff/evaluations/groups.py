"""Sort rows into a bounded number of groups by their cells in one column."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from novikoff.errors import counted
from novikoff.ingest.cell_text import number_text
from novikoff.ingest.long_text import shortened
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.params import Label

# Numbers are kept apart if they are as few as the months.
_MOST_NUMBERS, _BANDS, _MOST_VALUES = 12, 10, 50
_LONGEST_TEXT = 200


class GroupKind(StrEnum):
    VALUE = "value"
    BAND = "band"
    OTHER = "other"
    MISSING = "missing"


@dataclass(frozen=True)
class Subgroup:
    value: Label | None
    kind: GroupKind
    places: Integers
    band: list[float] | None = None


def plain_number(number: float) -> Label:
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def groups_of_numbers(
    cells: Floats, shown: Callable[[float], Label] = plain_number
) -> list[Subgroup]:
    """Give them from low to high. Equal numbers are never parted, and NaN is a gap.

    >>> [one.value for one in groups_of_numbers(np.array([0] * 90 + [*range(1, 21), np.nan]))]
    [0, '1 to 9', '10 to 20', None]
    """
    known = cells[~np.isnan(cells)]
    tops = np.unique(known)
    if len(tops) > _MOST_NUMBERS:
        tops = np.unique(np.quantile(known, np.arange(1, _BANDS + 1) / _BANDS, method="lower"))
    bands, groups = np.searchsorted(tops, cells), []
    for band in range(len(tops)):
        places = np.flatnonzero(bands == band)
        low, high = float(cells[places].min()), float(cells[places].max())
        if low == high:
            groups.append(Subgroup(shown(low), GroupKind.VALUE, places))
        else:
            words = " to ".join(_in_words(shown(end)) for end in (low, high))
            groups.append(Subgroup(words, GroupKind.BAND, places, [low, high]))
    return groups + _gaps(np.flatnonzero(np.isnan(cells)))


def groups_of_values(values: Sequence[Label], codes: Integers) -> list[Subgroup]:
    """Give the largest first. `codes` are places in `values`, of which the empty text is a gap.

    >>> [one.value for one in groups_of_values(["a", "", "b"], np.array([0, 1, 2, 2]))]
    ['b', 'a', None]
    """
    is_gap = np.array([value == "" for value in values])
    sizes = np.bincount(codes, minlength=len(values)) * ~is_gap
    ranked = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    # A single value beyond the limit would take as much room under another name.
    count = len(ranked) if len(ranked) <= _MOST_VALUES + 1 else _MOST_VALUES
    groups = [
        Subgroup(
            shortened(values[code], _LONGEST_TEXT), GroupKind.VALUE, np.flatnonzero(codes == code)
        )
        for code in ranked[:count]
    ]
    if len(rarer := ranked[count:]):
        places = np.flatnonzero(np.isin(codes, rarer))
        groups.append(Subgroup(counted(len(rarer), "other value"), GroupKind.OTHER, places))
    return groups + _gaps(np.flatnonzero(is_gap[codes]))


def _gaps(places: Integers) -> list[Subgroup]:
    return [Subgroup(None, GroupKind.MISSING, places)] if len(places) else []


def _in_words(value: Label) -> str:
    return value if isinstance(value, str) else number_text(float(value))
