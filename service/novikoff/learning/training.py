"""The driver: walks the rows epoch by epoch, logs each step, and can pause at any row."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np

from novikoff.learning import cycle
from novikoff.learning.arrays import Floats, Integers, Rows
from novikoff.learning.chunk import Chunk
from novikoff.learning.compiled import compiled
from novikoff.learning.perceptron import Rule, is_mistake, update, update_overflows
from novikoff.learning.scores import score

CHUNK_STEPS = 8192
# Some tens of milliseconds: how long the loop runs before its caller can look at the clock.
CELLS_PER_ADVANCE = 20_000_000


class Stop(StrEnum):
    CONVERGED = "converged"
    CYCLE = "cycle"
    MAX_EPOCHS = "max_epochs"
    MAX_SECONDS = "max_seconds"
    DIVERGED = "diverged"
    CANCELLED = "cancelled"


_PAUSED, _CONVERGED, _CYCLE, _MAX_EPOCHS, _DIVERGED = range(5)
_STOPS = (None, Stop.CONVERGED, Stop.CYCLE, Stop.MAX_EPOCHS, Stop.DIVERGED)


class Position(NamedTuple):
    updates: int = 0
    closed_epochs: int = 0
    next_row: int = 0
    epoch_updates: int = 0
    """Updates so far in the open epoch."""
    period: int = 0
    """The length in epochs of the cycle, once one is found."""

    @property
    def epochs(self) -> int:
        """Count the open epoch too once it has a step, so that every step is in some epoch."""
        return self.closed_epochs + (self.epoch_updates > 0)


@dataclass
class State:
    """All that is needed to go on as if never interrupted."""

    vector: Floats
    window: cycle.Window
    position: Position

    @classmethod
    def at_zero(cls, width: int) -> Self:
        vector = np.zeros(width + 1)
        return cls(vector, cycle.new_window(vector), Position())


class _Log(NamedTuple):
    rows: Integers
    epoch_updates: Integers
    steps_before: int
    epochs_before: int


class Training:
    """One classifier in training.

    >>> rows = Rows(np.array([[3.0, 3.0], [4.0, 3.0], [1.0, 1.0]]), np.array([1.0, 1.0, -1.0]))
    >>> training = Training(rows, Rule(1.0, True), 1000, State.at_zero(2))
    >>> training.advance(), training.state.vector
    (<Stop.CONVERGED: 'converged'>, array([ 1.,  1., -3.]))
    >>> training.take_chunks()[0].rows
    array([0, 2, 2, 2, 0, 2, 2])
    """

    def __init__(
        self, rows: Rows, rule: Rule, max_epochs: int, state: State, chunk_steps: int = CHUNK_STEPS
    ) -> None:
        self.state = state
        self.chunks: list[Chunk] = []
        self._rows, self._rule, self._max_epochs = rows, rule, max_epochs
        # Each chunk holds a whole vector, so wide data gets longer chunks.
        self._chunk_steps = max(chunk_steps, chunk_steps * len(state.vector) // 1024)
        self._open_chunk()

    def advance(self, visits: int | None = None) -> Stop | None:
        """Visit up to `visits` rows. Return why training is over, or None if it is not."""
        state = self.state
        visits = visits or max(1, CELLS_PER_ADVANCE // (len(state.vector) + 8))
        outcome, state.position = _walk(
            self._rows,
            self._rule,
            self._max_epochs,
            (state.vector, state.window, state.position),
            self._log,
            visits,
        )
        if state.position.updates - self._log.steps_before == self._chunk_steps:
            self._close_chunk()
        return _STOPS[outcome]

    def take_chunks(self) -> list[Chunk]:
        """Hand over the log of everything since the last call."""
        self._close_chunk()
        chunks, self.chunks = self.chunks, []
        return chunks

    def _open_chunk(self) -> None:
        position = self.state.position
        self._start, self._carried = self.state.vector.copy(), position.epoch_updates
        self._log = _Log(
            np.empty(self._chunk_steps, np.int64),
            # Only the carried epoch and the clean one can close without a step in the chunk.
            np.empty(self._chunk_steps + 2, np.int64),
            position.updates,
            position.closed_epochs,
        )

    def _close_chunk(self) -> None:
        log, position = self._log, self.state.position
        steps = position.updates - log.steps_before
        epochs = position.closed_epochs - log.epochs_before
        if steps or epochs:
            self.chunks.append(
                Chunk(
                    self._start,
                    log.steps_before,
                    log.epochs_before,
                    self._carried,
                    log.rows[:steps],
                    log.epoch_updates[:epochs],
                )
            )
            self._open_chunk()


@compiled
def _walk(
    rows: Rows,
    rule: Rule,
    max_epochs: int,
    state: tuple[Floats, cycle.Window, Position],
    log: _Log,
    visits: int,
) -> tuple[int, Position]:
    vector, window, (updates, epochs, row, epoch_updates, period) = state
    features, signs = rows
    log_full = log.steps_before + len(log.rows)
    outcome = _PAUSED
    while outcome == _PAUSED and visits > 0 and updates < log_full:
        x, y = features[row], signs[row]
        scored = score(vector, x)
        mistake = is_mistake(y, scored)
        if not math.isfinite(scored) or (mistake and update_overflows(rule, vector, x, y)):
            outcome = _DIVERGED
            break
        if mistake:
            update(rule, vector, x, y)
            log.rows[updates - log.steps_before] = row
            updates += 1
            epoch_updates += 1
        visits -= 1
        row += 1

        if row == len(signs):
            log.epoch_updates[epochs - log.epochs_before] = epoch_updates
            epochs += 1
            if epoch_updates == 0:
                outcome = _CONVERGED
            else:
                period = cycle.remember(window, epochs, vector)
                if period:
                    outcome = _CYCLE
                elif epochs >= max_epochs:
                    outcome = _MAX_EPOCHS
            row = epoch_updates = 0
    return outcome, Position(updates, epochs, row, epoch_updates, period)
