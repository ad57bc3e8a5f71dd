"""What every kind of term does, and how the features of several stand side by side."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy import sparse

from novikoff.learning.arrays import Features
from novikoff.learning.cells import Cells
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.encoding.onnx_graph import Graph
from novikoff.learning.flat import Flat

# The values that a row of sparse data, or a text, is reckoned to have.
SPARSE_ROW_CELLS = 64
# What a category or a word is reckoned to take in memory.
STRING_BYTES = 150
# A sparse value takes 12 bytes for 8, so with this many features for each the room is halved.
_FEATURES_PER_VALUE = 3
_ALWAYS_DENSE_CELLS = 1_000_000


class Term(ABC):
    """Some of an encoding's features, and how they follow from a row's cells."""

    @property
    @abstractmethod
    def width(self) -> int: ...

    @property
    def row_cells(self) -> int:
        """Estimate the values that encoding one row of many puts in memory."""
        return self.width

    @property
    def row_cost(self) -> int:
        """Estimate the multiplications, beyond one for each of those values."""
        return 0

    @property
    def nbytes(self) -> int:
        return 0

    @property
    def exported_numbers(self) -> int:
        """How many of its numbers count towards the limit on an export."""
        return 0

    @abstractmethod
    def apply(self, cells: Cells, as_sparse: bool) -> Features:
        """Give the features. `as_sparse` asks to leave out the zeros, and changes no value."""

    @abstractmethod
    def names(self, inputs: Inputs) -> list[str]: ...

    def store(self, stored: Flat) -> None:  # noqa: B027
        """Add to the stored encoding what does not follow from its inputs."""

    def export(self, exported: Flat) -> None:  # noqa: B027
        """Add the term to the `encoding` of a JSON export."""

    def add_to_graph(self, graph: Graph, inputs: Inputs) -> str:
        """Add its features to an ONNX graph, and give their name."""
        raise NotImplementedError


@dataclass(frozen=True)
class ColumnTerm(Term):
    """A term that reads the cells themselves, from `column` on."""

    column: int
    is_in_table: ClassVar[bool] = False
    """Such terms come first, in the order of their columns, and `standardize` acts on them."""

    @classmethod
    def fit(cls, inputs: Inputs, cells: Cells) -> list[Self]:
        """Give all the terms of this kind, for these training rows."""
        return cls.read(inputs, {})

    @classmethod
    @abstractmethod
    def read(cls, inputs: Inputs, stored: Flat) -> list[Self]:
        """Give all the terms of this kind in a stored encoding, which may be older than it."""


@dataclass(frozen=True)
class Joined(Term):
    """The features of several terms, side by side."""

    terms: list[Term]

    @cached_property
    def width(self) -> int:
        return sum(term.width for term in self.terms)

    @cached_property
    def row_cells(self) -> int:
        values = sum(term.row_cells for term in self.terms)
        return values if self.width >= _FEATURES_PER_VALUE * values else max(values, self.width)

    @property
    def row_cost(self) -> int:
        return sum(term.row_cost for term in self.terms)

    @property
    def nbytes(self) -> int:
        return sum(term.nbytes for term in self.terms)

    @property
    def exported_numbers(self) -> int:
        return sum(term.exported_numbers for term in self.terms)

    def suits_sparse(self, n_rows: int) -> bool:
        """Say whether leaving out the zeros of so many rows saves real room."""
        return n_rows * self.width > _ALWAYS_DENSE_CELLS and self.row_cells < self.width

    def apply(self, cells: Cells, as_sparse: bool) -> Features:
        if len(self.terms) == 1:
            return self.terms[0].apply(cells, as_sparse)
        return side_by_side([term.apply(cells, as_sparse) for term in self.terms])

    def names(self, inputs: Inputs) -> list[str]:
        return [name for term in self.terms for name in term.names(inputs)]

    def store(self, stored: Flat) -> None:
        for term in self.terms:
            term.store(stored)

    def export(self, exported: Flat) -> None:
        for term in self.terms:
            term.export(exported)

    def add_to_graph(self, graph: Graph, inputs: Inputs) -> str:
        parts = [term.add_to_graph(graph, inputs) for term in self.terms]
        return parts[0] if len(parts) == 1 else graph.add("Concat", *parts, axis=1)


def side_by_side(parts: list[Features]) -> Features:
    """The result is sparse if any part is."""
    if all(isinstance(part, np.ndarray) for part in parts):
        features = np.empty((len(parts[0]), sum(part.shape[1] for part in parts)))
        return np.concatenate(parts, axis=1, out=features)
    return sparse.hstack([_sparse(part) for part in parts], "csr")


def _sparse(features: Features) -> sparse.csr_array:
    """Several times as quick as SciPy's own way, where few of the values are zero."""
    if not isinstance(features, np.ndarray):
        return features
    count, width = features.shape
    index_type = sparse.get_index_dtype(maxval=features.size)
    columns = np.tile(np.arange(width, dtype=index_type), count)
    starts = width * np.arange(count + 1, dtype=index_type)
    rows = sparse.csr_array((features.flatten(), columns, starts), features.shape)
    rows.eliminate_zeros()
    return rows
