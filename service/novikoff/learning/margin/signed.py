"""The rows z = y·(x, 1), made a few at a time, so that the data is never held twice."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse
from scipy.sparse import csr_array

from novikoff.learning.arrays import Features, Floats, Integers, as_dense

BLOCK_CELLS = 1 << 17


@dataclass(frozen=True)
class SignedRows:
    """Without a bias, z = y·x. Indexing gives rows as they are stored, dense or sparse.

    `dense`, `scores` and `combine` go by its *units*, in which a row is (z·factors − y·centre)
    over spread. Units change a margin, but neither a verdict nor a witness.

    >>> z = SignedRows(np.array([[2.0], [6.0]]), np.array([-1.0, 1.0]), fit_bias=True)
    >>> z[:], z.standardized().dense(np.arange(2))
    (array([[-2., -1.],
           [ 6.,  1.]]), array([[ 1., -1.],
           [ 1.,  1.]]))
    """

    features: Features
    signs: Floats
    fit_bias: bool
    factors: Floats | float = 1.0
    centre: Floats | None = None
    spread: Floats | float = 1.0
    """Both it and `factors` are one number for each column, or else 1."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.signs), self.features.shape[1] + self.fit_bias

    @property
    def size(self) -> int:
        return int(self.features.size + self.fit_bias * len(self.signs))

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.features, np.ndarray)

    @cached_property
    def largest(self) -> float:
        """The greatest size of any stored value of z."""
        return float(max(self.features.max(), -self.features.min(), self.fit_bias))

    def __getitem__(self, rows: slice | Integers | list[int]) -> Features:
        features, signs = self.features[rows], self.signs[rows]
        if not isinstance(features, np.ndarray):
            if self.fit_bias:
                ones = csr_array(np.ones((len(signs), 1)))
                features = scipy.sparse.hstack([features, ones], format="csr")
            values = features.data * np.repeat(signs, np.diff(features.indptr))
            return csr_array((values, features.indices, features.indptr), features.shape)
        z = np.empty((len(signs), self.shape[1]))
        np.multiply(features, signs[:, None], out=z[:, : features.shape[1]])
        if self.fit_bias:
            z[:, -1] = signs
        return z

    def at(self, rows: Integers) -> Self:
        return replace(self, features=self.features[rows], signs=self.signs[rows])

    def dense(self, rows: slice | Integers, columns: slice = slice(None)) -> Floats:
        x, signs = as_dense(self.features[rows, columns]), self.signs[rows]
        z = np.empty((len(signs), len(range(self.shape[1])[columns])))
        z[:, : x.shape[1]], z[:, x.shape[1] :] = x, 1
        if isinstance(self.factors, np.ndarray):
            z *= self.factors[columns]
        if self.centre is not None:
            z -= self.centre[columns]
        if isinstance(self.spread, np.ndarray):
            z /= self.spread[columns]
        z *= signs[:, None]
        return z

    def in_given_units(self, direction: Floats) -> Floats:
        """Give the direction that scores the stored rows as this one scores those in its units."""
        with np.errstate(all="ignore"):
            weights = direction / self.spread
            given: Floats = weights * self.factors
            if self.centre is not None:
                given[-1] -= weights @ self.centre
        return given

    def scores(self, direction: Floats) -> Floats:
        vector, features = self.in_given_units(direction), self.features
        weights = vector[: features.shape[1]]
        with np.errstate(all="ignore"):
            # Not BLAS, whose threads wait for each other when the cores are busy training.
            sums = features @ weights if self.is_sparse else np.einsum("ij,j", features, weights)
            scores: Floats = (sums + self.fit_bias * vector[-1]) * self.signs
        return scores

    def combine(self, shares: Floats) -> Floats:
        """Give Σ shareᵢ·zᵢ."""
        signed, features = shares * self.signs, self.features
        sums = signed @ features if self.is_sparse else np.einsum("i,ij", signed, features)
        point = np.append(sums, [signed.sum()] if self.fit_bias else []) * self.factors
        if self.centre is not None:
            point -= signed.sum() * self.centre
        combined: Floats = point / self.spread
        return combined

    def extremes(self) -> tuple[Floats, Floats]:
        """Give the least and the greatest value of each column of (x, 1)."""
        if isinstance(self.features, np.ndarray):
            least, greatest = self.features.min(axis=0), self.features.max(axis=0)
        else:
            count, width = self.features.shape
            is_full = np.bincount(self.features.indices, minlength=width) == count
            least, greatest = np.where(is_full, np.inf, 0.0), np.where(is_full, -np.inf, 0.0)
            np.minimum.at(least, self.features.indices, self.features.data)
            np.maximum.at(greatest, self.features.indices, self.features.data)
        ones = [1.0] if self.fit_bias else []
        return np.append(least, ones), np.append(greatest, ones)

    def exponents(self) -> Integers:
        """Give for each column the power of two that its values stay below."""
        least, greatest = self.extremes()
        return np.array(
            np.frexp(np.maximum(-least, greatest).clip(sys.float_info.min))[1], np.int64
        )

    def shifted(self, exponents: Integers) -> Self:
        return replace(self, factors=np.ldexp(1.0, -exponents))

    def standardized(self) -> Self:
        """Centre and scale the columns. A timestamp beside 0.001 looks inseparable as it is."""
        shifted = self.shifted(self.exponents())
        least, greatest = (end * shifted.factors for end in self.extremes())
        centre = np.zeros(len(least))
        if self.fit_bias:
            if self.is_sparse:  # Only the columns without a zero, so that none is filled in.
                means = shifted.combine(self.signs / len(self.signs))
                centre[:-1] = np.where((least > 0) | (greatest < 0), means, 0.0)[:-1]
            else:
                for rows in blocks(self):
                    centre[:-1] += (self.signs[rows] @ shifted.dense(rows))[:-1] / len(self.signs)
            centre[:-1] = centre.clip(least, greatest)[:-1]
        spread = np.maximum(greatest - centre, centre - least)
        spread[spread == 0] = np.inf
        return replace(shifted, centre=centre if centre.any() else None, spread=spread)


def blocks(z: Features | SignedRows) -> Iterator[slice]:
    """Cut the rows into stretches of about BLOCK_CELLS stored values."""
    count = z.shape[0]
    step = max(1, BLOCK_CELLS * count // max(z.size, 1))
    return (slice(start, start + step) for start in range(0, count, step))
