"""Recover the state after any step from a chunk, with the arithmetic that made it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from novikoff.learning.arrays import Floats, Integers, Rows, RowSource, fetch
from novikoff.learning.compiled import compiled
from novikoff.learning.fast.ahead import look_ahead
from novikoff.learning.loop.chunk import Chunk
from novikoff.learning.loop.orders import NO_ROW, visited_rows
from novikoff.learning.loop.problem import problem_of
from novikoff.learning.matrix import Step, row_of, take
from novikoff.learning.params import Params
from novikoff.learning.predictor import Support
from novikoff.learning.rules import rule_of
from novikoff.learning.rules.dispatch import score_of, step_of, sum_epoch
from novikoff.learning.rules.gram import Gram, gram_of
from novikoff.learning.rules.rule import Pace, Problem
from novikoff.learning.trace.snapshots import Snapshots

CELLS_PER_PIECE = 1 << 20


class Replayed(NamedTuple):
    steps: Integers
    epochs: Integers
    """0 for step 0."""
    rows: Integers
    """NO_ROW for the chunk's start and for a step on a whole epoch."""
    scores: Floats
    """The score of each step's row before the update. NaN where there is no row."""
    snapshots: Snapshots


def step_rows(chunk: Chunk, params: Params) -> Integers:
    """Give the row of each of the chunk's steps, without a replay."""
    count = chunk.last_step - chunk.steps_before
    pace = rule_of(params).pace
    if pace == Pace.SOME_ROWS:
        return chunk.rows
    if pace == Pace.ONCE_AN_EPOCH:
        return np.full(count, NO_ROW)
    return visited_rows(params, chunk.n_rows, chunk.steps_before, count)


def replay(
    chunk: Chunk,
    steps: Integers,
    params: Params,
    source: RowSource,
    columns: Integers | None = None,
    cells: int = CELLS_PER_PIECE,
) -> Iterator[Replayed]:
    """Yield the snapshots after `steps`, in pieces that hold about `cells` numbers at most.

    `steps` never fall, and lie between the chunk's `steps_before` and `last_step`.
    With `columns`, only those features' weights are copied, however wide the data.
    """
    if not len(steps):
        return
    if steps[0] < chunk.steps_before or steps[-1] > chunk.last_step or (np.diff(steps) < 0).any():
        raise ValueError("Steps must lie in the chunk, in order.")
    log = step_rows(chunk, params)[: steps[-1] - chunk.steps_before]
    named = np.append(NO_ROW, log)
    if rule_of(params).is_solved:
        yield _looked_up(chunk, steps, columns)
        return
    cursor = _Cursor(chunk, log, params, source, columns, cells)
    piece = max(1, cells // cursor.cells_per_snapshot)
    for first in range(0, len(steps), piece):
        some = steps[first : first + piece]
        offsets = (some - chunk.steps_before).astype(np.int64)
        scores, vectors = cursor.collect(offsets)
        epochs = np.where(some == 0, 0, chunk.epochs_of(some))
        snapshots = Snapshots(vectors, cursor.support, columns)
        yield Replayed(some, epochs, named[offsets], scores, snapshots)


def _looked_up(chunk: Chunk, steps: Integers, columns: Integers | None) -> Replayed:
    """A solver's chunk holds the vector of each step."""
    vectors = np.array([chunk.start, *chunk.vectors])[steps - chunk.steps_before]
    if columns is not None:
        vectors = vectors[:, np.append(columns, -1)]
    rows, scores = np.full(len(steps), NO_ROW), np.full(len(steps), math.nan)
    return Replayed(steps, steps, rows, scores, Snapshots(vectors, None, columns))


class _Cursor:
    """A vector on its way through a log."""

    def __init__(
        self,
        chunk: Chunk,
        log: Integers,
        params: Params,
        source: RowSource,
        columns: Integers | None,
        cells: int,
    ) -> None:
        self._log, self._params, self._source = log, params, source
        self._vector, self._sizes = chunk.start.copy(), chunk.sizes
        self._done, self._last_score = 0, math.nan
        self._row_cells, self._stride = chunk.row_cells, max(1, cells // chunk.row_cells)
        self._held: Problem | None = None
        self._gram: Gram | None = None
        self.support: Support | None = None
        rule = rule_of(params)
        if rule.is_dual:
            self._hold_support()
        elif rule.pace == Pace.ONCE_AN_EPOCH and len(log):
            self._hold(fetch(source, np.arange(chunk.n_rows)))

        self._places = np.arange(len(self._vector))
        if columns is not None and self.support is None:
            self._places = np.append(self._places[:-1][columns], len(self._vector) - 1)
        self.cells_per_snapshot = len(self._places)
        if self.support is not None and params.kernel.is_linear:
            width = self.support.features.shape[1] if columns is None else len(columns)
            self.cells_per_snapshot += width

    def collect(self, offsets: Integers) -> tuple[Floats, Floats]:
        """Give the score and the vector after each of these numbers of the log's steps."""
        scores, vectors = np.empty(len(offsets)), np.empty((len(offsets), len(self._places)))
        # These need no step: they are the chunk's start, or asked for again in a new piece.
        kept = int(np.searchsorted(offsets, self._done, "right"))
        scores[:kept], vectors[:kept] = self._last_score, self._vector[self._places]
        while kept < len(offsets):
            end = min(int(offsets[-1]), self._done + self._stride)
            problem, log = self._held, self._log[self._done : end]
            if problem is None:
                rows, log = self._source(log)
                # Making a problem takes a pass over its rows, which a short log does not repay.
                if len(rows.signs) > len(log) * self._row_cells:
                    rows, log = rows.at(log), np.arange(len(log))
                problem = problem_of(rows, self._params, replay_only=True)
            reached = int(np.searchsorted(offsets, end, "right"))
            wanted = offsets[kept:reached] - self._done
            copies = _Copies(wanted, self._places, scores[kept:reached], vectors[kept:reached])
            steps = np.ascontiguousarray(log, np.int64), self._sizes[self._done : end]
            _apply(problem, self._gram, self._vector, *steps, copies)
            kept, self._done = reached, end
        self._last_score = scores[-1]
        return scores, vectors

    def _hold(self, rows: Rows) -> None:
        self._held = problem_of(rows, self._params, replay_only=True)
        self._stride = len(self._log)

    def _hold_support(self) -> None:
        """Shrink the dataset to the rows that have an α by the log's end, keeping their order."""
        members = np.union1d(np.flatnonzero(self._vector[:-1]), self._log)
        if not len(members):  # Even a sum over no rows has a width, and any row shows it.
            members = np.zeros(1, np.int64)
        rows = fetch(self._source, members)
        self._hold(rows)
        self._vector = np.append(self._vector[members], self._vector[-1])
        self._log = np.searchsorted(members, self._log)
        self._gram = gram_of(self._params.kernel, self._vector, budget=8 * CELLS_PER_PIECE)
        self.support = Support(self._params.kernel, members, rows.features)


class _Copies(NamedTuple):
    after: Integers
    places: Integers
    scores: Floats
    vectors: Floats


@compiled
def _apply(
    problem: Problem,
    gram: Gram | None,
    vector: Floats,
    log: Integers,
    sizes: Floats,
    copies: _Copies,
) -> None:
    """Apply the whole log to `vector`, and copy it after each wanted number of steps."""
    after, places, scores, vectors = copies
    kept = 0
    for done in range(len(log)):
        row, scored = log[done], math.nan
        if gram is None and not problem.settings.steps_once_an_epoch:
            look_ahead(problem.features, log, done)
        if problem.settings.steps_once_an_epoch:
            sum_epoch(problem, vector)
        elif problem.settings.step_reads_score or (kept < len(after) and after[kept] == done + 1):
            scored = score_of(problem, gram, vector, row)
        if len(sizes):
            bias = sizes[done] if problem.settings.fit_bias else 0.0
            take(vector, Step(row_of(problem.features, row), sizes[done], bias))
        else:
            take(vector, step_of(problem, gram, row, scored))
        while kept < len(after) and after[kept] == done + 1:
            scores[kept] = scored
            for j in range(len(places)):
                vectors[kept, j] = vector[places[j]]
            kept += 1
