"""How the text of one cell is written: padding, quotes, missing values and categories."""

import math
import re
import unicodedata

from novikoff.formats.table import UNSEEN

MISSING_MARKS = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "\\N"})
NAN_MARKS = frozenset({"NaN", "nan", "NAN", "-nan", "-NaN"})
LABEL_NAMES = ("label", "class", "target", "y")

_PLAIN_NUMBER = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")


def bare(cell: str) -> str:
    """
    >>> bare(" 'a b' "), bare("'t Hooft")
    ('a b', "'t Hooft")
    """
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).replace("\u00a0", " ").replace("\ufeff", "")
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"" and cell[0] not in cell[1:-1]:
        return cell[1:-1].strip()
    return cell


def number_text(number: float) -> str:
    """
    >>> number_text(2007.0), number_text(0.5)
    ('2007', '0.5')
    """
    return repr(number).removesuffix(".0")


def category_code(cell: str, codes: dict[str, int]) -> float:
    """
    >>> [category_code(cell, {"1": 0, "red": 1}) for cell in (" red", "1.0", "blue", "?")]
    [1, 0, -1.0, nan]
    """
    cell = bare(cell)
    if cell in codes:
        return codes[cell]
    if cell in MISSING_MARKS or cell in NAN_MARKS:
        return math.nan
    if _PLAIN_NUMBER.fullmatch(cell):
        return codes.get(number_text(float(cell)), UNSEEN)
    if cell.lower() in ("true", "false"):
        spellings = (cell.lower(), cell.title(), cell.upper())
        return next((codes[spelling] for spelling in spellings if spelling in codes), UNSEEN)
    return UNSEEN
