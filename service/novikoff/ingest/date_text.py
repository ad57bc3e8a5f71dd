"""Reads a date or a time as seconds since 1970, on the clock as it is written. Zones are ignored.

Stored datasets keep their dates as text, so what a cell is read as must never change.
"""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Literal, TypeAlias, cast

import numpy as np

from novikoff.learning.arrays import Floats

DateStyle: TypeAlias = Literal["plain", "dmy", "mdy", "ymd", "unix", "unsettled"]
"""How a column writes its dates. One that is `plain` has no cell such as 03/01/19."""

DATE_ORDERS = ("dmy", "mdy", "ymd")

_EPOCH = datetime(1970, 1, 1)
_DAY = 86_400
# A spreadsheet's count of days on 1 January 1970.
_SHEET_EPOCH = 25_569
_FIRST_YEAR, _LAST_YEAR = 1000, 2999
# It has a 29 February, for the dates that name no year.
_SOME_YEAR = 2000
_MONTHS = {
    name: number
    for number, names in enumerate(
        ("jan", "feb", "mar mär", "apr", "may mai", "jun", "jul", "aug", "sep", "oct okt"), 1
    )
    for name in names.split()
} | {"nov": 11, "dec": 12, "dez": 12}
_LONGEST = 80
_SAMPLE = 200

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?", re.ASCII)
_NUMBER = re.compile(r"\d{5,14}(?:\.\d+)?", re.ASCII)
_CLOCK = re.compile(
    r"(?:(?<![\d+])|(?<=\d{4}):)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d++)?)?(?:\s?([ap])\.?m\b)?",
    re.ASCII,
)
_COMPACT = re.compile(r"(\d{8})t(\d{6})(?!\d).*", re.ASCII)
_UNIX_YEAR = re.compile(r"\s(?:19|20)\d\d$", re.ASCII)
_THREE_NUMBERS = re.compile(r"\D*+(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?!\d)", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)(\d\d)((?:19|20)\d\d)(?:\.0+)?", re.ASCII)
_PERIOD = re.compile(r"(\d{4})[ -]?([qw])(\d\d?)|(q)(\d)[ /-]?(\d{4})", re.ASCII)
_PARTS = re.compile(r"[0-9]+|[a-zä]+")


def read_date(cell: str, style: DateStyle) -> float:
    """NaN for a cell that is no date, or that could be two.

    >>> [read_date(cell, "plain") for cell in ("1970-01-02", "2 Jan 1970 1:00 pm EST", "00:01")]
    [86400.0, 133200.0, 60.0]
    >>> [read_date("02/01/70", style) for style in ("dmy", "mdy", "plain")]
    [86400.0, 2678400.0, nan]
    """
    if len(cell) > _LONGEST:
        return math.nan
    try:
        if _ISO.fullmatch(cell):
            return _seconds(datetime.fromisoformat(cell))
        if _NUMBER.fullmatch(cell):
            return _of_number(cell, style)
        return _of_words(cell.strip().lower(), style)
    except (ValueError, OverflowError):
        return math.nan


def read_dates(cells: Iterable[str], style: DateStyle) -> Floats:
    return np.array([read_date(cell, style) for cell in cells], np.float64)


def date_text(seconds: float) -> str:
    """Write a date so that every style reads it alike. A missing one is empty."""
    if math.isnan(seconds):
        return ""
    return (_EPOCH + timedelta(seconds=seconds)).isoformat(" ", "seconds")


def style_of(cells: list[str], order: DateStyle | None) -> DateStyle | None:
    """Give None if too few of these distinct cells are dates. `order` holds where they leave doubt.

    >>> [style_of(["03/01/19", cell], None) for cell in ("25/01/19", "01/25/19", "04/01/19")]
    ['dmy', 'mdy', 'unsettled']
    """
    sample = [cell for cell in cells[:: 1 + len(cells) // _SAMPLE] if cell]
    if any(map(_three_numbers, sample)):
        style = _settled(_days(cells), order)
    else:
        long = [cell for cell in sample if _NUMBER.fullmatch(cell) and float(cell) >= 1e8]
        is_unix = 2 * sum(_of_digits(cell) is None for cell in long) > len(long)
        style = "unix" if is_unix else "plain"
    styles = cast(tuple[DateStyle, ...], DATE_ORDERS) if style == "unsettled" else (style,)
    dates = sum(any(not math.isnan(read_date(cell, one)) for one in styles) for cell in sample)
    return style if 2 * dates > len(sample) else None


def days_of(cells: list[str]) -> list[str]:
    """Give the different days among the cells that need an order.

    >>> days_of(["3.1.19 09:00", "3.1.19 10:00", "2019-01-25"])
    ['3/1/19']
    """
    return sorted(map("/".join, _days(cells)))


def _days(cells: list[str]) -> set[tuple[str, str, str]]:
    # Whatever the times of day, few cells differ before their first colon.
    starts = {cell.partition(":")[0] for cell in cells}
    return {one for one in map(_three_numbers, starts) if one}


def order_shown(cell: str) -> DateStyle | None:
    """
    >>> [order_shown(cell) for cell in ("25/01/2019", "01/25/2019", "04/01/2019", "2019-01-25")]
    ['dmy', 'mdy', None, None]
    """
    day = _three_numbers(cell)
    orders: list[DateStyle] = ["dmy", "mdy"]
    fitting = [one for one in orders if day and _in_order(day, one) is not None]
    return fitting[0] if len(fitting) == 1 else None


def _settled(days: set[tuple[str, str, str]], order: DateStyle | None) -> DateStyle:
    """A slip or two must not outweigh the many cells that fit only the other order."""
    orders: list[DateStyle] = ["dmy", "mdy"]
    if all(len(last) == 2 for _, _, last in days):
        # Nearly any 25/01/19 could start with its year, but years are fewer than days.
        firsts, lasts = ({day[at] for day in days} for at in (0, 2))
        if order == "ymd" or len(lasts) > len(firsts) or max(map(int, firsts)) > 31:
            orders.append("ymd")
    misfits = {one: sum(_in_order(day, one) is None for day in days) for one in orders}
    fitting = [one for one in orders if misfits[one] <= 10 * min(misfits.values())]
    if len(fitting) == 1:
        return fitting[0]
    return order if order in fitting else "unsettled"


def _three_numbers(cell: str) -> tuple[str, str, str] | None:
    """Find those of a date whose order does not show."""
    found = _THREE_NUMBERS.match(cell)
    if not found and (found := _YEAR_LAST.fullmatch(cell)) and _of_digits(cell) is not None:
        return None
    return (found[1], found[2], found[3]) if found else None


def _in_order(numbers: tuple[str, str, str], style: DateStyle) -> float | None:
    if style not in DATE_ORDERS:
        readings = {_in_order(numbers, "dmy"), _in_order(numbers, "mdy")} - {None}
        return readings.pop() if len(readings) == 1 else None
    year, month, day = (numbers[style.index(part)] for part in "ymd")
    with suppress(ValueError):
        return _seconds(datetime(_year(year), int(month), int(day)))
    return None


def _of_number(cell: str, style: DateStyle) -> float:
    number = float(cell)
    if number < 1e5:
        return math.nan if number == 99_999 else float(round((number - _SHEET_EPOCH) * _DAY))
    if style != "unix":
        if (found := _of_digits(cell)) is not None:
            return found
        if number < 1e8:
            return _of_day(cell, style)
    if not cell.strip("9") or number >= 1e13 or number == 99_991_231:
        return math.nan
    return float(math.floor(number / 1000 if number >= 1e10 else number))


def _of_digits(cell: str) -> float | None:
    """Read 202403, 20240301, and the same with hours, minutes and seconds."""
    digits = cell.partition(".")[0]
    if len(digits) % 2 == 0 and digits[:2] in ("19", "20") and len(digits) > 4:
        month, *rest = (int(digits[at : at + 2]) for at in range(4, len(digits), 2))
        day, hour, minute, second = [*(rest or [1]), 0, 0, 0][:4]
        with suppress(ValueError):
            return _seconds(datetime(int(digits[:4]), month, day, hour, minute, second))
    return None


def _of_words(cell: str, style: DateStyle) -> float:
    clock = _CLOCK.search(cell)
    if clock is None:
        compact = _COMPACT.fullmatch(cell)
        return _of_number(compact[1] + compact[2], "plain") if compact else _of_day(cell, style)
    hour, minute, second = int(clock[1]), int(clock[2]), int(clock[3] or 0)
    if clock[4] and hour <= 12:
        hour = hour % 12 + (12 if clock[4] == "p" else 0)
    if 60 * hour + minute > 24 * 60 or minute > 59 or second > 60:
        return math.nan
    day = cell[: clock.start()]
    if day and (year := _UNIX_YEAR.search(cell, clock.end())):
        day += year[0]
    return (_of_day(day, style) if day else 0.0) + 3600 * hour + 60 * minute + second


@lru_cache(maxsize=1 << 14)
def _of_day(cell: str, style: DateStyle) -> float:
    if three := _three_numbers(cell):
        found = _in_order(three, style)
        return math.nan if found is None else found
    if period := _PERIOD.fullmatch(cell):
        year, number = int(period[1] or period[6]), int(period[3] or period[5])
        if period[2] == "w":
            return _seconds(datetime.fromisocalendar(year, number, 1))
        return _seconds(datetime(year, 3 * number - 2, 1))
    parts = _PARTS.findall(cell)
    numbers = [part for part in parts if part.isdigit()]
    if months := [_MONTHS[part[:3]] for part in parts if part[:3] in _MONTHS]:
        return _with_month(months[0], numbers[:2], "-" in cell or "'" in cell, parts[0].isdigit())
    if numbers and len(numbers[0]) == 8 and (found := _of_digits(numbers[0])) is not None:
        return found
    if len(numbers) == 2 and len(numbers[1]) == 4:
        numbers.reverse()
    if len(numbers) < 2 or len(numbers[0]) != 4:
        return math.nan
    year, month, day = map(int, [*numbers, "1"][:3])
    return _seconds(datetime(year, month, day))


def _with_month(month: int, numbers: list[str], is_joined: bool, starts_with_day: bool) -> float:
    if len(numbers) == 2:
        year, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
        return _seconds(datetime(_year(year), month, int(day)))
    if not numbers:
        return math.nan
    # A spreadsheet writes January 2021 as Jan-21, and the 21st as 21-Jan.
    if int(numbers[0]) > date.max.day or (is_joined and not starts_with_day):
        return _seconds(datetime(_year(numbers[0]), month, 1))
    return _seconds(datetime(_SOME_YEAR, month, int(numbers[0])))


def _year(digits: str) -> int:
    """Two digits are a year from 1969 to 2068, as in POSIX."""
    year = int(digits)
    return year if len(digits) > 2 else year + (1900 if year >= 69 else 2000)


def _seconds(moment: datetime) -> float:
    """Years such as 1 and 9999 stand for no date."""
    if not _FIRST_YEAR <= moment.year <= _LAST_YEAR:
        return math.nan
    return (moment - _EPOCH).total_seconds()
