"""Compile what most requests need before the first one comes."""

import numpy as np

from novikoff.learning.arrays import Rows
from novikoff.learning.loss import loss_of
from novikoff.learning.recipe import Recipe
from novikoff.learning.replay import replay
from novikoff.learning.state import State
from novikoff.learning.training import Training


def warm_up() -> None:
    """Train, replay and predict once. Kernels compile when first used."""
    rows, recipe = Rows(np.eye(2), np.array([1.0, -1.0])), Recipe()
    training = Training(rows, recipe, 1, State.start(rows, recipe))
    training.advance()
    for chunk in training.take_chunks():
        for piece in replay(chunk, chunk.closing_steps, recipe, lambda numbers: (rows, numbers)):
            loss_of(piece.states.predictor(0), rows)
