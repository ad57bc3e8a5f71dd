"""The products of `Products`, for features that stand in tables and are never spelled out."""

from collections.abc import Callable
from functools import cached_property, reduce
from itertools import accumulate

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve

from novikoff.learning.arrays import Features, Floats, Integers, as_dense
from novikoff.learning.solvers import curvature
from novikoff.learning.solvers.products import Products
from novikoff.learning.tables.tables import TableRows, added_up

# A table or a block with more features than this is taken as if they never stood in one row.
_WIDEST_FACTORED = 320


class TableProducts(Products):
    features: TableRows
    sums_with_care = False
    """A table's features are never large."""

    def __init__(self, rows: TableRows, fit_bias: bool, threads: int = 1) -> None:
        self.features, self.fit_bias, self.tables = rows, fit_bias, rows.tables
        self.n_rows, self.length = rows.shape[0], rows.shape[1] + 1
        self._threads = self._threads_for(rows.size, threads)
        self._others = [Products(one, False, threads) for one in rows.others]
        self._scales = np.append(self.tables.scales, float(fit_bias))[:, None]

    def scores(self, vectors: Floats) -> Floats:
        return np.column_stack([self._scores(vector) for vector in vectors.T])

    def _scores(self, vector: Floats) -> Floats:
        (entries, weights), located = self.tables.folded(vector[:-1]), self.features.located
        parts = self._in_parts(lambda rows: self.tables.look_up(located.at(rows), entries))
        return added_up(np.concatenate(parts), self.features.others, weights, vector[-1])

    def sums(self, shares: Floats) -> Floats:
        return np.column_stack([self.sums_by_side(one).sum(axis=1) for one in shares.T.copy()])

    def sums_by_side(self, shares: Floats) -> Floats:
        located = self.features.located
        parts = self._in_parts(lambda rows: self.tables.spread(located.at(rows), shares[rows]))
        sums = [
            self._transposed @ reduce(np.add, parts).T,
            *(one.sums_by_side(shares)[:-1] for one in self._others),
            [[np.minimum(shares, 0).sum(), np.maximum(shares, 0).sum()]],
        ]
        return np.asarray(np.concatenate(sums) * self._scales)

    def square_within(self, sums: Floats, errors: Floats) -> float:
        """A weight that must not be negative gains nothing from a pull that way."""
        is_one_way = np.append(self.tables.is_one_way, False)[:, None]
        return super().square_within(np.where(is_one_way, sums.clip(0), sums), errors)

    @cached_property
    def _transposed(self) -> sparse.csc_array:
        return self.tables.basis.T

    @cached_property
    def _column_lengths(self) -> Floats:
        """They are at most this."""
        largest = [abs(table.basis).max() for table in self.tables.tables]
        widths = [table.basis.shape[1] for table in self.tables.tables]
        lengths = [
            np.repeat(largest, widths)[:, None] * np.sqrt(self.n_rows),
            *(one._column_lengths[:-1] for one in self._others),
            [[np.sqrt(self.n_rows)]],
        ]
        return np.asarray(np.concatenate(lengths) * self._scales)

    def hessian(self, weights: Floats, most_rows: int, classifiers: int) -> "Hessian":
        """Estimate Σ weight·xxᵀ from about so many rows, the heavier ones more likely."""
        rows, weighed = curvature.weighted_sample(weights, most_rows)
        sample, tables = self.features[rows], self.tables.tables
        widths = [one.shape[1] for one in (*(table.basis for table in tables), *sample.others)]
        is_factored = _factored(widths, curvature.most_factored(classifiers))
        shares, of_tables = self.tables.shares(sample.located), is_factored[: len(tables)]
        if not all(of_tables):
            shares = shares[:, np.repeat(of_tables, [table.basis.shape[0] for table in tables])]
        bases = [as_dense(one.basis) for one, it in zip(tables, of_tables, strict=True) if it]
        each = zip(sample.others, is_factored[len(tables) :], strict=True)
        dense = np.hstack([*(as_dense(one) for one, it in each if it), np.ones((len(rows), 1))])
        gram = _gram(Products(shares, fit_bias=False), bases, dense, weighed)
        places = np.flatnonzero(np.append(np.repeat(is_factored, widths), True))
        diagonal = np.zeros(self.length)
        if not all(is_factored):
            diagonal = self._diagonal(weights)
        return Hessian(gram, places, diagonal, self._scales.ravel())

    def _diagonal(self, weights: Floats) -> Floats:
        """It is exact for categories, and for a curve too high by a little."""
        entries = self.tables.spread(self.features.located, weights).sum(axis=0)
        others = (one.diagonals(weights[:, None])[:-1, 0] for one in self._others)
        return np.concatenate([self._transposed.power(2) @ entries, *others, [0]])


def products_of(features: Features | TableRows, fit_bias: bool, threads: int = 1) -> Products:
    if isinstance(features, TableRows):
        return TableProducts(features, fit_bias, threads)
    return Products(features, fit_bias, threads)


class Hessian:
    """Σ weight·xxᵀ before scaling: whole for the features at `places`, else only its diagonal."""

    def __init__(self, lower: Floats, places: Integers, diagonal: Floats, scales: Floats) -> None:
        self._lower, self._places, self._diagonal, self._scales = lower, places, diagonal, scales

    def inverse(self, cost: float, penalty: Floats) -> Callable[[Floats], Floats]:
        """Give what divides columns by the cost times this, plus a diagonal."""
        places, scales = self._places, np.sqrt(cost) * self._scales
        own = np.maximum(self._lower.diagonal() * scales[places] ** 2 + penalty[places], 1e-300)
        ease = 1 / np.sqrt(own)[:, None]
        both = scales[places, None] * ease
        scaled = self._lower * both
        scaled *= both.T
        factor = curvature.factor_of(scaled)
        diagonal = np.maximum(self._diagonal * scales**2 + penalty, 1e-300)[:, None]

        def solve(sides: Floats) -> Floats:
            solved: Floats = sides / diagonal
            solved[places] = ease * cho_solve(factor, ease * sides[places], check_finite=False)
            return solved

        return solve


def _factored(widths: list[int], room: int) -> list[bool]:
    """Say which blocks of features go into the factored part, while it has room."""
    chosen = []
    for width in widths:
        chosen.append(width <= min(room, _WIDEST_FACTORED))
        room -= width if chosen[-1] else 0
    return chosen


def _gram(shares: Products, bases: list[Floats], dense: Floats, weights: Floats) -> Floats:
    """Give the lower triangle for the tables' features and then the `dense` ones.

    It is added up for the entries, of which a row touches few, and then taken to the features.
    """
    weighed = dense * weights[:, None]
    of_entries = shares.lower_gram(np.arange(len(weights)), weights)
    crossed = shares.features.T @ weighed
    entries = list(accumulate((len(basis) for basis in bases), initial=0))
    features = list(accumulate((basis.shape[1] for basis in bases), initial=0))
    width = features[-1] + dense.shape[1]
    half, lower = np.empty((width, entries[-1])), np.zeros((width, width))
    half[features[-1] :] = crossed.T
    for at, basis in enumerate(bases):
        own = slice(entries[at], entries[at + 1])
        of_entries[own, own] += np.tril(of_entries[own, own], -1).T
        rows = half[features[at] : features[at + 1], : own.stop]
        np.matmul(basis.T, of_entries[own, : own.stop], out=rows)
    for at, basis in enumerate(bases):
        columns = lower[features[at] :, features[at] : features[at + 1]]
        np.matmul(half[features[at] :, entries[at] : entries[at + 1]], basis, out=columns)
    lower[features[-1] :, features[-1] :] = dense.T @ weighed
    return lower
