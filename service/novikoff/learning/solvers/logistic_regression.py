"""Logistic regression, by Newton's method with a backtracking line search (Lin and others, 2008).

It minimizes ½‖w‖² + cost · Σ weight · log loss, in which the bias is not penalized.

One classifier gives the sigmoid of its score, and several the softmax of theirs. Each iteration is
a Newton step, halved until it lowers the primal enough. Its direction comes from a factored Hessian
or from conjugate gradients (`curvature.py`). A Hessian may be that of a sample, but the gap is
always that of all rows. `log_loss.py` derives the dual.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.solvers import curvature
from novikoff.learning.solvers.curvature import Operator
from novikoff.learning.solvers.log_loss import ManyLabels, TwoLabels
from novikoff.learning.solvers.products import Products
from novikoff.learning.solvers.solver import NOISE, Solver

# A Hessian serves until the scores have moved this far on average, or a short step leaves more than
# this share of what there was to gain. In that case the next has twice the rows.
_STALE_SCORE, _SLOW_PROGRESS = 0.1, 0.02
# The best bias of a label that has no row is −∞.
_NO_ROW_BIAS = -40.0
_HALVINGS = 60
# A bias has no penalty, and far out no curvature either, so its step is held to about this.
_LONGEST_BIAS_STEP = 10


class LogisticSolver(Solver):
    def __init__(self, products: Products, rows: list[Rows], vectors: Floats) -> None:
        super().__init__(products, rows, vectors)
        self._signs = rows[0].signs
        if len(rows) > 1:
            self._labels = np.argmax([one.signs for one in rows], axis=0)
        self.penalty = np.ones((products.length, 1))
        if products.fit_bias:
            self.penalty[-1] = 0
        self._start_from(vectors.copy())
        self._grams: list[Floats] = []
        self._gram_scores: Floats | None = None
        """Those at which the `_grams` were made."""
        self._doublings = 1

    def _start_from(self, vectors: Floats) -> None:
        products, count = self.products, vectors.shape[1]
        if count > 1:
            # Moving all classifiers alike changes no probability, and their mean is best at 0.
            vectors -= vectors.mean(axis=1, keepdims=True)
        if count > 1 and products.fit_bias:
            vectors[-1, np.bincount(self._labels, minlength=count) == 0] = _NO_ROW_BIAS
        self.vectors, self._loss = vectors, self._loss_at(products.scores(vectors))
        self._slopes = self._loss.slopes(products)

    @property
    def scores(self) -> Floats:
        return self._loss.scores

    def memory(self) -> Floats:
        return np.array([float(self._doublings)])

    def recall(self, memory: Floats) -> None:
        self._doublings = int(memory[0])

    def set_cost(self, cost: float) -> None:
        self.cost, self.dual, self._promised = cost, 0.0, np.inf
        self._measure()
        at_zero = cost * self.weights.sum() * np.log(max(2, self.vectors.shape[1]))
        if not self.primal <= 2 * at_zero:
            # So far out, every probability may be 0 or 1, which leaves no curvature to go by.
            self._start_from(np.zeros_like(self.vectors))
            self._measure()

    def step(self, tolerance: float) -> bool:
        descent = self.cost * self._slopes.pull - self.penalty * self.vectors
        direction = self.direction(descent)
        moves, promised = self.products.scores(direction), float(np.vdot(descent, direction))
        before, size = self.primal, 1.0
        for _ in range(_HALVINGS):
            vectors = self.vectors + size * direction
            loss = self._loss_at(self.scores + size * moves)
            if self._primal(vectors, loss.value) <= before * (1 + NOISE) - size * promised / 100:
                self.vectors, self._loss, self._slopes = vectors, loss, loss.slopes(self.products)
                break
            size /= 2
        is_slow, self._promised = promised > _SLOW_PROGRESS * self._promised, promised
        if is_slow and size * np.abs(moves).mean() < _STALE_SCORE:
            self._gram_scores, self._doublings = None, self._doublings + 1
        self._measure()
        if not np.isfinite(promised):
            self.primal = np.inf
        return before - self.primal > NOISE * before

    def move_to(self, vectors: Floats, cost: float) -> None:
        """Get ready to give a `direction` from there, for a solver whose sample this has."""
        self.vectors, self.cost = vectors, cost
        self._loss = self._loss_at(self.products.scores(vectors))

    def direction(
        self,
        descent: Floats,
        corrected: Callable[[Operator], Operator] | None = None,
        precision: float = curvature.USUAL_PRECISION,
    ) -> Floats:
        """Divide by the Hessian, or by what `corrected` makes of it."""
        products, count = self.products, descent.shape[1]
        damping = np.tile(self.penalty, count)
        bias_curvatures = self.cost * self._loss.curvatures.sum(axis=0)
        damping[-1] += np.maximum(0, np.abs(descent[-1]) / _LONGEST_BIAS_STEP - bias_curvatures)
        solve, is_enough = self._preconditioner(damping)
        if is_enough and not corrected:
            return solve(descent)

        def multiply(vectors: Floats) -> Floats:
            curved = products.sums(self._loss.curved(products.scores(vectors)))
            moved: Floats = self.cost * curved + damping * vectors
            return moved

        def precondition(side: Floats) -> Floats:
            eased = solve(side)
            return eased if count == 1 else eased - eased.mean(axis=1, keepdims=True)

        hessian = corrected(multiply) if corrected else multiply
        return self._solved(hessian, precondition, descent, precision)

    def _solved(
        self, multiply: Operator, precondition: Operator, descent: Floats, precision: float
    ) -> Floats:
        steps = curvature.most_steps(self.products, descent.shape[1])
        return curvature.conjugate_gradients(multiply, precondition, descent, steps, precision)

    def _preconditioner(self, damping: Floats) -> tuple[Operator, bool]:
        """Give what divides by roughly the Hessian, and say whether a step needs no more."""
        products, count = self.products, damping.shape[1]
        if curvature.is_cheap_to_factor(products, count):
            return self._by_hessians(damping), count == 1
        diagonals = self.cost * products.diagonals(self._loss.curvatures) + damping
        return partial(np.multiply, 1 / np.maximum(diagonals, np.finfo(np.float64).tiny)), False

    def _is_stale(self) -> bool:
        made_at = self._gram_scores
        return made_at is None or bool(np.abs(self.scores - made_at).mean() > _STALE_SCORE)

    def _by_hessians(self, damping: Floats) -> Operator:
        """Give what divides each classifier's column by its own Hessian."""
        products = self.products
        if self._is_stale():
            rows, each = np.arange(products.n_rows), self._loss.curvatures.T
            self._grams = [
                curvature.sampled_gram(products, rows, one, self._doublings) for one in each
            ]
            self._gram_scores = self.scores
        each_one = zip(self._grams, damping.T, strict=True)
        inverses = [curvature.inverse_of(self.cost * gram, own) for gram, own in each_one]
        return lambda side: np.column_stack([one(side[:, at]) for at, one in enumerate(inverses)])

    def _loss_at(self, scores: Floats) -> TwoLabels | ManyLabels:
        if scores.shape[1] == 1:
            return TwoLabels(scores, self._signs, self.weights)
        return ManyLabels(scores, self._labels, self.weights)

    def _primal(self, vectors: Floats, loss: float) -> float:
        return float(np.vdot(vectors, self.penalty * vectors)) / 2 + self.cost * loss

    def _measure(self) -> None:
        _, entropy, square = self._slopes
        dual = self.cost * (entropy * (1 - self.products.rounding) - self.cost * square / 2)
        self.primal, self.dual = self._primal(self.vectors, self._loss.value), max(self.dual, dual)
