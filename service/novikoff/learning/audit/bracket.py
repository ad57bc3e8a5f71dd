"""Both ends of the fewest rows that any hyperplane gets wrong. Each moves only on evidence."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.audit.findings import Finding, SharedWitness
from novikoff.learning.audit.solver import SubsetSolver
from novikoff.learning.margin import evidence
from novikoff.learning.margin.findings import MistakeBound, Separator, unit_vector
from novikoff.learning.margin.signed import SignedRows
from novikoff.learning.margin.witness import Witness

# Shares are whole multiples of 1/this, so that floats add them up exactly.
_PARTS = 2**20

Refill = Callable[[Integers], SignedRows]
"""Gives the rows as they would be if these were dropped, since gaps are filled with means."""


class Bracket:
    def __init__(self, z: SignedRows, refill: Refill | None, known: Finding | None = None) -> None:
        self.z, self._refill = z, refill
        last = np.eye(1, z.shape[1], z.shape[1] - 1)[0]
        everything = Finding(
            0, [], np.arange(z.shape[0]), Separator.of(last, z.fit_bias), z.shape[0]
        )
        self.finding = known or everything
        self.direction: Floats | None = None
        """The best one in the solver's units."""
        self._eased_wrong = math.inf
        for direction in (last, -last):
            self.offer_separator(direction)

    @cached_property
    def solver(self) -> SubsetSolver:
        return SubsetSolver(self.z)

    def offer_direction(self, direction: Floats) -> None:
        """Take one in the solver's units."""
        is_right = self.solver.eased.scores(direction) > 0
        if (count := int(np.count_nonzero(~is_right))) < self._eased_wrong:
            self.direction, self._eased_wrong = direction, count
        if count < len(self.finding.rows) and is_right.any():
            # The widest margin on the rows that it gets right stands rounding and refilling best.
            is_small = self.z.size < 1_000_000
            wider = self.solver.decide(np.flatnonzero(is_right)) if is_small else None
            for one in (wider, direction):
                if isinstance(one, np.ndarray):
                    self.offer_separator(self.solver.in_given_units(one))

    def offer_separator(self, direction: Floats, is_unit: bool = False) -> None:
        if not (np.isfinite(direction).all() and direction.any()):
            return
        unit = direction if is_unit else unit_vector(direction)
        rows = wrong = evidence.wrong_rows(self.z, unit)
        while self._refill and 0 < len(rows) < len(self.finding.rows):
            more = np.union1d(rows, evidence.wrong_rows(self._refill(rows), unit))
            if len(more) == len(rows):
                break
            rows = more
        if len(rows) < len(self.finding.rows):
            separator = Separator.of(unit, self.z.fit_bias)
            self.finding = replace(self.finding, rows=rows, separator=separator, errors=len(wrong))

    def offer_packing(self, witnesses: Sequence[Witness], shares: Floats) -> None:
        """Each witness has a wrong row, and no row answers for shares of more than 1 in all."""
        if math.ceil(shares.sum() - 1e-6) > self.finding.at_least:
            shared = _shared(witnesses, shares)
            least = math.ceil(sum(one.share for one in shared))
            self._raise(least, [one for one in shared if one.share])

    def offer_unhit(self, witnesses: Sequence[Witness], count: int) -> None:
        """Any `count` rows leave one of these witnesses whole."""
        if not can_hit([set(one.rows) for one in witnesses], count):
            self._raise(count + 1, _shared(witnesses, np.zeros(len(witnesses))))

    def offer_mistake_bound(self, found: MistakeBound | None) -> None:
        known = self.finding.mistake_bound
        if found and not (known and known.per_epoch <= found.per_epoch):
            self.finding = replace(self.finding, mistake_bound=found)

    def _raise(self, at_least: int, witnesses: list[SharedWitness]) -> None:
        if at_least > self.finding.at_least:
            self.finding = replace(self.finding, at_least=at_least, witnesses=witnesses)


def can_hit(witnesses: list[set[int]], count: int) -> bool:
    """Say whether some `count` rows hold one of each witness.

    >>> can_hit([{0, 1}, {1, 2}, {0, 2}], 1), can_hit([{0, 1}, {1, 2}, {0, 2}], 2)
    (False, True)
    """
    if not witnesses or count <= 1:
        return not witnesses or (count == 1 and bool(witnesses[0].intersection(*witnesses)))
    rests = ([one for one in witnesses if row not in one] for row in witnesses[0])
    return any(can_hit(rest, count - 1) for rest in rests)


def _shared(witnesses: Sequence[Witness], shares: Floats) -> list[SharedWitness]:
    """Round the shares down until no row is overdrawn."""
    rows = np.concatenate([one.rows for one in witnesses])
    parts = np.floor(shares.clip(0, 1) * _PARTS + 1e-3).astype(np.int64)
    most = int(np.bincount(rows, np.repeat(parts, [len(one.rows) for one in witnesses])).max())
    parts = parts * _PARTS // max(most, _PARTS)
    pairs = zip(witnesses, parts.tolist(), strict=True)
    return [SharedWitness(one.rows, one.coefficients, part / _PARTS) for one, part in pairs]
