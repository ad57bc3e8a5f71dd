"""The two kinds of axis. The last slot of either is that of a missing cell."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.flat import Flat

MOST_KNOTS = 128
"""A byte then holds a number's slot."""


@dataclass(frozen=True)
class Knots:
    """A number lies between two knots. Beyond the first or the last, it counts as that one."""

    column: int
    knots: Floats

    @property
    def n_slots(self) -> int:
        return len(self.knots) + 1

    def nearest_slots(self, cells: Floats) -> Integers:
        """
        >>> Knots(0, np.array([1.0, 5.0])).nearest_slots(np.array([-9, 2, 4, np.nan]))
        array([0, 0, 1, 2])
        """
        middles = self.knots[:-1] / 2 + self.knots[1:] / 2
        return np.searchsorted(np.append(middles, np.inf), cells)


@dataclass(frozen=True)
class Pools:
    """Each of the `kept` categories has a slot. All others, seen or not, share the next one."""

    column: int
    kept: Integers
    """Their codes, ascending."""

    @property
    def n_slots(self) -> int:
        return len(self.kept) + 2

    @cached_property
    def slot_of_code(self) -> Integers:
        """Its last entry serves all higher codes, and the -1 of an unseen category."""
        slots = np.full(self.kept.max(initial=-1) + 2, len(self.kept))
        slots[self.kept] = np.arange(len(self.kept))
        return slots

    def nearest_slots(self, cells: Floats) -> Integers:
        """
        >>> Pools(0, np.array([1])).nearest_slots(np.array([1, 0, 7, -1, np.nan]))
        array([0, 1, 1, 1, 2])
        """
        codes = np.fmin(cells, len(self.slot_of_code) - 1).astype(np.int64)
        return np.where(np.isnan(cells), self.n_slots - 1, self.slot_of_code[codes])


Axis: TypeAlias = Knots | Pools


def axis_to_dict(axis: Axis) -> Flat:
    if isinstance(axis, Knots):
        return {"column": axis.column, "knots": axis.knots}
    return {"column": axis.column, "kept": axis.kept}


def axis_from_dict(stored: Flat) -> Axis:
    return Knots(**stored) if "knots" in stored else Pools(**stored)
