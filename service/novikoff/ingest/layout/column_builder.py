"""Builds a column from text cells, holding it as text only where it must."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import count, islice

import numpy as np

from novikoff.ingest.cell_text import any_zero_padded, bare, is_ambiguous, is_number
from novikoff.ingest.gaps import Gaps
from novikoff.ingest.grid import EXACT_INTEGERS, Column, Mask, Numbers, Texts
from novikoff.ingest.layout.growing import GrowingArray
from novikoff.learning.arrays import Floats, Integers


class ColumnBuilder:
    """One column, as numbers until a cell is not a plain one."""

    def __init__(self, decimal: str, gaps: Gaps, as_text: bool, most_written: int) -> None:
        self.decimal, self.gaps, self.most_written = decimal, gaps, most_written
        self.written: set[str] | None = set()
        """The distinct cells of a column of numbers, until there are too many to keep."""
        self.has_zero_padding = False
        self.is_plain = not as_text
        self.shows_mark = False
        self.has_ambiguous = False
        self.has_unmarked = False
        self.numbers = GrowingArray(np.float64)
        self.missing: list[int] = []
        self.codes = GrowingArray(np.int64)
        self.spellings: dict[str, int] = defaultdict(count().__next__)
        self.characters = 0
        """In all its spellings."""

    @property
    def is_settled(self) -> bool:
        """Whether it holds numbers, and has nothing more to learn from how they are written."""
        return self.is_plain and self.shows_mark and self.written is None

    def add(self, cells: Sequence[str]) -> None:
        self.add_coded(cells, slice(None))

    def add_coded(self, cells: Sequence[str], places: Integers | slice) -> None:
        """Add the cells at these places, which name each one, and first name them in order."""
        if self.is_plain:
            if (read := self._plain_numbers(cells)) is not None:
                numbers, is_gap = read
                missing = None if is_gap is None else np.flatnonzero(is_gap[places])
                self.add_numbers(numbers[places], missing)
                self._note_marks(cells)
                self.note_spellings(cells)
                return
            self.is_plain = False
        self.codes.extend(self._codes_of(cells)[places])

    def _codes_of(self, cells: Sequence[str]) -> Integers:
        known = len(self.spellings)
        codes = np.fromiter(map(self.spellings.__getitem__, cells), np.int64, len(cells))
        new = islice(reversed(self.spellings), len(self.spellings) - known)
        self.characters += sum(map(len, new))
        return codes

    def reserve(self, rows: int) -> None:
        (self.numbers if self.is_plain else self.codes).reserve(rows)

    def note_spellings(self, cells: Sequence[str]) -> None:
        if self.written is not None:
            self.has_zero_padding = self.has_zero_padding or any_zero_padded(cells)
            self.written.update(cells)
            if len(self.written) > self.most_written:
                self.written = None

    def _note_marks(self, cells: Sequence[str]) -> None:
        if self.shows_mark:
            return
        if self.decimal not in "".join(cells):
            self.has_unmarked = self.has_unmarked or any(c.strip().isdigit() for c in cells)
            return
        for cell in map(str.strip, cells):
            if self.decimal not in cell:
                self.has_unmarked |= cell not in self.gaps
            elif is_ambiguous(cell):
                self.has_ambiguous = True
            else:
                self.shows_mark = True
                return

    def is_unsure(self) -> bool:
        """Whether the column's decimal marks may all be marks of thousands."""
        if self.shows_mark or not self.is_plain:
            return False
        # The fast way notes no marks, but its fractions betray them.
        numbers = self.numbers.values
        return self.has_ambiguous or bool((numbers > np.floor(numbers)).any())

    def add_numbers(self, numbers: Floats, missing: Integers | None) -> None:
        """Add cells that are read already. Their decimal marks go unnoted."""
        if missing is not None:
            self.missing += (missing + len(self.numbers)).tolist()
        self.numbers.extend(numbers)

    def _plain_numbers(self, cells: Sequence[str]) -> tuple[Floats, Mask | None] | None:
        """Give the numbers, and which cells are gaps if any are."""
        joined = "".join(cells)
        # float() would read 1_000, and digits of any script.
        if "_" in joined or not joined.isascii() or (self.decimal == "," and "." in joined):
            return None
        if self.decimal == ",":
            cells = [cell.replace(",", ".") for cell in cells]
        with suppress(ValueError):
            return np.fromiter(map(float, cells), np.float64, len(cells)), None
        cells = list(map(str.strip, cells))
        gaps = {cell for cell in set(cells) if cell in self.gaps}
        try:
            numbers = [math.nan if cell in gaps else float(cell) for cell in cells]
        except ValueError:
            return None
        return np.array(numbers), np.array([cell in gaps for cell in cells])

    def needs_text(self) -> bool:
        if not self.is_plain:
            return len(self.numbers) > 0
        numbers = self.numbers.values
        if max(-numbers.min(initial=0), numbers.max(initial=0)) < EXACT_INTEGERS:
            return False
        sizes = np.abs(numbers)
        # Such a column may be labels or categories, which must stay exact.
        return bool(((sizes >= EXACT_INTEGERS) & (sizes < 1e40)).any())

    def has_few_fractions(self) -> bool:
        """Whether it holds numbers that could be labels, and not only whole ones."""
        numbers = self.numbers.values
        is_few = self.is_plain and len(np.unique(numbers[:5000])) <= 1000
        return is_few and bool((numbers > np.floor(numbers)).any())

    def has_comma_number(self) -> bool:
        return any("," in cell and is_number(bare(cell)) for cell in self.spellings)

    def column(self) -> Column:
        if not self.is_plain:
            return Texts.of(list(self.spellings), self.codes.values)
        missing = np.zeros(len(self.numbers), np.bool_)
        missing[self.missing] = True
        shown = self.decimal if self.shows_mark else ""
        return Numbers(self.numbers.values, missing, shown, self.is_unsure())
