"""Reads a Parquet file to score, a batch of rows at a time."""

from collections.abc import Iterator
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
from novikoff.ingest.grid import Column, Grid, Numbers
from novikoff.ingest.parts.rows import FilePosition, Part, PartRows, arrow_ids, rows_of_grid
from novikoff.ingest.predict_rows import find_ids, find_places
from novikoff.learning.text_length import text_batches


def parquet_parts(
    file: IO[bytes], context: ReadContext, start: FilePosition, most_rows: int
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
                read = partial(_rows, sliced(batch, rows), stop, names, places, id_column, context)
                yield Part(read, FilePosition(stop), stop / int(starts[-1]), id_name)


def _rows(
    batch: Batch,
    end: int,
    names: list[str],
    places: list[int | None],
    id_column: int | None,
    context: ReadContext,
) -> PartRows:
    assert context.trained is not None
    count, ids = row_count(batch), None
    columns = [_unused(count)] * len(names)
    with parquet_faults():
        for at, values in batch.items():
            if at == id_column and (
                pa.types.is_integer(values.type) or "string" in str(values.type)
            ):
                is_short = byte_lengths(values).max() <= context.limits.name_characters
                ids = arrow_ids(values.cast(pa.string()), context) if is_short else None
            if at in places or ids is None or at != id_column:
                columns[at] = column_of_arrow(values)
    grid = Grid(columns, names, np.arange(end - count, end) + 1, "Row")
    grid = with_marked_gaps(grid, context.options.gaps, context.trained.all_categories)
    return rows_of_grid(grid, places, id_column, context, ids)


def _unused(count: int) -> Column:
    return Numbers(np.zeros(count), np.zeros(count, np.bool_))
