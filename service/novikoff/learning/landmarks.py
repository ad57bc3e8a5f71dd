"""Nyström features (Williams and Seeger, 2001): a kernel's space, as far as some rows span it.

With LLᵀ the kernel matrix of those *landmarks*, a row's features are L⁻¹k, where k holds its kernel
values with them. All sums go in a fixed order, so a row's features are the same in any batch.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import solve_triangular
from scipy.sparse import csr_array

from novikoff.learning import flat
from novikoff.learning.arrays import Features, Floats, Integers
from novikoff.learning.compiled import compiled
from novikoff.learning.interrupting import checked_pieces
from novikoff.learning.kernels import Formula, formula_of, rbf_values, value, value_cost
from novikoff.learning.matrix import Matrix, matrix_of, row_of
from novikoff.learning.params import Kernel, KernelType
from novikoff.learning.repeatable import uniform_draws

# Landmarks are chosen from a random sample of this many times as many rows.
_SAMPLE = 3
# A row adds nothing if the landmarks leave less than this share of its K(x, x) unexplained.
_NEGLIGIBLE = 1e-8
# Up to this width, going through a sparse row's zeros is quicker than passing over them.
_NARROW = 300
# So many rows share each reading of the factor, which is too large for the CPU's cache.
_ROWS_ABREAST = 8


@dataclass(frozen=True)
class Landmarks:
    kernel: Kernel
    rows: Features
    factor: Floats
    """Lᵀ, which is upper triangular."""

    @classmethod
    def fit(cls, features: Features, kernel: Kernel, count: int, seed: int) -> Self:
        """Choose up to `count` rows, by randomly pivoted Cholesky (Chen and others, 2022).

        Each is drawn by how much of it the others leave unexplained, so none comes twice.

        >>> rows = np.array([[0.0], [1.0], [1.0]])
        >>> found = Landmarks.fit(rows, Kernel(KernelType.POLYNOMIAL), 3, seed=0).apply(rows)
        >>> found.shape, (found @ found[1]).round(9)
        ((3, 2), array([1., 4., 4.]))
        """
        bits = np.random.PCG64(seed)
        order = np.argsort(bits.random_raw((features.shape[0],)))
        sample = features[np.sort(order[: _SAMPLE * count])]
        size = sample.shape[0]
        draws = uniform_draws(bits, min(count, size))
        found, chosen = np.zeros((len(draws), size)), np.zeros(len(draws), np.int64)
        formula, matrix, room, kept = formula_of(kernel), matrix_of(sample), np.zeros((2, size)), 0
        for piece in checked_pieces(len(draws), size * (len(draws) + value_cost(sample))):
            kept = _choose(formula, matrix, draws[: piece.stop], piece.start, found, chosen, room)
            if kept < piece.stop:
                break
        if not kept:  # Every row is 0 in the kernel's space, or overflows there.
            return cls(kernel, sample[:1], np.ones((1, 1)))
        return cls(kernel, sample[chosen[:kept]], np.triu(found[:kept, chosen[:kept]]))

    @property
    def count(self) -> int:
        return len(self.factor)

    def apply(self, features: Features) -> Floats:
        rows, is_dense = self.rows, isinstance(features, np.ndarray)
        columns = self._columns if is_dense or rows.shape[1] <= _NARROW else np.zeros((0, 0))
        if not len(columns) and isinstance(rows, np.ndarray) != is_dense:
            rows, features = csr_array(rows), csr_array(features)
        result = np.empty((features.shape[0], self.count))
        formula, factor = formula_of(self.kernel), np.ascontiguousarray(self.factor)
        landmarks, matrix = matrix_of(rows), matrix_of(features)
        for piece in checked_pieces(len(result), self.count * (self.count // 4 + value_cost(rows))):
            _kernel_values(formula, landmarks, columns, matrix, piece.start, result[piece])
            _solve(factor, result[piece])
        return result

    def on_kernel_values(self, weights: Floats, check_finite: bool = True) -> Floats:
        """Turn the weights of the features into those of k: w·L⁻¹k is (L⁻ᵀw)·k."""
        return np.asarray(solve_triangular(self.factor, weights, check_finite=check_finite))

    @cached_property
    def _columns(self) -> Floats:
        """The landmarks' transpose, where that is the quicker way to their kernel values."""
        is_quicker = self.kernel.type == KernelType.RBF and isinstance(self.rows, np.ndarray)
        return np.ascontiguousarray(self.rows.T) if is_quicker else np.zeros((0, 0))

    def to_dict(self) -> flat.Flat:
        rows = flat.from_features("rows", self.rows)
        return {"kernel": self.kernel.to_json(), "factor": self.factor, **rows}

    @classmethod
    def from_dict(cls, content: flat.Flat) -> Self:
        kernel = Kernel.from_json(content["kernel"])
        return cls(kernel, flat.to_features("rows", content), content["factor"])


@compiled
def _choose(
    formula: Formula,
    sample: Matrix,
    draws: Floats,
    first: int,
    found: Floats,
    chosen: Integers,
    room: Floats,
) -> int:
    """Fill in `chosen`, and in `found` each new feature of every row. Return how many there are.

    It goes on from the `first` of the draws, with the `room` that those before it have left.
    """
    left, least, size = room[0], room[1], room.shape[1]
    for row in range(0 if first else size):
        left[row] = value(formula, row_of(sample, row), row_of(sample, row))
        least[row] = _NEGLIGIBLE * left[row]
    for k in range(first, len(draws)):
        total = 0.0
        for row in range(size):
            left[row] = left[row] if left[row] > least[row] else 0.0
            total += left[row]
        if not 0 < total < math.inf:
            return k
        to_go = draws[k] * total
        for row in range(size):
            if left[row] and to_go >= 0:
                chosen[k] = row
                to_go -= left[row]
        pivot, feature = chosen[k], found[k]
        for row in range(size):
            feature[row] = value(formula, row_of(sample, pivot), row_of(sample, row))
        for earlier in found[:k]:
            share = earlier[pivot]
            for row in range(size):
                feature[row] -= share * earlier[row]
        length = math.sqrt(left[pivot])
        for row in range(size):
            feature[row] /= length
            left[row] -= feature[row] * feature[row]
        left[pivot] = 0.0
    return len(draws)


@compiled
def _kernel_values(
    formula: Formula, landmarks: Matrix, columns: Floats, features: Matrix, first: int, into: Floats
) -> None:
    for row in range(len(into)):
        x, values = row_of(features, first + row), into[row]
        if len(columns):
            rbf_values(formula.gamma, x, columns, values)
        else:
            for k in range(len(values)):
                values[k] = value(formula, row_of(landmarks, k), x)


@compiled
def _solve(factor: Floats, rows: Floats) -> None:
    """Turn each row k into L⁻¹k."""
    for start in range(0, len(rows), _ROWS_ABREAST):
        for k in range(len(factor)):
            entries = factor[k, k + 1 :]
            for row in range(start, min(len(rows), start + _ROWS_ABREAST)):
                share = rows[row, k] = rows[row, k] / factor[k, k]
                later = rows[row, k + 1 :]
                for j in range(len(later)):
                    later[j] -= share * entries[j]
