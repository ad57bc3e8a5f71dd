"""Add counts to a version's recent traffic, which forgets its oldest slice as it fills."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import numpy as np
import sqlalchemy as sa
from sqlalchemy.orm import undefer

from novikoff.context import Context
from novikoff.db import blobs
from novikoff.db.tables import now
from novikoff.learning.arrays import Integers
from novikoff.learning.flat import narrowed
from novikoff.predicting.drift import drifted_columns, find_drift, n_rows_in
from novikoff.predicting.model import Model
from novikoff.serving.tables import ModelVersion
from novikoff.serving.watching.tables import Traffic

KEPT_DAYS = 7
_SLICES = 10
_DAY = 86_400


@dataclass
class Window:
    starts: list[float] = field(default_factory=list)
    """When each slice began, in seconds since 1970."""
    slices: list[Integers] = field(default_factory=list)

    def add(self, counts: Integers, at: float, size: int) -> None:
        """Keep the fewest slices that hold the newest `size` rows, and none that is too old."""
        if (
            self.slices
            and n_rows_in(self.slices[-1]) * _SLICES < size
            and at < self.starts[-1] + _DAY
        ):
            self.slices[-1] += counts
        else:
            self.starts.append(at)
            self.slices.append(counts)
        while (
            self.starts[0] < at - KEPT_DAYS * _DAY or sum(map(n_rows_in, self.slices[1:])) >= size
        ):
            del self.starts[0], self.slices[0]

    def pack(self) -> bytes:
        slices = narrowed(np.array(self.slices))
        return blobs.pack({"starts": self.starts, "slices": slices}, compress=True)

    @classmethod
    def unpack(cls, blob: bytes) -> "Window":
        stored = blobs.unpack(blob)
        return cls(stored["starts"], list(stored["slices"].astype(np.int64)))


def stored_counts(context: Context, name: str, version: int) -> Integers | None:
    """Give those of the whole window. `name` is qualified."""
    query = sa.select(Traffic.window_blob).filter_by(name=name, version=version)
    with context.database.read_once() as session:
        blob = session.scalar(query)
    return None if blob is None else np.sum(Window.unpack(blob).slices, axis=0)


def add_traffic(context: Context, name: str, version: int, model: Model, counts: Integers) -> None:
    """Store the counts, and what has drifted with them. `name` is qualified."""
    with context.database.write() as session:
        # This lock makes processes take turns, and a deletion of the model wait.
        if not session.get(ModelVersion, (name, version), with_for_update={"key_share": True}):
            return
        traffic = session.get(Traffic, (name, version), options=[undefer(Traffic.window_blob)])
        window = Window.unpack(traffic.window_blob) if traffic else Window()
        drifting = drifted_columns(traffic.drift) if traffic else {}
        traffic = traffic or Traffic(name=name, version=version, run_id=model.run_id)
        traffic.last_at = now()
        window.add(counts, traffic.last_at.timestamp(), context.settings.drift_rows)
        traffic.first_at = datetime.fromtimestamp(window.starts[0], UTC)
        traffic.drift = find_drift(model, np.sum(window.slices, axis=0), drifting)
        traffic.window_blob = window.pack()
        session.add(traffic)


def forget_old_traffic(context: Context) -> None:
    is_old = Traffic.last_at < now() - timedelta(days=KEPT_DAYS)
    with context.database.read_once() as session:
        if not session.scalar(sa.select(sa.exists().where(is_old))):
            return
    with context.database.write() as session:
        session.execute(sa.delete(Traffic).where(is_old))
