"""Check a separator or a witness. Nothing is reported that has not passed through here.

Floating point with an error bound narrows a question to a few rows; fractions settle those.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array

from novikoff.learning.arrays import Features, Floats, Integers
from novikoff.learning.margin import exact

# Where more than this many numbers tie, the error bound is the answer: valid, if a little loose.
EXACT_CELLS = 100_000
_EPSILON = 2.0**-52
_TINY = 2.0**-1074


@dataclass(frozen=True)
class Witness:
    rows: list[int]
    coefficients: Annotated[list[float], "λ ≥ 0 with Σλ = 1 and Σλz = 0."]


def score_intervals(z: Features, direction: Floats) -> tuple[Floats, Floats]:
    """Enclose each z·direction, whatever order the products are summed in.

    The bound is twice the textbook one, which also covers a direction that is itself rounded.
    """
    terms = _terms(z) + 2
    with np.errstate(all="ignore"):
        scores = z @ direction
        error = (abs(z) @ (np.abs(direction) + _TINY / _EPSILON) * _EPSILON + _TINY) * terms
        known = np.isfinite(scores) & np.isfinite(error)
        return np.where(known, scores - error, -np.inf), np.where(known, scores + error, np.inf)


def lowest_score(z: Features, direction: Floats) -> tuple[Fraction, int]:
    """Bound min z·direction from below, and name its row. The sign is always right."""
    lower, upper = score_intervals(z, direction)
    if upper.min() < 0:
        row = int(upper.argmin())
        return _exact_scores(z[[row]], direction)[0], row
    close = np.flatnonzero(lower <= upper.min())
    if close.size * _terms(z) > EXACT_CELLS and lower.min() > 0:
        return Fraction(lower.min()), int(lower.argmin())
    scores = _exact_scores(z[close], direction)
    return min(zip(scores, close.tolist(), strict=True))


def radius_squared(z: Features) -> Fraction:
    """Bound R² = max ‖z‖² from above."""
    exponent = math.frexp(max(z.max(), -z.min()))[1]
    if isinstance(z, np.ndarray):
        scaled = np.ldexp(z, -exponent)
        squares = np.einsum("ij,ij->i", scaled, scaled)
    else:
        cells = np.square(np.ldexp(z.data, -exponent))
        squares = csr_array((cells, z.indices, z.indptr), z.shape).sum(axis=1)
    error = squares.max() * (_terms(z) + 2) * _EPSILON
    close = np.flatnonzero(squares >= squares.max() - 2 * error)
    if close.size * _terms(z) > EXACT_CELLS:
        return (Fraction(squares.max()) + Fraction(error)) * Fraction(4) ** exponent
    return max(exact.norm_squared(exact.matrix(stored(z, row))) for row in close.tolist())


def stored(z: Features, row: int) -> Floats:
    """Give a row's values, without the zeros that a sparse row leaves out."""
    values: Floats = z[row] if isinstance(z, np.ndarray) else z.data[_span(z, row)]
    return values


def _span(z: csr_array, row: int) -> slice:
    return slice(z.indptr[row], z.indptr[row + 1])


def _terms(z: Features) -> int:
    """Count the most values that any row stores."""
    return z.shape[1] if isinstance(z, np.ndarray) else max(1, int(np.diff(z.indptr).max()))


def _exact_scores(z: Features, direction: Floats) -> list[Fraction]:
    if isinstance(z, np.ndarray):
        return exact.fractions(exact.matrix(z) * exact.matrix(direction))
    scores = []
    for row in range(z.shape[0]):
        weights = exact.matrix(direction[z.indices[_span(z, row)]])
        scores += exact.fractions(exact.matrix(stored(z, row)).transpose() * weights)
    return scores


def hull_distance_squared(z: Floats, rows: Integers, coefficients: list[Fraction]) -> Fraction:
    """Give ‖Σλz‖²/(Σλ)². No separator's margin is above the root of this, for any λ ≥ 0."""
    point = exact.matrix(z[rows].T) * exact.column(coefficients)
    return exact.norm_squared(point) / sum(coefficients) ** 2


def confirm_witness(z: Floats, rows: Integers) -> Witness | None:
    """Solve Σλz = 0 and Σλ = 1 exactly on `rows`. They hold a witness if that gives λ ≥ 0.

    >>> z = np.array([[0.0, -1.0], [1.0, 1.0], [-2.0, -1.0]])
    >>> confirm_witness(z, np.arange(3))
    Witness(rows=[0, 1, 2], coefficients=[0.25, 0.5, 0.25])
    >>> confirm_witness(z, np.arange(2)) is None
    True
    """
    count = len(rows)
    system = np.zeros((z.shape[1] + 1, count + 1))
    system[:-1, :-1] = z[rows].T
    system[-1] = 1
    solution = {}
    for pivot, value in exact.eliminate(system[system.any(axis=1)]):
        if pivot == count or value < 0:
            return None
        solution[int(rows[pivot])] = value
    kept = sorted(row for row, value in solution.items() if value > 0)
    return Witness(kept, exact.floats([solution[row] for row in kept]).tolist())
