"""How the text of one cell is written: padding, quotes and missing values."""

import unicodedata

from novikoff.ingest.cells.numerals import is_number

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


def is_word(cell: str) -> bool:
    return cell not in MISSING_MARKS and not is_number(cell)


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
