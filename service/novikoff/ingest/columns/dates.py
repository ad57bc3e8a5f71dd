"""Tells the columns that hold dates or times."""

import re

import numpy as np

from novikoff.ingest.cell_text import name_words
from novikoff.ingest.grid import Column, Numbers
from novikoff.learning.arrays import Floats, Integers

_LIKE_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*+\.?"
# Beside only one number, a word must be a month in full: Market 2021 is no date.
_MONTH = (
    r"(?:jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|märz?|apr(?:il)?|ma[yi]|jun[ei]?|jul[yi]?"
    r"|aug(?:ust)?|sep(?:t|tember)?|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?)\.?"
)
_YEAR = r"(?:19|20)\d\d"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_OFFSET = r"[+-]\d\d?(?::?\d\d)?"
_ZONE = (
    rf"(?:\s?(?:z|utc|gmt|{_OFFSET}|\(?(?-i:[A-Z]{{2,4}}T|MSK|ME[SZ]+)\)?|\[?[a-z]++/[\w/]++\]?))"
)
_CLOCK = r"(?:\d\d?:\d\d(?::\d\d(?:[.,]\d++)?)?(?:\s?[ap]\.?m\.?)?)"
_TIME = rf"{_CLOCK}(?:{_ZONE}|\s[ecmp]t){{0,3}}"
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*+,?\s)?"
    r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d{4}|\d\d)"
    rf"|{_YEAR}[01]\d[0-3]\d|{_YEAR}[ /-]{_MONTH}[ /-]\d\d?"
    rf"|{_DAY}[ /-]?{_LIKE_MONTH}[ ,/-]*+\d{{2,4}}|{_LIKE_MONTH}[ /-]{_DAY},?[ /-]\d{{4}})"
    rf"(?:(?:[t:]|,?\s(?:at\s)?){_TIME}|{_ZONE})?"
    rf"|(?:[a-z]{{3}}\s)?{_MONTH}\s++\d\d?\s{_TIME}(?:\s{_YEAR})?"  # As Unix writes it.
    rf"|{_MONTH},?[ /-]?'?(?:{_YEAR}|\d\d)|{_YEAR}[ /-]?{_MONTH}"
    rf"|{_DAY}[ -]{_MONTH}|{_MONTH}\s{_DAY}"
    rf"|{_YEAR}[-/m][01]\d|[01]?\d[-/]{_YEAR}|{_YEAR}[ -]?(?:q[1-4]|w[0-5]\d)|q[1-4][ /-]?{_YEAR}"
    rf"|{_YEAR}年\d\d?月(?:\d\d?日)?|{_TIME}|\d{{8}}t\d{{6}}{_ZONE}?",
    re.IGNORECASE,
)
# sales_to_date and price_at_due_date are amounts.
_DATE_NAME = re.compile(r"(?!.+ (?:to|at|on|by|per|since|until|before|after) )(?:.* )?date")
# Only names that no amount has: to lose balance_due is worse than to keep a count of days.
_MOMENT_NAME = re.compile(
    r"date .*|(?:.* )?(?:dat(?:um|etime)|timestamp|dob|birthday)|created|updated|modified"
    r"|(?:.* )?(?:created|updated|modified|opened|closed|joined|hired|seen|started|ended) (?:at|on)"
)
_PERIOD_NAME = re.compile(r"(?:.* )?(?:month|period|yyyymm|yearmonth|ym|day|dob|dt)")
_NO_DATE = (0, -1, 99_991_231, *(10**digits - 1 for digits in (6, 8, 10, 12, 14)))
# As a spreadsheet counts days.
_YEAR_2000, _YEAR_2050 = 36_526, 54_789


def are_dates(words: list[str]) -> bool:
    """
    >>> [are_dates([cell]) for cell in ("Jan 2021", "2021-03-01 09:00 EDT", "Market 2021", "May")]
    [True, True, False, False]
    """
    return 2 * sum(bool(_DATE.fullmatch(cell)) for cell in words) > len(words)


def are_numbered_dates(name: str, cells: Column) -> bool:
    """Dates that are written as numbers: 20240301, 202403, or a spreadsheet's count of days."""
    if isinstance(cells, Numbers):
        # The first rows rule out most columns.
        start = cells.values[:1000]
        if ((start <= 1e4) & (start != 0) & (start != -1)).any():
            return False
        values = cells.values[~np.isnan(cells.values)]
    elif all(cell.isdecimal() and len(cell) < 15 for cell in cells.distinct if cell):
        values = np.array([float(cell) for cell in cells.distinct if cell])
    else:
        return False
    if values.max(initial=0) <= 1e4:
        return False
    values = values[~np.isin(values, _NO_DATE)]
    if not len(values) or values.min() <= 1e4:
        return False
    words = name_words(name)
    if _DATE_NAME.fullmatch(words):
        return True
    if _MOMENT_NAME.fullmatch(words) and _are_days_of_a_sheet(values):
        return True
    # A few amounts may read as dates by chance.
    least = 1 if _PERIOD_NAME.fullmatch(words) else 3
    is_date = _is_calendar(values[:100]) and _is_calendar(values)
    return is_date and len(np.unique(values)) >= least


def resembles_days_of_a_sheet(cells: Column) -> bool:
    """Whether values alone suggest dates of a few recent years. They may as well be amounts."""
    if not isinstance(cells, Numbers) or (cells.values[:10] < _YEAR_2000).any():
        return False
    values = cells.values[~np.isnan(cells.values)]
    if len(values) < 10 or values.min() < _YEAR_2000 or not _are_days_of_a_sheet(values):
        return False
    return bool(0 < np.ptp(values) < 10 * 365)


def _are_days_of_a_sheet(values: Floats) -> bool:
    return bool(values.min() > 1e4 and values.max() < _YEAR_2050)


def _is_calendar(values: Floats) -> bool:
    if values.max() >= 1e14 or (values != np.floor(values)).any():
        return False
    whole = values.astype(np.int64)
    for scale in (1, 100, 10**4, 10**6):  # The hours, minutes and seconds may follow.
        days = whole // scale
        if _are_days(days // 10**4, days // 100 % 100, days % 100):
            return True
    year, first, second = whole % 10**4, whole // 10**6, whole // 10**4 % 100
    # Round amounts such as 1,012,000 all end in what could be the year 2000.
    ends_in_year = bool((year != 2000).any()) and (
        _are_days(year, first, second) or _are_days(year, second, first)
    )
    return ends_in_year or _are_days(whole // 100, whole % 100, np.ones_like(whole))


def _are_days(years: Integers, months: Integers, days: Integers) -> bool:
    parts = ((years, 1900, 2099), (months, 1, 12), (days, 1, 31))
    return all(least <= part.min() and part.max() <= most for part, least, most in parts)
