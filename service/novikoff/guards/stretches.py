"""A long list of whole numbers, kept as the stretches in which they count up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Integers


class Stretches(NamedTuple):
    """
    >>> both = Stretches.joined([Stretches.counting(50, 4), Stretches.counting(10, 3)])
    >>> both.without([1, 4]).at(np.arange(5))
    array([50, 52, 53, 11, 12])
    >>> both.without([1, 4]).holds(np.array([9, 10, 11, 51, 53, 54]))
    array([False, False,  True, False,  True, False])
    """

    firsts: Integers
    lengths: Integers

    @classmethod
    def counting(cls, first: int, length: int) -> "Stretches":
        return cls(np.array([first]), np.array([length]))

    @classmethod
    def joined(cls, parts: Sequence["Stretches"]) -> "Stretches":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def at(self, places: Integers) -> Integers:
        ends = self.lengths.cumsum()
        own = ends.searchsorted(places, "right")
        return np.asarray(self.firsts[own] + places - (ends - self.lengths)[own])

    def without(self, places: Sequence[int]) -> "Stretches":
        dropped = np.array(places, np.int64)
        cuts = np.unique(np.concatenate([[0], self.lengths.cumsum(), dropped, dropped + 1]))
        is_kept = ~np.isin(cuts[:-1], dropped)
        return Stretches(self.at(cuts[:-1][is_kept]), np.diff(cuts)[is_kept])

    def holds(self, numbers: Integers) -> NDArray[np.bool_]:
        begun = np.sort(self.firsts).searchsorted(numbers, "right")
        ended = np.sort(self.firsts + self.lengths).searchsorted(numbers, "right")
        return np.asarray(begun > ended)
