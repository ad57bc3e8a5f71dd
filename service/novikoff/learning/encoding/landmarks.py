"""Features of a kernel's space, which take the place of those of all other terms."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self, TypedDict

import numpy as np
from scipy.sparse import csr_array

from novikoff.learning.arrays import Features, as_dense
from novikoff.learning.cells import Cells
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.encoding.onnx_graph import Graph, kernel_values
from novikoff.learning.encoding.term import Joined, Term
from novikoff.learning.flat import Flat
from novikoff.learning.landmarks import Landmarks
from novikoff.learning.params import Params


class SparseVector(TypedDict):
    indices: list[int]
    values: list[float]


@dataclass(frozen=True)
class OnLandmarks(Term):
    inner: Joined
    landmarks: Landmarks

    @classmethod
    def fit(cls, inner: Joined, cells: Cells, params: Params, most_cells: int) -> Self:
        features = inner.apply(cells, inner.suits_sparse(cells.shape[0]))
        found = Landmarks.fit(features, params.kernel, params.landmarks or 0, params.seed)
        # Bounds are looked up by the stored form, in which the landmarks of a table are dense.
        if isinstance(cells, np.ndarray) and len(cells) * inner.width <= most_cells:
            found = replace(found, rows=as_dense(found.rows))
        return cls(inner, found)

    @classmethod
    def read(cls, inner: Joined, stored: Flat) -> Self:
        return cls(inner, Landmarks.from_dict(stored["landmarks"]))

    @property
    def width(self) -> int:
        return self.landmarks.count

    @property
    def row_cells(self) -> int:
        return self.inner.row_cells + self.width

    @property
    def row_cost(self) -> int:
        return self.inner.row_cost + self.width * self.row_cells

    @property
    def nbytes(self) -> int:
        return self.inner.nbytes + 8 * self.exported_numbers

    @property
    def exported_numbers(self) -> int:
        own = self.landmarks.rows.size + self.landmarks.factor.size
        return self.inner.exported_numbers + int(own)

    def apply(self, cells: Cells, as_sparse: bool) -> Features:
        features = self.inner.apply(cells, self.inner.suits_sparse(cells.shape[0]))
        return self.landmarks.apply(features)

    def names(self, inputs: Inputs) -> list[str]:
        return [f"landmark{number}" for number in range(self.width)]

    def store(self, stored: Flat) -> None:
        self.inner.store(stored)
        stored["landmarks"] = self.landmarks.to_dict()

    def export(self, exported: Flat) -> None:
        self.inner.export(exported)
        exported["landmarks"] = {
            "kernel": self.landmarks.kernel.to_json(),
            "rows": exported_rows(self.landmarks.rows),
            "factor": self.landmarks.factor.T.tolist(),
        }

    def add_to_graph(self, graph: Graph, inputs: Inputs) -> str:
        """Add only the kernel values k. Since w·L⁻¹k is (L⁻ᵀw)·k, the weights can do the rest."""
        features = self.inner.add_to_graph(graph, inputs)
        return kernel_values(graph, self.landmarks.kernel, self.landmarks.rows, features)


def exported_rows(features: Features) -> list[SparseVector]:
    rows = csr_array(features)
    return [
        {"indices": rows.indices[start:end].tolist(), "values": rows.data[start:end].tolist()}
        for start, end in pairwise(rows.indptr)
    ]
