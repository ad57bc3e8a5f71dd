"""Find how large each group of features should be, by the evidence of the rows (MacKay, 1992).

Scaling features by s under ½‖w‖² is a normal prior of deviation s on their unscaled weights. The
most likely s² is the weights' sum of squares over the number of them that the rows determine.
"""

from typing import NamedTuple

import numpy as np

from novikoff.learning.arrays import Floats, Integers, Rows
from novikoff.learning.solvers.table_products import TableProducts
from novikoff.learning.solvers.table_solver import TableSolver

_PROBES = 32
_LEAST_SCALE, _MOST_SCALE = 0.003, 1000.0


class Groups(NamedTuple):
    """A group with few determined weights leans on the others of its kind."""

    of_feature: Integers
    kinds: Integers
    leanings: Floats
    """As how many determined weights the common scale of its kind counts."""


class ScaleSearch(TableSolver):
    """Its features are not scaled. Each step of the weights is followed by one of the scales."""

    def __init__(
        self, products: TableProducts, rows: list[Rows], vectors: Floats, groups: Groups
    ) -> None:
        super().__init__(products, rows, vectors)
        self._groups = groups
        bits = np.random.PCG64(0).random_raw((products.length, _PROBES))
        self._probes = np.where(bits & 1, 1.0, -1.0)

    def better_scales(self, scales: Floats) -> Floats:
        """Take one for each group."""
        groups, (of_feature, kinds, leanings) = len(scales), self._groups
        self.penalty[:-1, 0] = scales[of_feature] ** -2
        self.set_cost(1.0)
        self.step(0.0)
        determined = np.bincount(of_feature, self._determined()[:-1], groups).clip(1e-6)
        squares = np.bincount(of_feature, np.square(self.vectors[:-1]).sum(axis=1), groups)
        common = (np.bincount(kinds, squares) / np.bincount(kinds, determined).clip(1e-6))[kinds]
        variances = (squares + leanings * common) / (determined + leanings)
        return np.asarray(np.sqrt(variances).clip(_LEAST_SCALE, _MOST_SCALE))

    def _determined(self) -> Floats:
        """Give 1 − posterior variance / prior variance for each weight, by random probes."""
        roots, probes = np.sqrt(self.penalty), self._probes
        kept = sum(probes - roots * inverse(roots * probes) for inverse in self._inverses)
        return np.asarray((probes * kept).mean(axis=1))

    def residuals(self) -> tuple[Floats, Floats]:
        """Give minus the loss's slope at each row, and its curvature, as classifiers × rows."""
        return self._loss.residuals().T, self._loss.curvatures.T
