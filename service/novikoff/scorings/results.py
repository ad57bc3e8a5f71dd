"""A scoring's rows, stored in blocks of Arrow's own format."""

import secrets
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.db import blobs
from novikoff.db.tables import find
from novikoff.errors import NotFoundError
from novikoff.predicting.scored_rows import numbered_from
from novikoff.scorings.tables import Scoring, ScoringBlock

_JSON_ROWS = 1000


def pack_table(table: Any) -> bytes:
    """Its rows get their numbers as they are read, since a task cannot know them."""
    table = table.set_column(0, "row", pa.nulls(len(table)))
    sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="lz4")
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return blobs.pack({"arrow": memoryview(sink.getvalue())})


def _unpack(blob: bytes) -> Any:
    return pa.ipc.open_stream(blobs.unpack(blob)["arrow"]).read_all()


def set_aside(context: Context, scoring_id: str, content: bytes) -> int:
    """Store a block whose place is not known yet, and give the key that it has meanwhile.

    That is below 0, where no reader looks. Giving it its place then copies nothing.
    """
    key = -1 - secrets.randbits(62)
    with context.database.write() as session:
        find(session, Scoring, scoring_id, with_for_update={"read": True, "key_share": True})
        session.add(ScoringBlock(scoring_id=scoring_id, end_row=key, content=content))
    return key


def store_blocks(session: Session, scoring_id: str, by_end_row: dict[int, bytes | int]) -> None:
    """Each is given by its content, or by the key under which it was set aside."""
    for end_row, block in by_end_row.items():
        if isinstance(block, bytes):
            session.add(ScoringBlock(scoring_id=scoring_id, end_row=end_row, content=block))
        else:
            aside = sa.update(ScoringBlock).filter_by(scoring_id=scoring_id, end_row=block)
            session.connection().execute(aside.values(end_row=end_row))


def delete_set_aside(session: Session, scoring_id: str) -> None:
    """Remove those of tasks that were lost."""
    blocks = sa.delete(ScoringBlock).filter_by(scoring_id=scoring_id)
    session.connection().execute(blocks.where(ScoringBlock.end_row < 0))


def tables_from(context: Context, scoring: Scoring, row: int) -> Iterator[Any]:
    """Give the rows from this one on, with no transaction open between two blocks."""
    while row < scoring.n_rows:
        query = sa.select(ScoringBlock).filter_by(scoring_id=scoring.id)
        query = query.where(ScoringBlock.end_row > row).order_by(ScoringBlock.end_row).limit(1)
        with context.database.read_once() as session:
            block = session.scalar(query.execution_options(has_blobs=True))
        if block is None or block.end_row - len(table := _unpack(block.content)) > row:
            raise NotFoundError(f"Scoring {scoring.id} has been deleted.")
        yield numbered_from(row, table[row - block.end_row + len(table) :])
        row = block.end_row


def records_from(context: Context, scoring: Scoring, row: int) -> Iterator[dict[str, object]]:
    for table in tables_from(context, scoring, row):
        for batch in table.to_batches(_JSON_ROWS):
            yield from batch.to_pylist()
