"""Find Newton's direction: by a factored Hessian, or on wide data by conjugate gradients."""

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from scipy.linalg import cho_solve

from novikoff.learning.arrays import Floats, Integers, cells_per_row
from novikoff.learning.interrupting import check_in
from novikoff.learning.solvers.products import Products

Operator = Callable[[Floats], Floats]

_MOST_HESSIAN_CELLS = 2500**2
# A Hessian is cheap if it takes fewer nanoseconds than this, or than so many passes over the rows.
_CHEAP_NANOSECONDS, _CHEAP_PASSES = 3e6, 60
# BLAS does about this many multiplications in the time that a pass takes for one.
_BLAS_GAIN = 20
# The first Hessian is of a sample with this many rows for each column, or in all.
_SAMPLE_PER_COLUMN, _LEAST_SAMPLE = 30, 4000
_GOLDEN_STEP, _MOST_DOUBLINGS = 2654435769, 30
_RIDGES = (0, 1e-14, 1e-12, 1e-10, 1e-6, 1)
USUAL_PRECISION = 0.1
# Conjugate gradients take between so many steps, and within those about so many multiplications.
_FEWEST_STEPS, _MOST_STEPS, _WORK = 15, 250, 1_000_000_000


def most_factored(classifiers: int) -> int:
    """Say how many features the Hessians of so many classifiers may have."""
    return math.isqrt(_MOST_HESSIAN_CELLS // classifiers)


def can_factor(products: Products, classifiers: int = 1) -> bool:
    return bool(products.length <= most_factored(classifiers))


def is_cheap_to_factor(products: Products, classifiers: int = 1) -> bool:
    cells, per_row = products.features.size, cells_per_row(products.features)
    building = cells * per_row / (_BLAS_GAIN if products.matrix.dense else 2)
    factoring = products.length**3 / 3 / _BLAS_GAIN
    is_cheap = building + factoring <= max(_CHEAP_NANOSECONDS, _CHEAP_PASSES * cells)
    return can_factor(products, classifiers) and is_cheap


def sampled_gram(products: Products, rows: Integers, weights: Floats, doublings: int) -> Floats:
    """Estimate the rows' `gram` from a sample. A rough Hessian gives nearly as good a step.

    Sparse rows that hold a rare column are taken more often, so that the sample misses none.
    """
    doublings = min(doublings, _MOST_DOUBLINGS)
    size = max(_LEAST_SAMPLE, _SAMPLE_PER_COLUMN * products.length) * 2**doublings
    if (most := len(rows) // size) < 2:
        return products.gram(rows, weights)
    one_in = np.full(len(rows), most)
    if not products.matrix.dense:
        one_in = (products.rarest_counts[rows] // (_SAMPLE_PER_COLUMN * 2**doublings)).clip(1, most)
    # Steps of the golden ratio fall in with no pattern in the order of the rows.
    taken = np.flatnonzero(one_in * ((rows * _GOLDEN_STEP) & 0xFFFFFFFF) <= 0xFFFFFFFF)
    return products.gram(rows[taken], weights[taken] * one_in[taken])


def weighted_sample(weights: Floats, size: int) -> tuple[Integers, Floats]:
    """Draw about so many rows, each as likely as it is heavy, with weights that make up for it.

    >>> rows, weights = weighted_sample(np.array([9.0] + 90 * [0.1]), 10)
    >>> int(rows[0]), len(rows), round(float(weights.sum()))
    (0, 6, 18)
    """
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    step = max(weights.sum() / size, np.finfo(np.float64).tiny)
    rows = np.flatnonzero(
        np.diff(np.floor(np.minimum(weights / step, 1).cumsum() + 0.5), prepend=0)
    )
    return rows, np.maximum(weights[rows], step)


def inverse_of(gram: Floats, penalty: Floats) -> Operator:
    """Give what divides by `gram` plus a diagonal, whatever the columns' sizes."""
    diagonal = np.maximum(gram.diagonal() + penalty, np.finfo(np.float64).tiny)
    scale = 1 / np.sqrt(diagonal)
    factor = factor_of(gram * scale * scale[:, None])
    return lambda side: scale * cho_solve(factor, scale * side, check_finite=False)


def factor_of(scaled: Floats) -> tuple[Floats, bool]:
    """Give what `cho_solve` takes, from the lower triangle and a diagonal of ones."""
    for ridge in _RIDGES:
        check_in()
        np.fill_diagonal(scaled, 1 + ridge)
        with suppress(np.linalg.LinAlgError):  # Some columns follow from others, up to rounding.
            return np.asarray(np.linalg.cholesky(scaled).T, np.float64), False
    return np.eye(len(scaled)), False


def most_steps(products: Products, classifiers: int = 1) -> int:
    """Say how many steps of conjugate gradients one iteration may take."""
    affordable = _WORK // (1 + products.features.size * classifiers)
    return int(min(max(affordable, _FEWEST_STEPS), _MOST_STEPS))


def conjugate_gradients(
    multiply: Operator,
    precondition: Operator,
    side: Floats,
    steps: int,
    precision: float = USUAL_PRECISION,
) -> Floats:
    """Solve roughly. SciPy's own judges the residual in the columns' units, so large ones rule.

    >>> conjugate_gradients(lambda x: x * [1, 100], lambda x: x, np.array([1.0, 1.0]), 2).round(9)
    array([1.  , 0.01])
    """
    solution, residual = np.zeros_like(side), side.copy()
    direction = precondition(residual).copy()
    first = size = np.vdot(residual, direction)
    for _ in range(steps):
        check_in()
        moved = multiply(direction)
        if not (curvature := np.vdot(direction, moved)) > 0:
            break
        solution += size / curvature * direction
        residual -= size / curvature * moved
        eased = precondition(residual)
        size, last = np.vdot(residual, eased), size
        if size <= precision**2 * first:
            break
        direction = eased + size / last * direction
    return solution
