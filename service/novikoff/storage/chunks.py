"""A classifier's trace, stored as chunks of its log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from novikoff.errors import NotFoundError
from novikoff.learning.chunk import Chunk
from novikoff.limits import MIB
from novikoff.storage import blobs
from novikoff.storage.database import Database
from novikoff.storage.models import TraceChunk

_BY_STEP = (TraceChunk.last_step, TraceChunk.closed_epochs)
_BATCH = 32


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
        with self.database.read() as session:
            found = session.scalars(
                sa.select(TraceChunk.content)
                .filter_by(run_id=self.run_id, classifier_index=self.classifier_index)
                .where(condition)
                .order_by(*order)
                .limit(most)
            ).all()
        if not found:
            raise NotFoundError(f"Run {self.run_id} has been deleted.")
        return found
