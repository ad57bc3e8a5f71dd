"""Scores, norms and sums of many rows or vectors at once."""

import math
from collections.abc import Iterable

import numpy as np

from novikoff.learning.arrays import Features, Floats, Integers, PickedRows
from novikoff.learning.compiled import brief, compiled
from novikoff.learning.derived import Derived
from novikoff.learning.matrix import (
    NO_COLUMNS,
    Columns,
    Matrix,
    Row,
    Step,
    matrix_of,
    row_of,
    score,
    score_all,
    take,
)


def scores(vector: Floats, features: Features) -> Floats:
    """Score each row.

    >>> scores(np.array([1.0, 1.0, -3.0]), np.array([[3.0, 3.0], [1.0, 1.0]]))
    array([ 3., -1.])
    """
    if features.shape[1] != len(vector) - 1:
        raise ValueError(f"Rows of {features.shape[1]} features met {len(vector) - 1} weights.")
    result = np.empty(features.shape[0])
    _score_each(np.ascontiguousarray(vector), matrix_of(features), result)
    return result


def few_scores(vectors: Floats, features: Floats) -> Floats:
    """Give `scores` for each of the vectors, on rows that are few and dense.

    >>> few_scores(np.array([[1.0, 1.0, -3.0], [0.0, 1.0, 0.0]]), np.array([[3.0, 3.0]]))
    array([[3.],
           [3.]])
    """
    if features.shape[1] != vectors.shape[1] - 1:
        raise ValueError(f"Rows of {features.shape[1]} features met other weights.")
    result = np.empty((len(vectors), len(features)))
    _score_few(vectors, np.ascontiguousarray(features, np.float64), NO_COLUMNS, result)
    return result


def norms(vectors: Floats) -> Floats:
    """Give the length of each row, with no overflow or underflow on the way.

    >>> norms(np.array([[3e200, 4e200]])) / 1e200
    array([5.])
    """
    result = np.empty(len(vectors))
    _measure_each(np.ascontiguousarray(vectors), result)
    return result


def row_squares(features: Features) -> Floats:
    """Give each row's ‖x‖², summed left to right."""
    result = np.zeros(features.shape[0])
    _square_each(matrix_of(features), result)
    return result


def _squares_of(features: Features) -> Floats:
    if isinstance(features, PickedRows):
        return kept_squares(features.whole)[features.places]
    return row_squares(features)


kept_squares: Derived[Floats] = Derived(_squares_of)
"""Like `row_squares`, for rows that several classifiers train on."""


def weighted_sums(shares: Floats, features: Features) -> Floats:
    """Give Σ cⱼ·xⱼ, in the order of the rows, for each row c of `shares`."""
    vectors = np.zeros((len(shares), features.shape[1] + 1))
    _add_up(np.ascontiguousarray(shares), matrix_of(features), vectors)
    return vectors[:, :-1]


@compiled
def _score_each(vector: Floats, features: Matrix, result: Floats) -> None:
    score_all(vector, features, result)


@compiled
def _square_each(features: Matrix, result: Floats) -> None:
    for row in range(len(result)):
        total = 0.0
        for value in row_of(features, row).values:
            total += value * value
        result[row] = total


@brief
def _score_few(vectors: Floats, features: Floats, no_columns: Columns, result: Floats) -> None:
    for k in range(len(vectors)):
        for row in range(len(features)):
            result[k, row] = score(vectors[k], Row(features[row], no_columns, True))


@compiled
def _measure_each(vectors: Floats, result: Floats) -> None:
    for k in range(len(vectors)):
        largest = 0.0
        for weight in vectors[k]:
            largest = max(largest, abs(weight))
        # Dividing by a power of two is exact, and keeps the squares in range.
        scale = math.ldexp(0.5, math.frexp(largest)[1])
        total = 0.0
        for weight in vectors[k]:
            total += (weight / scale) ** 2
        result[k] = math.sqrt(total) * scale


@compiled
def _add_up(shares: Floats, features: Matrix, vectors: Floats) -> None:
    for k in range(len(shares)):
        for row in range(shares.shape[1]):
            take(vectors[k], Step(row_of(features, row), shares[k, row], 0.0))


def choose(scored: Iterable[Floats]) -> Integers:
    """Give the classifier that wins each row: the highest score, and the first on a tie.

    A lone classifier wins where its score is above 0. Elsewhere the answer is -1.

    >>> choose([np.array([1.0, 0.0])]), choose([np.array([-1.0, 0.0]), np.array([-1.0, 2.0])])
    (array([ 0, -1]), array([0, 1]))
    """
    remaining = iter(scored)
    best = next(remaining)
    chosen: Integers = (best > 0).astype(np.int64) - 1
    for index, rival in enumerate(remaining, start=1):
        chosen = np.where(rival > best, index, np.maximum(chosen, 0))
        best = np.maximum(best, rival)
    return chosen
