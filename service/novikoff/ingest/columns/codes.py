"""Tells the columns whose numbers are codes, such as 02139, and no quantities."""

import re
from collections.abc import Collection

from novikoff.ingest.cell_text import any_zero_padded, is_number, name_words
from novikoff.ingest.columns.mixed_cells import Counts
from novikoff.ingest.columns.spellings import is_slip

_CODE_NAME = re.compile(r"(?:.* )?(?:zip ?5?|zipcode|post(?:al)?code|plz|fips|(?<!of )code)")
_QUANTITY_NAME = re.compile(
    r"(?:.* )?(?:age|year|month|week|day|hour|minute|second|time|step|amount|price|income|count"
    r"|quantity|score|size|weight|height|length|width|depth|distance|speed|dose|temp(?:erature)?)s?"
)
_VERSION = re.compile(r"\d++(?:\.(?:0|[1-9]\d?))?")
_MOST_VERSIONS = 100


def is_code_name(name: str) -> bool:
    """
    >>> [is_code_name(name) for name in ("ZipCode", "error_code", "lines_of_code", "barcodes")]
    [True, True, False, False]
    """
    return _CODE_NAME.fullmatch(name_words(name)) is not None


def is_quantity_name(name: str) -> bool:
    return _QUANTITY_NAME.fullmatch(name_words(name)) is not None


def are_written_as_codes(name: str, counts: Counts) -> bool:
    """Whether the column's numbers have zeros that a quantity would not have."""
    if are_versions(counts):
        pairs = [
            (counts[c], counts[c[:-1]]) for c in counts if c.endswith(".10") and c[:-1] in counts
        ]
        return any(not is_slip(min(pair), max(pair)) for pair in pairs)
    # Clocks, calendars and files of fixed width put zeros before quantities.
    if not any_zero_padded(counts) or is_quantity_name(name):
        return False
    digits = {cell: rows for cell, rows in counts.items() if cell.isdecimal()}
    if 2 * len(digits) <= len(counts) or any(map(is_number, counts.keys() - digits.keys())):
        return False
    padded = sum(rows for cell, rows in digits.items() if len(cell) > 1 and cell[0] == "0")
    widths = set(map(len, digits))
    is_fixed_width = len(widths) == 1 and min(widths) > 2
    return is_fixed_width or not is_slip(padded, sum(digits.values()))


def are_versions(cells: Collection[str]) -> bool:
    """Whether 1.10 stands beside 1.1, where no other number has a zero to spare.

    >>> are_versions(["1.1", "1.9", "1.10", "2.0"]), are_versions(["1.1", "1.10", "1.50"])
    (True, False)
    """
    if len(cells) > _MOST_VERSIONS or not any(c.endswith(".10") and c[:-1] in cells for c in cells):
        return False
    return all(_VERSION.fullmatch(c) and not re.search(r"\.[3-9]0", c) for c in cells if c)
