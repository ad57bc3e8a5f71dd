"""The state of the whole service, as its database shows it."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from novikoff.jobs import heartbeat
from novikoff.operations.context import Context
from novikoff.storage import counters
from novikoff.storage.models import Run, Status, Worker


@dataclass(frozen=True)
class Census:
    totals: Mapping[str, Mapping[tuple[str, ...], float]]
    runs: Mapping[str, int]
    queue_depths: Mapping[str, int]
    workers: int
    trace_bytes: int


def take(context: Context) -> Census:
    # A database that can only be read, as on a full disk, is still worth reporting on.
    with contextlib.suppress(sa.exc.SQLAlchemyError):
        context.tally.flush()
    by_status = sa.select(Run.status, sa.func.count()).filter_by(hidden_since=None)
    is_alive = heartbeat.is_alive(context.database, context.settings.takeover_seconds)
    with context.database.read() as session:
        runs = dict(session.execute(by_status.group_by(Run.status)).all())
        return Census(
            totals=counters.totals(session),
            runs={status.value: runs.get(status, 0) for status in Status},
            queue_depths=context.queue.depths(session),
            workers=session.scalar(sa.select(sa.func.count(Worker.id)).where(is_alive)) or 0,
            trace_bytes=int(session.scalar(sa.select(sa.func.sum(Run.trace_bytes))) or 0),
        )
