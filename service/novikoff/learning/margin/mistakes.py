"""Freund and Schapire's bound on the perceptron's updates, which needs no separability.

For any unit u and any γ > 0, let D be the length of the rows' shortfalls max(0, γ − u·z). One pass
over the rows, in any order, makes at most ((R + D)/γ)² updates (Large Margin Classification Using
the Perceptron Algorithm, 1999, theorem 2).
"""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from novikoff.learning.arrays import Floats
from novikoff.learning.margin import evidence, exact, hinge
from novikoff.learning.margin.findings import MistakeBound, Separator, unit_vector
from novikoff.learning.margin.signed import SignedRows

_ROUNDS = 12
# The shortfalls of more rows are summed in floats, with a bound on the error.
_EXACT_ROWS = 5000


def improve(z: SignedRows, radius: float) -> Iterator[MistakeBound | None]:
    """Yield the least bound so far, after each step of the search.

    With w = u/γ, the bound's root is R‖w‖ + ‖shortfalls‖. That is convex, and least where the fit
    has the ridge R‖shortfalls‖/‖w‖, which each round takes from the one before.
    """
    # Even where no direction helps, a huge γ comes as near as one likes to the number of rows.
    yield (best := measure(z, radius, np.eye(1, z.shape[1])[0], 1e6 * (radius or 1)))
    fit, ridge = None, radius * radius
    for _ in range(_ROUNDS):
        for fit in hinge.descend(z, ridge, fit):  # noqa: B007, B020
            yield best
        if fit is None or not 0 < (length := float(np.linalg.norm(fit.direction))) < math.inf:
            return
        found = measure(z, radius, fit.direction, 1 / length)
        if found and not (best and best.per_epoch <= found.per_epoch):
            yield (best := found)
        last, ridge = ridge, radius * float(np.linalg.norm(fit.shortfalls)) / length
        if abs(ridge - last) < 0.01 * last:
            return


def measure(z: SignedRows, radius: float, direction: Floats, margin: float) -> MistakeBound | None:
    """Give the bound of this direction and γ, rounded up. None if a figure overflows.

    >>> z = SignedRows(np.array([[1.0], [1.0]]), np.array([1.0, -1.0]), fit_bias=False)
    >>> round(measure(z, 1.0, np.ones(1), 1.0).per_epoch, 9)
    9.0
    """
    unit = unit_vector(direction)
    with np.errstate(all="ignore"):
        shortfalls = np.maximum(0, margin - evidence.score_intervals(z, unit)[0])
    if not (np.isfinite(shortfalls).all() and margin > 0 and math.isfinite(radius + margin)):
        return None
    spare = 1 + Fraction(2) ** -50
    deviation = exact.root_up(evidence.norm_squared(shortfalls, _EXACT_ROWS) * spare)
    # Rounding leaves ‖u‖ a hair off 1, and a longer u is paid for by a longer radius.
    radius = exact.root_up(Fraction(radius) ** 2 * max(evidence.norm_squared(unit), Fraction(1)))
    if not math.isfinite(radius + deviation):
        return None
    per_epoch = exact.round_up(((Fraction(radius) + Fraction(deviation)) / Fraction(margin)) ** 2)
    return MistakeBound(per_epoch, radius, margin, deviation, Separator.of(unit, z.fit_bias))
