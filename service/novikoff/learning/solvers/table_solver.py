"""Logistic regression on tables, where some weights may have to stay at 0 or above.

It multiplies the weights out into the tables' entries, so its passes never see the features. It
takes conjugate gradients, with the Hessian of a sample as their preconditioner. The weights of a
monotone curve must not be negative, so the dual counts only the positive part of their sums.
"""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.solvers.curvature import Operator
from novikoff.learning.solvers.logistic_regression import LogisticSolver
from novikoff.learning.solvers.table_products import Hessian, TableProducts

# A Hessian is of so many rows or one in so many, doubled. Conjugate gradients make up for the rest.
_HESSIAN_ROWS, _HESSIAN_SHARE = 2500, 40
_MOST_DOUBLINGS = 5
# It serves until the scores of the rows in doubt have moved this far on average.
_STALE_SCORE = 0.6


class TableSolver(LogisticSolver):
    products: TableProducts

    def __init__(self, products: TableProducts, rows: list[Rows], vectors: Floats) -> None:
        super().__init__(products, rows, vectors)
        self._one_way = np.flatnonzero(products.tables.is_one_way)
        self._hessians: list[Hessian] = []
        self._inverses: list[Operator] = []

    def set_cost(self, cost: float) -> None:
        self._inverses = []
        super().set_cost(cost)

    def move_to(self, vectors: Floats, cost: float) -> None:
        if cost != self.cost:
            self._gram_scores, self._doublings = None, _MOST_DOUBLINGS - 1
        super().move_to(vectors, cost)

    def _is_stale(self) -> bool:
        if self._gram_scores is None:
            return True
        curvatures = self._loss.curvatures
        moved = np.vdot(curvatures, np.abs(self.scores - self._gram_scores))
        return bool(moved > _STALE_SCORE * curvatures.sum())

    def _preconditioner(self, damping: Floats) -> tuple[Operator, bool]:
        if self._is_stale():
            rows = max(_HESSIAN_ROWS, self.products.n_rows // _HESSIAN_SHARE)
            rows, each = rows << min(self._doublings, _MOST_DOUBLINGS), damping.shape[1]
            self._hessians = [
                self.products.hessian(one, rows, each) for one in self._loss.curvatures.T.copy()
            ]
            self._gram_scores, self._inverses = self.scores, []
        if not self._inverses:
            each_one = zip(self._hessians, damping.T, strict=True)
            self._inverses = [one.inverse(self.cost, own) for one, own in each_one]
        inverses = self._inverses
        return lambda side: np.hstack([one(side[:, [k]]) for k, one in enumerate(inverses)]), False

    def _solved(
        self, multiply: Operator, precondition: Operator, descent: Floats, precision: float
    ) -> Floats:
        """Keep to the bounds. Those that bind follow from the preconditioner's own quadratic."""
        places, weights = self._one_way, self.vectors[self._one_way]
        if not len(places):
            return super()._solved(multiply, precondition, descent, precision)
        units = np.zeros((len(descent), len(places)))
        units[places, np.arange(len(places))] = 1
        pushes, direction = self._inverses[0](units), precondition(descent)
        factor = np.linalg.cholesky(_steadied(pushes[places])).T
        short = -(weights + direction[places]).ravel()
        forces = nnls(factor, solve_triangular(factor.T, short, lower=True), maxiter=10**5)[0]
        direction += pushes @ forces[:, None]
        held, pushes = places[forces > 0], pushes[:, forces > 0]
        direction[places] = np.maximum(direction[places], -weights)
        direction[held] = -self.vectors[held]
        release = pushes @ np.linalg.inv(_steadied(pushes[held]))

        def on_the_bounds(side: Floats) -> Floats:
            eased = precondition(side)
            eased -= release @ eased[held]
            eased[held] = 0
            return eased

        left = descent - multiply(direction)
        better = direction + super()._solved(multiply, on_the_bounds, left, precision)
        # Go towards the better direction as far as the other bounds allow.
        room, taken = weights + direction[places], (direction - better)[places]
        share = (room[taken > room] / taken[taken > room]).min(initial=1)
        better = direction + share * (better - direction)
        better[places] = np.maximum(better[places], -weights)
        return better if np.vdot(better, descent) > 0 else direction


def _steadied(matrix: Floats) -> Floats:
    steadied: Floats = matrix + np.diag(matrix.diagonal() * 1e-12)
    return steadied
