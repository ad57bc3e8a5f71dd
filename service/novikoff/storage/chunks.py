"""A classifier's trace, stored as chunks of its log."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa

from novikoff.errors import NotFoundError
from novikoff.learning.chunk import Chunk
from novikoff.storage import blobs
from novikoff.storage.database import Database
from novikoff.storage.models import TraceChunk


def chunk_row(run_id: str, classifier_index: int, chunk: Chunk) -> dict[str, Any]:
    content = {
        "start": chunk.start,
        "steps_before": chunk.steps_before,
        "epochs_before": chunk.epochs_before,
        "carried": chunk.carried,
        "rows": blobs.narrowed(chunk.rows),
        "epoch_updates": blobs.narrowed(chunk.epoch_updates),
    }
    return {
        "run_id": run_id,
        "classifier_index": classifier_index,
        "last_step": chunk.last_step,
        "closed_epochs": chunk.closed_epochs,
        "content": blobs.pack(content, compress=True),
    }


def _unpack(blob: bytes) -> Chunk:
    content = blobs.unpack(blob)
    for counts in ("rows", "epoch_updates"):
        content[counts] = content[counts].astype(np.int64)
    return Chunk(**content)


@dataclass(frozen=True)
class Chunks:
    """Fetches one chunk at a time, and holds no transaction in between."""

    database: Database
    run_id: str
    classifier_index: int

    def with_step(self, step: int) -> Chunk:
        return self._first(TraceChunk.last_step, TraceChunk.closed_epochs, step)

    def closing(self, epoch: int) -> Chunk:
        return self._first(TraceChunk.closed_epochs, TraceChunk.last_step, epoch)

    def closing_step(self, epoch: int) -> int:
        """Give the step on which a closed epoch closed. Epoch 0 is the start."""
        if epoch == 0:
            return 0
        chunk = self.closing(epoch)
        return int(chunk.closing_steps[epoch - chunk.epochs_before - 1])

    def between(self, first_step: int, last_step: int) -> Iterator[Chunk]:
        while first_step <= last_step:
            chunk = self.with_step(first_step)
            yield chunk
            first_step = chunk.last_step + 1

    def _first(
        self, key: sa.SQLColumnExpression[int], tie: sa.SQLColumnExpression[int], least: int
    ) -> Chunk:
        with self.database.read() as session:
            blob = session.scalar(
                sa.select(TraceChunk.content)
                .filter_by(run_id=self.run_id, classifier_index=self.classifier_index)
                .where(key >= least)
                .order_by(key, tie)
                .limit(1)
            )
        if blob is None:
            raise NotFoundError(f"Run {self.run_id} has been deleted.")
        return _unpack(blob)
