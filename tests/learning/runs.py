"""Train to the end and read the trace back, as the layers above the mathematics do."""

import copy
from typing import NamedTuple

import numpy as np

from novikoff.learning.arrays import Rows
from novikoff.learning.chunk import Chunk
from novikoff.learning.perceptron import Rule
from novikoff.learning.replay import CELLS_PER_PIECE, replay
from novikoff.learning.training import CHUNK_STEPS, State, Stop, Training
from tests.learning.plain_loop import Step


class Run(NamedTuple):
    rows: Rows
    rule: Rule
    stop: Stop
    state: State
    chunks: list[Chunk]

    def source(self, numbers):
        """Hand over only the rows asked for, and in another order than the dataset's."""
        kept, places = np.unique(-numbers, return_inverse=True)
        return Rows(self.rows.features[-kept], self.rows.signs[-kept]), places

    def trace(self, cells=CELLS_PER_PIECE):
        trace = []
        for chunk in self.chunks:
            wanted = np.arange(chunk.steps_before + 1, chunk.last_step + 1)
            for steps, scores, vectors in replay(chunk, wanted, self.rule, self.source, cells):
                columns = chunk.epochs_of(steps), chunk.rows_of(steps), scores
                columns += vectors[:, :-1], vectors[:, -1]
                trace += map(Step, *(column.tolist() for column in columns))
        return trace

    def epoch_updates(self):
        return [count for chunk in self.chunks for count in chunk.epoch_updates.tolist()]


def run(
    rows, learning_rate=1.0, fit_bias=True, max_epochs=1000, chunk_steps=CHUNK_STEPS, pauses=()
):
    """After each number of visits in `pauses`, start anew from a copy of the state."""
    rule, state = Rule(learning_rate, fit_bias), State.at_zero(rows.features.shape[1])
    chunks, stop, pauses = [], None, iter(pauses)
    while stop is None:
        training = Training(rows, rule, max_epochs, copy.deepcopy(state), chunk_steps)
        visits = next(pauses, None)
        stop = training.advance(visits)
        while stop is None and visits is None:
            stop = training.advance()
        chunks += training.take_chunks()
        state = training.state
    return Run(rows, rule, stop, state, chunks)


def bits(value):
    """Spell out every bit, since == takes -0.0 for 0.0."""
    return repr(value.tolist() if isinstance(value, np.ndarray) else value)
