"""The score w·x + b, and what follows from it."""

import math
from collections.abc import Iterable

import numpy as np

from novikoff.learning.arrays import Floats, Integers, Rows
from novikoff.learning.compiled import compiled


@compiled
def score(vector: Floats, x: Floats) -> float:
    """Sum the products left to right, then add the bias. This order defines every result."""
    total = 0.0
    for j in range(len(x)):
        total += vector[j] * x[j]
    return float(total + vector[-1])


@compiled
def scores(vector: Floats, features: Floats) -> Floats:
    """Score each row.

    >>> scores(np.array([1.0, 1.0, -3.0]), np.array([[3.0, 3.0], [1.0, 1.0]]))
    array([ 3., -1.])
    """
    result = np.empty(len(features))
    for row in range(len(features)):
        result[row] = score(vector, features[row])
    return result


@compiled
def weight_norms(vectors: Floats) -> Floats:
    """Give ‖w‖ of each vector, without its bias.

    >>> weight_norms(np.array([[3e200, 4e200, 1.0]])) / 1e200
    array([5.])
    """
    result = np.empty(len(vectors))
    for k in range(len(vectors)):
        weights = vectors[k, :-1]
        largest = 0.0
        for weight in weights:
            largest = max(largest, abs(weight))
        # Dividing by a power of two is exact, and keeps the squares in range.
        scale = math.ldexp(0.5, math.frexp(largest)[1])
        total = 0.0
        for weight in weights:
            total += (weight / scale) ** 2
        result[k] = math.sqrt(total) * scale
    return result


def count_errors(vector: Floats, rows: Rows) -> tuple[int, int]:
    """Count the rows that training would correct, and those that predict gets wrong.

    They differ on a negative row with score 0: a mistake to the rule, yet predicted right.
    """
    scored = scores(vector, rows.features)
    mistakes = ~(rows.signs * scored > 0)
    mispredicted = (scored > 0) != (rows.signs > 0)
    return int(mistakes.sum()), int(mispredicted.sum())


def choose(scored: Iterable[Floats]) -> Integers:
    """Give the classifier that wins each row: the highest score, and the first on a tie.

    A lone classifier wins where its score is above 0. Elsewhere the answer is -1.

    >>> choose([np.array([1.0, 0.0])]), choose([np.array([-1.0, 0.0]), np.array([-1.0, 2.0])])
    (array([ 0, -1]), array([0, 1]))
    """
    remaining = iter(scored)
    best = next(remaining)
    chosen = np.where(best > 0, 0, -1)
    for index, rival in enumerate(remaining, start=1):
        chosen = np.where(rival > best, index, np.maximum(chosen, 0))
        best = np.maximum(best, rival)
    return chosen
