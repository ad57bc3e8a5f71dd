"""Solve for rows that come a part at a time, in a few passes, with a sample of them in memory.

The first iteration is the sample's own optimum. Each later one is a Newton step. Its gradient is
that of all rows, and its Hessian that of the sample, corrected by the steps so far (BFGS; Nocedal
and Wright, 2006, section 6.1). The primal and the dual are always those of all rows.
"""

import math
import operator
from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.solvers.curvature import Operator
from novikoff.learning.solvers.solver import NOISE, Solver

T = TypeVar("T")

_SAMPLE_TOLERANCE, _MOST_SAMPLE_STEPS = 1e-3, 50
# It remembers so many steps, or fewer if they would take more numbers than this.
_MOST_STEPS, _MOST_REMEMBERED = 30, 4_000_000
_MOST_TRIES = 8


class Stream(Protocol):
    def map(self, work: Callable[[list[Rows]], T]) -> Iterator[T]:
        """Do the work on each part, which has rows for each classifier, on several threads."""


class Pass(NamedTuple):
    """What all rows say of some vectors."""

    primal: float
    dual: float
    smooth: float
    """The objective that the steps lower. It is the primal, with any corners rounded."""
    weight: float
    """That of all rows together."""
    descent: Floats
    """Minus the gradient of `smooth`."""


class StreamingSolver(Solver):
    """Its `products` are those of the sample."""

    def __init__(self, sample: Solver, stream: Stream) -> None:
        self.products, self.vectors, self.weights = sample.products, sample.vectors, sample.weights
        self.cost = self.primal = self.dual = 0.0
        self._sample, self._stream = sample, stream
        self._last: Pass | None = None
        self._steps: list[tuple[Floats, Floats]] = []
        """Each move of the vectors, with how far it changed the gradient."""

    @abstractmethod
    def _measure(self, vectors: Floats) -> Pass: ...

    @abstractmethod
    def _direction(self, cost: float, descent: Floats) -> Floats:
        """Divide by the Hessian that the sample has at this cost, once it is `_corrected`."""

    @property
    def scores(self) -> Floats:
        return self.products.scores(self.vectors)

    def set_cost(self, cost: float) -> None:
        if self.cost:
            self._last, self._steps = None, []
        self.cost, self.dual = cost, 0.0
        self.primal = self._last.primal if self._last else math.inf

    def step(self, tolerance: float) -> bool:
        if (last := self._last) is None:
            self._solve_sample()
            self._move_to(self._sample.vectors, self._measure(self._sample.vectors))
            return True
        direction = self._direction(self.cost * last.weight / self.weights.sum(), last.descent)
        for _ in range(_MOST_TRIES):
            promised = float(np.vdot(last.descent, direction))
            found = self._measure(self.vectors + direction)
            self._remember(direction, last.descent - found.descent)
            if found.smooth <= last.smooth * (1 + NOISE) - promised / 100:
                self._move_to(self.vectors + direction, found)
                return last.smooth - found.smooth > NOISE * last.smooth
            # The least of the parabola that has these two values and the first slope.
            share = promised / 2 / (found.smooth - last.smooth + promised)
            direction = direction * (min(share, 0.5) if share > 0.02 else 0.02)
        return False

    def memory(self) -> Floats:
        if self._last is None:
            return np.zeros(0)
        *figures, descent = self._last
        return np.concatenate(
            [figures, descent, *(one for step in self._steps for one in step)], None
        )

    def recall(self, memory: Floats) -> None:
        descent, *steps = memory[4:].reshape(-1, *self.vectors.shape)
        self._last = Pass._make([*memory[:4].tolist(), descent])
        self._steps = list(zip(steps[::2], steps[1::2], strict=True))

    def _solve_sample(self) -> None:
        sample = self._sample
        sample.set_cost(self.cost)
        for _ in range(_MOST_SAMPLE_STEPS):
            has_moved = sample.step(_SAMPLE_TOLERANCE)
            if not (has_moved and sample.primal - sample.dual > _SAMPLE_TOLERANCE * sample.primal):
                break

    def _move_to(self, vectors: Floats, found: Pass) -> None:
        self.vectors, self._last = vectors, found
        self.primal, self.dual = found.primal, max(self.dual, found.dual)

    def _remember(self, move: Floats, change: Floats) -> None:
        if 0 < np.vdot(move, change) < math.inf:
            most = min(_MOST_STEPS, max(2, _MOST_REMEMBERED // (2 * move.size)))
            self._steps = [*self._steps, (move, change)][-most:]

    def _corrected(self, multiply: Operator) -> Operator:
        """Give the nearest Hessian that explains the last step, and as far as it can the others."""
        terms: list[tuple[Floats, float]] = []

        def corrected(vectors: Floats) -> Floats:
            return sum((one * (np.vdot(one, vectors) / by) for one, by in terms), multiply(vectors))

        for move, change in self._steps:
            expected = corrected(move)
            if (curvature := float(np.vdot(move, expected))) > 0:
                terms += [(expected, -curvature), (change, float(np.vdot(move, change)))]
        return corrected

    def _added_up(self, sums_of: Callable[[list[Rows]], tuple[Any, ...]]) -> tuple[Any, ...]:
        return reduce(lambda a, b: tuple(map(operator.add, a, b)), self._stream.map(sums_of))
