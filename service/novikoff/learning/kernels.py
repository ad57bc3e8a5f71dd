"""K(x, x′), summed left to right like a score, so that dense and sparse rows agree."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from novikoff.learning.arrays import Features, Floats, cells_per_row
from novikoff.learning.compiled import compiled, inner
from novikoff.learning.interrupting import checked_pieces
from novikoff.learning.matrix import Matrix, Row, matrix_of, row_of
from novikoff.learning.params import Kernel, KernelType

_LINEAR, _POLYNOMIAL, _RBF = range(len(KernelType))
# A kernel's own function takes about as long as this many multiplications.
_FUNCTION_COST = 20


class Formula(NamedTuple):
    type: int
    gamma: float
    coef0: float
    degree: int


def formula_of(kernel: Kernel) -> Formula:
    code = list(KernelType).index(kernel.type)
    return Formula(code, float(kernel.gamma), float(kernel.coef0), int(kernel.degree))


def value_cost(features: Features) -> int:
    """Estimate the multiplications of one `value` of such rows."""
    return _FUNCTION_COST + 2 * cells_per_row(features)


@inner
def value(formula: Formula, x: Row, other: Row) -> float:
    if formula.type == _RBF:
        return math.exp(-formula.gamma * _distance_squared(x, other))
    if formula.type == _POLYNOMIAL:
        return _power(formula.gamma * _dot(x, other) + formula.coef0, formula.degree)
    return _dot(x, other)


@inner
def rbf_values(gamma: float, x: Row, columns: Floats, values: Floats) -> None:
    """Give `value` of x with each of the dense `columns`, whose sums can go side by side."""
    values[:] = 0
    stored = 0
    for j in range(len(columns)):
        cell, others = 0.0, columns[j]
        if x.dense or (stored < len(x.values) and x.columns[stored] == j):
            cell = x.values[stored]
            stored += 1
        for k in range(len(values)):
            gap = others[k] - cell
            values[k] += gap * gap
    for k in range(len(values)):
        values[k] = math.exp(-gamma * values[k])


def expansions(kernel: Kernel, support: Features, shares: Floats, features: Features) -> Floats:
    """Give Σ cⱼ·K(supportⱼ, x) for each row c of `shares` and each row x of `features`.

    >>> square = Kernel(KernelType.POLYNOMIAL)
    >>> expansions(square, np.eye(2), np.array([[1.0, -1.0]]), np.array([[2.0, 1.0]]))
    array([[5.]])
    """
    if isinstance(support, np.ndarray) != isinstance(features, np.ndarray):
        support, features = csr_array(support), csr_array(features)
    sums = np.zeros((features.shape[0], len(shares)))
    by_row = np.array(shares.T, order="C")
    formula, members, rows = formula_of(kernel), matrix_of(support), matrix_of(features)
    for piece in checked_pieces(len(sums), len(by_row) * (value_cost(features) + len(shares))):
        _expand(formula, members, by_row, rows, piece.start, sums[piece])
    return sums.T


@compiled
def _expand(
    formula: Formula, support: Matrix, shares: Floats, features: Matrix, first: int, sums: Floats
) -> None:
    for row in range(len(sums)):
        x = row_of(features, first + row)
        for j in range(len(shares)):
            entry = value(formula, row_of(support, j), x)
            for k in range(shares.shape[1]):
                if shares[j, k]:
                    sums[row, k] += shares[j, k] * entry


@inner
def _dot(x: Row, other: Row) -> float:
    total = 0.0
    if x.dense:
        for j in range(len(x.values)):
            total += x.values[j] * other.values[j]
        return total
    k = 0
    for j in range(len(x.values)):
        while k < len(other.values) and other.columns[k] < x.columns[j]:
            k += 1
        if k < len(other.values) and other.columns[k] == x.columns[j]:
            total += x.values[j] * other.values[k]
    return total


@inner
def _distance_squared(x: Row, other: Row) -> float:
    total = 0.0
    if x.dense:
        for j in range(len(x.values)):
            gap = x.values[j] - other.values[j]
            total += gap * gap
        return total
    j = k = 0
    while j < len(x.values) or k < len(other.values):
        left = x.columns[j] if j < len(x.values) else math.inf
        right = other.columns[k] if k < len(other.values) else math.inf
        gap = 0.0
        if left <= right:
            gap += x.values[j]
            j += 1
        if right <= left:
            gap -= other.values[k]
            k += 1
        total += gap * gap
    return total


@inner
def _power(base: float, degree: int) -> float:
    """Square and multiply, since pow() differs between platforms."""
    result = 1.0
    while degree:
        if degree & 1:
            result *= base
        base *= base
        degree >>= 1
    return result
