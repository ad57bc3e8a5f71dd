"""Reads a Parquet file to score, a batch of rows at a time."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import IO

import numpy as np
import pyarrow as pa

from novikoff.ingest.columns.missing import with_marked_gaps
from novikoff.ingest.file_format import ReadContext
from novikoff.ingest.formats.parquet import column_of_arrow
from novikoff.ingest.formats.parquet_batches import (
    Batch,
    ParquetColumns,
    byte_lengths,
    parquet_faults,
    row_count,
    sliced,
)
from novikoff.ingest.grid import Column, DecimalMark, Grid, Numbers
from novikoff.ingest.parts.marks import cells_by_column, settled_marks
from novikoff.ingest.parts.memo import Memo
from novikoff.ingest.parts.rows import FilePosition, Part, PartRows, arrow_ids, rows_of_grid
from novikoff.ingest.predict_rows import find_ids, find_places, numeric_columns
from novikoff.learning.text_length import text_batches

_ROWS_FOR_MARKS = 10_000


def parquet_parts(
    file: IO[bytes], context: ReadContext, start: FilePosition, most_rows: int, memo: Memo
) -> Iterator[Part]:
    assert context.trained is not None
    with parquet_faults():
        source = ParquetColumns(file, context.expansion)
        names, starts = source.names, np.cumsum([0, *source.group_rows])
        named = Grid([_unused(1)] * len(names), names, np.arange(1), "Row")
        places = find_places(named, context.options, context.trained)
        id_column = find_ids(named, context.options, context.trained)
        id_name = None if id_column is None else names[id_column] or "id"
        wanted = {at for at in (*places, id_column) if at is not None}
        texts = {places[at] for at in context.trained.texts}
        marks = memo.get("marks", lambda: _marks(source, named, places, context))
        named = replace(named, settled=marks)

        group = int(np.searchsorted(starts, start.offset, "right")) - 1
        end = int(starts[group])
        for batch in source.batches(wanted, most_rows, group):
            first, end = max(end, start.offset), end + row_count(batch)
            if first >= end:
                continue
            batch = sliced(batch, slice(first - end, None))
            lengths = [byte_lengths(values) for at, values in batch.items() if at in texts]
            for rows in text_batches(sum(lengths, np.zeros(end - first, np.int64))):
                stop = first + rows.stop
                read = partial(_rows, sliced(batch, rows), stop, named, places, id_column, context)
                yield Part(read, FilePosition(stop), stop / int(starts[-1]), id_name)


def _marks(
    source: ParquetColumns, named: Grid, places: list[int | None], context: ReadContext
) -> dict[int, DecimalMark]:
    """Numbers may be stored as strings."""
    assert context.trained is not None
    if not (numeric := numeric_columns(places, context.trained)):
        return {}

    def grid_of(batch: Batch) -> Grid:
        columns = enumerate(named.columns)
        read = [column_of_arrow(batch[at]) if at in batch else one for at, one in columns]
        return replace(named, columns=read)

    grids = map(grid_of, source.batches(set(numeric), _ROWS_FOR_MARKS, 0))
    later = (cells_by_column(grid, numeric) for grid in grids)
    return settled_marks(next(grids, named), places, later, context)


def _rows(
    batch: Batch,
    end: int,
    named: Grid,
    places: list[int | None],
    id_column: int | None,
    context: ReadContext,
) -> PartRows:
    assert context.trained is not None
    count, ids = row_count(batch), None
    columns = [_unused(count)] * len(named.columns)
    with parquet_faults():
        for at, values in batch.items():
            if at == id_column and (
                pa.types.is_integer(values.type) or "string" in str(values.type)
            ):
                is_short = byte_lengths(values).max() <= context.limits.name_characters
                ids = arrow_ids(values.cast(pa.string()), context) if is_short else None
            if at in places or ids is None or at != id_column:
                columns[at] = column_of_arrow(values)
    grid = replace(named, columns=columns, lines=np.arange(end - count, end) + 1)
    grid = with_marked_gaps(grid, context.options.gaps, context.trained.all_categories)
    return rows_of_grid(grid, places, id_column, context, ids)


def _unused(count: int) -> Column:
    return Numbers(np.zeros(count), np.zeros(count, np.bool_))
