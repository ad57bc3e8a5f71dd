"""What a search for the best margin reports."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Annotated, Self, cast

import numpy as np

from novikoff.learning.arrays import Floats
from novikoff.learning.flat import Flat
from novikoff.learning.margin import exact
from novikoff.learning.margin.witness import Witness

# The search for the best margin ends once it is known to this relative precision.
PRECISION = 1e-9
_LISTED = 10_000


@dataclass(frozen=True)
class Separator:
    """A unit vector. In a kernel's feature space it scores x as Σ cⱼ·K(xⱼ, x) + bias."""

    weights: Annotated[list[float] | None, "Null with a kernel."]
    bias: float
    rows: Annotated[list[int] | None, "With a kernel, the rows xⱼ."] = None
    coefficients: Annotated[list[float] | None, "With a kernel, the cⱼ of Σ cⱼ·K(xⱼ, x)."] = None

    @classmethod
    def of(cls, unit: Floats, fit_bias: bool) -> Self:
        weights = unit[:-1] if fit_bias else unit
        # As a list, a million weights would take four times the memory.
        listed = cast(list[float], weights) if len(weights) > _LISTED else weights.tolist()
        return cls(listed, float(unit[-1]) if fit_bias else 0.0)

    @property
    def vector(self) -> Floats:
        return np.append(
            self.coefficients or [] if self.weights is None else self.weights, self.bias
        )


@dataclass(frozen=True)
class MistakeBound:
    """((R + D)/γ)², with the R, γ and D that `mistakes.py` explains."""

    per_epoch: float
    radius: float
    margin: float
    deviation: float
    separator: Separator

    def after(self, epochs: int) -> float:
        """So many epochs are one pass over that many copies of the rows, whose D is √epochs·D."""
        deviation = exact.root_up(epochs * Fraction(self.deviation) ** 2)
        if math.isinf(deviation):
            return deviation
        reach = Fraction(self.radius) + Fraction(deviation)
        return exact.round_up((reach / Fraction(self.margin)) ** 2)

    @classmethod
    def from_dict(cls, flat: Flat) -> Self:
        flat["separator"] = Separator(**flat["separator"])
        return cls(**flat)


def unit_vector(direction: Floats) -> Floats:
    scaled = np.ldexp(direction, -math.frexp(np.abs(direction).max())[1])
    length = math.hypot(*scaled) if len(scaled) <= _LISTED else math.sqrt(np.square(scaled).sum())
    unit: Floats = scaled / length + 0.0  # Adding zero turns -0.0 into 0.0.
    return unit


@dataclass(frozen=True)
class Certificate:
    """What is proven about a set of rows. A figure that overflows is infinite."""

    radius: float
    margin_upper: float
    separable: bool | None = None
    margin: float | None = None
    bound: float | None = None
    separator: Separator | None = None
    """None on separable rows in one case: RBF, with a margin that could not be measured."""
    witness: Witness | None = None
    support_rows: list[int] = field(default_factory=list)
    separable_with_bias: bool | None = None
    """Looked into only when the rows are not separable without one."""
    mistake_bound: MistakeBound | None = None
    """Looked for only when the rows are not separable, and there is no kernel."""
    out_of_reach: bool = False
    """True only as 0.1.0 stored it, for rows that it did not try to search."""
    too_large: bool = False
    """True if the rows are too many or too wide for the search that decides all cases."""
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

    def refuted_by(self, witness: Witness) -> Self:
        return replace(
            self, separable=False, witness=witness, margin_upper=0.0, support_rows=witness.rows
        )

    @classmethod
    def from_dict(cls, flat: Flat) -> Self:
        for part, kind in (("separator", Separator), ("witness", Witness)):
            flat[part] = flat[part] and kind(**flat[part])
        if flat.get("mistake_bound"):
            flat["mistake_bound"] = MistakeBound.from_dict(flat["mistake_bound"])
        return cls(**flat)
