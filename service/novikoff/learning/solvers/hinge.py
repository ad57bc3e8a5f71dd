"""The soft margin, by Newton's method on a rounded hinge (Chapelle, 2007).

A row *falls short* by s = 1 − y·score, and its loss is c·max(0, s), where c is cost × its weight.
The corner is rounded over a width μ, so the row's slope is α = c·clip(s/μ, 0, 1), and only the rows
with 0 < s < μ have curvature. Any such α gives the true hinge's dual, Σ α − ½‖Σ αy(x, 1)‖².

The gap then has two parts. Steps close ½‖w − Σ αyx‖², and a narrower μ closes Σ (c·max(0, s) − αs).
Where the Hessian would be dear, the iterations are those of `shrinking.py`.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.compiled import compiled, unordered
from novikoff.learning.solvers import curvature, shrinking
from novikoff.learning.solvers.curvature import Operator
from novikoff.learning.solvers.products import Products, RunningSum
from novikoff.learning.solvers.solver import NOISE, Solver

# At zero weights every row falls short by 1, and so starts in the middle of the rounded part.
_FIRST_WIDTH, _LEAST_WIDTH, _NARROWING = 2.0, 1e-12, 4
# μ narrows once steps can gain less than this share of the gap that the rounding leaves.
_NEAR_BEST = 0.2
# Shrinking crawls on columns of unlike sizes. Newton's method takes over if the first iterations
# leave most of the gap, or if the most leave any and a Hessian can be factored at all.
_FIRST_SHRINKING_STEPS, _MOST_SHRINKING_STEPS = 3, 8


class HingeSolver(Solver):
    def __init__(self, products: Products, rows: list[Rows], vectors: Floats) -> None:
        super().__init__(products, rows, vectors)
        self._signs = rows[0].signs
        self._shortfalls = self.shortfalls_of(vectors)
        self._alphas, self._sum = np.zeros(products.n_rows), RunningSum(products)
        self._width = _FIRST_WIDTH if curvature.is_cheap_to_factor(products) else 0.0
        """μ, or 0 while it goes by shrinking."""
        self._steps = self._hessians = 0

    @property
    def scores(self) -> Floats:
        return (self._signs * (1 - self._shortfalls))[:, None]

    def memory(self) -> Floats:
        counts = [self._width, self._steps, self._hessians]
        return np.append(counts, [] if self._width else self._alphas)

    def recall(self, memory: Floats) -> None:
        self._width, self._steps, self._hessians = memory[0], int(memory[1]), int(memory[2])
        if not self._width:
            self._alphas = memory[3:].copy()

    def set_cost(self, cost: float) -> None:
        if self.cost:
            self._steps = 0
        self.cost, self.dual, self._ceilings = cost, 0.0, cost * self.weights
        self._promised = math.inf
        self._measure()

    def step(self, tolerance: float) -> bool:
        self._steps += 1
        if not self._width and self._is_crawling():
            self._width = _FIRST_WIDTH
            self._measure()
        has_moved = self._newton_step(tolerance) if self._width else self._shrinking_step(tolerance)
        self._stretch_if_that_is_enough(tolerance)
        return has_moved

    def _stretch_if_that_is_enough(self, tolerance: float) -> None:
        """Weights that separate the rows have no loss once they are long enough.

        At a high cost that closes a gap which steps could close only beyond their precision.
        """
        least_margin = (1 - self._shortfalls.max()) * (1 - 1e-9)
        if not 0 < least_margin < 1:
            return
        primal = _half_square(self.vectors / least_margin)
        if primal < self.primal and primal - self.dual <= tolerance * primal:
            self.vectors, self.primal = self.vectors / least_margin, primal
            self._shortfalls = 1 - (1 - self._shortfalls) / least_margin

    def _newton_step(self, tolerance: float) -> bool:
        vector = self.vectors.ravel()
        # Either overstates what more steps at this width could gain.
        to_gain = min(self._promised, _half_square(vector - self._pull))
        is_near_best = to_gain <= _NEAR_BEST * self._rounding_gap
        is_too_wide = self._rounding_gap > tolerance * self.primal / 2
        narrows = is_near_best and is_too_wide and self._width > _LEAST_WIDTH
        if narrows:
            self._width /= _NARROWING
            self._measure()

        direction = self._direction(self._pull - vector)
        moves = self._signs * self.products.scores(direction[:, None]).ravel()
        line = float(vector @ direction), float(direction @ direction)
        size = _best_size(self._shortfalls, moves, self._ceilings, self._width, *line)
        self._promised = float((self._pull - vector) @ direction) / 2
        self.vectors = (vector + size * direction)[:, None]
        self._shortfalls -= size * moves
        self._measure()
        return narrows or size * self._promised > NOISE * self.primal

    def _direction(self, descent: Floats) -> Floats:
        products = self.products
        is_curved = (self._shortfalls > 0) & (self._shortfalls < self._width)
        if curvature.can_factor(products):
            rows = np.flatnonzero(is_curved)
            bends = self._ceilings[rows] / self._width
            gram = curvature.sampled_gram(products, rows, bends, doublings=self._hessians)
            self._hessians += 1
            return curvature.inverse_of(gram, np.ones(len(descent)))(descent)
        all_bends = np.where(is_curved, self._ceilings / self._width, 0)
        return newton_direction(products, all_bends, descent[:, None]).ravel()

    def _is_crawling(self) -> bool:
        is_far = self._steps > _FIRST_SHRINKING_STEPS and self.dual < self.primal / 2
        if curvature.can_factor(self.products):
            return is_far or self._steps > _MOST_SHRINKING_STEPS
        # On wide dense rows, whose columns may all move together, conjugate gradients do worse.
        return is_far and not self.products.matrix.dense

    def _shrinking_step(self, tolerance: float) -> bool:
        vector, dual = self._pull.copy(), self.dual
        rows = shrinking.Margins(self._signs, self._ceilings, self._alphas, self._shortfalls)
        shrinking.raise_dual(self.products, rows, vector, dual, tolerance, self._steps)
        self.vectors = vector[:, None]
        self._shortfalls = self.shortfalls_of(self.vectors)
        self._measure()
        return self.dual - dual > NOISE * self.dual

    def shortfalls_of(self, vectors: Floats) -> Floats:
        return 1 - self._signs * self.products.scores(vectors).ravel()

    def _measure(self) -> None:
        loss, total, self._rounding_gap = _add_up_rows(
            self._shortfalls, self._ceilings, self._width, self._alphas
        )
        self._sum.set_shares(self._alphas * self._signs)
        self._pull, self.primal = self._sum.value.ravel(), _half_square(self.vectors) + loss
        dual = total * (1 - self.products.rounding) - self._sum.most_square / 2
        self.dual = max(self.dual, dual)


def newton_direction(
    products: Products,
    bends: Floats,
    descent: Floats,
    corrected: Callable[[Operator], Operator] = lambda multiply: multiply,
    precision: float = curvature.USUAL_PRECISION,
) -> Floats:
    """Divide by the Hessian of rows that bend so much, by conjugate gradients."""
    precondition: Operator
    if curvature.can_factor(products):
        rows = np.flatnonzero(bends)
        inverse = curvature.inverse_of(products.gram(rows, bends[rows]), np.ones(len(descent)))
        precondition = lambda side: inverse(side.ravel())[:, None]  # noqa: E731
    else:
        precondition = partial(np.multiply, 1 / (1 + products.diagonals(bends[:, None])))

    def multiply(vectors: Floats) -> Floats:
        return vectors + products.sums(bends[:, None] * products.scores(vectors))

    steps = curvature.most_steps(products)
    return curvature.conjugate_gradients(
        corrected(multiply), precondition, descent, steps, precision
    )


def _half_square(vector: Floats) -> float:
    return float(np.vdot(vector, vector)) / 2


@compiled
def _add_up_rows(
    shortfalls: Floats, ceilings: Floats, width: float, alphas: Floats
) -> tuple[float, float, float]:
    """Set α, if the hinge is rounded. Give the loss, Σ α and the gap of the rounding."""
    if width:
        for row in range(len(alphas)):
            alphas[row] = ceilings[row] * min(max(shortfalls[row] / width, 0.0), 1.0)
    return _sums(shortfalls, ceilings, alphas)


@unordered
def _sums(shortfalls: Floats, ceilings: Floats, alphas: Floats) -> tuple[float, float, float]:
    loss = total = gap = 0.0
    for row in range(len(alphas)):
        own = ceilings[row] * max(shortfalls[row], 0.0)
        loss, gap = loss + own, gap + (own - alphas[row] * shortfalls[row])
        total += alphas[row]
    return loss, total, gap


@compiled
def _best_size(
    shortfalls: Floats, moves: Floats, ceilings: Floats, width: float, along: float, square: float
) -> float:
    """Find where the slope along a direction is 0, by Newton's method within a bracket.

    `along` is w·direction, and `square` is ‖direction‖².
    """
    size, low, high = 1.0, 0.0, math.inf
    for _ in range(100):
        pull, bend = _pull_and_bend(shortfalls, moves, ceilings, width, size)
        slope = along + size * square - pull
        low, high = (size, high) if slope < 0 else (low, size)
        better = size - slope / (square + bend)
        if not abs(better - size) > 1e-4 * size:
            return better if low <= better <= high else size
        size = better if low < better < high else (low + high) / 2
    return low


@unordered
def _pull_and_bend(
    shortfalls: Floats, moves: Floats, ceilings: Floats, width: float, size: float
) -> tuple[float, float]:
    pull = bend = 0.0
    for row in range(len(moves)):
        short, weighted = shortfalls[row] - size * moves[row], ceilings[row] * moves[row]
        inside = min(max(short, 0.0), width)
        pull += weighted * inside
        bend += weighted * moves[row] if inside == short else 0.0
    return pull / width, bend / width
