"""Break the scores of any kind of run into their parts."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from novikoff.learning.arrays import Features, Floats, Integers, as_dense
from novikoff.learning.cells import Cells, parts_of
from novikoff.learning.encoding import Encoding
from novikoff.learning.encoding.landmarks import OnLandmarks
from novikoff.learning.encoding.term import Joined
from novikoff.learning.predictor import Predictor
from novikoff.terms.kernel_effects import N_REFERENCES, Expansion
from novikoff.terms.parts import Parts

# Wider rows are mostly zeros, and a kernel's effects on them are measured from the row of zeros.
_MOST_REFERENCE_FEATURES = 500


class Average(NamedTuple):
    """What contributions are measured from. It holds for any weights. None stands for zeros."""

    values: Floats | None = None
    """The mean of each of `Encoded.values`."""
    references: Floats | None = None
    """Some rows as a kernel takes them, moved so that their mean is that of all."""


class Encoded(NamedTuple):
    values: csr_array
    """What weights multiply: the features, but for a table each row's shares in its entries."""
    kernel_features: Features | None


class Weights(NamedTuple):
    """A predictor, for `Encoded` rows."""

    of_values: Floats
    expansion: Expansion | None
    bias: float


class Breakdown:
    def __init__(self, encoding: Encoding, has_kernel: bool) -> None:
        """`has_kernel` says whether the rule itself works with one that is not linear."""
        self.encoding, self.parts, self.average = encoding, Parts(encoding), Average()
        terms = encoding.shaped.others if encoding.shaped else encoding.terms
        self._landmarks = next((one for one in terms if isinstance(one, OnLandmarks)), None)
        others = Joined([one for one in terms if one is not self._landmarks])
        self._weighted, self._in_kernel = others, self._landmarks and self._landmarks.inner
        if has_kernel:
            self._weighted, self._in_kernel = Joined([]), others
        self.value_parts = np.append(
            self.parts.of_entries(), self.parts.of_features(self._weighted)
        )
        self.kernel_parts = self.parts.of_features(self._in_kernel or Joined([]))

    @property
    def needs_average(self) -> bool:
        """Plain weights are measured from 0, so that a contribution is weight × feature."""
        return bool(self.encoding.shaped or self._has_references)

    @property
    def _has_references(self) -> bool:
        is_narrow = 0 < len(self.kernel_parts) <= _MOST_REFERENCE_FEATURES
        return is_narrow and not self.encoding.sparse

    @property
    def nbytes(self) -> int:
        return self.encoding.nbytes + 8 * 4 * (self.parts.count + len(self.value_parts))

    @property
    def row_values(self) -> int:
        """Estimate how many values an encoded row has."""
        corners = self.encoding.shaped.tables.layout.n_corners if self.encoding.shaped else 0
        in_kernel = self._in_kernel.row_cells if self._in_kernel else 0
        return corners + self._weighted.row_cells + in_kernel

    @cached_property
    def is_estimate(self) -> NDArray[np.bool_]:
        """For each part, whether a kernel has a share in it."""
        return np.bincount(self.kernel_parts, minlength=self.parts.count) > 0

    def encode(self, cells: Cells) -> Encoded:
        blocks = [csr_array(one.apply(cells, as_sparse=True)) for one in self._weighted.terms]
        if self.parts.tables and self.encoding.shaped:
            tables = self.encoding.shaped.tables
            blocks.insert(0, tables.shares(tables.located(as_dense(parts_of(cells)[0]))))
        values = hstack(blocks, "csr") if blocks else csr_array((cells.shape[0], 0))
        if self._in_kernel is None:
            return Encoded(values, None)
        return Encoded(values, self._in_kernel.apply(cells, not self._has_references))

    def weights(self, predictor: Predictor) -> Weights:
        if predictor.vector is None:
            assert predictor.support is not None
            kernel, _, rows = predictor.support
            expansion = Expansion(kernel, rows, predictor.coefficients[:-1])
            return Weights(np.zeros(0), expansion, predictor.bias)
        weights = predictor.vector[:-1]
        if shaped := self.encoding.shaped:
            entries, others = shaped.tables.folded(weights)
            weights = np.append(entries[: shaped.tables.basis.shape[0]], others)
        if self._landmarks is None:
            return Weights(weights, None, predictor.bias)
        found = self._landmarks.landmarks
        coefficients = found.on_kernel_values(weights[-found.count :], check_finite=False)
        expansion = Expansion(found.kernel, found.rows, coefficients)
        return Weights(weights[: -found.count], expansion, predictor.bias)

    def average_of(self, rows: Encoded, shares: Floats) -> Average:
        """`shares` say how much each row counts, and add up to 1. Words are measured from 0."""
        values = references = None
        if self.encoding.shaped:
            values = np.where(self.value_parts < self.parts.n_terms, shares @ rows.values, 0)
        if self._has_references:
            features = as_dense(rows.kernel_features)
            chosen = features[np.random.default_rng(0).permutation(len(features))[:N_REFERENCES]]
            references = chosen + (shares @ features - chosen.mean(axis=0))
            references[:, self.kernel_parts >= self.parts.n_terms] = 0
        return Average(values, references)

    def contributions(self, rows: Encoded, weights: Weights) -> csr_array:
        """Give rows × parts. With the `base` they add up to the score, or with a kernel nearly."""
        values, count = rows.values, self.parts.count
        found = regrouped(
            values, self.value_parts, count, values.data * weights.of_values[values.indices]
        )
        if (centres := self.centres(weights)) is not None:
            found -= csr_array(np.ones((found.shape[0], 1))) @ csr_array(centres[None])
        if weights.expansion:
            effects = weights.expansion.effects(rows.kernel_features, self.average.references)
            found += regrouped(effects, self.kernel_parts, count)
        found.eliminate_zeros()
        return found

    def centres(self, weights: Weights) -> Floats | None:
        if self.average.values is None:
            return None
        amounts = self.average.values * weights.of_values
        return np.asarray(np.bincount(self.value_parts, amounts, self.parts.count), np.float64)

    def base(self, weights: Weights) -> float:
        base = weights.bias
        if self.average.values is not None:
            base += float(self.average.values @ weights.of_values)
        if weights.expansion:
            base += weights.expansion.mean_at(self.average.references)
        return base

    @cached_property
    def first_values(self) -> Integers:
        """For each part, the place of its first value, or -1 if it has none."""
        places = np.full(self.parts.count, -1)
        places[self.value_parts[::-1]] = np.arange(len(self.value_parts))[::-1]
        return places


def regrouped(
    matrix: csr_array, groups: Integers, n_groups: int, data: Floats | None = None
) -> csr_array:
    """Add up the columns of each group. `data` takes the place of the matrix's own.

    >>> regrouped(csr_array([[1.0, 2, 4]]), np.array([1, 0, 1]), 2).toarray()
    array([[2., 5.]])
    """
    data = matrix.data.copy() if data is None else data
    parts = data, groups[matrix.indices], matrix.indptr.copy()
    found = csr_array(parts, (matrix.shape[0], n_groups))
    found.sum_duplicates()
    return found
