"""What a search for the best margin reports."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Annotated, Self

import numpy as np

from novikoff.learning.arrays import Floats
from novikoff.learning.flat import Flat
from novikoff.learning.margin.evidence import Witness

# The search for the best margin ends once it is known to this relative precision.
PRECISION = 1e-9


@dataclass(frozen=True)
class Separator:
    """A unit vector. In a kernel's feature space it scores x as Σ cⱼ·K(xⱼ, x) + bias."""

    weights: Annotated[list[float] | None, "Null with a kernel."]
    bias: float
    rows: Annotated[list[int] | None, "With a kernel, the rows xⱼ."] = None
    coefficients: Annotated[list[float] | None, "With a kernel, the cⱼ of Σ cⱼ·K(xⱼ, x)."] = None

    @property
    def vector(self) -> Floats:
        return np.append(self.weights or self.coefficients or [], self.bias)


@dataclass(frozen=True)
class Certificate:
    """What is proven about a set of rows. A figure that overflows is infinite."""

    radius: float
    margin_upper: float
    separable: bool | None = None
    margin: float | None = None
    bound: float | None = None
    separator: Separator | None = None
    """None on separable rows in one case: RBF, with a margin too narrow to measure."""
    witness: Witness | None = None
    support_rows: list[int] = field(default_factory=list)
    separable_with_bias: bool | None = None
    """Looked into only when the rows are not separable without one."""
    out_of_reach: bool = False
    """True if the rows are too many or too wide for a search to be tried."""
    complete: bool = False
    """False if more time could still improve it."""

    @property
    def settled(self) -> bool:
        if self.margin is None:
            return self.witness is not None
        return self.margin_upper <= self.margin * (1 + PRECISION)

    def renumbered(self, numbers: Callable[[list[int]], list[int]]) -> Self:
        """Give every row that it names another number."""
        separator, witness = self.separator, self.witness
        if separator and separator.rows:
            separator = replace(separator, rows=numbers(separator.rows))
        witness = witness and replace(witness, rows=numbers(witness.rows))
        rows = numbers(self.support_rows)
        return replace(self, separator=separator, witness=witness, support_rows=rows)

    def to_dict(self) -> Flat:
        return dict(vars(self))

    @classmethod
    def from_dict(cls, flat: Flat) -> Self:
        for part, kind in (("separator", Separator), ("witness", Witness)):
            flat[part] = flat[part] and kind(**flat[part])
        return cls(**flat)
