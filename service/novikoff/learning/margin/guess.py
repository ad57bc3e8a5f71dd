"""Find the hull's nearest point in floating point: fast, nearly always right, never trusted.

This is least-distance programming (Lawson and Hanson, Solving Least Squares Problems, ch. 23):
one non-negative least-squares problem, solved on a working set that gains the worst violators.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import scipy.linalg
import scipy.optimize
import scipy.sparse

from novikoff.learning.arrays import Features, Floats, Integers, Rows

MAX_ROUNDS = 200
# Columns are capped at 2**this times the margin: half of a float's digits go to either side.
HEADROOM_BITS = 26


@dataclass(frozen=True)
class Guess:
    """A point Σλz of the hull, and the separator that it suggests."""

    rows: Integers
    coefficients: list[Fraction]
    direction: Floats | None
    """None if the point seems to be the origin."""


Search = Iterator[Guess | None]
"""A search yields None between guesses, so that its caller can stop it in time."""


def signed_rows(rows: Rows, fit_bias: bool) -> Features:
    features, signs = rows.features, rows.signs
    if not isinstance(features, np.ndarray):
        if fit_bias:
            features = scipy.sparse.hstack([features, np.ones((len(signs), 1))], format="csr")
        values = features.data * np.repeat(signs, np.diff(features.indptr))
        return scipy.sparse.csr_array((values, features.indices, features.indptr), features.shape)
    z = np.empty((len(signs), features.shape[1] + fit_bias))
    np.multiply(features, signs[:, None], out=z[:, : features.shape[1]])
    if fit_bias:
        z[:, -1] = signs
    return z


def in_given_units(z: Floats) -> Search:
    """Search where the best margin is defined."""
    return _search(np.ldexp(z, -np.frexp(max(z.max(), -z.min()))[1]))


def in_scaled_units(rows: Rows, fit_bias: bool) -> Search:
    """Search on centred, scaled columns, which changes the margin but not the verdict.

    A timestamp beside a column near 0.001 looks inseparable in the units given.
    """
    exponents = np.frexp(np.abs(rows.features).max(axis=0))[1]
    features = np.ldexp(rows.features, -exponents)
    centre = features.mean(axis=0) if fit_bias else np.zeros(features.shape[1])
    features -= centre
    spread = np.abs(features).max(axis=0)
    constant = np.ptp(features, axis=0) == 0 if fit_bias else spread == 0
    spread[constant] = np.inf
    features /= spread
    for guess in _search(signed_rows(Rows(features, rows.signs), fit_bias)):
        if guess is None or guess.direction is None:
            yield guess
            continue
        weights = guess.direction[: len(spread)] / spread
        with np.errstate(over="ignore"):
            direction = np.ldexp(weights, -exponents)
        if fit_bias:
            direction = np.append(direction, guess.direction[-1] - weights @ centre)
        yield Guess(guess.rows, guess.coefficients, direction)


def in_capped_units(z: Floats, margin: float) -> Search:
    """Search with the columns that dwarf a known margin scaled down.

    Their weights are too small to count in ‖w‖ either way, so the same rows support the best
    margin, and now floats can find them.
    """
    exponents = np.frexp(np.abs(z).max(axis=0))[1]
    shifts = np.maximum(exponents, np.frexp(margin)[1] + HEADROOM_BITS)
    for guess in _search(np.ldexp(z, -shifts)):
        if guess is None or guess.direction is None:
            yield None
        else:
            direction = np.ldexp(guess.direction, shifts.min() - shifts)
            yield Guess(guess.rows, guess.coefficients, direction)


def _search(z: Floats) -> Search:
    """Take z with entries no larger than 1."""
    count, width = z.shape
    batch = min(count, 2 * width + 32)
    working = np.linspace(0, count - 1, batch).astype(np.int64)
    target = np.append(np.zeros(width), 1.0)
    guess = None
    for _ in range(MAX_ROUNDS):
        system = np.vstack([z[working].T, np.ones(len(working))])
        try:
            weights, distance = scipy.optimize.nnls(system, target, maxiter=20 * len(working))
        except RuntimeError:  # It ran out of iterations; the last round's guess stands.
            break
        support, weights = working[weights > 0], weights[weights > 0]
        touches = distance < 1e-14 or len(support) > width
        direction = None if touches else _through(z[support])
        guess = Guess(support, [Fraction(weight) for weight in weights], direction)
        if direction is None:
            break
        # Not BLAS, whose threads wait for each other when the cores are busy training.
        scores = np.einsum("ij,j->i", z, direction)
        nearest = np.argpartition(scores, batch - 1)[:batch]
        if np.isin(nearest[scores[nearest] < 1 - 1e-11], working).all():
            break
        # Rows that have just left the support tend to return. Without them the search zigzags.
        recent = working[np.argsort(scores[working])[:batch]]
        working = np.unique(np.concatenate([support, recent, nearest]))
        yield None
    yield guess


def _through(support: Floats) -> Floats | None:
    """Find the shortest w with z·w = 1 on the support rows.

    Σλz points the same way, but loses its digits to cancellation when the margin is narrow.
    """
    # Householder QR keeps small columns accurate only if the large ones come first.
    order = np.argsort(-np.abs(support).max(axis=0))
    q, r, pivots = scipy.linalg.qr(support[:, order].T, mode="economic", pivoting=True)
    if np.abs(r.diagonal()).min() == 0:
        return None
    direction = np.zeros(support.shape[1])
    with np.errstate(all="ignore"):
        for _ in range(2):
            residual = (1 - support @ direction)[pivots]
            solved = scipy.linalg.solve_triangular(r, residual, trans="T", check_finite=False)
            direction[order] += q @ solved
    return direction if np.abs(direction).max() < 1e150 else None
