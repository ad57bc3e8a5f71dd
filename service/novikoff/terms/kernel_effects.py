"""Estimate each feature's effect on a sum of kernel values, which has no parts of its own.

The method is integrated gradients (Sundararajan and others, 2017). Going straight from a reference
row to a row, a feature is credited with its change times the mean slope of the score along it. The
effects are averaged over the references, and so add up to about the score less the references'.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import roots_sh_legendre

from novikoff.learning.arrays import Features, Floats, as_dense
from novikoff.learning.kernels import expansions
from novikoff.learning.params import Kernel, KernelType
from novikoff.learning.scores import row_squares

N_REFERENCES = 16
# Where on the way from a reference the slope is taken, and how much each place counts.
_PLACES, _SHARES = roots_sh_legendre(4)
N_SLOPES = N_REFERENCES * len(_PLACES)
_BATCH_VALUES = 250_000
_SPARSE_BATCH_ROWS = 16


@dataclass(frozen=True)
class Expansion:
    """Σ coefficient · K(row, x)."""

    kernel: Kernel
    rows: Features
    coefficients: Floats

    def mean_at(self, references: Floats | None) -> float:
        rows = sparse.csr_array((1, self.rows.shape[1])) if references is None else references
        return float(expansions(self.kernel, self.rows, self.coefficients[None], rows).mean())

    def effects(self, features: Features, references: Floats | None) -> sparse.csr_array:
        """Give rows × features. With no references, the way starts at the row of zeros."""
        count, width = features.shape[0], self.rows.shape[1]
        features = features[:, :width]
        if references is None:
            rows, size = sparse.csr_array(features), _SPARSE_BATCH_ROWS
            found = [self._from_zeros(rows[at : at + size]) for at in range(0, count, size)]
            return sparse.vstack(found, "csr")
        size = max(1, _BATCH_VALUES // (len(references) * max(self.rows.shape)))
        members, dense = as_dense(self.rows), as_dense(features)
        found = [
            self._from(references, dense[at : at + size], members) for at in range(0, count, size)
        ]
        return sparse.csr_array(np.vstack(found))

    def _from_zeros(self, rows: sparse.csr_array) -> sparse.csr_array:
        """Only the features that the rows have can have an effect, so the others are left out."""
        used, places = np.unique(rows.indices, return_inverse=True)
        narrow = sparse.csr_array((rows.data, places, rows.indptr), (rows.shape[0], len(used)))
        effects = self._from(np.zeros((1, len(used))), narrow.toarray(), self._by_column[:, used])
        own = effects[np.repeat(np.arange(len(effects)), np.diff(rows.indptr)), places]
        return sparse.csr_array((own, rows.indices, rows.indptr), rows.shape)

    def _from(self, references: Floats, rows: Floats, members: Features) -> Floats:
        starts = np.repeat(references, len(rows), axis=0)
        changes = np.tile(rows, (len(references), 1)) - starts
        slopes = sum(
            share * self._gradients(starts + place * changes, members)
            for place, share in zip(_PLACES, _SHARES, strict=True)
        )
        effects: Floats = (changes * slopes).reshape(len(references), *rows.shape).mean(axis=0)
        return effects

    def _gradients(self, points: Floats, members: Features) -> Features:
        gamma, dots = self.kernel.gamma, points @ members.T
        if self.kernel.type == KernelType.RBF:
            distances = row_squares(points)[:, None] - 2 * dots + self._squares
            pulls = 2 * gamma * self.coefficients * np.exp(-gamma * np.maximum(distances, 0))
            return pulls @ members - pulls.sum(axis=1, keepdims=True) * points
        if self.kernel.is_linear:
            return np.broadcast_to(self.coefficients @ members, points.shape)
        degree = self.kernel.degree
        powers = (gamma * dots + self.kernel.coef0) ** (degree - 1)
        return (gamma * degree * self.coefficients * powers) @ members

    @cached_property
    def _squares(self) -> Floats:
        return row_squares(self.rows)

    @cached_property
    def _by_column(self) -> Features:
        return self.rows if isinstance(self.rows, np.ndarray) else self.rows.tocsc()
