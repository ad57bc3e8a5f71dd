"""The features of other terms, each less its centre and divided by its scale."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from novikoff.learning.arrays import Features, Floats, as_dense
from novikoff.learning.cells import Cells
from novikoff.learning.encoding import scaling
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.encoding.line import Line
from novikoff.learning.encoding.onnx_graph import Graph
from novikoff.learning.encoding.term import Joined, Term, side_by_side
from novikoff.learning.flat import Flat


@dataclass(frozen=True)
class Standardized(Term):
    inner: Joined
    centre: Floats
    scale: Floats
    nearly_constant: list[int]
    """The features that were not scaled up, since they vary only by rounding."""

    @classmethod
    def fit(cls, inner: Joined, cells: Cells, numbers_only: bool) -> Self:
        """Bring each feature to mean 0 and deviation 1. Centring fills in all its zeros."""
        is_chosen = [isinstance(term, Line) or not numbers_only for term in inner.terms]
        chosen = Joined([term for term, it_is in zip(inner.terms, is_chosen, strict=True) if it_is])
        places = np.flatnonzero(np.repeat(is_chosen, [term.width for term in inner.terms]))
        centre, scale, found = np.zeros(inner.width), np.ones(inner.width), list[int]()
        if len(places):
            features = as_dense(chosen.apply(cells, as_sparse=False))
            centre[places], scale[places], found = scaling.moments(features)
        return cls(inner, centre, scale, places[found].tolist())

    @classmethod
    def read(cls, inner: Joined, stored: Flat) -> Self:
        return cls(inner, stored["centre"], stored["scale"], stored.get("levelled", []))

    @property
    def width(self) -> int:
        return self.inner.width

    @cached_property
    def row_cells(self) -> int:
        return sum(term.width if span else term.row_cells for term, span in self._spans)

    @property
    def nbytes(self) -> int:
        return self.inner.nbytes + self.centre.nbytes + self.scale.nbytes

    @property
    def is_usual(self) -> bool:
        """Say whether every release would standardize the same rows in just this way."""
        has_noise = self.nearly_constant or scaling.scales_up_noise(self.centre, self.scale)
        return not has_noise and all(span or isinstance(term, Line) for term, span in self._spans)

    @cached_property
    def _spans(self) -> list[tuple[Term, slice | None]]:
        """Give each term with the places of its features, or None if they stay as they are."""
        spans, start = [], 0
        for term in self.inner.terms:
            span = slice(start, start + term.width)
            is_changed = self.centre[span].any() or (self.scale[span] != 1).any()
            spans.append((term, span if is_changed else None))
            start = span.stop
        return spans

    def apply(self, cells: Cells, as_sparse: bool) -> Features:
        if not as_sparse:
            return self._scaled(self.inner, cells, slice(None))
        parts = [
            self._scaled(term, cells, span) if span else term.apply(cells, as_sparse)
            for term, span in self._spans
        ]
        return side_by_side(parts)

    def _scaled(self, term: Term, cells: Cells, span: slice) -> Floats:
        features = as_dense(term.apply(cells, as_sparse=False))
        with np.errstate(over="ignore"):
            return (features - self.centre[span]) / self.scale[span]

    def names(self, inputs: Inputs) -> list[str]:
        return self.inner.names(inputs)

    def store(self, stored: Flat) -> None:
        self.inner.store(stored)
        stored.update(centre=self.centre, scale=self.scale, levelled=self.nearly_constant)

    def export(self, exported: Flat) -> None:
        self.inner.export(exported)
        exported.update(centre=self.centre.tolist(), scale=self.scale.tolist())

    def add_to_graph(self, graph: Graph, inputs: Inputs) -> str:
        features = self.inner.add_to_graph(graph, inputs)
        return graph.add("Div", graph.add("Sub", features, self.centre), self.scale)
