"""Some rows of a file to score, of which any may have a fault."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from novikoff.ingest.cell_text import bare
from novikoff.ingest.columns.optional import as_written
from novikoff.ingest.file_format import ReadContext
from novikoff.ingest.grid import CellsError, Grid, Mask
from novikoff.ingest.long_text import check_columns, name_complaint
from novikoff.ingest.predict_rows import dense_rows
from novikoff.learning.arrays import Integers
from novikoff.learning.cells import Cells, stacked

_PLAIN_ID = r"^([!#-&(-~]([ -~]*[!-~])?)?$"


@dataclass(frozen=True)
class PartRows:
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

    def between(self, start: int, stop: int) -> "PartRows":
        lines, first = self.lines[start:stop], np.count_nonzero(self.is_good[:start])
        failed = lines[~self.is_good[start:stop]].tolist()
        count = len(lines) - len(failed)
        cells = self.cells[first : first + count] if count and self.cells is not None else None
        ids = None if self.ids is None else self.ids[start:stop]
        return PartRows(lines, cells, ids, {line: self.errors[line] for line in failed})

    def refusing(self, errors: dict[int, str]) -> "PartRows":
        """Take errors by the place of a row among the good ones."""
        assert self.cells is not None
        lines = self.lines[self.is_good]
        kept = np.delete(np.arange(len(lines)), list(errors))
        more = {int(lines[place]): error for place, error in errors.items()}
        return replace(
            self, cells=self.cells[kept] if len(kept) else None, errors=self.errors | more
        )


class FilePosition(NamedTuple):
    """Where the next part begins."""

    offset: int = 0
    """In bytes for a text, and in rows for any other file."""
    line: int = 1


class Part(NamedTuple):
    read: Callable[[], PartRows]
    """Any thread may call it."""
    end: FilePosition
    progress: float
    id_name: str | None
    warnings: Sequence[str] = ()
    """About the file as a whole."""


def merged(pieces: Sequence[PartRows]) -> PartRows:
    """Put the rows in the order of their lines."""
    if len(pieces) == 1:
        return pieces[0]
    lines = np.concatenate([piece.lines for piece in pieces])
    order = np.argsort(lines, kind="stable")
    cells = None
    if parts := [piece.cells for piece in pieces if piece.cells is not None]:
        good_lines = np.concatenate([piece.lines[piece.is_good] for piece in pieces])
        cells = stacked(parts)[np.argsort(good_lines, kind="stable")]
    ids = None
    if pieces[0].ids is not None:
        ids = pa.concat_arrays([piece.ids for piece in pieces]).take(order)
    errors = {line: error for piece in pieces for line, error in piece.errors.items()}
    return PartRows(lines[order], cells, ids, errors)


def rows_of_grid(
    grid: Grid,
    places: list[int | None],
    id_column: int | None,
    context: ReadContext,
    ids: Any = None,
) -> PartRows:
    """Read the cells as predict does, and again without the rows that it refuses.

    `ids` are those of the column, if the caller has them in Arrow already.
    """
    assert context.trained is not None
    lines, errors, limits = grid.lines, dict[int, str](), context.limits
    id_columns = []
    if id_column is not None and ids is None:
        id_columns, written = [id_column], as_written(grid.columns[id_column])
        short = ["" if name_complaint(one, limits) else one for one in written.values]
        ids = pa.array(short, pa.string()).take(written.codes)
    while len(grid.lines):
        try:
            check_columns(grid, id_columns, limits, as_ids=True)
            cells = dense_rows(grid, places, context.options, context.trained, limits)
        except CellsError as fault:
            for row in np.flatnonzero(fault.rows).tolist():
                errors[int(grid.lines[row])] = fault.detail_of(row)
            grid = grid.take(~fault.rows)
        else:
            return PartRows(lines, cells, ids, errors)
    return PartRows(lines, None, ids, errors)


def arrow_ids(cells: Any, context: ReadContext) -> Any:
    """Read strings as ids. Most need no work in Python."""
    ids = cells.fill_null("")
    if not pc.all(pc.match_substring_regex(ids, _PLAIN_ID)).as_py():
        ids = pa.array(map(bare, ids.to_pylist()), pa.string())
    marks = pa.array([mark.lower() for mark in context.options.gaps.spellings])
    return pc.if_else(pc.is_in(pc.ascii_lower(ids), marks), "", ids)
