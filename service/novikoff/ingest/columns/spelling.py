"""How the text of one cell is written: padding, quotes, missing values and categories."""

import math
import unicodedata

from novikoff.ingest.columns.numerals import shortest_form
from novikoff.ingest.table import UNSEEN, Columns

SHEET_ERRORS = frozenset(
    {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
    | {"#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#N/D", "#VALEUR!"}
)
MISSING_MARKS = SHEET_ERRORS | {"", "?", "NA", "N/A", "n/a", "<NA>", "NULL", "null", "\\N"}
DASHES = frozenset({"-", "--", "\u2013", "\u2014"})
NAN_MARKS = frozenset({"NaN", "nan", "NAN", "-nan", "-NaN"})
LABEL_NAMES = ("label", "class", "target", "y")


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


def has_marks_as_categories(known: Columns | None) -> bool:
    """An ARFF file can declare a category such as NA."""
    return known is not None and not known.all_categories.isdisjoint(MISSING_MARKS | NAN_MARKS)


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
    if form := shortest_form(cell):
        return codes.get(form, UNSEEN)
    if cell.lower() in ("true", "false"):
        spellings = (cell.lower(), cell.title(), cell.upper())
        return next((codes[spelling] for spelling in spellings if spelling in codes), UNSEEN)
    return UNSEEN
