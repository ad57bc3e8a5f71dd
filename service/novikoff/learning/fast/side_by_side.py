"""Several models on the same dense rows, one to a vector lane, so that each row is read once.

Each lane takes the plain loop's own steps. The plain sum waits for each of its terms, so a score is
first estimated in another order. Either sum is off the true one by at most width·2⁻⁵³·‖w‖·‖x‖, up
to products of errors and underflow. The *slack* doubles the two together, and has floors under
both lengths. As in `skipping.py`, the plain sum is taken unless the slack settles the row.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from novikoff.learning.arrays import Features, Floats, Integers
from novikoff.learning.compiled import compiled, inlined
from novikoff.learning.fast import lanes
from novikoff.learning.fast.octets import SIZE, Octet, any_of, fused, load, spread, store, where
from novikoff.learning.matrix import Matrix, matrix_of, row_of

MODELS = SIZE
_ROWS_AHEAD = 4
_FLOOR = 2.0**-480


class Lanes(NamedTuple):
    """Each table has a column for each perceptron."""

    vectors: Floats
    lags: Floats
    """Empty unless some predictor is averaged."""
    full_steps: Floats
    """Each row's rate × weight × y, which is never 0."""
    fit_bias: Floats
    """1 or 0 for each model."""


def table_of(columns: Iterable[Floats]) -> Floats:
    """Put arrays of one length in the lanes. The first also fills those that are left."""
    first = next(rest := iter(columns))
    table = lanes.aligned_zeros(len(first) * MODELS, np.float64).reshape(-1, MODELS)
    table[:] = first[:, None]
    for lane, column in enumerate(rest, 1):
        table[:, lane] = column
    return table


def visit_all(
    models: Lanes, features: Matrix, squares: Floats, sequence: Integers, visits_before: int
) -> list[int]:
    """Make an epoch's visits, and count each model's steps. No number may overflow."""
    lengths, updates = _FLOOR + np.abs(models.vectors[:-1]).sum(axis=0), np.empty(MODELS)
    _visit_all(models, features, squares, (sequence, visits_before), lengths, updates)
    return list(map(int, updates))


def all_scores(vectors: list[Floats], features: Features) -> Floats:
    """Give `scores.scores` for each of up to MODELS vectors."""
    result = np.empty((features.shape[0], MODELS))
    _score_all(table_of(vectors), matrix_of(features), result)
    return result.T[: len(vectors)]


@compiled
def _visit_all(
    models: Lanes,
    features: Matrix,
    squares: Floats,
    epoch: tuple[Integers, int],
    lengths: Floats,
    updates: Floats,
) -> None:
    (vectors, lags, full_steps, _), (sequence, visits_before) = models, epoch
    width, last, fit_bias = features.width, len(sequence) - 1, load(models.fit_bias, 0)
    # `length` stays at least ‖w‖, since no step adds more to that than its own length.
    length, steps = load(lengths, 0), spread(0)
    for visit in range(len(sequence)):
        row, coming = sequence[visit], sequence[min(visit + _ROWS_AHEAD, last)]
        later = sequence[min(visit + 2 * _ROWS_AHEAD, last)]
        lanes.prefetch(full_steps, later * MODELS, 1)
        lanes.prefetch(features.starts, later, 1)
        lanes.prefetch(squares, later, 1)

        x, reach = row_of(features, row).values, _FLOOR + math.sqrt(squares[row])
        full, bias = load(full_steps, row), load(vectors, width)
        y = where(full > 0, 1, -1)
        estimate = _estimate(vectors, x, row_of(features, coming).values)
        slack = length * (width * 2.0**-51 * reach)
        low, high = y * (estimate - slack + bias), y * (estimate + slack + bias)
        calls = low <= 0
        if any_of(calls ^ (high <= 0)):
            calls = y * (_plain_sum(vectors, x) + bias) <= 0
        if not any_of(calls):
            continue
        size = where(calls, full, 0)

        # A model that takes no step has a size of 0, which changes no bit of it.
        _take(vectors, x, size, fit_bias)
        if len(lags):
            _take(lags, x, (visits_before + visit) * size, fit_bias)
        length, steps = length + max(size, 0 - size) * reach, steps + where(calls, 1, 0)
    store(updates, 0, steps)


@inlined
def _estimate(vectors: Floats, x: Floats, coming: Floats) -> Octet:
    """Add up in four chains, and ask for a coming row a little at a time."""
    a = b = c = d = spread(0)
    for group in range(len(x) // 4):
        j = 4 * group
        lanes.prefetch(coming, j, 1)
        a, b = fused(a, load(vectors, j), x[j]), fused(b, load(vectors, j + 1), x[j + 1])
        c = fused(c, load(vectors, j + 2), x[j + 2])
        d = fused(d, load(vectors, j + 3), x[j + 3])
    for rest in range(len(x) // 4 * 4, len(x)):
        a = fused(a, load(vectors, rest), x[rest])
    lanes.prefetch(coming, len(x) - 1, 1)
    return (a + b) + (c + d)


@inlined
def _plain_sum(vectors: Floats, x: Floats) -> Octet:
    total = spread(0)
    for j in range(len(x)):
        total = total + load(vectors, j) * x[j]
    return total


@inlined
def _take(vectors: Floats, x: Floats, size: Octet, fit_bias: Octet) -> None:
    for j in range(len(x)):
        store(vectors, j, load(vectors, j) + size * x[j])
    store(vectors, len(x), load(vectors, len(x)) + size * fit_bias)


@compiled
def _score_all(vectors: Floats, features: Matrix, result: Floats) -> None:
    bias = load(vectors, features.width)
    for row in range(len(result)):
        store(result, row, _plain_sum(vectors, row_of(features, row).values) + bias)
