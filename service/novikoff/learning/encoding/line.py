"""Numbers as they are, with the mean of its column in place of a missing one."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from novikoff.learning.arrays import Features, Floats
from novikoff.learning.cells import Cells, parts_of
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.encoding.onnx_graph import Graph
from novikoff.learning.encoding.term import SPARSE_ROW_CELLS, ColumnTerm
from novikoff.learning.flat import Flat


@dataclass(frozen=True)
class Line(ColumnTerm):
    """One term takes all the number columns that follow each other, so wide data has few."""

    end: int
    means: Floats | None
    is_in_table = True

    @classmethod
    def read(cls, inputs: Inputs, stored: Flat) -> list[Self]:
        if inputs.means is None:
            return [cls(0, inputs.n_columns, None)]
        no_numbers = *inputs.categories, *inputs.text_columns, *inputs.date_columns
        others = sorted([-1, *no_numbers, inputs.n_columns])
        stretches = [(before + 1, end) for before, end in pairwise(others) if before + 1 < end]
        return [cls(start, end, inputs.means[start:end]) for start, end in stretches]

    @property
    def width(self) -> int:
        return self.end - self.column

    @property
    def row_cells(self) -> int:
        return SPARSE_ROW_CELLS if self.means is None else self.width

    @property
    def nbytes(self) -> int:
        return 0 if self.means is None else self.means.nbytes

    def apply(self, cells: Cells, as_sparse: bool) -> Features:
        numbers, _ = parts_of(cells)
        if self.means is None or not isinstance(numbers, np.ndarray):
            return numbers
        if len(self.means) < numbers.shape[1]:
            numbers = numbers[:, self.column : self.end]
        missing = np.isnan(numbers)
        return np.where(missing, self.means, numbers) if np.count_nonzero(missing) else numbers

    def names(self, inputs: Inputs) -> list[str]:
        return [inputs.column_name(column) for column in range(self.column, self.end)]

    def add_to_graph(self, graph: Graph, inputs: Inputs) -> str:
        numbers = "features"
        if self.width < inputs.n_columns:
            first = inputs.number_columns().index(self.column)
            numbers = graph.add("Gather", numbers, first + np.arange(self.width), axis=1)
        if inputs.takes_missing:
            return graph.add("Where", graph.add("IsNaN", numbers), self.means, numbers)
        return numbers
