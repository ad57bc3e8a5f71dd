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
from novikoff.learning.margin.signed import SignedRows, as_dense

MAX_STEPS = 60
# Up to this size, a system is factored. Any other is solved by iteration.
LARGEST_FACTORED = 2500
_ITERATIONS = 50
_SETTLED = 1e-3
_BLOCK_CELLS = 1 << 20


class HingeFit(NamedTuple):
    direction: Floats
    scores: Floats
    shortfalls: Floats
    """max(0, 1 − score), or that as a solver knew it, before the subtraction lost its digits."""


def descend(
    z: SignedRows,
    ridge: float,
    start: Floats | None = None,
    largest_factored: int = LARGEST_FACTORED,
) -> Iterator[HingeFit]:
    """Yield the fit after each step. It yields nothing where the numbers overflow.

    >>> z = SignedRows(np.array([[1.0], [3.0]]), np.array([-1.0, 1.0]), fit_bias=True)
    >>> [*descend(z, 1e-12)][-1].direction.round(6)
    array([ 1., -2.])
    """
    direction = np.zeros(z.shape[1]) if start is None else start
    scores = z.scores(direction)
    for _ in range(MAX_STEPS):
        rows, shortfalls = np.flatnonzero(scores < 1), None
        is_exact = (len(rows) if z.is_sparse else min(len(rows), z.shape[1])) <= largest_factored
        with np.errstate(all="ignore"):
            try:
                if is_exact:
                    target, shortfalls = _solved(z, rows, ridge)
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
        yield HingeFit(direction, scores, np.maximum(0, shortfalls))
        if is_last or size * np.abs(change).max() <= _SETTLED * abs(shortfalls.max()):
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


def _solved(z: SignedRows, rows: Integers, ridge: float) -> tuple[Floats, Floats | None]:
    """Fit z·w = 1 on these rows. If they are fewer than the columns, give their shortfalls too."""
    shares = np.bincount(rows, minlength=z.shape[0]).astype(np.float64)
    if len(rows) > z.shape[1]:
        return _factored(_gram_of_columns(z, rows), ridge, z.combine(shares)), None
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


def _gram_of_columns(z: SignedRows, rows: Integers) -> Floats:
    parts = np.array_split(rows, 1 + len(rows) * z.shape[1] // _BLOCK_CELLS)
    return _summed_squares((z.dense(part).T for part in parts), z.shape[1])


def _gram_of_rows(z: SignedRows, rows: Integers) -> Floats:
    if z.is_sparse:
        scaled = csr_array(z[rows] * (z.factors / z.spread))
        if z.centre is not None:  # Every row has a value in each column that is centred.
            signs = np.repeat(z.signs[rows], np.diff(scaled.indptr))
            scaled.data -= signs * (z.centre / z.spread)[scaled.indices]
        return as_dense(scaled @ scaled.T).T
    step = 1 + _BLOCK_CELLS // len(rows)
    parts = (z.dense(rows, slice(at, at + step)) for at in range(0, z.shape[1], step))
    return _summed_squares(parts, len(rows))


def _summed_squares(parts: Iterator[Floats], size: int) -> Floats:
    """Give the upper triangle of Σ A·Aᵀ."""
    gram = np.zeros((size, size), order="F")
    for part in parts:
        scipy.linalg.blas.dsyrk(1.0, part, beta=1.0, c=gram, overwrite_c=True)
    return gram


def _factored(gram: Floats, ridge: float, target: Floats) -> Floats:
    # The second term keeps rounding from making the matrix indefinite.
    gram[np.diag_indices_from(gram)] += ridge + 1e-14 * gram.diagonal()
    factor = scipy.linalg.cho_factor(gram, overwrite_a=True, check_finite=False)
    solved: Floats = scipy.linalg.cho_solve(factor, target, check_finite=False)
    return solved
