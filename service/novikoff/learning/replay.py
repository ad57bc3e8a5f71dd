"""Recover the state after any step from a chunk's log, with the arithmetic that made it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from novikoff.learning.arrays import Floats, Integers, Rows
from novikoff.learning.chunk import Chunk
from novikoff.learning.compiled import compiled
from novikoff.learning.perceptron import Rule, update
from novikoff.learning.scores import score

CELLS_PER_PIECE = 1 << 20

RowSource = Callable[[Integers], tuple[Rows, Integers]]
"""Given row numbers, returns rows that include them, and where each one is among those."""


class Replayed(NamedTuple):
    steps: Integers
    scores: Floats
    """The score of each step's row before the update. NaN for the chunk's start."""
    vectors: Floats


def replay(
    chunk: Chunk, steps: Integers, rule: Rule, source: RowSource, cells: int = CELLS_PER_PIECE
) -> Iterator[Replayed]:
    """Yield the states after `steps`, in pieces that hold about `cells` numbers at most.

    `steps` never fall, and lie between the chunk's `steps_before` and `last_step`.
    """
    vector = chunk.start.copy()
    piece = max(1, cells // len(vector))
    done, last_score = 0, np.nan
    while len(steps):
        wanted = steps[:piece] - chunk.steps_before - done
        wanted = wanted[wanted <= piece]
        count = int(wanted[-1]) if len(wanted) else piece
        rows, log = source(chunk.rows[done : done + count])
        scores, vectors = _apply(rows, rule, vector, log, wanted)
        if len(wanted):
            # A step that is asked for again may open the next piece, its update already made.
            scores[wanted == 0] = last_score
            last_score = scores[-1]
            yield Replayed(steps[: len(wanted)], scores, vectors)
        done += count
        steps = steps[len(wanted) :]


@compiled
def _apply(
    rows: Rows, rule: Rule, vector: Floats, log: Integers, wanted: Integers
) -> tuple[Floats, Floats]:
    """Apply the whole log to `vector`, and copy it after each `wanted` number of updates."""
    scores = np.empty(len(wanted))
    vectors = np.empty((len(wanted), len(vector)))
    kept = 0
    scored = np.nan
    for done in range(len(log) + 1):
        if done:
            x, y = rows.features[log[done - 1]], rows.signs[log[done - 1]]
            if kept < len(wanted) and wanted[kept] == done:
                scored = score(vector, x)
            update(rule, vector, x, y)
        while kept < len(wanted) and wanted[kept] == done:
            scores[kept] = scored
            for j in range(len(vector)):
                vectors[kept, j] = vector[j]
            kept += 1
    return scores, vectors
