"""A feature for each category that has enough rows, and one for all others together."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.encoding.table_term import Group, TableTerm
from novikoff.learning.flat import Flat
from novikoff.learning.tables.axes import Pools, axis_to_dict
from novikoff.learning.tables.tables import LookupTable

_FEWEST_CASES = 2


@dataclass(frozen=True)
class Pooled(TableTerm):
    """A category that training never saw counts as a rare one."""

    axis: Pools
    used: Integers
    """The slots that had rows, each of which has a feature."""
    kind = "categories"

    @classmethod
    def fit(cls, column: int, cells: Floats, cases_per_row: float = 1) -> Self:
        """
        >>> inputs = Inputs(1, ["city"], {0: ["Bern", "Oslo", "Rome"]})
        >>> Pooled.fit(0, np.array([1.0, 1, 1, 0, 2])).names(inputs)
        ['city=Oslo', 'city=(rare)']
        """
        counts = np.bincount(np.fmax(cells + 1, 0).astype(np.int64), minlength=1)[1:]
        axis = Pools(column, commonest(counts, len(counts), _FEWEST_CASES / cases_per_row))
        rare, gaps = counts.sum() - counts[axis.kept].sum(), len(cells) - counts.sum()
        used = np.flatnonzero(np.append(counts[axis.kept], [rare, gaps]))
        return cls(axis, used if len(used) > 1 else used[:0])

    @cached_property
    def table(self) -> LookupTable:
        parts = np.ones(len(self.used)), (self.used, np.arange(len(self.used)))
        return LookupTable((self.axis,), csr_array(parts, (self.axis.n_slots, len(self.used))))

    @property
    def groups(self) -> list[tuple[Group, int]]:
        return [(Group.CATEGORIES, len(self.used))]

    def names(self, inputs: Inputs) -> list[str]:
        values, name = slot_names(self.axis, inputs), inputs.column_name(self.axis.column)
        return [f"{name}={values[slot]}" for slot in self.used.tolist()]

    def to_dict(self) -> Flat:
        return axis_to_dict(self.axis) | {"used": self.used}

    @classmethod
    def from_dict(cls, stored: Flat) -> Self:
        return cls(Pools(stored["column"], stored["kept"]), stored["used"])


def commonest(counts: Integers, most: int, fewest_rows: float) -> Integers:
    """Give the codes of up to so many categories, ascending."""
    codes = np.argsort(-counts, kind="stable")[:most]
    return np.sort(codes[counts[codes] >= fewest_rows])


def slot_names(axis: Pools, inputs: Inputs) -> list[str]:
    values = inputs.categories[axis.column]
    return [*(values[code] for code in axis.kept.tolist()), "(rare)", "(missing)"]
