"""Tables whose entries are sums of weights times shapes, and rows that are located in them.

A row's features are its shares in the entries, times the `basis`. They are many and dense, but
weights can be *folded* into entries, so that neither scoring nor a solver has to spell them out.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from novikoff.learning.arrays import Features, Floats, Integers, as_dense
from novikoff.learning.scores import scores
from novikoff.learning.tables import lookup
from novikoff.learning.tables.axes import Axis
from novikoff.learning.tables.lookup import Located, Room, TableLayout


class LookupTable(NamedTuple):
    axes: tuple[Axis, ...]
    basis: Features
    """Entries × features. With two axes, the second one's slots run fastest."""


@dataclass(frozen=True, eq=False)
class Tables:
    """The features of some tables, and after them any others, each times its scale."""

    tables: list[LookupTable]
    scales: Floats
    is_one_way: NDArray[np.bool_]
    """The features whose weights must not be negative."""

    @cached_property
    def layout(self) -> TableLayout:
        return TableLayout.of([table.axes for table in self.tables])

    @cached_property
    def basis(self) -> sparse.csr_array:
        """It is sparse, so that its products add up in the same order on any machine."""
        values, columns, counts, first = [np.zeros(0)], [np.zeros(0, int)], [np.zeros(1, int)], 0
        for _, block in self.tables:
            # Several times as quick as SciPy's `block_diag`.
            rows, places = block.nonzero()
            values.append(block[rows, places] if isinstance(block, np.ndarray) else block.data)
            columns.append(first + places)
            counts.append(np.bincount(rows, minlength=block.shape[0]))
            first += block.shape[1]
        starts = np.concatenate(counts).cumsum()
        parts = np.concatenate(values), np.concatenate(columns), starts
        return sparse.csr_array(parts, (len(starts) - 1, first))

    def folded(self, weights: Floats) -> tuple[Floats, Floats]:
        """Give the entries of the tables, and the weights of the other features before scaling."""
        scaled, (n_entries, width) = weights * self.scales, self.basis.shape
        entries = np.zeros(n_entries + self.layout.overhang)
        entries[:n_entries] = self.basis @ scaled[:width]
        return entries, scaled[width:]

    def located(self, cells: Floats, places: Integers | None = None) -> Located:
        rows = self._unlocated(cells, places)
        lookup.locate(self.layout, rows)
        return rows

    def _unlocated(self, cells: Floats, places: Integers | None) -> Located:
        places = np.arange(len(cells)) if places is None else np.ascontiguousarray(places)
        slots = np.empty((len(places), len(self.layout.axes)), np.uint8)
        return Located(np.ascontiguousarray(cells, np.float64), places, slots)

    def _room(self, rows: int = lookup.BLOCK) -> Room:
        shape = len(self.layout.axes), rows
        return Room(np.empty(shape, np.int32), np.zeros(shape))

    def look_up(self, rows: Located, entries: Floats) -> Floats:
        sums = np.zeros(len(rows.places))
        lookup.look_up(self.layout, rows, entries, self._room(), sums)
        return sums

    def look_up_few(self, cells: Floats, entries: Floats) -> Floats:
        """Give a row of sums for each row of `entries`."""
        sums, rows = np.zeros((len(entries), len(cells))), self._unlocated(cells, None)
        lookup.look_up_few(*self.layout, *rows, *self._room(len(cells)), entries, sums)
        return sums

    def spread(self, rows: Located, amounts: Floats) -> Floats:
        """Give Σ amount · share for each entry: of the negative amounts, and of the others."""
        n_entries = self.basis.shape[0]
        sums = np.zeros((2, n_entries + self.layout.overhang))
        lookup.spread(self.layout, rows, amounts, self._room(), sums)
        return sums[:, :n_entries]

    def shares(self, rows: Located) -> sparse.csr_array:
        """Give each row's share in each entry."""
        count, room = len(rows.places), self._room()
        size, starts = count * self.layout.n_corners, np.zeros(count + 1, np.int64)
        shares, entries = np.empty(size), np.empty(size, np.int32)
        lookup.list_corners(self.layout, rows, room, shares, entries, starts)
        starts = starts.astype(sparse.get_index_dtype(maxval=size))
        parts = shares[: starts[-1]], entries[: starts[-1]], starts
        return sparse.csr_array(parts, (count, self.basis.shape[0]))


@dataclass(frozen=True, eq=False)
class TableRows:
    """Features that are not spelled out. They serve for scoring, and for logistic regression."""

    tables: Tables
    located: Located
    others: list[Features]
    """The features after those of the tables, before scaling."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.located.places), len(self.tables.scales)

    @property
    def size(self) -> int:
        """About how many numbers a pass over the rows reads."""
        return int(self.located.slots.size + sum(one.size for one in self.others))

    def __getitem__(self, rows: slice | Integers) -> Self:
        others = [one[rows] for one in self.others]
        return replace(self, located=self.located.at(rows), others=others)

    def scores(self, vector: Floats) -> Floats:
        entries, weights = self.tables.folded(vector[:-1])
        return added_up(
            self.tables.look_up(self.located, entries), self.others, weights, vector[-1]
        )

    def spelled_out(self, as_sparse: bool = False) -> Features:
        parts = [self.tables.shares(self.located) @ self.tables.basis, *self.others]
        if not as_sparse and all(isinstance(one, np.ndarray) for one in self.others):
            return np.hstack(list(map(as_dense, parts))) * self.tables.scales
        features = sparse.hstack(list(map(sparse.csr_array, parts)), "csr")
        features.sort_indices()
        features.data *= self.tables.scales[features.indices]
        return features


def added_up(looked_up: Floats, others: list[Features], weights: Floats, bias: float) -> Floats:
    """Give the scores, from the tables' part and the other features with their weights."""
    for features in others:
        own, weights = np.split(weights, [features.shape[1]])
        looked_up += scores(np.append(own, 0.0), features)
    return looked_up + bias


def spelled_out(features: Features | TableRows) -> Features:
    return features.spelled_out() if isinstance(features, TableRows) else features
