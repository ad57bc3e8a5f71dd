"""A Gram matrix in floats, with a bound on the error of whatever is summed from it."""

import math
import sys
from collections.abc import Generator, Iterator
from fractions import Fraction

import numpy as np
import scipy.linalg
from scipy.spatial.distance import cdist

from novikoff.learning.arrays import Floats, Integers, Rows
from novikoff.learning.margin import guess
from novikoff.learning.params import Kernel, KernelType

MAX_EXCHANGES = 30
_EPSILON = 2.0**-52
_TINY = 2.0**-1074


class FloatGram:
    """Entry (i, j) is within roundings·2⁻⁵²·lengths[i]·lengths[j] + slack of K(xᵢ, xⱼ)."""

    def __init__(self, rows: Rows, fit_bias: bool, kernel: Kernel) -> None:
        features, width = rows.features, rows.features.shape[1]
        self._signs, self._fit_bias = rows.signs, fit_bias
        self._roundings = kernel.roundings(width)
        underflow = (kernel.gamma * _TINY + _TINY) * (width + 1)
        with np.errstate(all="ignore"):
            if kernel.type == KernelType.RBF:
                distances = cdist(features, features, "sqeuclidean")
                self._entries = np.exp(-kernel.gamma * distances)
                self._lengths = np.ones(len(features))
                # A distance that overflowed is known only to be large.
                unseen = math.exp(-kernel.gamma * sys.float_info.max / 2)
                self._slack = underflow + (unseen if np.isinf(distances).any() else 0.0)
            else:
                bases = kernel.gamma * (features @ features.T) + kernel.coef0
                self._entries = bases**kernel.degree
                self._lengths = (bases.diagonal() + underflow / _EPSILON) ** (kernel.degree / 2)
                self._slack = _TINY / _EPSILON
        # The bound is of the first order, with a factor of two to spare.
        self.usable = bool(np.isfinite(self._entries).all()) and self._roundings * _EPSILON < 1e-3

    def measure(
        self, rows: Integers, shares: Floats, bias: float
    ) -> tuple[Fraction, Fraction] | None:
        """Bound a separator's min y·score from below and its ‖u‖² from above."""
        share = (self._roundings + 2 * len(rows) + 4) * _EPSILON
        with np.errstate(all="ignore"):
            sums = shares @ self._entries[rows]
            reach, total = self._lengths[rows] @ np.abs(shares), np.abs(shares).sum() + len(rows)
            errors = share * (self._lengths * reach + abs(bias)) + 2 * self._slack * total
            lowest = (self._signs * (sums + bias) - errors).min()
            error = share * (reach * reach + bias * bias) + 2 * self._slack * total * total
            square = shares @ sums[rows] + bias * bias + error
        if not (math.isfinite(lowest) and math.isfinite(square)):
            return None
        return Fraction(lowest), Fraction(square)

    def guesses(self) -> Iterator[tuple[Integers, Floats] | None]:
        """Yield rows and their λ for the hull's nearest point, from a factor Z·Zᵀ of the matrix."""
        products = (self._entries + self._fit_bias) * np.outer(self._signs, self._signs)
        lengths = np.sqrt(products.diagonal())
        if not lengths.all():
            yield np.flatnonzero(lengths == 0)[:1], np.ones(1)
            return
        # With a unit diagonal, short rows are factored as accurately as long ones.
        cosines = products / lengths / lengths[:, None]
        factor, order, rank, _ = scipy.linalg.lapack.dpstrf(cosines)
        if rank == len(lengths) and (yield from _exchange_blocks(cosines, lengths)):
            return
        z = np.empty((len(lengths), rank))
        z[order - 1] = np.triu(factor[:rank]).T
        yield None
        for found in guess.in_given_units(z * lengths[:, None]):
            if found is None:
                yield None
                continue
            yield found.rows, np.array([float(value) for value in found.coefficients])
            # Solving z·w = 1 on the support recovers the digits that the search loses.
            scale = lengths[found.rows]
            system = cosines[np.ix_(found.rows, found.rows)]
            with np.errstate(all="ignore"):
                solved = scipy.linalg.lstsq(system, 1 / scale, lapack_driver="gelsy")[0] / scale
            if np.isfinite(solved).all() and (solved > 0).any():
                yield found.rows[solved > 0], solved[solved > 0]


def _exchange_blocks(
    cosines: Floats, lengths: Floats
) -> Generator[tuple[Integers, Floats] | None, None, bool]:
    """Solve z·w = 1 on a set of rows, and swap all that are on the wrong side of it at once.

    Where most rows support the margin, as is usual with RBF, this takes a few rounds in place of
    one for each row. It need not end, so it returns whether it did.
    """
    inside, target = np.ones(len(lengths), bool), lengths.min() / lengths
    for _ in range(MAX_EXCHANGES):
        rows = np.flatnonzero(inside)
        _, solved, failed = scipy.linalg.lapack.dposv(cosines[np.ix_(rows, rows)], target[rows])
        if failed or not (np.isfinite(solved).all() and (solved > 0).any()):
            return False
        wrong = solved @ cosines[rows] < target * (1 - 1e-11)
        wrong[rows] = solved <= 0
        if not wrong.any():
            yield rows, solved * target[rows]
            return True
        inside ^= wrong
        yield None
    return False
