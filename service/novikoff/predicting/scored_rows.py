"""Score the parts of a file. Each row comes out once and in order, with its answer or its error."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from novikoff.errors import InvalidError
from novikoff.ingest.parts.rows import Part, PartRows
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.cells import Cells
from novikoff.predicting.answer_columns import (
    NamedColumns,
    Wanted,
    answer_columns,
    as_table,
    check_wanted,
)
from novikoff.predicting.drift import count_rows
from novikoff.predicting.file_parts import MOST_ROWS
from novikoff.predicting.model import Model
from novikoff.predicting.oddities import row_warnings
from novikoff.predicting.work import row_work

Reasons = Callable[[Cells | None, Integers, int], NamedColumns]
"""Takes the rows, the place of each one's answer, and how many reasons each is to get."""

# One part is read while another is scored. More would mostly wait for the interpreter.
_THREADS = 2
# What a part may take: values in memory, and multiplications.
_PART_VALUES, _PART_COST = 2_000_000, 1 << 29
_COST_OF_REASONS = 10
_OVERFLOW = "Its score overflows. Its values are far larger than the model's weights allow."


class Scored(NamedTuple):
    part: Part
    table: Any
    """In Arrow."""
    counts: Integers | None
    """For `find_drift`. Those of several parts add up."""


class Scorer:
    def __init__(self, model: Model, wanted: Wanted, reasons: Reasons | None = None) -> None:
        check_wanted(model, wanted)
        self._model, self._wanted, self._reasons = model, wanted, reasons

    @property
    def most_rows(self) -> int:
        """How many rows a part may have, if it is to take little memory and under a second."""
        model = self._model
        cells, cost = row_work(model.encoding, model.predictors, model.columns.sparse)
        cost *= _COST_OF_REASONS if self._wanted.reasons else 1
        values = cells + len(model.predictors) + len(model.labels)
        return max(1, min(MOST_ROWS, _PART_VALUES // values, _PART_COST // cost))

    def score_all(self, parts: Iterable[Part]) -> Generator[Scored, None, None]:
        first_row = 0
        ahead: deque[Future[Scored]] = deque()

        def oldest() -> Scored:
            nonlocal first_row
            scored = ahead.popleft().result()
            table = numbered_from(first_row, scored.table)
            first_row += len(table)
            return scored._replace(table=table)

        with ThreadPoolExecutor(_THREADS, "scoring") as threads:
            for part in parts:
                ahead.append(threads.submit(self.score, part))
                if len(ahead) > _THREADS:
                    yield oldest()
            while ahead:
                yield oldest()

    def score(self, part: Part) -> Scored:
        """Its rows are numbered from 0."""
        rows, scored = self._scores(part.read())
        counts, warnings, places = None, [""], np.zeros(0, np.int64)
        if rows.cells is not None:
            counts = count_rows(self._model, rows.cells, scored)
            warnings, places = row_warnings(self._model, rows.cells)
        if self._wanted.strict and places.any():
            warned = np.flatnonzero(places).tolist()
            rows = rows.refusing({at: warnings[places[at]] for at in warned})
            scored, places = scored[:, places == 0], places[places == 0]

        chosen = self._model.choose(scored)
        columns = answer_columns(self._model, scored, chosen, self._wanted)
        if self._wanted.reasons:
            assert self._reasons is not None
            columns += self._reasons(rows.cells, chosen, self._wanted.reasons)
        columns.append(("warning", _texts(warnings, places, places == 0)))
        if rows.errors:
            spread = pa.array(rows.is_good.cumsum() - 1, mask=~rows.is_good)
            columns = [(name, column.take(spread)) for name, column in columns]
        errors = [rows.errors[line] for line in rows.lines[~rows.is_good].tolist()]
        columns.append(("error", _texts(errors, (~rows.is_good).cumsum() - 1, rows.is_good)))
        columns.insert(0, ("row", pa.array(np.arange(len(rows.lines)))))
        ids = None if part.id_name is None else (part.id_name, rows.ids)
        return Scored(part, as_table(columns, ids, id_place=1), counts)

    def _scores(self, rows: PartRows) -> tuple[PartRows, Floats]:
        if rows.cells is None:
            return rows, np.zeros((len(self._model.predictors), 0))
        scored = self._scores_or_nan(rows.cells)
        if (overflows := np.isnan(scored[0])).any():
            rows = rows.refusing(dict.fromkeys(np.flatnonzero(overflows).tolist(), _OVERFLOW))
            scored = scored[:, ~overflows]
        return rows, scored

    def _scores_or_nan(self, cells: Cells) -> Floats:
        try:
            return self._model.scores(cells)
        except InvalidError:
            if (half := cells.shape[0] // 2) == 0:
                return np.full((len(self._model.predictors), 1), np.nan)
            return np.hstack([self._scores_or_nan(cells[:half]), self._scores_or_nan(cells[half:])])


def numbered_from(first_row: int, table: Any) -> Any:
    return table.set_column(0, "row", pa.array(first_row + np.arange(len(table))))


def _texts(texts: list[str], places: Integers, is_null: Any) -> Any:
    codes = pa.array(places.astype(np.int32), mask=is_null)
    return pa.DictionaryArray.from_arrays(codes, pa.array(texts, pa.string()))
