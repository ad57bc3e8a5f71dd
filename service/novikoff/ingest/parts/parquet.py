"""Reads a Parquet file to score, a batch of rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from novikoff.errors import InvalidError
from novikoff.ingest.columns.missing import with_marked_gaps
from novikoff.ingest.compression import damaged
from novikoff.ingest.file_format import ReadContext
from novikoff.ingest.formats.parquet import column_of_arrow, refuse_nested
from novikoff.ingest.grid import Column, Grid, Numbers
from novikoff.ingest.parts.rows import Part, Position, Rows, ids_of_grid, rows_of_grid
from novikoff.ingest.predict_rows import find_ids, find_places
from novikoff.ingest.sizes import check_table, check_unpacked
from novikoff.limits import MIB


def parquet_parts(
    file: IO[bytes], context: ReadContext, start: Position, most_rows: int
) -> Iterator[Part]:
    assert context.trained is not None
    with _reading():
        metadata = pq.read_metadata(file)
        groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
        schema = metadata.schema.to_arrow_schema()
        check_table(0, len(schema), context.limits)
        check_unpacked(sum(group.total_byte_size for group in groups), context.limits)
        starts = np.cumsum([0, *(group.num_rows for group in groups)])
        if not (starts[-1] and schema.names):
            raise InvalidError("The file has no rows. Send a table with rows.")
        named = Grid([_unused(1)] * len(schema), schema.names, np.arange(1), "Row")
        places = find_places(named, context.options, context.trained)
        id_column = find_ids(named, context.options, context.trained)
        refuse_nested([schema.field(at) for at in {*places, id_column} if at is not None])
        id_name = None if id_column is None else schema.names[id_column] or "id"

        # As dictionaries, long strings that repeat stay as small as they are in the file.
        coded = [schema.names[at] for at in places if at is not None]
        source = pq.ParquetFile(
            file, metadata=metadata, read_dictionary=coded, buffer_size=MIB, pre_buffer=False
        )
        first = int(np.searchsorted(starts, start.offset, "right")) - 1
        row = int(starts[first])
        for batch in source.iter_batches(most_rows, range(first, len(groups)), use_threads=False):
            batch, row = batch[max(0, start.offset - row) :], row + len(batch)
            if len(batch):
                read = partial(_rows, batch, row, places, id_column, context)
                yield Part(read, Position(row), row / int(starts[-1]), id_name)


def _rows(
    batch: Any, end: int, places: list[int | None], id_column: int | None, context: ReadContext
) -> Rows:
    assert context.trained is not None
    columns, ids = [_unused(len(batch))] * batch.num_columns, None
    with _reading():
        batch.validate(full=True)
        for at in (place for place in places if place is not None):
            columns[at] = column_of_arrow(batch.column(at))
        if id_column is not None and not pa.types.is_floating(batch.column(id_column).type):
            ids = batch.column(id_column).cast(pa.string()).fill_null("")
        elif id_column is not None:
            columns[id_column] = column_of_arrow(batch.column(id_column))
    grid = Grid(columns, batch.schema.names, np.arange(end - len(batch), end) + 1, "Row")
    grid = with_marked_gaps(grid, context.options.gaps, context.trained.all_categories)
    return rows_of_grid(grid, places, ids_of_grid(grid, id_column) if ids is None else ids, context)


def _unused(count: int) -> Column:
    return Numbers(np.zeros(count), np.zeros(count, np.bool_))


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise damaged("Parquet", error) from None
