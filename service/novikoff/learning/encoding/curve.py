"""A number's curve: straight between its knots, and flat beyond them, so no outlier does harm.

Its features are a straight line, a step between each two knots, and one for a gap. The penalty
½‖w‖² so falls on the curve's slopes, and few rows give nearly a line.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.encoding.scaling import ROUNDING
from novikoff.learning.encoding.table_term import (
    Group,
    TableTerm,
    counts_at,
    shares_beyond,
    steps_between,
)
from novikoff.learning.flat import Flat
from novikoff.learning.tables.axes import Knots, axis_to_dict
from novikoff.learning.tables.tables import LookupTable

# The line stops this many times the span of the middle nine tenths of the rows beyond that span.
_LINE_REACH = 1.5
# In deviations. A flag that few rows have would reach much further, and so go without a penalty.
_LONGEST_LINE = 7
# Between closer knots, a slope would overflow.
_LEAST_STEP = 1e-300
# With weights of deviation 1, steps whose squares add up to this give a curve of that deviation.
STEPS_VARIANCE = 6
# A column with more than so many values for each knot is a measurement, and needs only a few knots.
_SPIKY, _SMOOTH_KNOTS = 8, 40


@dataclass(frozen=True)
class Curve(TableTerm):
    axis: Knots
    line: Floats
    """Its value at each knot. It is empty if there is only one."""
    step_sizes: Floats
    step_centres: Floats
    has_gaps: bool
    is_monotone: bool
    """Then all its features but the gap's run the one way that the curve may."""
    kind = "curve"

    @classmethod
    def fit(cls, column: int, cells: Floats, most_knots: int, direction: str | None) -> Self:
        """
        >>> Curve.fit(0, np.array([1.0, 2, 4, np.nan]), 10, None).names(Inputs(1, ["age"]))
        ['age', 'age:1..2', 'age:2..4', 'age=(missing)']
        """
        known = np.sort(cells[~np.isnan(cells)])
        axis, none = Knots(column, _knots(known, most_knots)), np.zeros(0)
        has_gaps, sign = 0 < len(known) < len(cells), -1 if direction == "down" else 1
        if len(axis.knots) == 1:
            return cls(axis, none, none, none, has_gaps, False)
        counts = counts_at(axis, known)[:-1]
        sizes, centres = none, none
        if len(counts) > 2:
            sizes = np.sqrt(STEPS_VARIANCE * np.diff(spaced_places(counts)))
            centres = shares_beyond(counts)
        line = _line(axis.knots, counts)
        return cls(axis, sign * line, sign * sizes, centres, has_gaps, direction is not None)

    @cached_property
    def table(self) -> LookupTable:
        basis = np.zeros((self.axis.n_slots, sum(count for _, count in self.groups)))
        if len(self.line):
            basis[:-1, 0] = self.line
        if steps := len(self.step_sizes):
            basis[:-1, 1 : 1 + steps] = steps_between(self.step_sizes, self.step_centres)
        if self.has_gaps:
            basis[-1, -1] = 1
        return LookupTable((self.axis,), basis)

    @property
    def groups(self) -> list[tuple[Group, int]]:
        return [
            (Group.LINE, min(1, len(self.line))),
            (Group.STEPS, len(self.step_sizes)),
            (Group.CATEGORIES, int(self.has_gaps)),
        ]

    @property
    def n_one_way(self) -> int:
        return self.width - self.has_gaps if self.is_monotone else 0

    def names(self, inputs: Inputs) -> list[str]:
        name, names = inputs.column_name(self.axis.column), []
        if len(self.line):
            names.append(name)
        if len(self.step_sizes):
            names += [f"{name}:{step}" for step in step_names(self.axis)]
        return [*names, f"{name}=(missing)"] if self.has_gaps else names

    def to_dict(self) -> Flat:
        own = {name: vars(self)[name] for name in _STORED}
        return axis_to_dict(self.axis) | own

    @classmethod
    def from_dict(cls, stored: Flat) -> Self:
        return cls(Knots(stored["column"], stored["knots"]), *(stored[name] for name in _STORED))


_STORED = ("line", "step_sizes", "step_centres", "has_gaps", "is_monotone")


def step_names(axis: Knots) -> list[str]:
    knots = [repr(knot).removesuffix(".0") for knot in axis.knots.tolist()]
    return [f"{low}..{high}" for low, high in pairwise(knots)]


def spaced_places(counts: Integers) -> Floats:
    """Place the knots from 0 to 1: half by the rows between them, and half evenly."""
    ranks = counts.cumsum() - counts / 2
    places: Floats = (ranks - ranks[0]) / (ranks[-1] - ranks[0]) + np.linspace(0, 1, len(counts))
    return places / 2


def _knots(known: Floats, most: int) -> Floats:
    """Space them half by the sorted cells, and half by their values, which finds rare spikes."""
    if not len(known) or known[-1] / 2 - known[0] / 2 <= ROUNDING * abs(known[0]) / 2:
        return known[:1] if len(known) else np.zeros(1)
    firsts = np.flatnonzero(np.append(True, known[1:] > known[:-1] + _LEAST_STEP))
    distinct: Floats = known[firsts]
    if len(distinct) <= most:
        return distinct
    if len(distinct) > _SPIKY * most:
        most = min(most, _SMOOTH_KNOTS)
    places = spaced_places(np.diff(firsts, append=len(known)))
    between = np.searchsorted(places[1:] / 2 + places[:-1] / 2, np.linspace(0, 1, most))
    return distinct[np.unique(between)]


def _line(knots: Floats, counts: Integers) -> Floats:
    """Give the knots' own values, with far ones drawn in, at mean 0 and deviation 1."""
    low, high = knots[np.searchsorted(counts.cumsum() / counts.sum(), [0.05, 0.95])]
    if low < high:
        with np.errstate(over="ignore"):
            reach = _LINE_REACH * (high - low)
            line = knots.clip(low - reach, high + reach)
    else:
        line = spaced_places(counts)
    line = line / np.abs(line).max()
    line -= math.fsum(line * counts) / counts.sum()
    deviation = math.sqrt(math.fsum(line * line * counts) / counts.sum())
    return np.asarray(line / max(deviation, np.abs(line).max() / _LONGEST_LINE))
