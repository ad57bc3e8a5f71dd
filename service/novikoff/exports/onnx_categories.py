"""Find each cell's category in an ONNX graph, as `CategoryCodes` does for predict.

ONNX cannot trim a string, and folds its case only by the machine's locale. So a cell that is not
spelled as its category is goes through regular expressions.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from novikoff.exports.onnx_patterns import Spelling, any_of, gap_pattern, number, text
from novikoff.ingest.categories import CategoryCodes
from novikoff.ingest.cell_text import shortest_form
from novikoff.ingest.table import Columns
from novikoff.learning.arrays import Integers
from novikoff.learning.encoding.onnx_graph import Graph

_NOT_FOUND = -2
# RE2 refuses a pattern that is too large, and is slow on one that nearly is.
_BATCH_SPELLINGS, _BATCH_CHARACTERS = 255, 10_000

_Coded = list[tuple[Spelling, int]]


class GraphWithCategories(Graph):
    def __init__(self, columns: Columns) -> None:
        super().__init__()
        self._columns = columns

    def category_codes(self, column: int, codes: Integers, gap: int, unseen: int) -> str:
        categories, code_of = self._columns.categories, codes.tolist()
        cells = self.add("Gather", "categories", [sorted(categories).index(column)], axis=1)
        known = {"": gap} | dict(zip(categories[column], code_of, strict=True))
        found = self.add(
            "LabelEncoder",
            cells,
            domain="ai.onnx.ml",
            keys_strings=list(known),
            values_int64s=list(known.values()),
            default_int64=_NOT_FOUND,
        )
        is_other = self.add("Equal", found, _NOT_FOUND)
        # The patterns see each other spelling once, however many rows have it.
        others = self.add("Unique", self.add("Where", is_other, cells, np.array("", object)))
        self.nodes[-1].output.extend([f"{others}_firsts", places := f"{others}_places"])
        reader = self._columns.category_codes[column]
        loose = _loose(reader, [code != unseen for code in code_of])
        read = self._matched(others, loose, code_of, self.constant(unseen))
        read = self.add("Where", self._matches(others, self._gap_pattern), gap, read)
        read = self._matched(others, _strict(reader), code_of, read)
        read = self.add("Unsqueeze", self.add("Gather", read, places), [1])
        return self.add("Where", is_other, read, found)

    @cached_property
    def _gap_pattern(self) -> str:
        return gap_pattern(self._columns.gaps)

    def _matches(self, cells: str, pattern: str) -> str:
        return self.add("RegexFullMatch", cells, pattern=pattern)

    def _matched(self, cells: str, coded: _Coded, code_of: list[int], otherwise: str) -> str:
        """A cell has at most one of the spellings. Each pattern finds one bit of its number."""
        for batch in _batches(coded):
            found = self.constant(0)
            for bit in (2**power for power in range(len(batch).bit_length())):
                pattern = any_of([one for at, (one, _) in enumerate(batch, 1) if at & bit])
                has_bit = self.add("Where", self._matches(cells, pattern), bit, 0)
                found = self.add("Add", found, has_bit)
            codes = self.add("Gather", [0, *(code_of[place] for _, place in batch)], found)
            otherwise = self.add("Where", self.add("Equal", found, 0), otherwise, codes)
        return otherwise


def _loose(reader: CategoryCodes, matters: list[bool]) -> _Coded:
    """Give what matches in any case, or as a number, unless it is a gap."""
    written = {one.casefold(): one for one in reversed(reader.exact)}
    return [
        (number(form) if shortest_form(form) else text(written.get(form, form), True), place)
        for form, place in _loose_forms(reader).items()
        if matters[place]
    ]


def _strict(reader: CategoryCodes) -> _Coded:
    """Give the spellings for which the gaps and the loose forms would not find the category."""
    forms, cases = _loose_forms(reader), Counter(map(str.casefold, reader.exact))
    return [
        (text(one, False), place)
        for one, place in reader.exact.items()
        if reader.is_gap(one)
        or cases[one.casefold()] > 1
        or forms.get(one.casefold()) != place
        or shortest_form(one) not in (None, one)
    ]


def _loose_forms(reader: CategoryCodes) -> dict[str, int]:
    return reader.loose | {one: at for one, at in reader.exact.items() if shortest_form(one) == one}


def _batches(coded: _Coded) -> Iterator[_Coded]:
    """A category too long for any batch is found only by its own spelling."""
    batch: _Coded = []
    size = 0
    for spelling, place in coded:
        if (length := len(spelling.pattern)) > _BATCH_CHARACTERS:
            continue
        if len(batch) == _BATCH_SPELLINGS or size + length > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
        batch.append((spelling, place))
        size += length
    if batch:
        yield batch
