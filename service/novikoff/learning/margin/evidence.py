"""Check a separator, a radius or a distance. Nothing is reported that has not been checked.

Floating point with an error bound narrows a question to a few rows; fractions settle those.
"""

import math
from fractions import Fraction

import numpy as np
from scipy.sparse import csr_array

from novikoff.learning.arrays import Features, Floats, Integers
from novikoff.learning.margin import exact
from novikoff.learning.margin.signed import SignedRows, blocks
from novikoff.learning.margin.witness import without_empty_columns

# Where more than this many numbers tie, the error bound is the answer: valid, if a little loose.
EXACT_CELLS = 100_000
_EPSILON = 2.0**-52
_TINY = 2.0**-1074


def score_intervals(z: Features | SignedRows, direction: Floats) -> tuple[Floats, Floats]:
    """Enclose each z·direction, whatever order the products are summed in.

    The bound is twice the textbook one, which also covers a direction that is itself rounded.
    """
    z = z if isinstance(z, SignedRows) else SignedRows(z, np.ones(z.shape[0]), fit_bias=False)
    (lower, upper), sizes = np.empty((2, z.shape[0])), np.abs(direction) + _TINY / _EPSILON
    width = z.features.shape[1]
    bias, bias_size = (direction[-1], sizes[-1]) if z.fit_bias else (0.0, 0.0)
    with np.errstate(all="ignore"):
        for rows in blocks(z):
            block = z.features[rows]
            scores = (block @ direction[:width] + bias) * z.signs[rows]
            size = abs(block) @ sizes[:width] + bias_size
            error = (size * _EPSILON + _TINY) * (_terms(block) + z.fit_bias + 2)
            known = np.isfinite(scores) & np.isfinite(error)
            lower[rows] = np.where(known, scores - error, -np.inf)
            upper[rows] = np.where(known, scores + error, np.inf)
    return lower, upper


def lowest_score(z: Features | SignedRows, direction: Floats) -> tuple[Fraction, int]:
    """Bound min z·direction from below, and name its row. The sign is always right."""
    lower, upper = score_intervals(z, direction)
    if upper.min() < 0:
        row = int(upper.argmin())
        return _exact_scores(z[[row]], direction)[0], row
    close = np.flatnonzero(lower <= upper.min())
    if _cells(z, close) > EXACT_CELLS and lower.min() > 0:
        return Fraction(lower.min()), int(lower.argmin())
    scores = _exact_scores(z[close], direction)
    return min(zip(scores, close.tolist(), strict=True))


def wrong_rows(z: SignedRows, direction: Floats) -> Integers:
    """Give the rows with z·direction ≤ 0 in exact arithmetic."""
    lower, upper = score_intervals(z, direction)
    is_wrong, close = lower <= 0, np.flatnonzero((lower <= 0) & (upper > 0))
    if len(close):
        is_wrong[close] = [score <= 0 for score in _exact_scores(z[close], direction)]
    return np.flatnonzero(is_wrong)


def radius_squared(z: Features | SignedRows, exact_cells: int = EXACT_CELLS) -> Fraction:
    """Bound R² = max ‖z‖² from above."""
    largest = z.largest if isinstance(z, SignedRows) else max(z.max(), -z.min())
    exponent, squares, terms = math.frexp(largest)[1], np.empty(z.shape[0]), 0
    for rows in blocks(z):
        block = z[rows]
        if isinstance(block, np.ndarray):
            scaled = np.ldexp(block, -exponent)
            squares[rows] = np.einsum("ij,ij->i", scaled, scaled)
        else:
            cells = np.square(np.ldexp(block.data, -exponent))
            squares[rows] = csr_array((cells, block.indices, block.indptr), block.shape).sum(axis=1)
        terms = max(terms, _terms(block))
    error = squares.max() * (terms + 2) * _EPSILON
    close = np.flatnonzero(squares >= squares.max() - 2 * error)
    if close.size * terms > exact_cells:
        return (Fraction(squares.max()) + Fraction(error)) * Fraction(4) ** exponent
    return max(map(exact.norm_squared, map(exact.matrix, _stored(z[close]))))


def norm_squared(vector: Floats, exact_cells: int = EXACT_CELLS) -> Fraction:
    """Bound it from above."""
    return radius_squared(vector[None, vector != 0], exact_cells) if vector.any() else Fraction(0)


def hull_distance_squared(
    z: SignedRows, rows: Integers, coefficients: Floats | list[Fraction]
) -> Fraction | None:
    """Bound ‖Σλz‖²/(Σλ)² from above. For any λ ≥ 0, no separator's margin exceeds its root."""
    if isinstance(coefficients, list) or (_cells(z, rows) <= EXACT_CELLS and len(rows) < 500):
        shares = list(map(Fraction, coefficients))
        point = exact.matrix(without_empty_columns(z[rows]).T) * exact.column(shares)
        return exact.norm_squared(point) / sum(shares) ** 2
    parts = np.array_split(np.arange(len(rows)), math.ceil(_cells(z, rows) / 1e6))
    sums, sizes = np.zeros((2, z.shape[1]))
    with np.errstate(all="ignore"):
        for part in parts:
            block = z[rows[part]]
            sums += coefficients[part] @ block
            sizes += coefficients[part] @ abs(block)
        farthest = np.abs(sums) + (sizes * _EPSILON + _TINY) * (len(rows) + len(parts) + 2)
    total = Fraction(math.fsum(coefficients)) * (1 - Fraction(_EPSILON))
    return norm_squared(farthest) / total**2 if np.isfinite(farthest).all() else None


def _cells(z: Features | SignedRows, rows: Integers) -> int:
    """Estimate how many values these rows store."""
    return int(len(rows) * max(1, z.size // z.shape[0]))


def _stored(z: Features) -> list[Floats]:
    """Give each row's values, without the zeros that a sparse row leaves out."""
    return list(z) if isinstance(z, np.ndarray) else np.split(z.data, z.indptr[1:-1])


def _terms(z: Features) -> int:
    """Count the most values that any row stores."""
    return z.shape[1] if isinstance(z, np.ndarray) else max(1, int(np.diff(z.indptr).max()))


def _exact_scores(z: Features, direction: Floats) -> list[Fraction]:
    if isinstance(z, np.ndarray):
        return exact.fractions(exact.matrix(z) * exact.matrix(direction))
    scores = []
    for values, columns in zip(_stored(z), np.split(z.indices, z.indptr[1:-1]), strict=True):
        weights = exact.matrix(direction[columns])
        scores += exact.fractions(exact.matrix(values).transpose() * weights)
    return scores
