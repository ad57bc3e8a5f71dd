"""Tells the columns whose numbers are codes, such as 02139, and no quantities."""

import re
from collections.abc import Collection

from novikoff.errors import quoted
from novikoff.ingest.cell_text import any_zero_padded, is_number, name_words
from novikoff.ingest.columns.mixed_cells import Counts
from novikoff.ingest.columns.spellings import is_slip, is_slip_of_code
from novikoff.ingest.grid import Grid, Texts

_CODE_NAME = re.compile(r"(?:.* )?(?:zip ?5?|zipcode|post(?:al)?code|plz|fips|(?<!of )code)")
_DIAGNOSIS = r"(?:.* )?(?:diag(?:nos[ie]s)?|dx|proc(?:edure)?)"
_DOTTED_CODE_NAME = re.compile(
    rf"(?:(?:.* )?icd ?\d*(?: ?cm)?(?: code)?|{_DIAGNOSIS} code)(?: ?\d+)?"
)
# Without zeros before its numbers, diag may be a diagonal and dx a difference.
_PERHAPS_CODE_NAME = re.compile(rf"{_DIAGNOSIS}(?: ?\d+)?|(?:.* )?code")
QUANTITY = (
    r"(?:age|year|month|week|day|hour|hr|minute|min|second|sec|time|duration|delay|tenure|step"
    r"|amount|price|cost|income|salary|balance|count|total|quantity|score|rate|size|weight|height"
    r"|length|width|depth|distance|speed|dose|temp(?:erature)?)s?"
)
_QUANTITY_NAME = re.compile(
    rf"(?:.* )?{QUANTITY}(?: [cmk]?[mg]| ms| s)?|(?:year|month|week|day|hour|minute|second)s .*"
)
_VERSION = re.compile(r"\d++(?:\.(?:0|[1-9]\d?))?")
_MOST_VERSIONS = 100


def is_code_name(name: str) -> bool:
    """
    >>> [is_code_name(name) for name in ("ZipCode", "error_code", "lines_of_code", "barcodes")]
    [True, True, False, False]
    """
    return _CODE_NAME.fullmatch(name_words(name)) is not None or is_dotted_code_name(name)


def is_dotted_code_name(name: str) -> bool:
    """Whether even 401.9 is a code under this name."""
    return _DOTTED_CODE_NAME.fullmatch(name_words(name)) is not None


def is_quantity_name(name: str) -> bool:
    return _QUANTITY_NAME.fullmatch(name_words(name)) is not None


def are_written_as_codes(name: str, counts: Counts) -> bool:
    """Whether the column's numbers have zeros that a quantity would not have."""
    if are_versions(counts):
        pairs = [
            (counts[c], counts[c[:-1]]) for c in counts if c.endswith(".10") and c[:-1] in counts
        ]
        return any(not is_slip_of_code(min(pair), max(pair)) for pair in pairs)
    # Clocks, calendars and files of fixed width put zeros before quantities.
    if not any_zero_padded(counts) or is_quantity_name(name):
        return False
    if _PERHAPS_CODE_NAME.fullmatch(name_words(name)) or _are_dotted_codes(counts):
        return True
    digits = {cell: rows for cell, rows in counts.items() if cell.isdecimal()}
    if 2 * len(digits) <= len(counts) or any(map(is_number, counts.keys() - digits.keys())):
        return False
    padded = sum(rows for cell, rows in digits.items() if len(cell) > 1 and cell[0] == "0")
    widths = set(map(len, digits))
    is_fixed_width = len(widths) == 1 and min(widths) > 2
    return is_fixed_width or not is_slip(padded, sum(digits.values()))


def _are_dotted_codes(cells: Collection[str]) -> bool:
    """A quantity that is padded before its point is padded after it too.

    >>> _are_dotted_codes(["008.45", "038.9", "486"]), _are_dotted_codes(["008.45", "038.90"])
    (True, False)
    """
    parts = [cell.partition(".") for cell in cells if is_number(cell)]
    before, after = ({len(part[side]) for part in parts} for side in (0, 2))
    return len(before) == 1 and len(after) > 1


def warn_of_zeros(grid: Grid, column: int, as_codes: bool) -> None:
    """Where no name tells, 07 may be a quantity after all, and 008.45 a code."""
    cells, name = grid.columns[column], grid.names[column] if grid.names else ""
    if not isinstance(cells, Texts) or is_code_name(name) or is_quantity_name(name):
        return
    doubtful = re.compile(r"0\d\d?" if as_codes else r"0\d++\.\d++")
    if cell := next(filter(doubtful.fullmatch, cells.distinct), None):
        reading = (
            "codes. If they are quantities, name the column in `keep`"
            if as_codes
            else "quantities. If they are codes, name the column in `categorical`"
        )
        grid.warnings.append(
            f"In {grid.title(column)}, numbers such as {quoted(cell)} are read as {reading}."
        )


def are_versions(cells: Collection[str]) -> bool:
    """Whether 1.10 stands beside 1.1, where no other number has a zero to spare.

    >>> are_versions(["1.1", "1.9", "1.10", "2.0"]), are_versions(["1.1", "1.10", "1.50"])
    (True, False)
    """
    if len(cells) > _MOST_VERSIONS or not any(c.endswith(".10") and c[:-1] in cells for c in cells):
        return False
    return all(_VERSION.fullmatch(c) and not re.search(r"\.[3-9]0", c) for c in cells if c)
