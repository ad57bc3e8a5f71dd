"""Finds the category that a new cell stands for, among those that a run was trained on."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

from novikoff.ingest.cell_text import INITIALS, MISSING_MARKS, TRUTHS, bare, is_nan, shortest_form
from novikoff.ingest.gaps import USUAL_GAPS, Gaps

UNSEEN = -1.0
"""A category that the training data did not have."""


class CategoryCodes:
    """A cell matches by its text, or else in any way that can mean only one category.

    >>> colours = CategoryCodes(["01", "Red", "blue", "BLUE"])
    >>> [colours.code(cell) for cell in (" red", "1.0", "blue", "Blue", "?")]
    [1, 0, 2, -1.0, nan]
    >>> [CategoryCodes(["False", "True"]).code(cell) for cell in ("1", "0.0", "TRUE", "no", "2")]
    [1, 0, 1, 0, -1.0]
    """

    def __init__(
        self, categories: list[str], gaps: Gaps = USUAL_GAPS, merged: Mapping[str, str] = {}
    ) -> None:
        self._gaps = gaps
        self.exact = {category: code for code, category in enumerate(categories)}
        for written, read in merged.items():
            if read in self.exact:
                self.exact.setdefault(written, self.exact[read])
        forms = list(map(_loose_form, categories))
        counts = Counter(forms)
        self.loose = {form: code for code, form in enumerate(forms) if counts[form] == 1}
        pairs = [pair for pair in TRUTHS if counts.keys() <= set(pair)]
        for pair in pairs + [pair for pair in INITIALS.values() if counts.keys() == set(pair)]:
            for own, *synonyms in zip(pair, *TRUTHS, strict=True):
                if own in self.loose:
                    self.loose |= dict.fromkeys(synonyms, self.loose[own])

    def code(self, cell: str) -> float:
        """NaN for a gap."""
        cell = bare(cell)
        if cell in self.exact:
            return self.exact[cell]
        if self.is_gap(cell):
            return math.nan
        if (number := shortest_form(cell)) in self.exact:
            return self.exact[number]
        return self.loose.get(_loose_form(cell), UNSEEN)

    def is_gap(self, cell: str) -> bool:
        return cell in self._gaps or is_nan(cell)


def merged_categories(detected: Mapping[str, Any], name: str) -> dict[str, str]:
    """Give each spelling in a column that its upload read as another, with that other."""
    return dict(detected.get("respelled_categories", {}).get(name, {}))


def narrow_code(cell: str, codes: dict[str, int]) -> float:
    """Match as the runs of 0.1.0 did that continued on other rows, so that their traces replay."""
    if cell in codes:
        return codes[cell]
    if cell in MISSING_MARKS or cell in ("NaN", "nan", "NAN", "-nan", "-NaN"):
        return math.nan
    is_boolean = cell.lower() in ("true", "false")
    forms = [cell.lower(), cell.title(), cell.upper()] if is_boolean else [shortest_form(cell)]
    return next((codes[form] for form in forms if form and form in codes), UNSEEN)


def _loose_form(cell: str) -> str:
    return shortest_form(cell) or cell.casefold()
