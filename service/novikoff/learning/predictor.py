"""What a classifier predicts with. It needs no dataset."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from novikoff.learning import flat
from novikoff.learning.arrays import Features, Floats, Integers
from novikoff.learning.kernels import expansions
from novikoff.learning.params import Kernel, KernelType
from novikoff.learning.scores import norms, scores, weighted_sums
from novikoff.learning.tables.tables import TableRows


class Alphas(NamedTuple):
    """The rows with α > 0, ascending, and their α."""

    rows: Integers
    values: Floats


class Support(NamedTuple):
    """The rows over which a dual vector sums."""

    kernel: Kernel
    rows: Integers
    features: Features

    def weights(self, shares: Floats) -> Floats | None:
        return weighted_sums(shares, self.features) if self.kernel.is_linear else None

    def weight_norms(self, shares: Floats) -> Floats:
        """Give ‖w‖ in the kernel's feature space for each row of α·y in `shares`."""
        if self.kernel.is_linear:
            return np.array([norms(weighted_sums(c[None], self.features))[0] for c in shares])
        sums = expansions(self.kernel, self.features, shares, self.features)
        with np.errstate(over="ignore", invalid="ignore"):
            # Summed in order, so that rows with α = 0 change no bit.
            terms = np.where(shares == 0, 0.0, shares * sums)
            squares = terms.cumsum(axis=1)[:, -1:].sum(axis=1)
        return np.where(np.isfinite(squares), np.sqrt(np.maximum(squares, 0)), np.inf)


@dataclass(frozen=True)
class Predictor:
    """A vector: weights and a bias or, with a `support`, its rows' α·y and a bias."""

    coefficients: Floats
    support: Support | None = None

    @classmethod
    def dual(cls, vector: Floats, kernel: Kernel, rows: Integers, features: Features) -> Self:
        kept = np.flatnonzero(vector[:-1])
        return cls(np.append(vector[kept], vector[-1]), Support(kernel, rows[kept], features[kept]))

    @property
    def bias(self) -> float:
        return float(self.coefficients[-1])

    @cached_property
    def vector(self) -> Floats | None:
        """The weights and then the bias. None with a non-linear kernel."""
        if self.support is None:
            return self.coefficients
        weights = self.support.weights(self.coefficients[None, :-1])
        return None if weights is None else np.append(weights[0], self.bias)

    @property
    def weights(self) -> Floats | None:
        return None if self.vector is None else self.vector[:-1]

    @property
    def alphas(self) -> Alphas | None:
        if self.support is None:
            return None
        return Alphas(self.support.rows, np.abs(self.coefficients[:-1]))

    @cached_property
    def weight_norm(self) -> float:
        """‖w‖ without the bias, in the kernel's feature space if there is one."""
        measure = norms if self.support is None else self.support.weight_norms
        return float(measure(self.coefficients[None, :-1])[0])

    def scores(self, features: Features | TableRows) -> Floats:
        """Score rows with the very arithmetic that training used."""
        if isinstance(features, TableRows):
            assert self.vector is not None
            return features.scores(self.vector)
        if self.support is None:
            return scores(self.coefficients, features)
        kernel, _, members = self.support
        if isinstance(members, csr_array) and features.shape[1] > members.shape[1]:
            # Features that no training row had are zero in all of them.
            parts = (members.data, members.indices, members.indptr)
            members = csr_array(parts, (members.shape[0], features.shape[1]))
        if features.shape[1] != members.shape[1]:
            raise ValueError(f"Rows of {features.shape[1]} features met {members.shape[1]}.")
        sums: Floats = expansions(kernel, members, self.coefficients[None, :-1], features)[0]
        with np.errstate(over="ignore"):
            return sums + self.bias

    def to_dict(self) -> flat.Flat:
        content = flat.from_vector("coefficients", self.coefficients)
        if self.support is None:
            return content
        kernel, rows, features = self.support
        return {
            **content,
            "kernel": str(kernel.type),
            "gamma": kernel.gamma,
            "coef0": kernel.coef0,
            "degree": kernel.degree,
            "rows": flat.narrowed(rows),
            **flat.from_features("support", features),
        }

    @classmethod
    def from_dict(cls, content: flat.Flat) -> Self:
        coefficients = flat.to_vector("coefficients", content)
        if "kernel" not in content:
            return cls(coefficients)
        kernel = Kernel(
            KernelType(content["kernel"]), content["gamma"], content["coef0"], content["degree"]
        )
        rows = content["rows"].astype(np.int64)
        return cls(coefficients, Support(kernel, rows, flat.to_features("support", content)))
