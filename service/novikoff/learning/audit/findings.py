"""What an audit has found so far. Rows go by their places."""

from dataclasses import dataclass
from typing import Self

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.flat import Flat
from novikoff.learning.margin.findings import MistakeBound, Separator


@dataclass(frozen=True)
class SharedWitness:
    rows: list[int]
    coefficients: list[float]
    share: float
    """The shares of the witnesses that hold any one row add up to at most 1."""


@dataclass(frozen=True)
class Finding:
    """For one label against the rest. Without `rows`, the `separator` gets every row right."""

    at_least: int
    witnesses: list[SharedWitness]
    rows: Integers
    separator: Separator
    errors: int
    """How many of `rows` it gets wrong. Any others go wrong once gaps are filled without them."""
    mistake_bound: MistakeBound | None = None

    @property
    def is_closed(self) -> bool:
        return self.at_least >= len(self.rows)

    @classmethod
    def from_dict(cls, flat: Flat) -> Self:
        parts: Flat = {
            "witnesses": [SharedWitness(**one) for one in flat["witnesses"]],
            "separator": Separator(**flat["separator"]),
            "mistake_bound": flat["mistake_bound"]
            and MistakeBound.from_dict(flat["mistake_bound"]),
        }
        return cls(**flat | parts)


@dataclass(frozen=True)
class Estimates:
    """From models that did not train on the row. Each array has an entry for every row."""

    own: Floats
    """The probability that such a row truly has the class that it was given."""
    other: Integers
    """The likeliest of the other classes."""
    other_probability: Floats
    suspicion: Floats
    """The probability that the row's label is wrong."""
    is_final: bool = False


@dataclass(frozen=True)
class Progress:
    findings: list[Finding | None]
    """None for a classifier whose turn has not come."""
    estimates: Estimates | None = None
    twins: Integers | None = None

    @property
    def is_whole(self) -> bool:
        return self.estimates is not None and all(self.findings)

    @classmethod
    def from_dict(cls, flat: Flat) -> Self:
        findings = [one and Finding.from_dict(one) for one in flat["findings"]]
        return cls(findings, flat["estimates"] and Estimates(**flat["estimates"]), flat["twins"])
