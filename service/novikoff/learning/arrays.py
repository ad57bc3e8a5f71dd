"""The array types that the mathematics passes around.

A *vector* is a classifier's weights with its bias as one more, last, element.
In the dual form it holds α·y for each row in place of the weights.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Features: TypeAlias = Floats | csr_array


@dataclass(frozen=True, eq=False)
class PickedRows:
    """Some rows of a dense matrix, not copied. It serves as features for `matrix_of`."""

    whole: Floats
    places: Integers

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.places), self.whole.shape[1]

    @cached_property
    def starts(self) -> Integers:
        return self.places * self.shape[1]

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]


def is_dense(features: Features) -> bool:
    return isinstance(features, np.ndarray | PickedRows)


class Rows(NamedTuple):
    """Labelled rows as one classifier sees them: x, and y = ±1."""

    features: Floats
    signs: Floats
    multipliers: Floats | None = None
    """Each row's class weight, by which η is multiplied. None means 1 throughout."""

    def at(self, places: Integers) -> "Rows":
        if len(places) == len(self.signs) and (places == np.arange(len(places))).all():
            return self
        multipliers = None if self.multipliers is None else self.multipliers[places]
        return Rows(self.features[places], self.signs[places], multipliers)


RowSource = Callable[[Integers], tuple[Rows, Integers]]
"""Given row numbers, returns rows that include them, and where each one is among those."""


def fetch(source: RowSource, numbers: Integers) -> Rows:
    """Get exactly these rows, in this order."""
    rows, places = source(numbers)
    return rows.at(places)


def as_dense(features: Features) -> Floats:
    return features if isinstance(features, np.ndarray) else features.toarray()


def used_columns(features: csr_array) -> Integers:
    used = np.zeros(features.shape[1], bool)
    used[features.indices] = True
    return np.flatnonzero(used)


def cells_per_row(features: Features) -> int:
    """Count the values that a row stores, on average."""
    return int(max(1, features.size // max(1, features.shape[0])))
