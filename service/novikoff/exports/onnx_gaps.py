"""The cells that predict takes for a missing category, as a pattern for RE2 and Python alike."""

import unicodedata

from novikoff.ingest.cell_text import NANS
from novikoff.ingest.gaps import Gaps

# What `bare` takes from the ends of a cell.
_PADDING = "[\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]*"


def gap_pattern(gaps: Gaps) -> str:
    """Match each spelling in any case, with or without padding and quotes."""
    forms = {
        unicodedata.normalize(form, cased)
        for spelling in (*gaps.spellings, *NANS)
        for cased in (spelling, spelling.casefold())
        for form in ("NFC", "NFD")
    }
    choices = []
    for quote in ("", "'", '"'):
        marks = "|".join(_literal(one) for one in sorted(forms) if not (quote and quote in one))
        choices.append(f"{quote}{_PADDING}(?:{marks}){_PADDING}{quote}")
    return f"(?i){_PADDING}(?:{'|'.join(choices)}){_PADDING}"


def _literal(text: str) -> str:
    r"""
    >>> print(_literal("N/A"))
    N\x2fA
    """
    escaped = (one if one.isalnum() or not one.isascii() else rf"\x{ord(one):02x}" for one in text)
    return "".join(escaped).replace(r"\x20", "[ \xa0]")
