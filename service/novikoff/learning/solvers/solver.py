"""What every solver does."""

from abc import ABC, abstractmethod

import numpy as np

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.solvers.products import Products

# A change of less than this share of the objective may be only rounding.
NOISE = 1e-13


def weights_of(rows: Rows) -> Floats:
    return np.ones(len(rows.signs)) if rows.multipliers is None else rows.multipliers


class Solver(ABC):
    """`vectors` has a column for each classifier, with the bias last. A step makes a new array."""

    def __init__(self, products: Products, rows: list[Rows], vectors: Floats) -> None:
        self.products, self.vectors = products, vectors
        self.weights = weights_of(rows[0])
        self.cost = self.primal = self.dual = 0.0

    @property
    @abstractmethod
    def scores(self) -> Floats:
        """Rows × classifiers."""

    @abstractmethod
    def set_cost(self, cost: float) -> None:
        """Take this cost, and work out `primal` and `dual`. Costs may only rise."""

    @abstractmethod
    def step(self, tolerance: float) -> bool:
        """Make an iteration, and say whether it changed more than rounding would."""

    def memory(self) -> Floats:
        """Give what it needs beside its vectors to go on after a pause."""
        return np.zeros(0)

    def recall(self, memory: Floats) -> None:  # noqa: B027  # Most need nothing.
        """Take up what `memory` gave, before the cost is set."""
