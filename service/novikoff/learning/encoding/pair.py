"""What two columns do together, beyond what each does alone: a surface on a coarse grid.

Each column has a few features of mean 0, steps or categories. The pair's are their products.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from novikoff.learning.arrays import Floats
from novikoff.learning.encoding.curve import STEPS_VARIANCE, spaced_places, step_names
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.encoding.pooled import commonest, slot_names
from novikoff.learning.encoding.table_term import (
    Group,
    TableTerm,
    counts_at,
    shares_beyond,
    steps_between,
)
from novikoff.learning.flat import Flat
from novikoff.learning.tables.axes import Axis, Knots, Pools, axis_from_dict, axis_to_dict
from novikoff.learning.tables.tables import LookupTable

_MOST_CATEGORIES, _FEWEST_CASES = 12, 10
# The grid leaves out this much of each end, where knots are far apart and rows few.
_MARGIN = 0.02


class Side(NamedTuple):
    """One column of a pair."""

    axis: Axis
    basis: Floats
    """Slots × its features."""

    @classmethod
    def of(cls, fine: Axis, cells: Floats, most_knots: int, cases_per_row: float = 1) -> Self:
        """Make the axis of a column's own term coarser."""
        counts = counts_at(fine, cells)
        if isinstance(fine, Pools):
            kept = fine.kept[
                commonest(counts[:-2], _MOST_CATEGORIES, _FEWEST_CASES / cases_per_row)
            ]
            counts = counts_at(pools := Pools(fine.column, kept), cells)
            basis = (np.eye(len(counts)) - counts / counts.sum())[:, counts > 0]
            if basis.shape[1] == 2:  # The second would be minus the first.
                basis = np.sqrt(2) * basis[:, :1]
            return cls(pools, basis)
        knots = fine.knots
        if len(knots) > most_knots:
            wanted = np.linspace(_MARGIN, 1 - _MARGIN, most_knots)
            distances = np.abs(spaced_places(counts[:-1])[:, None] - wanted)
            knots = knots[np.unique(distances.argmin(axis=0))]
        counts = counts_at(axis := Knots(fine.column, knots), cells)[:-1]
        sizes = np.full(len(knots) - 1, np.sqrt(STEPS_VARIANCE / max(1, len(knots) - 1)))
        return cls(axis, np.pad(steps_between(sizes, shares_beyond(counts)), ((0, 1), (0, 0))))

    def names(self, inputs: Inputs) -> list[str]:
        name = inputs.column_name(self.axis.column)
        if isinstance(self.axis, Knots):
            return [f"{name}:{step}" for step in step_names(self.axis)]
        values = slot_names(self.axis, inputs)
        return [f"{name}={values[slot]}" for slot in self.basis.argmax(axis=0).tolist()]


@dataclass(frozen=True)
class Pair(TableTerm):
    first: Side
    second: Side
    kind = "pair"

    @cached_property
    def table(self) -> LookupTable:
        axes = self.first.axis, self.second.axis
        return LookupTable(axes, np.kron(self.first.basis, self.second.basis))

    @property
    def width(self) -> int:
        return int(self.first.basis.shape[1] * self.second.basis.shape[1])

    @property
    def groups(self) -> list[tuple[Group, int]]:
        return [(Group.PAIR, self.width)]

    def names(self, inputs: Inputs) -> list[str]:
        both = product(self.first.names(inputs), self.second.names(inputs))
        return [" × ".join(names) for names in both]

    def to_dict(self) -> Flat:
        sides = (self.first, self.second)
        return {"axes": [axis_to_dict(s.axis) for s in sides], "bases": [s.basis for s in sides]}

    @classmethod
    def from_dict(cls, stored: Flat) -> Self:
        return cls(*map(Side, map(axis_from_dict, stored["axes"]), stored["bases"]))
