"""Train to the end and read the trace back, as the layers above the mathematics do."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from novikoff.learning.arrays import Rows
from novikoff.learning.loop.checkpoint import Checkpoint, Stop
from novikoff.learning.loop.chunk import Chunk
from novikoff.learning.loop.training import Training
from novikoff.learning.params import Params
from novikoff.learning.predictor import Predictor
from novikoff.learning.rules import rule_of, with_defaults
from novikoff.learning.rules.gram import GRAM_BYTES
from novikoff.learning.trace.replay import CELLS_PER_PIECE, replay
from tests.learning.plain_loop import Step


class Run(NamedTuple):
    rows: Rows
    params: Params
    stop: Stop
    state: Checkpoint
    chunks: list[Chunk]
    predictor: Predictor
    screened: int
    """How many visits the screen settled without the plain sum."""

    def source(self, numbers):
        """Hand over only the rows asked for, and in another order than the dataset's."""
        kept, places = np.unique(-numbers, return_inverse=True)
        return self.rows.at(-kept), places

    def pieces(self, cells=CELLS_PER_PIECE, columns=None):
        for chunk in self.chunks:
            wanted = np.arange(chunk.steps_before + 1, chunk.last_step + 1)
            yield from replay(chunk, wanted, self.params, self.source, columns, cells)

    def trace(self, cells=CELLS_PER_PIECE):
        """List the steps. Those of the dual form have α·y for every row as their weights."""
        trace = []
        for _, epochs, rows, scores, states in self.pieces(cells):
            weights = states.weights()
            if rule_of(self.params).is_dual:
                weights = np.zeros((len(states), len(self.rows.signs)))
                for shares, (members, alphas) in zip(weights, states.alphas(), strict=True):
                    shares[members] = alphas * self.rows.signs[members]
            columns = epochs, rows, scores, weights, states.biases
            trace += map(Step, *(column.tolist() for column in columns))
        return trace

    def epoch_updates(self):
        return [count for chunk in self.chunks for count in chunk.epoch_updates.tolist()]


def train(
    rows, params, max_epochs=1000, chunk_steps=None, pauses=(), state=None, gram_bytes=GRAM_BYTES
):
    """After each number of visits in `pauses`, start anew from the state's stored form."""
    params = with_defaults(replace(params, max_epochs=max_epochs))
    state = state or Checkpoint.start(rows, params)
    chunks, stop, pauses, screened = [], None, iter(pauses), 0
    while stop is None:
        state = Checkpoint.from_dict(state.to_dict())
        training = Training(rows, params, state, chunk_steps, gram_bytes)
        visits = next(pauses, None)
        stop = training.advance(visits)
        while stop is None and visits is None:
            stop = training.advance()
        chunks += [Chunk.from_dict(chunk.to_dict()) for chunk in training.take_chunks()]
        screened += int(training.screen.settled[0])
    predictor = Predictor.from_dict(training.predictor().to_dict())
    return Run(rows, params, stop, state, chunks, predictor, screened)


def run(rows, learning_rate=1.0, fit_bias=True, max_epochs=1000, chunk_steps=None, pauses=()):
    """Train the plain perceptron."""
    params = Params(learning_rate=learning_rate, fit_bias=fit_bias)
    return train(rows, params, max_epochs, chunk_steps, pauses)


def sparse(rows):
    return rows._replace(features=csr_array(rows.features))


def bits(value):
    """Spell out every bit, since == takes -0.0 for 0.0."""
    return repr(value.tolist() if isinstance(value, np.ndarray) else value)


def assert_same_run(one, other):
    assert (one.stop, one.state.position) == (other.stop, other.state.position)
    assert bits(one.state.vector) == bits(other.state.vector)
    assert bits(one.predictor.coefficients) == bits(other.predictor.coefficients)
    assert bits(one.trace()) == bits(other.trace())
    assert one.epoch_updates() == other.epoch_updates()
