"""The verdict and the bound in a non-linear kernel's feature space, where z = y·(φ(x), 1).

R² is max K(x, x) + 1. A polynomial kernel's separator is checked beyond a bound on the rounding
error or on exact Gram entries, and its witness is solved on exact entries. An RBF kernel's Gram
matrix of distinct rows is positive definite, so only equal rows with opposite labels are not
separable. Its margin is checked in floats, taking `exp` to be right to 4 units in the last place.
Where it is too narrow for that, as in 0+ 1e-12−, the verdict comes without a separator or a bound.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from novikoff.learning.arrays import Features, Floats, Integers, Rows, as_dense
from novikoff.learning.margin import evidence, exact, exact_gram
from novikoff.learning.margin.exact_gram import ExactGram
from novikoff.learning.margin.findings import Certificate, Separator
from novikoff.learning.margin.float_gram import FloatGram
from novikoff.learning.margin.witness import Witness, opposite_twins
from novikoff.learning.params import Kernel, KernelType

# A search works on the Gram matrix of at most this many rows at a time.
WORKING_ROWS = 2000
_ROUNDS = 30


def improve(rows: Rows, fit_bias: bool, kernel: Kernel) -> Iterator[Certificate]:
    """Yield ever better certificates."""
    proof = _KernelProof(rows, fit_bias, kernel)
    yield proof.best
    if not proof.best.settled:
        for _ in proof.search():
            yield proof.best
            if proof.best.settled:
                return


def measure(
    rows: Rows, fit_bias: bool, kernel: Kernel, members: Integers, alphas: Floats
) -> Certificate | None:
    """Give the margin and bound of Σαz over these rows, if that is proved to separate."""
    proof = _KernelProof(rows, fit_bias, kernel)
    if proof.gram.usable and len(members):
        proof.consider(members, alphas)
    return replace(proof.best, complete=True) if proof.best.separator else None


class _KernelProof:
    def __init__(self, rows: Rows, fit_bias: bool, kernel: Kernel) -> None:
        self._rows, self._fit_bias, self._kernel = rows, fit_bias, kernel
        self._radius_squared = square = _radius_squared(rows.features, fit_bias, kernel)
        radius = math.inf if square is None else exact.root_up(square)
        self.gram, self._scores = FloatGram(rows, fit_bias, kernel), np.zeros(len(rows.signs))
        self.best = Certificate(radius=radius, margin_upper=radius)
        empty = np.flatnonzero((rows.features != 0).sum(axis=1) == 0)
        if len(empty) and kernel.type == KernelType.POLYNOMIAL and not (kernel.coef0 or fit_bias):
            self.best = self.best.refuted_by(Witness([int(empty[0])], [1.0]))
        elif twins := next(opposite_twins(rows.features, rows.signs), None):
            self.best = self.best.refuted_by(twins)
        elif kernel.type == KernelType.RBF:
            # Its Gram matrix of distinct rows is positive definite, so any labels can be fitted.
            self.best = replace(self.best, separable=True)

    def search(self) -> Iterator[None]:
        count, kernel = len(self._rows.signs), self._kernel
        working = np.linspace(0, count - 1, min(count, WORKING_ROWS)).astype(np.int64)
        for _ in range(_ROUNDS if self.gram.usable else 0):
            known = self.best.margin_upper
            for found in self.gram.guesses(working):
                if found is not None:
                    self.consider(working[found[0]], found[1])
                yield None
            support = np.array(self.best.support_rows, np.int64)
            has_room = len(support) < 0.9 * WORKING_ROWS < WORKING_ROWS < count
            is_nearer = 1e-6 * self.best.radius < self.best.margin_upper < known * (1 - 1e-9)
            if not (has_room and is_nearer):
                break
            self._scores[support] = -np.inf
            working = np.sort(np.argsort(self._scores)[:WORKING_ROWS])
        if kernel.type == KernelType.POLYNOMIAL and kernel.degree <= exact_gram.MAX_DEGREE:
            yield from self._in_fractions(working)

    def consider(self, rows: Integers, mix: Floats) -> None:
        if not mix.any():
            return
        mix = mix / mix.max()
        shares = mix * self._rows.signs[rows]
        if (measured := self._measure(rows, shares)) is None:
            return
        self._approach(rows.tolist(), measured[1] / sum(map(Fraction, mix.tolist())) ** 2)
        if measured[0] > 0:
            shares = shares / exact.root_up(measured[1])
            if checked := self._measure(rows, shares):
                self._try_separator(rows.tolist(), shares, *checked)

    def _measure(self, rows: Integers, shares: Floats) -> tuple[Fraction, Fraction] | None:
        self._scores, square = self.gram.lowest_scores(rows, shares, self._bias(shares))
        lowest = self._scores.min()
        return (Fraction(lowest), Fraction(square)) if math.isfinite(lowest + square) else None

    def _in_fractions(self, working: Integers) -> Iterator[None]:
        """A witness among some rows is one for all, but a separator of only some is none."""
        count, width = self._rows.features.shape
        most = min(len(working), exact_gram.MAX_CELLS // width)
        support = np.array(self.best.support_rows or [0])
        self.best = replace(
            self.best, too_large=most < count or len(support) > exact_gram.MAX_SUPPORT
        )
        if len(support) > min(most, exact_gram.MAX_SUPPORT):
            return
        others = np.setdiff1d(working, support)
        working = np.union1d(support, others[: most - len(support)])
        some = Rows(as_dense(self._rows.features[working]), self._rows.signs[working])
        gram = ExactGram(some, self._fit_bias, self._kernel)
        for point in gram.nearest_point(np.searchsorted(working, support).tolist()):
            if point is not None:
                places = sorted(point.mix)
                rows, mix = working[places].tolist(), exact.floats([point.mix[at] for at in places])
                self._approach(rows, point.distance_squared)
                distance = exact.root_up(point.distance_squared)
                if not distance:
                    self.best = self.best.refuted_by(Witness(rows, mix.tolist()))
                elif point.separates and distance > 1e-300 and len(working) == count:
                    shares = mix * self._rows.signs[rows] / distance
                    checked = gram.measure(rows, shares, self._bias(shares))
                    self._try_separator(rows, shares, *checked)
            yield None

    def _bias(self, shares: Floats) -> float:
        return math.fsum(shares) if self._fit_bias else 0.0

    def _approach(self, rows: list[int], distance_squared: Fraction) -> None:
        distance = exact.root_up(distance_squared)
        if distance <= self.best.margin_upper:
            self.best = replace(self.best, margin_upper=distance, support_rows=sorted(rows))

    def _try_separator(
        self, rows: list[int], shares: Floats, lowest: Fraction, norm_squared: Fraction
    ) -> None:
        if lowest <= 0:
            return
        margin_squared = lowest**2 / max(norm_squared, Fraction(1))
        margin, square = exact.root_down(margin_squared), self._radius_squared
        if self.best.margin is None or margin > self.best.margin:
            self.best = replace(
                self.best,
                separable=True,
                separator=Separator(None, self._bias(shares), rows, shares.tolist()),
                margin=margin,
                bound=math.inf if square is None else exact.round_up(square / margin_squared),
            )


def _radius_squared(features: Features, fit_bias: bool, kernel: Kernel) -> Fraction | None:
    """Bound max K(x, x), plus 1 with a bias, from above. None if that overflows."""
    if kernel.type == KernelType.RBF:
        return Fraction(1 + fit_bias)
    base = Fraction(kernel.gamma) * evidence.radius_squared(features) + Fraction(kernel.coef0)
    power = Fraction(1)
    # Rounding up as it goes keeps the fractions small at any degree.
    for digit in f"{kernel.degree:b}":
        rounded = exact.round_up(power**2 * base ** int(digit))
        if rounded == np.inf:
            return None
        power = Fraction(rounded)
    return power + fit_bias
