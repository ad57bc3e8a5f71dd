"""What each loss adds up over a part of the rows, and makes of the sums of all parts.

The hinge is rounded as in `hinge.py`, at first over μ = 2·√tolerance at most. μ narrows whenever
the rounding makes up most of the gap.
"""

import math
import sys
from typing import Any, NamedTuple

import numpy as np

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.solvers import hinge, log_loss
from novikoff.learning.solvers.logistic_regression import LogisticSolver
from novikoff.learning.solvers.products import Products
from novikoff.learning.solvers.solver import Solver, weights_of
from novikoff.learning.solvers.streaming import Pass, Stream, StreamingSolver
from novikoff.learning.solvers.table_products import products_of

# Conjugate gradients on the sample cost little beside a pass, so they go on to this precision.
_PRECISION = 0.02
# So many rows make the hinge nearly smooth, so its corner need be rounded only a little.
_FIRST_WIDTH, _LEAST_WIDTH, _NARROWING = 0.2, 1e-9, 3
# The sample's Hessian is taken over a width that holds so many of its rows for each feature.
_ROWS_PER_FEATURE, _WIDEST = 30, 1.0


class _Sums(NamedTuple):
    """Those of two parts add up to those of both. All are for a cost of 1."""

    n_parts: int
    n_rows: int
    weight: float
    loss: float
    pulls: Floats
    """Minus the loss's gradient, for the rows of each label."""
    sizes: Floats
    errors: Floats
    """These two bound the sizes of the parts' pulls, and what rounding has done to them."""
    more: Floats
    """What else the loss needs."""

    @classmethod
    def of_part(
        cls, products: Products, rows: Rows, loss: float, pulls: Floats, lengths: Any, more: Floats
    ) -> "_Sums":
        sizes, errors = np.abs(pulls).sum(axis=0), products.errors(lengths)
        return cls(1, len(rows.signs), weights_of(rows).sum(), loss, pulls, sizes, errors, more)

    @property
    def all_errors(self) -> Floats:
        return self.errors + self.sizes * (self.n_parts + len(self.pulls)) * sys.float_info.epsilon

    @property
    def rounding(self) -> float:
        return (self.n_rows + 16) * sys.float_info.epsilon


class StreamingLogistic(StreamingSolver):
    _sample: LogisticSolver

    def _measure(self, vectors: Floats) -> Pass:
        fit_bias, cost = self.products.fit_bias, self.cost

        def sums_of(rows: list[Rows]) -> _Sums:
            products = products_of(rows[0].features, fit_bias)
            loss = log_loss.loss_of(products.scores(vectors), rows)
            pulls, entropies, lengths = loss.sums_by_label(products)
            has_rows = np.resize([one.signs.max() > 0 for one in rows], len(entropies))
            more = np.array([entropies, has_rows])
            return _Sums.of_part(products, rows[0], loss.value, pulls, lengths, more)

        sums = _Sums(*self._added_up(sums_of))
        entropies, has_rows = sums.more
        keeps = log_loss.keeps_of(sums.pulls[:, -1], np.flatnonzero(has_rows))
        square = self.products.square_within(np.tensordot(keeps, sums.pulls, 1), sums.all_errors)
        dual = cost * (keeps @ entropies * (1 - sums.rounding) - cost * square / 2)
        penalized = self._sample.penalty * vectors
        primal = float(np.vdot(vectors, penalized)) / 2 + cost * sums.loss
        return Pass(primal, dual, primal, sums.weight, cost * sums.pulls.sum(axis=0) - penalized)

    def _direction(self, cost: float, descent: Floats) -> Floats:
        self._sample.move_to(self.vectors, cost)
        return self._sample.direction(descent, self._corrected, _PRECISION)


class StreamingHinge(StreamingSolver):
    """The hinge is rounded as in `hinge.py`, whose α give the dual."""

    def __init__(self, sample: Solver, stream: Stream) -> None:
        super().__init__(sample, stream)
        self._width = _FIRST_WIDTH

    def memory(self) -> Floats:
        return np.append(super().memory(), self._width) if self._last else np.zeros(0)

    def recall(self, memory: Floats) -> None:
        super().recall(memory[:-1])
        self._width = float(memory[-1])

    def step(self, tolerance: float) -> bool:
        if (last := self._last) is None:
            self._width = max(_LEAST_WIDTH, min(_FIRST_WIDTH, 2 * math.sqrt(tolerance)))
            return super().step(tolerance)
        of_steps = float(np.vdot(last.descent, last.descent)) / 2
        of_rounding = last.primal - last.dual - of_steps
        if of_rounding > max(of_steps, tolerance * last.primal / 2) and self._width > _LEAST_WIDTH:
            self._width, self._steps = self._width / _NARROWING, []
            self._move_to(self.vectors, self._measure(self.vectors))
            return True
        return super().step(tolerance)

    def _measure(self, vectors: Floats) -> Pass:
        fit_bias, cost, width = self.products.fit_bias, self.cost, self._width

        def sums_of(rows: list[Rows]) -> _Sums:
            products, signs = Products(rows[0].features, fit_bias), rows[0].signs
            short, weights = 1 - signs * products.scores(vectors).ravel(), weights_of(rows[0])
            shares = (short / width).clip(0, 1)
            alphas = weights * shares
            more = np.array([alphas.sum(), alphas @ (short - width * shares / 2)])
            pulls, loss = products.sums((alphas * signs)[:, None])[None], weights @ short.clip(0)
            return _Sums.of_part(products, rows[0], loss, pulls, np.linalg.norm(alphas), more)

        sums = _Sums(*self._added_up(sums_of))
        (total, rounded), (pull,) = sums.more, sums.pulls
        square = self.products.square_within(pull, sums.all_errors)
        dual = cost * (total * (1 - sums.rounding) - cost * square / 2)
        primal, smooth = np.vdot(vectors, vectors) / 2 + cost * np.array([sums.loss, rounded])
        return Pass(float(primal), dual, float(smooth), sums.weight, cost * pull - vectors)

    def _direction(self, cost: float, descent: Floats) -> Floats:
        products, sample = self.products, self._sample
        assert isinstance(sample, hinge.HingeSolver)
        distances = np.abs(sample.shortfalls_of(self.vectors) - self._width / 2)
        count = min(len(distances) - 1, _ROWS_PER_FEATURE * products.length)
        width = max(self._width, min(_WIDEST, 2 * np.partition(distances, count)[count]))
        bends = np.where(distances < width / 2, cost * self.weights / width, 0)
        return hinge.newton_direction(products, bends, descent, self._corrected, _PRECISION)
