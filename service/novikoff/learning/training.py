"""The driver: trains by any rule, logs each step, and can pause at any visit."""

import sys
from fractions import Fraction

import numpy as np

from novikoff.learning.arrays import Features, Rows, cells_per_row
from novikoff.learning.chunk import Chunk
from novikoff.learning.fast.screen import screen_of
from novikoff.learning.gram import GRAM_BYTES, gram_of
from novikoff.learning.margin.evidence import radius_squared
from novikoff.learning.orders import visited_rows
from novikoff.learning.predictor import Predictor
from novikoff.learning.problem import problem_of, vector_length
from novikoff.learning.recipe import Algorithm, Order, Recipe
from novikoff.learning.state import State, Stop
from novikoff.learning.walk import Log, Memory, walk

CHUNK_STEPS = 8192
CELLS_PER_REPLAY = 50_000_000
SNAPSHOT_CELLS_PER_STEP = 16_384
# Some tens of milliseconds: how long the loop runs before its caller can look at the clock.
CELLS_PER_ADVANCE = 20_000_000


class Training:
    """One classifier in training. It changes `state` in place.

    >>> rows = Rows(np.array([[3.0, 3.0], [4.0, 3.0], [1.0, 1.0]]), np.array([1.0, 1.0, -1.0]))
    >>> training = Training(rows, Recipe(), 1000, State.start(rows, Recipe()))
    >>> training.advance(), training.predictor().vector
    (<Stop.CONVERGED: 'converged'>, array([ 1.,  1., -3.]))
    >>> training.take_chunks()[0].rows
    array([0, 2, 2, 2, 0, 2, 2])
    """

    def __init__(
        self,
        rows: Rows,
        recipe: Recipe,
        max_epochs: int,
        state: State,
        chunk_steps: int | None = None,
        gram_bytes: int = GRAM_BYTES,
    ) -> None:
        if len(state.vector) != vector_length(rows, recipe):
            raise ValueError("The state belongs to rows of another shape.")
        self.state = state
        self.chunks: list[Chunk] = []
        self._rows, self._recipe, self._max_epochs = rows, recipe, max_epochs
        self._row_cells = cells_per_row(rows.features)
        self._chunk_steps = chunk_steps or steps_per_chunk(rows, recipe)
        self._problem = problem_of(rows, recipe)
        self._gram = gram_of(recipe.kernel, state.vector, gram_bytes) if recipe.is_dual else None
        count = len(rows.signs)
        sequence = np.arange(count)
        if recipe.order == Order.SHUFFLE and state.position.visits:
            sequence = visited_rows(recipe, count, state.position.closed_epochs * count, count)
        self.screen = screen_of(rows, recipe, max_epochs - state.position.closed_epochs)
        self._memory = Memory(
            state.vector,
            state.window,
            state.pocket,
            state.lag,
            sequence,
            np.empty(count),
            self.screen,
        )
        # Opened only when needed, since that copies the vector.
        self._log: Log | None = None

    def advance(self, visits: int | None = None) -> Stop | None:
        """Score about `visits` rows. Return why training is over, or None if it is not."""
        state, log = self.state, self._log or self._open_chunk()
        state.position = walk(
            self._problem,
            self._gram,
            self._memory,
            state.position,
            log,
            self._max_epochs,
            visits or max(1, CELLS_PER_ADVANCE // self._cells_per_visit()),
        )
        if state.position.updates - log.steps_before == self._chunk_steps:
            self._close_chunk()
        return state.position.stop(self._max_epochs)

    def take_chunks(self) -> list[Chunk]:
        """Hand over the log of everything since the last call."""
        self._close_chunk()
        chunks, self.chunks = self.chunks, []
        return chunks

    def predictor(self) -> Predictor:
        return predictor_of(self.state, self._rows, self._recipe)

    def _cells_per_visit(self) -> int:
        cells = self._row_cells + 8
        if len(self.screen.sketch.units):
            return cells // 4
        if self._gram is None:
            return cells
        # The support grows meanwhile.
        return cells * min(len(self._rows.signs), int(self._gram.size[0]) + 1000)

    def _open_chunk(self) -> Log:
        position = self.state.position
        self._start, self._carried = self.state.vector.copy(), position.epoch_updates
        self._log = Log(
            np.empty(self._chunk_steps, np.int64),
            # Only the carried epoch and the clean one can close without a step in the chunk.
            np.empty(self._chunk_steps + 2, np.int64),
            position.updates,
            position.closed_epochs,
        )
        return self._log

    def _close_chunk(self) -> None:
        log, position = self._log, self.state.position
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
                    rows=log.rows[: steps if self._recipe.logs_rows else 0].copy(),
                    epoch_updates=log.epoch_updates[:epochs].copy(),
                    n_rows=len(self._rows.signs),
                    row_cells=self._row_cells,
                )
            )
            self._log = None


def predictor_of(state: State, rows: Rows, recipe: Recipe) -> Predictor:
    """Give what a run predicts with if it ends at `state`."""
    count = len(rows.signs)
    vector = state.predicting_vector(count)
    if recipe.is_dual:
        return Predictor.dual(vector, recipe.kernel, np.arange(count), rows.features)
    return Predictor(vector)


def steps_per_chunk(rows: Rows, recipe: Recipe) -> int:
    """Spread a chunk's one vector over many steps, but keep the replay of any step short."""
    length = vector_length(rows, recipe)
    step_cells = 1 if recipe.is_dual else cells_per_row(rows.features)
    if recipe.algorithm == Algorithm.BATCH:
        step_cells *= len(rows.signs)
    steps = min(max(CHUNK_STEPS, 8 * length), CELLS_PER_REPLAY // step_cells)
    return max(1, steps, length // SNAPSHOT_CELLS_PER_STEP)


def default_learning_rate(algorithm: Algorithm, features: Features, fit_bias: bool) -> float:
    """Give 1, or for ADALINE 1/(2R²), at which no step overshoots its row.

    >>> 1 / default_learning_rate(Algorithm.ADALINE, np.array([[4.0, 3.0]]), fit_bias=True)
    52.0
    """
    if algorithm != Algorithm.ADALINE:
        return 1.0
    square = radius_squared(features) + fit_bias
    if not square:
        return 1.0
    return max(float(min(1 / (2 * square), Fraction(sys.float_info.max))), 5e-324)
