"""Some rows of a file to score, of which any may have a fault."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from novikoff.ingest.file_format import ReadContext
from novikoff.ingest.grid import CellsError, Grid, Mask
from novikoff.ingest.predict_rows import dense_rows, read_ids
from novikoff.learning.arrays import Integers
from novikoff.learning.cells import Cells, parts_of, with_texts


@dataclass(frozen=True)
class Rows:
    lines: Integers
    """Each row's line in its file, or any other number that rises."""
    cells: Cells | None
    """Those of the rows that have no error. None if there are no such rows."""
    ids: Any = None
    """Each row's id, as an Arrow array of strings."""
    errors: dict[int, str] = field(default_factory=dict)
    """By line."""

    @cached_property
    def is_good(self) -> Mask:
        return ~np.isin(self.lines, list(self.errors))

    def between(self, start: int, stop: int) -> "Rows":
        lines, first = self.lines[start:stop], np.count_nonzero(self.is_good[:start])
        failed = lines[~self.is_good[start:stop]].tolist()
        count = len(lines) - len(failed)
        cells = self.cells[first : first + count] if count and self.cells is not None else None
        ids = None if self.ids is None else self.ids[start:stop]
        return Rows(lines, cells, ids, {line: self.errors[line] for line in failed})

    def refusing(self, errors: dict[int, str]) -> "Rows":
        """Take errors by the place of a row among the good ones."""
        assert self.cells is not None
        lines = self.lines[self.is_good]
        kept = np.delete(np.arange(len(lines)), list(errors))
        more = {int(lines[place]): error for place, error in errors.items()}
        return replace(
            self, cells=self.cells[kept] if len(kept) else None, errors=self.errors | more
        )


class Position(NamedTuple):
    """Where the next part begins."""

    offset: int = 0
    """In bytes for a text, and in rows for any other file."""
    line: int = 1


class Part(NamedTuple):
    read: Callable[[], Rows]
    """Any thread may call it."""
    end: Position
    progress: float
    id_name: str | None
    warnings: Sequence[str] = ()
    """About the file as a whole."""


def merged(pieces: Sequence[Rows]) -> Rows:
    """Put the rows in the order of their lines."""
    if len(pieces) == 1:
        return pieces[0]
    lines = np.concatenate([piece.lines for piece in pieces])
    order = np.argsort(lines, kind="stable")
    cells = None
    if parts := [piece.cells for piece in pieces if piece.cells is not None]:
        good_lines = np.concatenate([piece.lines[piece.is_good] for piece in pieces])
        cells = _stacked(parts)[np.argsort(good_lines, kind="stable")]
    ids = None
    if pieces[0].ids is not None:
        ids = pa.concat_arrays([piece.ids for piece in pieces]).take(order)
    errors = {line: error for piece in pieces for line, error in piece.errors.items()}
    return Rows(lines[order], cells, ids, errors)


def _stacked(parts: list[Cells]) -> Cells:
    numbers, texts = zip(*map(parts_of, parts), strict=True)
    if not sparse.issparse(numbers[0]):
        joined = {at: np.concatenate([one[at] for one in texts]) for at in texts[0]}
        return with_texts(np.concatenate(numbers), joined)
    for one in numbers:  # Each reaches only as far as its last feature.
        one.resize(one.shape[0], max(other.shape[1] for other in numbers))
    return sparse.vstack(numbers, "csr")


def rows_of_grid(grid: Grid, places: list[int | None], ids: Any, context: ReadContext) -> Rows:
    """Read the cells as predict does, and again without the rows that it refuses."""
    assert context.trained is not None
    lines, errors = grid.lines, dict[int, str]()
    while len(grid.lines):
        try:
            cells = dense_rows(grid, places, context.options, context.trained, context.limits)
        except CellsError as fault:
            for row in np.flatnonzero(fault.rows).tolist():
                errors[int(grid.lines[row])] = fault.detail_of(row)
            grid = grid.take(~fault.rows)
        else:
            return Rows(lines, cells, ids, errors)
    return Rows(lines, None, ids, errors)


def ids_of_grid(grid: Grid, column: int | None) -> Any:
    return None if column is None else pa.array(read_ids(grid, column).values, pa.string())
