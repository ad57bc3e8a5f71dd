"""Check a separator or a witness. Nothing is reported that has not passed through here.

Floating point with an error bound narrows a question to a few rows; fractions settle those.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.margin import exact

# Where more than this many numbers tie, the error bound is the answer: valid, if a little loose.
EXACT_CELLS = 100_000
_EPSILON = 2.0**-52
_TINY = 2.0**-1074


@dataclass(frozen=True)
class Witness:
    rows: list[int]
    coefficients: list[float]


def score_intervals(z: Floats, direction: Floats) -> tuple[Floats, Floats]:
    """Enclose each z·direction, whatever order the products are summed in.

    The bound is twice the textbook one, which also covers a direction that is itself rounded.
    """
    terms = z.shape[1] + 2
    with np.errstate(all="ignore"):
        scores = z @ direction
        error = (np.abs(z) @ (np.abs(direction) + _TINY / _EPSILON) * _EPSILON + _TINY) * terms
        known = np.isfinite(scores) & np.isfinite(error)
        return np.where(known, scores - error, -np.inf), np.where(known, scores + error, np.inf)


def lowest_score(z: Floats, direction: Floats) -> tuple[Fraction, int]:
    """Bound min z·direction from below, and name its row. The sign is always right."""
    lower, upper = score_intervals(z, direction)
    if upper.min() < 0:
        row = int(upper.argmin())
        return exact.fractions(exact.matrix(z[[row]]) * exact.matrix(direction))[0], row
    close = np.flatnonzero(lower <= upper.min())
    if close.size * z.shape[1] > EXACT_CELLS and lower.min() > 0:
        return Fraction(lower.min()), int(lower.argmin())
    scores = exact.fractions(exact.matrix(z[close]) * exact.matrix(direction))
    return min(zip(scores, close.tolist(), strict=True))


def radius_squared(z: Floats) -> Fraction:
    """Bound R² = max ‖z‖² from above."""
    exponent = math.frexp(max(z.max(), -z.min()))[1]
    scaled = np.ldexp(z, -exponent)
    squares = np.einsum("ij,ij->i", scaled, scaled)
    error = squares.max() * (z.shape[1] + 2) * _EPSILON
    close = np.flatnonzero(squares >= squares.max() - 2 * error)
    if close.size * z.shape[1] > EXACT_CELLS:
        return (Fraction(squares.max()) + Fraction(error)) * Fraction(4) ** exponent
    return max(exact.norm_squared(exact.matrix(z[row])) for row in close)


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
