"""Compile what most requests need before the first one comes."""

from functools import cache

import numpy as np

from novikoff.learning.arrays import Rows
from novikoff.learning.loss import loss_of
from novikoff.learning.recipe import Algorithm, Kernel, KernelType, Recipe
from novikoff.learning.replay import replay
from novikoff.learning.state import State
from novikoff.learning.training import Training


@cache
def warm_up(algorithm: Algorithm = Algorithm.PERCEPTRON) -> None:
    """Train, replay and predict once. All rules but the dual form share their code."""
    kernel = Kernel(KernelType.RBF) if algorithm == Algorithm.DUAL else Kernel()
    rows, recipe = Rows(np.eye(2), np.array([1.0, -1.0])), Recipe(algorithm, kernel=kernel)
    training = Training(rows, recipe, 1, State.start(rows, recipe))
    training.advance()
    for chunk in training.take_chunks():
        for piece in replay(chunk, chunk.closing_steps, recipe, lambda numbers: (rows, numbers)):
            loss_of(piece.states.predictor(0), rows)
