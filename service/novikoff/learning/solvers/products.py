"""Products with the matrix of all rows, in which a solver spends nearly all its time.

The matrix has one more column for the bias: of ones, or of zeros if no bias is fitted.
"""

import operator
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, reduce
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Features, Floats, Integers, PickedRows
from novikoff.learning.compiled import compiled, unordered
from novikoff.learning.derived import Derived
from novikoff.learning.interrupting import check_in
from novikoff.learning.matrix import Matrix, Row, Step, matrix_of, row_of, take

T = TypeVar("T")

# Fewer cells are over before a second thread has woken.
_CELLS_FOR_THREADS = 500_000
_GRAM_BLOCK_CELLS = 1 << 17
# A running sum starts afresh before it may be this many times as far off as a fresh one.
_MOST_ROUNDINGS = 4
_HARMLESS_ERROR = 1e-5


class Products:
    def __init__(self, features: Features, fit_bias: bool, threads: int = 1) -> None:
        self.features, self.fit_bias, self.matrix = features, fit_bias, matrix_of(features)
        self.n_rows, self.length = features.shape[0], features.shape[1] + 1
        self._threads = self._threads_for(features.size, threads)

    @staticmethod
    def _threads_for(cells: int, threads: int) -> int:
        return threads if cells >= _CELLS_FOR_THREADS else 1

    def scores(self, vectors: Floats) -> Floats:
        """Give rows × classifiers, for a column of `vectors` each."""
        scores = np.zeros((self.n_rows, vectors.shape[1]))
        if not vectors.any():
            return scores
        if vectors.shape[1] > 1:
            np.add(self._copied @ vectors[:-1], vectors[-1], out=scores)
        else:
            vector, flat = vectors.ravel(), scores.reshape(-1)
            self._in_parts(lambda rows: _score(self.matrix, rows.start, vector, flat[rows]))
        return scores

    def sums(self, shares: Floats) -> Floats:
        """Give Σ share·x for each column of `shares`, which are rows × classifiers."""
        if shares.shape[1] == 1:
            negative, positive = self.sums_by_side(shares.ravel()).T
            return np.reshape(negative + positive, (-1, 1))
        if self.sums_with_care:
            return np.hstack([self.sums(one[:, None]) for one in shares.T.copy()])
        sums = np.zeros((self.length, shares.shape[1]))
        sums[:-1] = self._copied.T @ shares
        if self.fit_bias:
            sums[-1] = shares.sum(axis=0)
        return sums

    def sums_by_side(self, shares: Floats) -> Floats:
        """Give two columns: Σ share·x of the negative shares, and that of the positive ones."""

        def add_up(rows: slice) -> Floats:
            sums = np.zeros((2, self.length))
            if not self.sums_with_care:
                _add_up(self.matrix, rows.start, shares[rows], sums)
                return sums
            lost = np.zeros_like(sums)
            _add_up_with_care(self.matrix, rows.start, shares[rows], sums, lost)
            return sums + lost

        sums = reduce(np.add, self._in_parts(add_up)).T
        if not self.fit_bias:
            sums[-1] = 0
        return sums

    def gram(self, rows: Integers, weights: Floats) -> Floats:
        """Give Σ weight·xxᵀ over these rows."""
        gram = self.lower_gram(rows, weights)
        if not self.matrix.dense:
            gram += np.tril(gram, -1).T
        if not self.fit_bias:
            gram[-1] = gram[:, -1] = 0
        return gram

    def lower_gram(self, rows: Integers, weights: Floats) -> Floats:
        """Like `gram`, but sparse rows leave zeros above the diagonal."""
        build = self._dense_gram if self.matrix.dense else self._sparse_gram
        parts = self._in_parts(lambda some: build(rows[some], weights[some]), len(rows))
        return reduce(operator.iadd, parts)

    def diagonals(self, weights: Floats) -> Floats:
        """Give the diagonal of `gram` for each column of `weights`."""
        diagonals = np.zeros((self.length, weights.shape[1]))
        _add_squares(self.matrix, np.ascontiguousarray(weights), diagonals)
        if self.fit_bias:
            diagonals[-1] = weights.sum(axis=0)
        return diagonals

    @property
    def rounding(self) -> float:
        """A sum over all rows is off by less than this share of the sizes of its terms."""
        return float((self.n_rows + self.length + 16) * sys.float_info.epsilon)

    @cached_property
    def sums_with_care(self) -> bool:
        """Whether some column is so large that the rounding of a plain sum would hide the gap."""
        return bool(self._column_lengths.max() * self.rounding > _HARMLESS_ERROR)

    def most_square(self, sums: Floats, share_lengths: Floats | float) -> float:
        """Give the most that ‖sums‖² can be without rounding, from the lengths of their shares."""
        return self.square_within(sums, self.errors(share_lengths))

    def errors(self, share_lengths: Floats | float) -> Floats:
        """Bound what rounding does to each of the `sums` of shares of these lengths."""
        # By Cauchy and Schwarz, this bounds each column's Σ |share·x|.
        careful = (2 + self._threads / 2) * sys.float_info.epsilon + self.rounding**2
        errors = self._column_lengths * share_lengths
        errors *= careful if self.sums_with_care else self.rounding
        return errors

    def square_within(self, sums: Floats, errors: Floats) -> float:
        most = errors + np.abs(sums)
        return float(np.vdot(most, most)) * (1 + self.rounding)

    @cached_property
    def rarest_counts(self) -> Integers:
        """For each sparse row, how many rows have the rarest of its columns."""
        counts, rarest = np.zeros(self.length, np.int64), np.full(self.n_rows, self.n_rows)
        _count_rarest(self.matrix, counts, rarest)
        return rarest

    @cached_property
    def _column_lengths(self) -> Floats:
        features = self.features
        return _kept_lengths(features.whole if isinstance(features, PickedRows) else features)

    @cached_property
    def _copied(self) -> Features:
        features = self.features
        return features.whole[features.places] if isinstance(features, PickedRows) else features

    def _dense_gram(self, rows: Integers, weights: Floats) -> Floats:
        gram, roots = np.zeros((self.length, self.length)), np.sqrt(weights)
        step = max(256, _GRAM_BLOCK_CELLS // self.length)
        room = np.empty((min(step, len(rows)), self.length))
        for start in range(0, len(rows), step):
            check_in()
            some = slice(start, start + step)
            block = room[: len(rows[some])]
            _gather(self.matrix, rows[some], roots[some], block)
            gram += block.T @ block
        return gram

    def _sparse_gram(self, rows: Integers, weights: Floats) -> Floats:
        lower = np.zeros((self.length, self.length))
        _add_outer(self.matrix, rows, weights, lower)
        return lower

    def _in_parts(self, work: Callable[[slice], T], count: int | None = None) -> list[T]:
        check_in()
        count = self.n_rows if count is None else count
        ends = [count * part // self._threads for part in range(self._threads + 1)]
        first, *others = (slice(*pair) for pair in pairwise(ends))
        beside = [self._helpers.submit(work, part) for part in others]
        return [work(first), *(one.result() for one in beside)]

    @cached_property
    def _helpers(self) -> ThreadPoolExecutor:
        """Its threads end when it is dropped."""
        return ThreadPoolExecutor(self._threads - 1, "solver")


class RunningSum:
    """Σ share·x, which reads only the rows whose shares have changed."""

    def __init__(self, products: Products) -> None:
        self._products, self._shares = products, np.zeros(products.n_rows)
        self.value = np.zeros((products.length, 1))
        self._lengths = 0.0
        """Those of all the changes that went into it, each of which has added its rounding."""

    def set_shares(self, shares: Floats) -> None:
        changes, length = shares - self._shares, float(np.linalg.norm(shares))
        self._shares = shares
        self._lengths += float(np.linalg.norm(changes)) + length / len(shares)
        if self._lengths <= _MOST_ROUNDINGS * length and not self._products.sums_with_care:
            self.value = self.value + self._products.sums(changes[:, None])
        else:
            self.value, self._lengths = self._products.sums(shares[:, None]), length

    @property
    def most_square(self) -> float:
        return self._products.most_square(self.value, self._lengths)


def _lengths(features: Features) -> NDArray[np.float64]:
    squares = Products(features, fit_bias=True).diagonals(np.ones((features.shape[0], 1)))
    return np.sqrt(squares)


_kept_lengths = Derived(_lengths)


@unordered
def quick_score(vector: Floats, x: Row) -> float:
    """Like `matrix.score`, whose fixed order of sums keeps it from using vector instructions."""
    values, columns, dense = x
    total = 0.0
    if dense:
        for j in range(len(values)):
            total += vector[j] * values[j]
    else:
        for j in range(len(values)):
            total += vector[columns[j]] * values[j]
    return float(total + vector[-1])


@compiled
def _score(matrix: Matrix, first: int, vector: Floats, scores: Floats) -> None:
    for at in range(len(scores)):
        scores[at] = quick_score(vector, row_of(matrix, first + at))


@compiled
def _add_up(matrix: Matrix, first: int, shares: Floats, sums: Floats) -> None:
    for at in range(len(shares)):
        share = shares[at]
        if share != 0:
            take(sums[1 if share > 0 else 0], Step(row_of(matrix, first + at), share, share))


@compiled
def _add_up_with_care(
    matrix: Matrix, first: int, shares: Floats, sums: Floats, lost: Floats
) -> None:
    """Keep what each addition rounds away, by Knuth's two-sum."""
    for at in range(len(shares)):
        (values, columns, dense), share = row_of(matrix, first + at), shares[at]
        side = 1 if share > 0 else 0
        for j in range(len(values) + 1 if share != 0 else 0):
            if j == len(values):
                column, term = np.int64(matrix.width), share
            else:
                column, term = np.int64(j) if dense else np.int64(columns[j]), share * values[j]
            before = sums[side, column]
            sums[side, column] = after = before + term
            added = after - before
            lost[side, column] += (before - (after - added)) + (term - added)


@compiled
def _add_squares(matrix: Matrix, weights: Floats, sums: Floats) -> None:
    flat, count = sums.reshape(-1), weights.shape[1]
    for row in range(len(weights)):
        values, columns, dense = row_of(matrix, row)
        if dense and count == 1:
            for j in range(len(values)):
                flat[j] += weights[row, 0] * values[j] * values[j]
            continue
        for j in range(len(values)):
            column = j if dense else np.int64(columns[j])
            for k in range(count):
                sums[column, k] += weights[row, k] * values[j] * values[j]


@compiled
def _count_rarest(matrix: Matrix, counts: Integers, rarest: Integers) -> None:
    for column in matrix.columns:
        counts[column] += 1
    for row in range(len(rarest)):
        for column in row_of(matrix, row).columns:
            rarest[row] = min(rarest[row], counts[column])


@compiled
def _gather(matrix: Matrix, rows: Integers, scales: Floats, block: Floats) -> None:
    for at in range(len(rows)):
        values, scale = row_of(matrix, rows[at]).values, scales[at]
        for j in range(len(values)):
            block[at, j] = scale * values[j]
        block[at, -1] = scale


@compiled
def _add_outer(matrix: Matrix, rows: Integers, weights: Floats, lower: Floats) -> None:
    for at in range(len(rows)):
        x, weight = row_of(matrix, rows[at]), weights[at]
        for j in range(len(x.values)):
            line, scale = lower[x.columns[j]], weight * x.values[j]
            for k in range(j + 1):
                line[x.columns[k]] += scale * x.values[k]
        take(lower[-1], Step(x, weight, weight))
