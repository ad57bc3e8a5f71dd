"""Find the hull's nearest point in fractions: slow, but no scale or near-tie can mislead it.

Wolfe's method (Finding the nearest point in a polytope, 1976). Started from the rows of a
floating-point guess, it usually needs only a few exchanges.
"""

from fractions import Fraction

import numpy as np
from flint import fmpq_mat

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.margin import exact
from novikoff.learning.margin.evidence import score_intervals
from novikoff.learning.margin.guess import Guess, Search
from novikoff.learning.margin.signed import SignedRows


def nearest_point(z: SignedRows, start: Integers) -> Search:
    """Yield ever nearer points. The last one is the nearest."""
    independent = exact.eliminate(np.vstack([z.dense(start).T, np.ones(len(start))]))
    mix = {int(start[pivot]): Fraction(1, len(independent)) for pivot, _ in independent}
    while True:
        rows = np.array(list(mix))
        support = exact.matrix(z.dense(rows))
        target = affine_minimum(support * support.transpose())
        if min(target) <= 0:
            mix = move_towards(mix, target)
            yield None
            continue
        mix = dict(zip(mix, target, strict=True))
        point = support.transpose() * exact.column(target)
        coordinates = exact.fractions(point)
        largest = max(map(abs, coordinates))
        if largest == 0:
            yield Guess(rows, target, None)
            return
        direction = exact.floats([value / largest for value in coordinates])
        yield Guess(rows, target, direction)
        entering = _violator(z, point, direction, largest)
        if entering is None:
            return
        mix[entering] = Fraction(0)


def affine_minimum(products: fmpq_mat) -> list[Fraction]:
    """Give the λ, summing to 1 but of any sign, that brings Σλz nearest to the origin."""
    exact.check_size(products)
    ones = exact.matrix(np.ones(products.nrows()))
    gram = products + ones * ones.transpose()
    solution = gram.solve(ones)
    return exact.fractions(solution / (ones.transpose() * solution)[0, 0])


def move_towards(mix: dict[int, Fraction], target: list[Fraction]) -> dict[int, Fraction]:
    """Go as far as λ ≥ 0 allows, and drop the rows whose λ reaches zero."""
    pairs = list(zip(mix.values(), target, strict=True))
    share = min(now / (now - then) for now, then in pairs if then <= 0)
    moved = (now + share * (then - now) for now, then in pairs)
    return {
        row: value
        for row, value, then in zip(mix, moved, target, strict=True)
        if value > 0 or then > 0
    }


def _violator(z: SignedRows, point: fmpq_mat, direction: Floats, scale: Fraction) -> int | None:
    """Find a row with z·p < p·p, given `direction` = p/scale rounded. With none, p is nearest."""
    level = exact.norm_squared(point)
    lower, upper = score_intervals(z, direction)
    if upper.min() < exact.round_down(level / scale):
        return int(upper.argmin())
    close = np.flatnonzero(lower <= exact.round_up(level / scale))
    scores = exact.fractions(exact.matrix(z.dense(close)) * point)
    lowest, row = min(zip(scores, close.tolist(), strict=True))
    return int(row) if lowest < level else None
