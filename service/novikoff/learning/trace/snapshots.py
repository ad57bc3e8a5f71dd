"""The classifier as it stood after each of some steps, whatever its rule."""

from dataclasses import dataclass

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.predictor import Alphas, Predictor, Support
from novikoff.learning.scores import norms


@dataclass(frozen=True)
class Snapshots:
    vectors: Floats
    support: Support | None = None
    """In the dual form, the rows that the vectors' places stand for."""
    columns: Integers | None = None
    """The features whose weights were asked for, if not all."""

    def __len__(self) -> int:
        return len(self.vectors)

    @property
    def biases(self) -> Floats:
        return self.vectors[:, -1]

    def weights(self) -> Floats | None:
        """Give a row of weights for each step, or None with a non-linear kernel."""
        if self.support is None:
            return self.vectors[:, :-1]
        kernel, rows, features = self.support
        if self.columns is not None:
            features = features[:, self.columns]
        return Support(kernel, rows, features).weights(self.vectors[:, :-1])

    def alphas(self) -> list[Alphas] | None:
        if self.support is None:
            return None
        rows = self.support.rows
        return [Alphas(rows[c != 0], np.abs(c[c != 0])) for c in self.vectors[:, :-1]]

    def weight_norms(self) -> Floats:
        measure = norms if self.support is None else self.support.weight_norms
        return measure(self.whole_vectors()[:, :-1])

    def predictor(self, index: int) -> Predictor:
        vector = self.whole_vectors()[index]
        if self.support is None:
            return Predictor(vector.copy())
        return Predictor.dual(vector, *self.support)

    def whole_vectors(self) -> Floats:
        if self.columns is not None and self.support is None:
            raise ValueError("Only some weights were replayed. Replay without columns.")
        return self.vectors
