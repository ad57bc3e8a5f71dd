"""Find the hull's nearest point in floating point: fast, nearly always right, never trusted.

This is least-distance programming (Lawson and Hanson, Solving Least Squares Problems, ch. 23):
one non-negative least-squares problem, solved on a working set that gains the worst violators.
"""

import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
import scipy.linalg
import scipy.optimize

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.margin.signed import SignedRows

MAX_ROUNDS = 200
# Columns are capped at 2**this times the margin: half of a float's digits go to either side.
HEADROOM_BITS = 26


@dataclass(frozen=True)
class Guess:
    """A point Σλz of the hull, and the separator that it suggests."""

    rows: Integers
    coefficients: Floats | list[Fraction]
    direction: Floats | None
    """None if the point seems to be the origin."""


Search = Iterator[Guess | None]
"""A search yields None between guesses, so that its caller can stop it in time."""


def in_given_units(z: SignedRows) -> Search:
    """Search where the best margin is defined."""
    return _shifted(z, np.full(z.shape[1], math.frexp(max(z.largest, sys.float_info.min))[1]))


def in_scaled_units(z: SignedRows, search: Callable[[SignedRows], Search] | None = None) -> Search:
    """Search on centred, scaled columns, which changes the margin but not the verdict."""
    z = z.standardized()
    for guess in (search or _search)(z):
        if guess is None or guess.direction is None:
            yield guess
        else:
            yield replace(guess, direction=z.in_given_units(guess.direction))


def in_capped_units(z: SignedRows, margin: float) -> Search:
    """Search with the columns that dwarf a known margin scaled down.

    Their weights are too small to count in ‖w‖ either way, so the same rows support the best
    margin, and now floats can find them.
    """
    shifts = np.maximum(z.exponents(), np.frexp(margin)[1] + HEADROOM_BITS)
    return (None if one is None or one.direction is None else one for one in _shifted(z, shifts))


def nearest_mix(rows: Floats) -> tuple[Floats, bool]:
    """Give the λ of these rows' nearest point, up to scale, and whether that seems to be 0.

    Take entries no larger than 1. Raises RuntimeError if the solver runs out of iterations.
    """
    count, width = rows.shape
    system, target = np.vstack([rows.T, np.ones(count)]), np.append(np.zeros(width), 1.0)
    shares, distance = scipy.optimize.nnls(system, target, maxiter=20 * count)
    return shares, bool(distance < 1e-14 or np.count_nonzero(shares) > width)


def _shifted(z: SignedRows, shifts: Integers) -> Search:
    for guess in _search(z.shifted(shifts)):
        if guess is None or guess.direction is None:
            yield guess
        else:
            yield replace(guess, direction=np.ldexp(guess.direction, shifts.min() - shifts))


def _search(z: SignedRows) -> Search:
    count, width = z.shape
    batch = min(count, 2 * width + 32)
    working = np.linspace(0, count - 1, batch).astype(np.int64)
    guess = None
    for _ in range(MAX_ROUNDS):
        try:
            shares, touches = nearest_mix(z.dense(working))
        except RuntimeError:  # The last round's guess stands.
            break
        support = working[shares > 0]
        direction = None if touches else _through(z.dense(support))
        guess = Guess(support, shares[shares > 0], direction)
        if direction is None:
            break
        scores = z.scores(direction)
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
