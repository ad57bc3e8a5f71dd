"""Minimize ‖max(0, 1 − Zw)‖² + ridge·‖w‖² by Newton's method. It guides, and is never trusted.

As the ridge falls, w tends to the best separator if there is one. If there is none, the rows'
shortfalls tend to the λ of a witness. A step is a least-squares fit to the rows that fall short.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy.linalg
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.margin.signed import BLOCK_CELLS, SignedRows, as_dense

MAX_STEPS = 60
# Up to this size, a system is factored. Any other is solved by iteration.
LARGEST_FACTORED = 2500
_ITERATIONS = 50
_SETTLED = 1e-3
_PRODUCT_CELLS = 1 << 20
# BLAS is slow on fewer.
_LEAST_ROWS = 512
_MOST_CANCELLED = 8


class HingeFit(NamedTuple):
    direction: Floats
    scores: Floats
    shortfalls: Floats
    """max(0, 1 − score), or that as a solver knew it, before the subtraction lost its digits."""
    sums: "_RowSums"


def descend(
    z: SignedRows,
    ridge: float,
    start: HingeFit | None = None,
    largest_factored: int = LARGEST_FACTORED,
    settled: float = _SETTLED,
) -> Iterator[HingeFit]:
    """Yield the fit after each step. It yields nothing where the numbers overflow.

    It ends at the optimum, or once no score moves by more than `settled` of the worst shortfall.

    >>> z = SignedRows(np.array([[1.0], [3.0]]), np.array([-1.0, 1.0]), fit_bias=True)
    >>> [*descend(z, 1e-12)][-1].direction.round(6)
    array([ 1., -2.])
    """
    direction, sums = (
        (start.direction, start.sums) if start else (np.zeros(z.shape[1]), _RowSums(z))
    )
    scores = z.scores(direction)
    for _ in range(MAX_STEPS):
        rows, shortfalls = np.flatnonzero(scores < 1), None
        is_exact = (len(rows) if z.is_sparse else min(len(rows), z.shape[1])) <= largest_factored
        with np.errstate(all="ignore"):
            try:
                if is_exact:
                    target, shortfalls = _solved(z, rows, ridge, sums)
                    move = target - direction
                else:
                    move = _approached(z, scores, ridge, direction)
            except np.linalg.LinAlgError:
                return
            if not np.isfinite(change := z.scores(move)).all():
                return
            is_last = is_exact and np.array_equal(np.flatnonzero(scores + change < 1), rows)
            size = 1.0 if is_last else _best_size(1 - scores, change, ridge, direction, move)
        direction, scores = direction + size * move, scores + size * change
        if shortfalls is None or not is_last:
            shortfalls = 1 - scores
        yield HingeFit(direction, scores, np.maximum(0, shortfalls), sums)
        if is_last or size * np.abs(change).max() <= settled * abs(shortfalls.max()):
            return


def _best_size(gaps: Floats, change: Floats, ridge: float, start: Floats, move: Floats) -> float:
    """Find where the objective's slope along the move is 0, by bisection."""
    at_start, rate = ridge * (start @ move), ridge * (move @ move)
    low, high = 0.0, 4.0
    may_fall_short = np.maximum(gaps, gaps - high * change) > 0
    gaps, change = gaps[may_fall_short], change[may_fall_short]
    for _ in range(20):
        size = (low + high) / 2
        slope = (
            at_start + size * rate - np.einsum("i,i", np.maximum(0, gaps - size * change), change)
        )
        low, high = (size, high) if slope < 0 else (low, size)
    return low


def _solved(
    z: SignedRows, rows: Integers, ridge: float, sums: "_RowSums"
) -> tuple[Floats, Floats | None]:
    """Fit z·w = 1 on these rows. If they are fewer than the columns, give their shortfalls too."""
    if len(rows) > z.shape[1]:
        gram, total = sums.over(rows)
        return _factored(gram, ridge, total), None
    shares = np.zeros(z.shape[0])
    if len(rows):
        shares[rows] = _factored(_gram_of_rows(z, rows), ridge, np.ones(len(rows)))
    return z.combine(shares), ridge * shares


def _approached(z: SignedRows, scores: Floats, ridge: float, direction: Floats) -> Floats:
    """Give a move towards that same fit, by conjugate gradients."""
    is_short = scores < 1

    def product(move: Floats) -> Floats:
        return z.combine(z.scores(move) * is_short) + ridge * move

    downhill = z.combine((1 - scores) * is_short) - ridge * direction
    curvature = LinearOperator((len(direction),) * 2, product, dtype=np.float64)
    move: Floats = cg(curvature, downhill, rtol=0.01, maxiter=_ITERATIONS)[0]
    return move


class _RowSums:
    """Σ z·zᵀ and Σ z over some rows. From step to step, few rows come or go."""

    _gram: Floats
    _total: Floats
    _peaks: Floats
    """The largest that the diagonal has been."""

    def __init__(self, z: SignedRows) -> None:
        self._z, self._is_held = z, np.zeros(z.shape[0], bool)

    def over(self, rows: Integers) -> tuple[Floats, Floats]:
        """Give the first as an upper triangle that may be overwritten."""
        was_held, self._is_held = self._is_held, np.zeros_like(self._is_held)
        self._is_held[rows] = True
        is_changed = was_held != self._is_held
        if is_near := np.count_nonzero(is_changed) < len(rows):
            self._add(np.flatnonzero(is_changed & self._is_held), 1.0)
            self._add(np.flatnonzero(is_changed & was_held), -1.0)
        # What has been taken out leaves its rounding errors behind.
        if not (is_near and (self._peaks <= _MOST_CANCELLED * self._gram.diagonal()).all()):
            width = self._z.shape[1]
            self._gram = np.zeros((width, width), order="F")
            self._total, self._peaks = np.zeros((2, width))
            self._add(rows, 1.0)
        return self._gram.copy(order="F"), self._total

    def _add(self, rows: Integers, sign: float) -> None:
        step = max(_LEAST_ROWS, BLOCK_CELLS // self._z.shape[1])
        for start in range(0, len(rows), step):
            part = self._z.dense(rows[start : start + step])
            scipy.linalg.blas.dsyrk(sign, part.T, beta=1.0, c=self._gram, overwrite_c=True)
            self._total += sign * part.sum(axis=0)
        self._peaks = np.maximum(self._peaks, self._gram.diagonal())


def _gram_of_rows(z: SignedRows, rows: Integers) -> Floats:
    if z.is_sparse:
        scaled = csr_array(z[rows] * (z.factors / z.spread))
        if z.centre is not None:  # Every row has a value in each column that is centred.
            signs = np.repeat(z.signs[rows], np.diff(scaled.indptr))
            scaled.data -= signs * (z.centre / z.spread)[scaled.indices]
        return as_dense(scaled @ scaled.T).T
    step = 1 + _PRODUCT_CELLS // len(rows)
    gram = np.zeros((len(rows), len(rows)), order="F")
    for at in range(0, z.shape[1], step):
        part = z.dense(rows, slice(at, at + step))
        scipy.linalg.blas.dsyrk(1.0, part, beta=1.0, c=gram, overwrite_c=True)
    return gram


def _factored(gram: Floats, ridge: float, target: Floats) -> Floats:
    # The second term keeps rounding from making the matrix indefinite.
    gram[np.diag_indices_from(gram)] += ridge + 1e-14 * gram.diagonal()
    factor = scipy.linalg.cho_factor(gram, overwrite_a=True, check_finite=False)
    solved: Floats = scipy.linalg.cho_solve(factor, target, check_finite=False)
    return solved
