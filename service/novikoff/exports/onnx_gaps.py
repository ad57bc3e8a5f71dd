"""The cells that predict takes for a missing category, as a regular expression of RE2."""

import unicodedata

from novikoff.ingest.cell_text import NANS
from novikoff.ingest.gaps import Gaps

# What `bare` takes from the ends of a cell.
_PADDING = r"[\t-\r\x{1c}-\x{1f}\x{85}\x{feff}\p{Z}]*"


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
    N\x{2f}A
    """
    escaped = (one if one.isalnum() else rf"\x{{{ord(one):x}}}" for one in text)
    return "".join(escaped).replace(r"\x{20}", r"[ \x{a0}]")
