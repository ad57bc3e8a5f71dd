"""A classifier's trace, stored as chunks of its log."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from novikoff.errors import NotFoundError
from novikoff.learning.chunk import Chunk
from novikoff.storage import blobs
from novikoff.storage.database import Database
from novikoff.storage.models import TraceChunk

_BY_STEP = (TraceChunk.last_step, TraceChunk.closed_epochs)


def chunk_row(run_id: str, classifier_index: int, chunk: Chunk) -> dict[str, Any]:
    return {
        "run_id": run_id,
        "classifier_index": classifier_index,
        "last_step": chunk.last_step,
        "closed_epochs": chunk.closed_epochs,
        "content": blobs.pack(chunk.to_dict(), compress=True),
    }


def copy(database: Database, from_run_id: str, to_run_id: str, batch: int = 200) -> None:
    """Copy every classifier's chunks within the database, a batch per transaction."""
    key = (TraceChunk.classifier_index, TraceChunk.last_step, TraceChunk.closed_epochs)
    copied = (-1, 0, 0)
    while True:
        following = (
            sa.select(sa.literal(to_run_id), *key, TraceChunk.content)
            .where(TraceChunk.run_id == from_run_id, sa.tuple_(*key) > copied)
            .order_by(*key)
            .limit(batch)
        )
        columns = ["run_id", *(column.key for column in key), "content"]
        with database.write() as session:
            statement = sa.insert(TraceChunk).from_select(columns, following).returning(*key)
            keys = [(index, step, epoch) for index, step, epoch in session.execute(statement)]
        if len(keys) < batch:
            return
        copied = max(keys)


@dataclass(frozen=True)
class Chunks:
    """Fetches one chunk at a time, and holds no transaction in between."""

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
        chunk = self.closing(epoch)
        yield chunk
        while (chunk.last_step, chunk.closed_epochs) < (last_step, closed_epochs):
            after = sa.tuple_(*_BY_STEP) > (chunk.last_step, chunk.closed_epochs)
            yield (chunk := self._first(after, _BY_STEP))

    def _first(self, condition: sa.ColumnElement[bool], order: tuple[Any, ...]) -> Chunk:
        with self.database.read() as session:
            blob = session.scalar(
                sa.select(TraceChunk.content)
                .filter_by(run_id=self.run_id, classifier_index=self.classifier_index)
                .where(condition)
                .order_by(*order)
                .limit(1)
            )
        if blob is None:
            raise NotFoundError(f"Run {self.run_id} has been deleted.")
        return Chunk.from_dict(blobs.unpack(blob))
