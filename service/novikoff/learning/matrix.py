"""Dense and sparse rows in one form, so that each loop is written and compiled once.

Leaving out a zero changes no sum, so both give the same bits.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Features, Floats, Integers, PickedRows
from novikoff.learning.compiled import inlined, inner

# Unsigned, which spares each look-up a test for a negative index.
Columns = NDArray[np.uint32]

NO_COLUMNS: Columns = np.empty(0, np.uint32)
_NO_STARTS: Integers = np.empty(0, np.int64)


class Matrix(NamedTuple):
    values: Floats
    columns: Columns
    starts: Integers
    """Where each row begins. Empty for dense rows that follow each other."""
    width: int
    dense: bool


class Row(NamedTuple):
    values: Floats
    columns: Columns
    dense: bool


def matrix_of(features: Features) -> Matrix:
    width = int(features.shape[1])
    if isinstance(features, PickedRows):
        return matrix_of(features.whole)._replace(starts=features.starts)
    if isinstance(features, np.ndarray):
        values = np.ascontiguousarray(features, np.float64).reshape(-1)
        return Matrix(values, NO_COLUMNS, _NO_STARTS, width, True)
    if not features.has_canonical_format:
        features = features.copy()
        features.sum_duplicates()
    return Matrix(
        np.ascontiguousarray(features.data, np.float64),
        np.ascontiguousarray(features.indices, np.int32).view(np.uint32),
        np.ascontiguousarray(features.indptr, np.int64),
        width,
        False,
    )


@inlined
def row_of(matrix: Matrix, row: int) -> Row:
    if matrix.dense:
        start = matrix.starts[row] if len(matrix.starts) else row * matrix.width
        return Row(matrix.values[start : start + matrix.width], matrix.columns, matrix.dense)
    start, end = matrix.starts[row], matrix.starts[row + 1]
    return Row(matrix.values[start:end], matrix.columns[start:end], matrix.dense)


@inlined
def score(vector: Floats, x: Row) -> float:
    """Sum the products left to right, then add the bias. This order defines every result."""
    values, columns, dense = x
    total = 0.0
    if dense:
        for j in range(len(values)):
            total += vector[j] * values[j]
    else:
        for j in range(len(values)):
            total += vector[columns[j]] * values[j]
    return float(total + vector[-1])


@inlined
def score_four(vector: Floats, matrix: Matrix, rows: tuple[int, ...], scores: Floats) -> None:
    """Give four dense rows' `score`. Each sum waits for its last term, so they go side by side."""
    a, b = row_of(matrix, rows[0]).values, row_of(matrix, rows[1]).values
    c, d = row_of(matrix, rows[2]).values, row_of(matrix, rows[3]).values
    first = second = third = fourth = 0.0
    for j in range(len(a)):
        first += vector[j] * a[j]
        second += vector[j] * b[j]
        third += vector[j] * c[j]
        fourth += vector[j] * d[j]
    scores[rows[0]], scores[rows[1]] = first + vector[-1], second + vector[-1]
    scores[rows[2]], scores[rows[3]] = third + vector[-1], fourth + vector[-1]


@inner
def score_all(vector: Floats, matrix: Matrix, scores: Floats) -> None:
    side_by_side = len(scores) // 4 * 4 if matrix.dense else 0
    for row in range(0, side_by_side, 4):
        score_four(vector, matrix, (row, row + 1, row + 2, row + 3), scores)
    for row in range(side_by_side, len(scores)):
        scores[row] = score(vector, row_of(matrix, row))


class Step(NamedTuple):
    """w += size·x and b += bias."""

    x: Row
    size: float
    bias: float


@inlined
def delayed(step: Step, visits_before: int) -> Step:
    """Weigh a step by how late it came, which is all that an average needs."""
    return Step(step.x, visits_before * step.size, visits_before * step.bias)


@inlined
def take(vector: Floats, step: Step) -> None:
    (values, columns, dense), size, bias = step
    if dense:
        for j in range(len(values)):
            vector[j] += size * values[j]
    else:
        for j in range(len(values)):
            vector[columns[j]] += size * values[j]
    vector[-1] += bias


@inlined
def overflows(vector: Floats, step: Step) -> bool:
    """Look ahead, so that no stored step ever holds an infinite weight."""
    (values, columns, dense), size, bias = step
    finite = (abs(size) < math.inf) & (abs(vector[-1] + bias) < math.inf)
    if dense:
        for j in range(len(values)):
            finite &= abs(vector[j] + size * values[j]) < math.inf
    else:
        for j in range(len(values)):
            finite &= abs(vector[columns[j]] + size * values[j]) < math.inf
    return not finite
