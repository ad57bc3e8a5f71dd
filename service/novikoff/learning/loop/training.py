"""The driver: trains by any rule, logs each step, and can pause at any visit."""

from functools import cached_property

import numpy as np

from novikoff.learning.arrays import Floats, Rows, cells_per_row
from novikoff.learning.duality import Duality, duality_of
from novikoff.learning.fast.screen import NO_SCREEN, Screen, screen_of
from novikoff.learning.loop.checkpoint import Checkpoint, Position, Stop
from novikoff.learning.loop.chunk import Chunk
from novikoff.learning.loop.held_out import HeldOut, review_epoch
from novikoff.learning.loop.orders import visited_rows
from novikoff.learning.loop.problem import problem_of
from novikoff.learning.loop.steps import Log, Memory, take_steps
from novikoff.learning.params import Order, Params
from novikoff.learning.predictor import Predictor
from novikoff.learning.rules import rate_of, rule_of
from novikoff.learning.rules.gram import GRAM_BYTES, gram_of
from novikoff.learning.rules.rule import Pace, Rule

CHUNK_STEPS = 8192
CELLS_PER_REPLAY = 50_000_000
SNAPSHOT_CELLS_PER_STEP = 16_384
# Some tens of milliseconds: how long the loop runs before its caller can look at the clock.
CELLS_PER_ADVANCE = 20_000_000


class Training:
    """One classifier in training. It changes `checkpoint` in place.

    >>> rows = Rows(np.array([[3.0, 3.0], [4.0, 3.0], [1.0, 1.0]]), np.array([1.0, 1.0, -1.0]))
    >>> training = Training(rows, Params(), Checkpoint.start(rows, Params()))
    >>> training.advance(), training.predictor().vector
    (<Stop.CONVERGED: 'converged'>, array([ 1.,  1., -3.]))
    >>> training.take_chunks()[0].rows
    array([0, 2, 2, 2, 0, 2, 2])
    """

    def __init__(
        self,
        rows: Rows,
        params: Params,
        checkpoint: Checkpoint,
        chunk_steps: int | None = None,
        gram_bytes: int = GRAM_BYTES,
        held_out: HeldOut | None = None,
    ) -> None:
        rule = rule_of(params)
        if len(checkpoint.vector) != rule.vector_length(rows):
            raise ValueError("The checkpoint belongs to rows of another shape.")
        self.checkpoint = checkpoint
        self.chunks: list[Chunk] = []
        self.rows, self.params, self._rule = rows, params, rule
        self._held_out = held_out
        self._accuracies: list[float] = []
        self._row_cells = cells_per_row(rows.features)
        self._chunk_steps = chunk_steps or steps_per_chunk(rows, rule)
        self._problem = problem_of(rows, params, start=checkpoint)
        self._gram = gram_of(params.kernel, checkpoint.vector, gram_bytes) if rule.is_dual else None
        reviews_scores = bool(rule.is_dual or rule.duality or rule.objective)
        keeps_scores = reviews_scores or params.order == Order.RANDOM_MISTAKE
        self._memory = Memory(
            checkpoint.vector,
            checkpoint.window,
            checkpoint.pocket,
            checkpoint.lag,
            np.empty(0, np.int64),
            np.zeros(len(rows.signs) * keeps_scores),
            NO_SCREEN,
        )
        # Opened only when needed, since that copies the vector.
        self._log: Log | None = None

    @property
    def learners(self) -> list["Training"]:
        return [self]

    @cached_property
    def screen(self) -> Screen:
        epochs_left = self.params.max_epochs - self.checkpoint.position.closed_epochs
        return screen_of(self.rows, self.params, epochs_left)

    @cached_property
    def _memory_for_visits(self) -> Memory:
        """A member of a team goes without these parts."""
        count, position = len(self.rows.signs), self.checkpoint.position
        sequence = np.arange(count)
        if self.params.order == Order.SHUFFLE and position.visits:
            sequence = visited_rows(self.params, count, position.closed_epochs * count, count)
        return self._memory._replace(sequence=sequence, screen=self.screen)

    @property
    def stop(self) -> Stop | None:
        return self.checkpoint.position.stop(self.params.max_epochs)

    def advance(self, visits: int | None = None) -> Stop | None:
        """Score about `visits` rows. Return why training is over, or None if it is not."""
        checkpoint, log = self.checkpoint, self._log or self._open_chunk()
        closed, cap = checkpoint.position.closed_epochs, self.params.max_epochs
        self._take_steps(
            self._memory_for_visits,
            log,
            cap if self._held_out is None else min(cap, closed + 1),
            visits or max(1, CELLS_PER_ADVANCE // self._cells_per_visit()),
        )
        if self._held_out is not None and checkpoint.position.closed_epochs > closed:
            self._review(self._held_out)
        if checkpoint.position.updates - log.steps_before == self._chunk_steps:
            self._close_chunk()
        return self.stop

    def begin(self) -> None:
        """Take note of the start, before something else makes the first visits."""
        self._take_steps(self._memory, _no_log(self.checkpoint.position), 0, work=0)

    def close_epoch(self, updates: int) -> None:
        """Close an epoch whose visits something else has made, with no log."""
        before = self.checkpoint.position
        position = self.checkpoint.position = before._replace(
            updates=before.updates + updates, epoch_updates=updates, visits=len(self.rows.signs)
        )
        self._take_steps(self._memory, _no_log(position), position.closed_epochs + 1, work=1)

    def take_chunks(self) -> list[Chunk]:
        """Hand over the log of everything since the last call."""
        self._close_chunk()
        return self.take_full_chunks()

    def take_full_chunks(self) -> list[Chunk]:
        chunks, self.chunks = self.chunks, []
        return chunks

    def predictor(self) -> Predictor:
        return predictor_of(self.checkpoint, self.rows, self.params)

    def objective(self) -> Duality | None:
        params, alphas = self.params, self.checkpoint.alphas
        if not len(alphas):
            return None
        return duality_of(self.predictor(), alphas, self.rows, rate_of(params), params.fit_bias)

    def _take_steps(self, memory: Memory, log: Log, max_epochs: int, work: int) -> None:
        self.checkpoint.position = take_steps(
            self._problem, self._gram, memory, self.checkpoint.position, log, max_epochs, work
        )

    def _review(self, held_out: HeldOut) -> None:
        vector = self.checkpoint.predicting_vector(len(self.rows.signs))
        scores = _predictor(vector, self.rows, self.params).scores(held_out.rows.features)
        accuracy = review_epoch(self.checkpoint, vector, scores, held_out, self.params.patience)
        self._accuracies.append(accuracy)

    def _cells_per_visit(self) -> int:
        cells = self._row_cells + 8
        if len(self.screen.sketch.units):
            return cells // 4
        if self._gram is None:
            return cells
        # The support grows meanwhile.
        return cells * min(len(self.rows.signs), int(self._gram.size[0]) + 1000)

    def _open_chunk(self) -> Log:
        position = self.checkpoint.position
        self._start, self._carried = self.checkpoint.vector.copy(), position.epoch_updates
        self._log = Log(
            np.empty(self._chunk_steps, np.int64),
            np.empty(self._chunk_steps if self._rule.duality else 0),
            # Only the carried epoch and the clean one can close without a step in the chunk.
            np.empty(self._chunk_steps + 2, np.int64),
            position.updates,
            position.closed_epochs,
        )
        return self._log

    def _close_chunk(self) -> None:
        log, position = self._log, self.checkpoint.position
        if log is None:
            return
        steps = position.updates - log.steps_before
        epochs = position.closed_epochs - log.epochs_before
        if steps or epochs:
            self.chunks.append(
                Chunk(
                    start=self._start,
                    steps_before=log.steps_before,
                    last_step=position.updates,
                    epochs_before=log.epochs_before,
                    carried=self._carried,
                    rows=log.rows[: steps if self._rule.pace == Pace.SOME_ROWS else 0].copy(),
                    epoch_updates=log.epoch_updates[:epochs].copy(),
                    n_rows=len(self.rows.signs),
                    row_cells=self._row_cells,
                    sizes=log.sizes[:steps].copy(),
                    accuracies=np.array(self._accuracies),
                )
            )
            self._log, self._accuracies = None, []


def _no_log(position: Position) -> Log:
    rows, epochs = np.empty((2, 1), np.int64)
    return Log(rows, np.empty(1), epochs, position.updates, position.closed_epochs)


def predictor_of(checkpoint: Checkpoint, rows: Rows, params: Params) -> Predictor:
    """Give what a run predicts with if it ends at `checkpoint`."""
    if checkpoint.position.best_epoch:
        return _predictor(checkpoint.best, rows, params)
    return _predictor(checkpoint.predicting_vector(len(rows.signs)), rows, params)


def _predictor(vector: Floats, rows: Rows, params: Params) -> Predictor:
    if rule_of(params).is_dual:
        return Predictor.dual(vector, params.kernel, np.arange(len(rows.signs)), rows.features)
    return Predictor(vector)


def steps_per_chunk(rows: Rows, rule: Rule) -> int:
    """Spread a chunk's one vector over many steps, but keep the replay of any step short."""
    length = rule.vector_length(rows)
    step_cells = 1 if rule.is_dual else cells_per_row(rows.features)
    if rule.pace == Pace.ONCE_AN_EPOCH:
        step_cells *= len(rows.signs)
    steps = min(max(CHUNK_STEPS, 8 * length), CELLS_PER_REPLAY // step_cells)
    return max(1, steps, length // SNAPSHOT_CELLS_PER_STEP)
