"""The text of one cell as people write it: padding, quotes, missing values and numbers."""

import math
import re
import unicodedata
from collections.abc import Iterable

from novikoff.learning.text_length import has_piled_accents

SHEET_ERRORS = frozenset(
    {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
    | {"#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#N/D", "#VALEUR!"}
)
MISSING_MARKS = SHEET_ERRORS | {"", "?", "NA", "N/A", "n/a", "<NA>", "NULL", "null", "\\N"}
NANS = ("nan", "-nan")
DASHES = frozenset({"-", "--", "\u2013", "\u2014"})
LABEL_NAMES = ("label", "class", "target", "y")
TRUTHS = [("0", "1"), ("false", "true"), ("no", "yes")]
# Alone, each of these letters may stand for anything.
INITIALS = {("false", "true"): ("f", "t"), ("no", "yes"): ("n", "y")}

_MINUS = str.maketrans(dict.fromkeys("−–‐‑", "-"))
_GAPS = " \u00a0\u202f\u2009'’"
_CURRENCY = r"(?:[$€£¥₹]\s?)?"
_NOT_FINITE = re.compile(r"[+-]?(?:inf|infinity|nan)", re.IGNORECASE)
_ACCOUNTING_ZERO = re.compile(r"[$€£¥₹]\s*+-|-\s*+[$€£¥₹]")
_PLAIN = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")
_ZERO_PADDED = re.compile(r"\n[^\S\n]*+0[0-9]")
_AMBIGUOUS = re.compile(r"[^0-9.,]*+[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9.,]*+")


def _pattern(decimal: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?P<gap>[{group}{_GAPS}])(?:[0-9]{{2,3}}(?P=gap))*[0-9]{{3}}"
    return re.compile(
        rf"(?P<sign>[+-]?){_CURRENCY}(?P<late_sign>-?)(?=[{decimal}]?[0-9])"
        rf"(?P<whole>[0-9]*+|{grouped})(?:[{decimal}](?P<fraction>[0-9]*+))?"
        rf"(?:(?:[eE]|[dD](?=[+-]))(?P<exponent>[+-]?[0-9]++)|\s?(?P<percent>%)|\s?[$€£¥₹])?"
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def bare(cell: str) -> str:
    """
    >>> bare(" 'a b' "), bare("'t Hooft")
    ('a b', "'t Hooft")
    """
    if not (cell.isascii() or has_piled_accents(cell)):
        cell = unicodedata.normalize("NFC", cell).replace("\u00a0", " ").replace("\ufeff", "")
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"" and cell[0] not in cell[1:-1]:
        return cell[1:-1].strip()
    return cell


def read_number(cell: str, decimal: str) -> float | None:
    """
    >>> [read_number(cell, ".") for cell in ("1,234.5", "−2", "$1 200", "7%", "(3.5)", "1,5")]
    [1234.5, -2.0, 1200.0, 0.07, -3.5, None]
    >>> [read_number(cell, ",") for cell in ("1.234,5", "1,5e3", "1.5")]
    [1234.5, 1500.0, None]
    """
    if not cell.isascii():
        cell = cell.translate(_MINUS).replace("∞", "inf")
    if cell.startswith("(") and cell.endswith(")"):
        cell = "-" + cell[1:-1]
    match = _PATTERNS[decimal].fullmatch(cell)
    if match is None:
        if _ACCOUNTING_ZERO.fullmatch(cell):
            return 0.0
        return float(cell) if _NOT_FINITE.fullmatch(cell) else None
    sign, late_sign, whole, gap, fraction, exponent, percent = match.groups("")
    if sign and late_sign:
        return None
    if gap:
        # Indian grouping has pairs of digits, but so have dates and telephone numbers.
        if gap != "," and any(len(part) != 3 for part in whole.split(gap)[1:]):
            return None
        whole = whole.replace(gap, "")
    return float(f"{sign}{late_sign}{whole}.{fraction}e{-2 if percent else exponent or 0}")


def is_number(cell: str) -> bool:
    return read_number(cell, ".") is not None or read_number(cell, ",") is not None


def is_nan(cell: str) -> bool:
    return cell.lower() in NANS


def is_finite_float(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def shortest_form(cell: str) -> str | None:
    """One spelling for all those of a plain number, if a float holds it.

    >>> [shortest_form(cell) for cell in ("02", "3.10", "2A", "9007199254740993")]
    ['2', '3.1', None, None]
    """
    if _PLAIN.fullmatch(cell) and abs(float(cell)) < 2**53:
        return number_text(float(cell) + 0.0)
    return None


def any_zero_padded(cells: Iterable[str]) -> bool:
    """
    >>> [any_zero_padded(cells) for cells in (["01"], ["5", " 007"], ["0", "1", "0.01", "100"])]
    [True, True, False]
    """
    return _ZERO_PADDED.search("\n" + "\n".join(cells)) is not None


def is_ambiguous(cell: str) -> bool:
    """
    >>> [is_ambiguous(cell) for cell in ("1,234", "-1.234", "0,234", "1,23", "1,234.5")]
    [True, True, False, False, False]
    """
    return _AMBIGUOUS.fullmatch(cell) is not None and is_number(cell)


def decimals_shown(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    shown: set[str] = set()
    for cell in cells:
        if "," in cell or "." in cell:
            marks = [mark for mark in _PATTERNS if read_number(cell, mark) is not None]
            if len(marks) == 1:
                shown.add(marks[0])
    return shown


def likely_decimal(cells: Iterable[str]) -> str:
    return "," if decimals_shown(cells) == {","} else "."


def unambiguous_text(number: float, decimal: str = ".") -> str:
    """Write a number that a file held as one, for a column that also holds text.

    >>> unambiguous_text(2.0), unambiguous_text(1.234), unambiguous_text(0.5, ",")
    ('2', '1.234e0', '0,5')
    """
    text = number_text(number).replace(".", decimal)
    return text + "e0" if _AMBIGUOUS.fullmatch(text) else text


def is_word(cell: str) -> bool:
    return cell not in MISSING_MARKS and not is_number(cell)


def number_text(number: float) -> str:
    """
    >>> number_text(2007.0), number_text(0.5)
    ('2007', '0.5')
    """
    return repr(number).removesuffix(".0")


def name_words(name: str) -> str:
    """
    >>> [name_words(name) for name in ("StoreID", "SK_ID_CURR", "subject#", "isFraud?", "IDNumber")]
    ['store id', 'sk id curr', 'subject #', 'is fraud', 'id number']
    """
    parted = re.sub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", parted.casefold()))


def distinct_names(names: list[str]) -> list[str]:
    """
    >>> distinct_names(["a", "", "a", "a_2"])
    ['a', 'column_1', 'a_2_', 'a_2']
    """
    taken = set(names)
    result: dict[str, None] = {}
    for column, name in enumerate(names):
        if not name or name in result:
            name = f"{name or 'column'}_{column}"
            while name in taken:
                name += "_"
            taken.add(name)
        result[name] = None
    return list(result)
