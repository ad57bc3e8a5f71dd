"""A Gram matrix in floats, with a bound on the error of whatever is summed from it."""

import math
import sys
from collections.abc import Generator, Iterator

import numpy as np
import scipy.linalg
from scipy.spatial.distance import cdist

from novikoff.learning.arrays import Features, Floats, Integers, Rows, as_dense
from novikoff.learning.margin import guess
from novikoff.learning.margin.signed import BLOCK_CELLS, SignedRows
from novikoff.learning.params import Kernel, KernelType

MAX_EXCHANGES = 30
_EPSILON = 2.0**-52
_TINY = 2.0**-1074


class FloatGram:
    """Entry (i, j) is within roundings·2⁻⁵²·lengths[i]·lengths[j] + slack of K(xᵢ, xⱼ).

    Entries are computed when they are needed, so the rows may be many.
    """

    def __init__(self, rows: Rows, fit_bias: bool, kernel: Kernel) -> None:
        self._features, self._signs = rows.features, rows.signs
        self._fit_bias, self._kernel = fit_bias, kernel
        features, width = rows.features, rows.features.shape[1]
        self._roundings = kernel.roundings(width)
        underflow = (kernel.gamma * _TINY + _TINY) * (width + 1)
        with np.errstate(all="ignore"):
            if kernel.type == KernelType.RBF:
                self._lengths = np.ones(len(rows.signs))
                # A distance that overflows is known only to be large.
                may_overflow = max(features.max(), -features.min()) * width > 1e150
                unseen = math.exp(-kernel.gamma * sys.float_info.max / 2)
                self._slack = underflow + (unseen if may_overflow else 0.0)
            else:
                bases = kernel.gamma * (features * features).sum(axis=1) + kernel.coef0
                self._lengths = (bases + underflow / _EPSILON) ** (kernel.degree / 2)
                self._slack = _TINY / _EPSILON
            # The bound is of the first order, with a factor of two to spare.
            is_finite = bool(np.isfinite(np.square(self._lengths)).all())
        self.usable = is_finite and self._roundings * _EPSILON < 1e-3

    def lowest_scores(self, rows: Integers, shares: Floats, bias: float) -> tuple[Floats, float]:
        """Bound each row's y·score under a separator from below, and its ‖u‖² from above."""
        share, count = (self._roundings + 2 * len(rows) + 4) * _EPSILON, len(self._signs)
        parts = np.array_split(np.arange(count), 1 + count * len(rows) // BLOCK_CELLS)
        with np.errstate(all="ignore"):
            sums = np.concatenate([shares @ self._entries(rows, part) for part in parts])
            reach, total = self._lengths[rows] @ np.abs(shares), np.abs(shares).sum() + len(rows)
            errors = share * (self._lengths * reach + abs(bias)) + 2 * self._slack * total
            error = share * (reach * reach + bias * bias) + 2 * self._slack * total * total
            return self._signs * (sums + bias) - errors, shares @ sums[rows] + bias * bias + error

    def _entries(self, rows: Integers, others: Integers) -> Floats:
        ours, theirs, kernel = self._features[rows], self._features[others], self._kernel
        with np.errstate(all="ignore"):
            if kernel.type == KernelType.RBF:
                entries: Floats = np.exp(-kernel.gamma * _squared_distances(ours, theirs))
            else:
                entries = (kernel.gamma * as_dense(ours @ theirs.T) + kernel.coef0) ** kernel.degree
        return entries

    def guesses(self, working: Integers) -> Iterator[tuple[Integers, Floats] | None]:
        """Yield places in `working` and their λ for its nearest point, from a factor Z·Zᵀ."""
        signs = self._signs[working]
        products = (self._entries(working, working) + self._fit_bias) * np.outer(signs, signs)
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
        ones = np.ones(len(lengths))
        for found in guess.in_given_units(SignedRows(z * lengths[:, None], ones, False)):
            if found is None:
                yield None
                continue
            yield found.rows, np.asarray(found.coefficients)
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


def _squared_distances(ours: Features, theirs: Features) -> Floats:
    """Sum squared differences, since ‖x‖² − 2x·x′ + ‖x′‖² would lose the digits of near rows."""
    if isinstance(ours, np.ndarray):
        distances: Floats = cdist(ours, theirs, "sqeuclidean")
        return distances
    copies = np.zeros(theirs.shape[0], np.int64)
    return np.array(
        [(theirs - ours[copies + at]).power(2).sum(axis=1) for at in range(ours.shape[0])]
    )
