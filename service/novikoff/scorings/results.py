"""A scoring's rows, stored in blocks of Arrow's own format."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from novikoff.context import Context
from novikoff.db import blobs
from novikoff.errors import NotFoundError
from novikoff.predicting.scored_rows import numbered_from
from novikoff.scorings.tables import Scoring, ScoringBlock

_JSON_ROWS = 1000


def pack_table(table: Any) -> bytes:
    sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="lz4")
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return blobs.pack({"arrow": memoryview(sink.getvalue())})


def _unpack(blob: bytes) -> Any:
    return pa.ipc.open_stream(blobs.unpack(blob)["arrow"]).read_all()


def tables_from(context: Context, scoring: Scoring, row: int) -> Iterator[Any]:
    """Give the rows from this one on, with no transaction open between two blocks."""
    while row < scoring.n_rows:
        query = sa.select(ScoringBlock).filter_by(scoring_id=scoring.id)
        query = query.where(ScoringBlock.end_row > row).order_by(ScoringBlock.end_row).limit(1)
        with context.database.read_once() as session:
            block = session.scalar(query)
        if block is None or block.end_row - len(table := _unpack(block.content)) > row:
            raise NotFoundError(f"Scoring {scoring.id} has been deleted.")
        # A task does not know how many rows come before its own.
        yield numbered_from(row, table[row - block.end_row + len(table) :])
        row = block.end_row


def records_from(context: Context, scoring: Scoring, row: int) -> Iterator[dict[str, object]]:
    for table in tables_from(context, scoring, row):
        for batch in table.to_batches(_JSON_ROWS):
            yield from batch.to_pylist()
