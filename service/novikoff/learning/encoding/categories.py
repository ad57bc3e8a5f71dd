"""A feature of 0 or 1 for each category of a column. One that was never seen sets none."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from novikoff.learning.arrays import Features
from novikoff.learning.cells import Cells, parts_of
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.encoding.onnx_graph import Graph
from novikoff.learning.encoding.term import STRING_BYTES, ColumnTerm
from novikoff.learning.flat import Flat


@dataclass(frozen=True)
class Categories(ColumnTerm):
    values: list[str]
    has_gaps: bool
    """Then a missing cell is one more category, the last."""
    is_in_table = True
    row_cells = 1

    @classmethod
    def read(cls, inputs: Inputs, stored: Flat) -> list[Self]:
        return [cls(at, values, at in inputs.gaps) for at, values in inputs.categories.items()]

    @property
    def width(self) -> int:
        return len(self.values) + self.has_gaps

    @property
    def nbytes(self) -> int:
        return STRING_BYTES * self.width

    def apply(self, cells: Cells, as_sparse: bool) -> Features:
        # fmin passes over NaN, so a missing cell gets the code after the last value's.
        codes = np.fmin(parts_of(cells)[0][:, self.column], len(self.values))
        if not as_sparse:
            return (codes[:, None] == np.arange(float(self.width))).astype(np.float64)
        is_known = (codes >= 0) & (codes < self.width)
        starts = np.zeros(len(codes) + 1, np.int32)
        np.cumsum(is_known, out=starts[1:])
        parts = np.ones(starts[-1]), codes[is_known].astype(np.int32), starts
        return csr_array(parts, (len(codes), self.width))

    def names(self, inputs: Inputs) -> list[str]:
        values = [*self.values, "(missing)"][: self.width]
        return [f"{inputs.column_name(self.column)}={value}" for value in values]

    def add_to_graph(self, graph: Graph, inputs: Inputs) -> str:
        count = len(self.values)
        coded = graph.category_codes(self.column, np.arange(count), gap=count, unseen=-1)
        return graph.one_hot(coded, self.width)
