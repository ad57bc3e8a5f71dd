"""A table's cells, before they are encoded as features."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from novikoff.learning.arrays import Features, Floats, Integers

Texts = NDArray[np.object_]


@dataclass(frozen=True)
class TextCells:
    """The dense cells of a table that has text columns."""

    numbers: Floats
    """All columns, with 0 throughout those that hold text."""
    texts: dict[int, Texts]
    """Each text column's strings, by its position. A gap is the empty string."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.numbers.shape

    @cached_property
    def size(self) -> int:
        """Count a text as the most words and word pairs that it is likely to have."""
        characters = sum(sum(map(len, texts)) for texts in self.texts.values())
        return self.numbers.size + characters // 3

    def __getitem__(self, rows: slice | Integers) -> "TextCells":
        return TextCells(self.numbers[rows], {at: one[rows] for at, one in self.texts.items()})


Cells: TypeAlias = Features | TextCells
"""One row per row and one column per column.

Dense cells are in C order. NaN is a missing cell, and a category column holds places in its list
of categories, or -1 if it is unseen. Sparse cells are float64 with sorted indices and no
duplicates, and have neither categories nor missing cells.
"""


def parts_of(cells: Cells) -> tuple[Features, dict[int, Texts]]:
    return (cells.numbers, cells.texts) if isinstance(cells, TextCells) else (cells, {})


def with_texts(numbers: Features, texts: dict[int, Texts]) -> Cells:
    return TextCells(numbers, texts) if texts else numbers


def stacked(parts: Iterable[Cells]) -> Cells:
    """Put the rows of each part below those of the last. Sparse parts may differ in width.

    >>> stacked([csr_array([[1.0]]), csr_array([[0, 2.0]])]).toarray().tolist()
    [[1.0, 0.0], [0.0, 2.0]]
    """
    numbers, texts = zip(*map(parts_of, parts), strict=True)
    if isinstance(numbers[0], np.ndarray):
        joined = {at: np.concatenate([one[at] for one in texts]) for at in texts[0]}
        return with_texts(np.concatenate(numbers), joined)
    width = max(one.shape[1] for one in numbers)
    return vstack([_widened(one, width) for one in numbers], "csr")


def _widened(rows: csr_array, width: int) -> csr_array:
    if rows.shape[1] == width:
        return rows
    return csr_array((rows.data, rows.indices, rows.indptr), (rows.shape[0], width))
