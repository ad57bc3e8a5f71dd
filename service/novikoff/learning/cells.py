"""A table's cells, before they are encoded as features."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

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

    @property
    def size(self) -> int:
        return self.numbers.size

    def __getitem__(self, rows: slice | Integers) -> "TextCells":
        return TextCells(self.numbers[rows], {at: one[rows] for at, one in self.texts.items()})


Cells: TypeAlias = Features | TextCells
