"""Say in words which columns, pairs and words spoke most for the label that each row got."""

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from novikoff.ingest.categories import UNSEEN
from novikoff.ingest.cell_text import number_text
from novikoff.ingest.date_text import date_text
from novikoff.ingest.long_text import shortened
from novikoff.learning.arrays import Floats, Integers, as_dense
from novikoff.learning.cells import Cells, Texts, parts_of
from novikoff.predicting.answer_columns import NamedColumns
from novikoff.predicting.model import Model
from novikoff.terms import Breakdown


class Reasons:
    def __init__(self, model: Model, breakdown: Breakdown) -> None:
        self._model, self._breakdown = model, breakdown
        self._weights = list(map(breakdown.weights, model.predictors))

    def __call__(self, cells: Cells | None, chosen: Integers, count: int) -> NamedColumns:
        parts, amounts = np.full((count, len(chosen)), -1), np.zeros((count, len(chosen)))
        texts = np.full(parts.shape, None, object)
        if cells is not None:
            for answer in np.unique(chosen).tolist():
                rows = np.flatnonzero(chosen == answer)
                found = self._contributions(cells[rows], answer)
                parts[:, rows], amounts[:, rows] = _largest(found, count)
            self._describe(cells, parts, texts)
        columns = []
        for rank in range(count):
            columns.append((f"reason_{rank + 1}", pa.array(texts[rank], pa.string())))
            amount = pa.array(amounts[rank], mask=parts[rank] < 0)
            columns.append((f"reason_{rank + 1}_contribution", amount))
        return columns

    def _contributions(self, cells: Cells, answer: int) -> csr_array:
        """What lowers a lone classifier's score speaks for its other answer."""
        with np.errstate(all="ignore"):
            rows = self._breakdown.encode(cells)
            found = self._breakdown.contributions(rows, self._weights[max(answer, 0)])
        return -found if answer < 0 else found

    def _describe(self, cells: Cells, parts: Integers, texts: Texts) -> None:
        numbers, known = parts_of(cells)[0], self._breakdown.parts
        order = np.argsort(parts, axis=None)
        distinct, starts = np.unique(parts.flat[order], return_index=True)
        for part, places in zip(distinct.tolist(), np.split(order, starts[1:]), strict=True):
            if part >= known.n_terms:
                name = self._model.columns.name(known.columns(part)[0])
                texts.flat[places] = f"{name} has '{known.word(part)}'"
            elif part >= 0:
                rows = places % parts.shape[1]
                first, *others = (self._cells(numbers[rows, c], c) for c in known.columns(part))
                texts.flat[places] = first + " and " + others[0] if others else first

    def _cells(self, cells: Floats, column: int) -> Texts:
        distinct, places = np.unique(as_dense(cells), return_inverse=True)
        name = self._model.columns.name(column)
        spelled = [f"{name} {self._cell(value, column)}" for value in distinct.tolist()]
        return np.array(spelled, object)[places]

    def _cell(self, value: float, column: int) -> str:
        columns = self._model.columns
        if value != value:
            return "is missing"
        if column in columns.categories:
            return (
                "is unknown"
                if value == UNSEEN
                else f"= {shortened(columns.categories[column][int(value)])}"
            )
        return f"= {date_text(value) if column in columns.dates else number_text(value)}"


def _largest(contributions: csr_array, count: int) -> tuple[Integers, Floats]:
    """Give the places and values of each row's largest positive entries. -1 stands for none.

    >>> _largest(csr_array([[1.0, -5, 3], [0, -1, 0]]), 2)[0].T
    array([[ 2,  0],
           [-1, -1]])
    """
    values = contributions.data
    values[~((values > 0) & np.isfinite(values))] = 0
    contributions.eliminate_zeros()
    values, lengths = contributions.data, np.diff(contributions.indptr)
    rows = np.flatnonzero(lengths)
    starts = contributions.indptr[rows]
    parts, amounts = np.full((count, len(lengths)), -1), np.zeros((count, len(lengths)))
    for rank in range(count if len(rows) else 0):
        best = np.maximum.reduceat(values, starts)
        at_best = np.flatnonzero(values == np.repeat(best, lengths[rows]))
        places = at_best[np.searchsorted(at_best, starts)]
        parts[rank, rows] = np.where(best > 0, contributions.indices[places], -1)
        amounts[rank, rows], values[places] = best, 0
    return parts, amounts
