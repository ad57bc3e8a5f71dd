"""The verdict and the bound in a non-linear kernel's feature space, where z = y·(φ(x), 1)."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from novikoff.learning.arrays import Features, Floats, Integers, Rows
from novikoff.learning.margin import evidence, exact, exact_gram
from novikoff.learning.margin.evidence import Witness
from novikoff.learning.margin.exact_gram import ExactGram
from novikoff.learning.margin.findings import Certificate, Separator
from novikoff.learning.margin.float_gram import FloatGram
from novikoff.learning.params import Kernel, KernelType

MAX_ROWS = 2000


def radius_only(features: Features, fit_bias: bool, kernel: Kernel) -> Certificate:
    square = _radius_squared(features, fit_bias, kernel)
    radius = math.inf if square is None else exact.root_up(square)
    return Certificate(radius=radius, margin_upper=radius)


def improve(rows: Rows, fit_bias: bool, kernel: Kernel) -> Iterator[Certificate]:
    """Yield ever better certificates for dense rows."""
    proof = _Proof(rows, fit_bias, kernel)
    yield proof.best
    if not proof.best.settled:
        for _ in proof.search():
            yield proof.best
            if proof.best.settled:
                return


class _Proof:
    def __init__(self, rows: Rows, fit_bias: bool, kernel: Kernel) -> None:
        self._rows, self._fit_bias, self._kernel = rows, fit_bias, kernel
        self._radius_squared = _radius_squared(rows.features, fit_bias, kernel)
        self.best = replace(radius_only(rows.features, fit_bias, kernel), support_rows=[0])
        empty = np.flatnonzero(~rows.features.any(axis=1))
        if len(empty) and kernel.type == KernelType.POLYNOMIAL and not (kernel.coef0 or fit_bias):
            self._refute(Witness([int(empty[0])], [1.0]))
        elif twins := _opposite_twins(rows):
            self._refute(Witness(twins, [0.5, 0.5]))
        elif kernel.type == KernelType.RBF:
            # Its Gram matrix of distinct rows is positive definite, so any labels can be fitted.
            self.best = replace(self.best, separable=True)

    def search(self) -> Iterator[None]:
        yield from self._in_floats()
        kernel = self._kernel
        if (
            kernel.type == KernelType.POLYNOMIAL
            and kernel.degree <= exact_gram.MAX_DEGREE
            and self._rows.features.size <= exact_gram.MAX_CELLS
            and len(self.best.support_rows) <= exact_gram.MAX_SUPPORT
        ):
            yield from self._in_fractions()

    def _in_floats(self) -> Iterator[None]:
        gram = FloatGram(self._rows, self._fit_bias, self._kernel)
        for found in gram.guesses() if gram.usable else ():
            if found is not None:
                self._consider(gram, *found)
            yield None

    def _consider(self, gram: FloatGram, rows: Integers, mix: Floats) -> None:
        if not mix.any():
            return
        mix = mix / mix.max()
        shares = mix * self._rows.signs[rows]
        measured = gram.measure(rows, shares, self._bias(shares))
        if measured is None:
            return
        self._approach(rows.tolist(), measured[1] / sum(map(Fraction, mix.tolist())) ** 2)
        if measured[0] > 0:
            shares = shares / exact.root_up(measured[1])
            if checked := gram.measure(rows, shares, self._bias(shares)):
                self._try_separator(rows.tolist(), shares, *checked)

    def _in_fractions(self) -> Iterator[None]:
        gram = ExactGram(self._rows, self._fit_bias, self._kernel)
        for point in gram.nearest_point(self.best.support_rows):
            if point is not None:
                rows = sorted(point.mix)
                mix = exact.floats([point.mix[row] for row in rows])
                self._approach(rows, point.distance_squared)
                distance = exact.root_up(point.distance_squared)
                if not distance:
                    self._refute(Witness(rows, mix.tolist()))
                elif point.separates and distance > 1e-300:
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

    def _refute(self, witness: Witness) -> None:
        self.best = replace(
            self.best, separable=False, witness=witness, margin_upper=0.0, support_rows=witness.rows
        )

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


def _opposite_twins(rows: Rows) -> list[int] | None:
    """Find two equal rows with opposite labels, which no kernel can tell apart."""
    first: dict[bytes, int] = {}
    for row, x in enumerate(rows.features + 0.0):
        twin = first.setdefault(x.tobytes(), row)
        if rows.signs[twin] != rows.signs[row]:
            return [twin, row]
    return None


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
