"""The ways to write a cell that predict takes as one, as patterns for RE2 and Python alike."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from novikoff.ingest.cell_text import NANS, bare
from novikoff.ingest.gaps import Gaps

# What `bare` takes from the ends of a cell.
_PADDING = "[\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]*"
_QUOTES = ("", "'", '"')
_NOTHING = r"[^\s\S]"


class Spelling(NamedTuple):
    pattern: str
    quotes: Sequence[str] = _QUOTES
    """Those that may stand around it."""


def any_of(spellings: Sequence[Spelling]) -> str:
    """Match each with or without padding and quotes."""
    choices = []
    for quote in _QUOTES:
        if inner := [one.pattern for one in spellings if quote in one.quotes]:
            edge = _PADDING if quote else ""
            choices.append(f"{quote}{edge}(?:{'|'.join(inner)}){edge}{quote}")
    return f"{_PADDING}(?:{'|'.join(choices) or _NOTHING}){_PADDING}"


def gap_pattern(gaps: Gaps) -> str:
    return any_of([text(one, in_any_case=True) for one in sorted({*gaps.spellings, *NANS})])


def text(written: str, in_any_case: bool) -> Spelling:
    r"""
    >>> print(text("N/A", False).pattern, text("Maß", True).pattern)
    N\x2fA (?i:Ma(?:ss|ß))
    """
    pattern = "".join(_character(one, in_any_case) for one in written)
    quotes = [quote for quote in _QUOTES if bare(f"{quote}{written}{quote}") == written]
    return Spelling(f"(?i:{pattern})" if in_any_case else pattern, quotes)


def number(shortest: str) -> Spelling:
    """Match it plain or in scientific notation, also with all the digits that C or NumPy print.

    >>> cells = ("+015.0", "1.50E+01", "150", "1.5")
    >>> [bool(re.fullmatch(number("15").pattern, cell)) for cell in cells]
    [True, True, False, False]
    """
    if not (value := float(shortest)):
        return Spelling(r"[+-]?(?:0+\.?0*|\.0+)(?:[eE][+-]?[0-9]+)?")
    choices, size = [], abs(value)
    for exact in sorted({Decimal(one) for one in (repr(size), f"{size:.17g}", f"{size:.18e}")}):
        power = exact.adjusted()
        exponent = {-1: f"-0*{-power}", 0: "[+-]?0+", 1: rf"\+?0*{power}"}[max(-1, min(power, 1))]
        choices += [_digits(exact), f"{_digits(exact.scaleb(-power))}[eE]{exponent}"]
    sign = "-" if value < 0 else r"\+?"
    return Spelling(f"{sign}0*(?:{'|'.join(choices)})")


def _digits(exact: Decimal) -> str:
    whole, _, fraction = f"{exact.normalize():f}".partition(".")
    return whole.lstrip("0") + (rf"\.{fraction}0*" if fraction else r"(?:\.0*)?")


@lru_cache(maxsize=4096)
def _character(one: str, in_any_case: bool) -> str:
    if one.isascii():
        return "[ \xa0]" if one == " " else _escaped(one)
    cases = (one, one.casefold()) if in_any_case else (one,)
    forms = {unicodedata.normalize(form, cased) for cased in cases for form in ("NFC", "NFD")}
    return f"(?:{'|'.join(map(_escaped, sorted(forms)))})" if len(forms) > 1 else one


def _escaped(written: str) -> str:
    return re.sub(r"(?=[\0-\x7f])\W", lambda found: rf"\x{ord(found[0]):02x}", written)
