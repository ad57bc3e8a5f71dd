"""A classifier's trace, stored as chunks of its log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.db import blobs
from novikoff.db.database import Database
from novikoff.errors import NotFoundError
from novikoff.learning.loop.chunk import Chunk
from novikoff.limits import MIB
from novikoff.runs import Run
from novikoff.traces.tables import TraceChunk

_BY_STEP = (TraceChunk.last_step, TraceChunk.closed_epochs)
_BATCH = 32
COPIED_AT_ONCE = 200


class ChunkRow(TypedDict):
    run_id: str
    classifier_index: int
    last_step: int
    closed_epochs: int
    content: bytes


def pack_chunk(run_id: str, classifier_index: int, chunk: Chunk) -> ChunkRow:
    return {
        "run_id": run_id,
        "classifier_index": classifier_index,
        "last_step": chunk.last_step,
        "closed_epochs": chunk.closed_epochs,
        # A solver's weights would shrink by a twentieth, at more than the cost of finding them.
        "content": blobs.pack(chunk.to_dict(), compress=not len(chunk.vectors)),
    }


def copy_chunks(session: Session, from_run_id: str, to_run_id: str) -> bool:
    """Copy the next few chunks within the database, and say whether any may be left."""
    key = (TraceChunk.classifier_index, *_BY_STEP)
    newest = sa.select(*key).filter_by(run_id=to_run_id).order_by(*map(sa.desc, key)).limit(1)
    copied = tuple(session.execute(newest).first() or (-1, 0, 0))
    following = (
        sa.select(sa.literal(to_run_id), *key, TraceChunk.content)
        .where(TraceChunk.run_id == from_run_id, sa.tuple_(*key) > copied)
        .order_by(*key)
        .limit(COPIED_AT_ONCE)
    )
    columns = ["run_id", *(column.key for column in key), "content"]
    statement = sa.insert(TraceChunk).from_select(columns, following).returning(*key)
    return len(session.execute(statement).all()) == COPIED_AT_ONCE


@dataclass(frozen=True)
class Chunks:
    """Fetches a few chunks at a time at most, and holds no transaction in between."""

    database: Database
    run_id: str
    classifier_index: int

    def with_step(self, step: int) -> Chunk:
        return self._first(TraceChunk.last_step >= step, _BY_STEP)

    def closing(self, epoch: int) -> Chunk:
        return self._first(TraceChunk.closed_epochs >= epoch, _BY_STEP[::-1])

    def closing_step(self, epoch: int) -> int:
        """Give the step on which a closed epoch closed. Epoch 0 is the start."""
        if epoch == 0:
            return 0
        chunk = self.closing(epoch)
        return int(chunk.closing_steps[epoch - chunk.epochs_before - 1])

    def since(self, epoch: int, last_step: int, closed_epochs: int) -> Iterator[Chunk]:
        """Yield the chunks from that in which `epoch` closed to the end, which is as given."""
        if not (last_step or closed_epochs):
            return
        chunk, count = self.closing(epoch), 1
        yield chunk
        while (chunk.last_step, chunk.closed_epochs) < (last_step, closed_epochs):
            after = sa.tuple_(*_BY_STEP) > (chunk.last_step, chunk.closed_epochs)
            for blob in self._blobs(after, _BY_STEP, count):
                yield (chunk := Chunk.from_dict(blobs.unpack(blob)))
                if (chunk.last_step, chunk.closed_epochs) >= (last_step, closed_epochs):
                    return
            count = max(1, min(_BATCH, MIB // chunk.start.nbytes))

    def _first(self, condition: sa.ColumnElement[bool], order: tuple[Any, ...]) -> Chunk:
        return Chunk.from_dict(blobs.unpack(self._blobs(condition, order, 1)[0]))

    def _blobs(
        self, condition: sa.ColumnElement[bool], order: tuple[Any, ...], most: int
    ) -> Sequence[bytes]:
        # Asked with every read, since a copy may end, and its source be deleted, between two.
        owner = sa.select(sa.func.coalesce(Run.trace_source_id, Run.id)).where(
            Run.id == self.run_id
        )
        with self.database.read() as session:
            found = session.scalars(
                sa.select(TraceChunk.content)
                .filter_by(run_id=owner.scalar_subquery(), classifier_index=self.classifier_index)
                .where(condition)
                .order_by(*order)
                .limit(most)
            ).all()
        if not found:
            raise NotFoundError(f"Run {self.run_id} has been deleted.")
        return found
