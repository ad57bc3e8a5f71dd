"""Find the row of the next step: the next in a sequence that calls for one, or one at random.

An epoch of n rows takes its draws from `random` in `splitmix.py`. Rows count from 0.

- `cyclic` visits the rows 0 to n − 1.
- `shuffle` starts from 0 … n − 1, and for i from n − 1 down to 1 swaps the places i and random(i)
  mod (i + 1).
- `random_mistake` makes up to n steps. For its step t, counted from 0, it tries the rows
  random(t·(n + 1) + a) mod n for a = 0 … n − 1, and takes the first that is a mistake. If none is,
  it lists the m mistakes in row order, and takes the one at place random(t·(n + 1) + n) mod m. With
  no mistake left the epoch ends early, and the next is the clean one.
"""

import math
from typing import NamedTuple

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.compiled import compiled, inlined, inner
from novikoff.learning.fast.ahead import look_ahead
from novikoff.learning.loop.splitmix import below
from novikoff.learning.params import Order, Params
from novikoff.learning.rules.dispatch import calls_for_step, score_of
from novikoff.learning.rules.gram import Gram
from novikoff.learning.rules.rule import Problem

NO_ROW = -1


class Found(NamedTuple):
    row: int
    score: float
    visit: int
    """How many of the epoch's visits come before it."""
    work: int
    """How many rows were scored to find it."""


@inner
def shuffle(sequence: Integers, seed: int, epoch: int) -> None:
    """Fisher and Yates, from 0, 1, 2, … each time, so that no epoch depends on an earlier one."""
    for place in range(len(sequence)):
        sequence[place] = place
    for place in range(len(sequence) - 1, 0, -1):
        other = below(place + 1, seed, epoch, place)
        sequence[place], sequence[other] = sequence[other], sequence[place]


def visited_rows(params: Params, n_rows: int, first: int, count: int) -> Integers:
    """Give the rows of `count` visits of a cyclic or shuffled run, after its `first` ones."""
    if params.order == Order.CYCLIC:
        return np.arange(first, first + count) % n_rows
    epochs_before, skipped = divmod(first, n_rows)
    sequences = np.empty((-(-(skipped + count) // n_rows), n_rows), np.int64)
    _shuffle_each(sequences, int(params.seed), epochs_before + 1)
    return sequences.reshape(-1)[skipped : skipped + count]


@compiled
def _shuffle_each(sequences: Integers, seed: int, first_epoch: int) -> None:
    for k in range(len(sequences)):
        shuffle(sequences[k], seed, first_epoch + k)


@inlined
def _halts(problem: Problem, row: int, score: float) -> bool:
    return calls_for_step(problem, row, score) or not math.isfinite(score)


@inlined
def next_in_sequence(
    problem: Problem, gram: Gram | None, vector: Floats, sequence: Integers, start: int, end: int
) -> Found:
    for visit in range(start, end):
        row = sequence[visit]
        if gram is None and end - start > 1:
            look_ahead(problem.features, sequence, visit)
        scored = score_of(problem, gram, vector, row)
        if _halts(problem, row, scored):
            return Found(row, scored, visit, visit - start + 1)
    return Found(NO_ROW, 0.0, end, end - start)


@inner
def random_mistake(
    problem: Problem,
    gram: Gram | None,
    vector: Floats,
    room: tuple[Integers, Floats],
    epoch: int,
    visit: int,
) -> Found:
    """Try as many random rows as a scan would cost, and only then scan. Both are uniform."""
    count, seed, (mistakes, scores) = len(problem.signs), problem.settings.seed, room
    first_draw = visit * (count + 1)
    found = 0
    # One loop for the tries and the scan, since each place that scores is compiled in full.
    for look in range(2 * count):
        trying = look < count
        row = below(count, seed, epoch, first_draw + look) if trying else look - count
        scored = score_of(problem, gram, vector, row)
        if _halts(problem, row, scored):
            if trying:
                return Found(row, scored, visit, look + 1)
            mistakes[found], scores[found] = row, scored
            found += 1
    if not found:
        return Found(NO_ROW, 0.0, count, 2 * count)
    chosen = below(found, seed, epoch, first_draw + count)
    return Found(mistakes[chosen], scores[chosen], visit, 2 * count)
