"""What curves, pooled categories and pairs have in common: each is a table to look a row up in."""

from abc import ABC, abstractmethod
from enum import Enum
from typing import ClassVar, NamedTuple, Self

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.flat import Flat
from novikoff.learning.tables.axes import Axis
from novikoff.learning.tables.tables import LookupTable


class Prior(NamedTuple):
    first_scale: float
    leaning: float
    """As how many determined weights the common scale of its kind counts."""


class Group(Enum):
    """The kinds of feature that share a scale, within one term."""

    LINE = Prior(0.7, 5.0)
    STEPS = Prior(0.55, 2.0)
    CATEGORIES = Prior(0.7, 2.0)
    PAIR = Prior(0.3, 0.3)
    DATE = Prior(0.2, 0.3)
    WORDS = Prior(1.5, 0.3)
    LANDMARKS = Prior(3.0, 0.3)


class TableTerm(ABC):
    kind: ClassVar[str]
    """Its name in stored encodings."""

    @property
    @abstractmethod
    def table(self) -> LookupTable: ...

    @property
    @abstractmethod
    def groups(self) -> list[tuple[Group, int]]:
        """Give the groups of its features in order, each with how many it has."""

    @abstractmethod
    def names(self, inputs: Inputs) -> list[str]: ...

    @abstractmethod
    def to_dict(self) -> Flat: ...

    @classmethod
    @abstractmethod
    def from_dict(cls, stored: Flat) -> Self: ...

    @property
    def width(self) -> int:
        return int(self.table.basis.shape[1])

    @property
    def n_one_way(self) -> int:
        """How many of its first features must not have a negative weight."""
        return 0


def counts_at(axis: Axis, cells: Floats) -> Integers:
    """Count the cells of a column that lie nearest to each slot."""
    return np.bincount(axis.nearest_slots(cells), minlength=axis.n_slots)


def steps_between(sizes: Floats, centres: Floats) -> Floats:
    """Give knots × steps. Each step rises by its size between two knots, and has the mean 0.

    >>> steps_between(np.array([1.0, 2.0]), np.array([0.5, 0.0]))
    array([[-0.5,  0. ],
           [ 0.5,  0. ],
           [ 0.5,  2. ]])
    """
    return (np.tri(len(sizes) + 1, len(sizes), -1) - centres) * sizes


def shares_beyond(counts: Integers) -> Floats:
    """Give the share of the rows that lie beyond each knot but the last."""
    return np.asarray(1 - counts.cumsum()[:-1] / counts.sum())
