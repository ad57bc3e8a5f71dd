"""What lets a sample of a file be judged as the whole file would be."""

from itertools import islice
from typing import Annotated

import msgspec
import numpy as np

from novikoff.errors import InvalidError
from novikoff.ingest.date_text import days_of
from novikoff.ingest.grid import UNSTORABLE, CellsError, Grid, Texts
from novikoff.ingest.table import Table
from novikoff.learning.arrays import Integers

MOST_COUNTED = 2000
"""More values than a feature's categories may be."""
_MOST_LINES = 20
_Rows = Annotated[int, msgspec.Meta(ge=1, le=10**15)]


def unsampled(fault: CellsError, lines: Integers) -> CellsError:
    """Refuse a part for rows that the sample should get. `lines` are those of the fault's grid."""
    fault.facts["unsampled_lines"] = lines[fault.rows][:_MOST_LINES].tolist()
    return fault


def counts_of_part(part: Table, grid: Grid, written: dict[int, Texts]) -> dict[str, dict[str, int]]:
    """Count the `written` cells in the rows that the part has kept, and list its days."""
    assert part.lines is not None
    counts, is_kept = {}, np.isin(grid.lines, part.lines)
    for column, cells in written.items():
        found = (cells if is_kept.all() else cells.take(is_kept)).counts()
        counts[str(column)] = dict(islice(found.items(), MOST_COUNTED))
    for one in part.optional:
        if one.column["kind"] == "date":
            counts[str(one.column["index"])] = dict.fromkeys(days_of(one.cells.values), 1)
    return counts


def read_file_counts(text: str | None) -> dict[int, dict[str, int]]:
    try:
        counts = msgspec.json.decode(text or "{}", type=dict[int, dict[str, _Rows]])
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InvalidError(f"file_counts: {error}.", field="file_counts") from None
    if any(UNSTORABLE.search(cell) or not cell for one in counts.values() for cell in one):
        raise InvalidError(
            "file_counts has an empty cell, or a NUL. Remove it.", field="file_counts"
        )
    return counts
