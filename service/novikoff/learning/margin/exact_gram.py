"""A polynomial kernel's Gram matrix in fractions, and Wolfe's method on inner products alone."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.margin import exact
from novikoff.learning.margin.wolfe import affine_minimum, move_towards
from novikoff.learning.params import Kernel

# Past these, one exchange takes too long for a caller to stop the search in time.
MAX_DEGREE = 16
MAX_CELLS = 200_000
MAX_SUPPORT = 100


class Point(NamedTuple):
    """A point Σλz of the hull."""

    mix: dict[int, Fraction]
    distance_squared: Fraction
    separates: bool


class ExactGram:
    def __init__(self, rows: Rows, fit_bias: bool, kernel: Kernel) -> None:
        self._features, self._matrix = rows.features, exact.matrix(rows.features)
        self._signs = [int(sign) for sign in rows.signs]
        self._bias, self._degree = int(fit_bias), int(kernel.degree)
        self._gamma = fmpq(*float(kernel.gamma).as_integer_ratio())
        self._coef0 = fmpq(*float(kernel.coef0).as_integer_ratio())
        self._columns: dict[int, list[fmpq]] = {}

    def measure(self, rows: list[int], shares: Floats, bias: float) -> tuple[Fraction, Fraction]:
        """Give min y·score and ‖u‖² of the separator with these rows, coefficients and bias."""
        table = fmpq_mat([self._column(row) for row in rows])
        sums = exact.fractions(exact.matrix(shares).transpose() * table)
        offset = Fraction(bias)
        lowest = min(y * (total + offset) for y, total in zip(self._signs, sums, strict=True))
        products = (Fraction(c) * sums[row] for c, row in zip(shares.tolist(), rows, strict=True))
        return lowest, sum(products, offset**2)

    def nearest_point(self, start: list[int]) -> Iterator[Point | None]:
        """Yield ever nearer points, until the nearest, or until one needs too many rows."""
        lifted = self._products(start, start) + exact.matrix(np.ones((len(start), len(start))))
        independent = exact.pivots(lifted)
        mix = {start[pivot]: Fraction(1, len(independent)) for pivot, _ in independent}
        while len(mix) <= MAX_SUPPORT:
            rows = list(mix)
            target = affine_minimum(self._products(rows, rows))
            if min(target) <= 0:
                mix = move_towards(mix, target)
                yield None
                continue
            mix = dict(zip(rows, target, strict=True))
            everyone = self._products(rows, list(range(len(self._signs))))
            scores = (exact.column(target).transpose() * everyone).entries()
            # Each row of the mix scores the same: the point's squared length.
            level, entering = scores[rows[0]], min(range(len(scores)), key=scores.__getitem__)
            yield Point(dict(mix), exact.fraction(level), scores[entering] > 0)
            if scores[entering] >= level:
                return
            mix[entering] = Fraction(0)

    def _products(self, rows: list[int], others: list[int]) -> fmpq_mat:
        """Give z·z′ = y·y′·(K + 1), or y·y′·K without a bias."""
        signs, columns = self._signs, {row: self._column(row) for row in rows}
        return fmpq_mat(
            [[signs[i] * signs[j] * (columns[i][j] + self._bias) for j in others] for i in rows]
        )

    def _column(self, row: int) -> list[fmpq]:
        if row not in self._columns:
            dots = (self._matrix * exact.matrix(self._features[row])).entries()
            self._columns[row] = [(self._gamma * dot + self._coef0) ** self._degree for dot in dots]
        return self._columns[row]
