"""All the features of a run with `curves`: its tables, then any other terms, each with a scale."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from novikoff.learning.arrays import Features, Floats, Integers, as_dense
from novikoff.learning.cells import Cells, parts_of
from novikoff.learning.encoding.curve import Curve
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.encoding.pair import Pair
from novikoff.learning.encoding.pooled import Pooled
from novikoff.learning.encoding.table_term import TableTerm
from novikoff.learning.encoding.term import Joined, Term
from novikoff.learning.flat import Flat
from novikoff.learning.tables.tables import TableRows, Tables, added_up

TABLE_KINDS: tuple[type[TableTerm], ...] = (Curve, Pooled, Pair)
_FEW_ROWS = 100


class Folded(NamedTuple):
    """Weights and scales multiplied out, with a row for each classifier."""

    entries: Floats
    """Those of all tables in order, and then a few zeros."""
    weights: Floats
    """Those of the other terms' features."""
    biases: Floats


@dataclass(frozen=True)
class Shaped(Term):
    table_terms: list[TableTerm]
    others: list[Term]
    """Dates, texts and landmarks."""
    scales: Floats
    """One for each feature."""
    start: Floats | None = field(default=None, compare=False)
    """The vectors, side by side, with which the scales were found. It is not stored."""

    @classmethod
    def read(cls, others: list[Term], stored: Flat) -> Self:
        kinds = {kind.kind: kind for kind in TABLE_KINDS}
        terms = [kinds[name].from_dict(one) for name, one in stored["tables"]]
        return cls(terms, others, stored["scales"])

    @cached_property
    def tables(self) -> Tables:
        is_one_way, start = np.zeros(self.width, bool), 0
        for term in self.table_terms:
            is_one_way[start : start + term.n_one_way] = True
            start += term.width
        return Tables([term.table for term in self.table_terms], self.scales, is_one_way)

    @property
    def width(self) -> int:
        return len(self.scales)

    @cached_property
    def row_cells(self) -> int:
        own = sum(1 if isinstance(term, Pooled) else term.width for term in self.table_terms)
        return own + Joined(self.others).row_cells

    @property
    def row_cost(self) -> int:
        return Joined(self.others).row_cost

    @property
    def nbytes(self) -> int:
        return 8 * self.width + 20 * int(self.tables.basis.size) + Joined(self.others).nbytes

    def rows(self, cells: Cells, places: Integers | None = None) -> TableRows:
        """Give the rows at these places, or all. Dense cells are not copied for the tables."""
        own = cells[places] if self.others and places is not None else cells
        located = self.tables.located(as_dense(parts_of(cells)[0]), places)
        return TableRows(self.tables, located, self.other_features(own))

    def folded(self, vectors: Floats) -> Folded:
        """Take a row of `vectors` for each classifier."""
        entries, weights = zip(*map(self.tables.folded, vectors[:, :-1]), strict=True)
        return Folded(np.array(entries), np.array(weights), vectors[:, -1:].copy())

    def scores(self, cells: Cells, folded: Folded) -> Floats:
        """Give a row for each classifier, with the very bits of `TableRows.scores`."""
        numbers = as_dense(parts_of(cells)[0])
        if len(numbers) <= _FEW_ROWS:
            sums = self.tables.look_up_few(numbers, folded.entries)
        else:
            rows = self.tables.located(numbers)
            sums = np.array([self.tables.look_up(rows, one) for one in folded.entries])
        if not self.others:
            return sums + folded.biases
        others, each = self.other_features(cells), zip(sums, *folded[1:], strict=True)
        return np.array([added_up(own, others, weights, bias[0]) for own, weights, bias in each])

    def other_features(self, cells: Cells) -> list[Features]:
        return [term.apply(cells, as_sparse=term.row_cells < term.width) for term in self.others]

    def apply(self, cells: Cells, as_sparse: bool) -> Features:
        located = self.tables.located(as_dense(parts_of(cells)[0]))
        others = [term.apply(cells, as_sparse) for term in self.others]
        return TableRows(self.tables, located, others).spelled_out(as_sparse)

    def names(self, inputs: Inputs) -> list[str]:
        own = [name for term in self.table_terms for name in term.names(inputs)]
        return own + Joined(self.others).names(inputs)

    def store(self, stored: Flat) -> None:
        Joined(self.others).store(stored)
        stored["tables"] = [(term.kind, term.to_dict()) for term in self.table_terms]
        stored["scales"] = self.scales
