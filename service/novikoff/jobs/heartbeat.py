"""Tell other workers that this one lives, and remove those that fall silent.

A job whose worker has no row in `workers` is lost, and is queued again by whoever sees that.
"""

import logging
import socket
import time

import sqlalchemy as sa

from novikoff.context import Context
from novikoff.db import failures
from novikoff.db.database import Database
from novikoff.errors import SetupError
from novikoff.jobs.tables import Worker
from novikoff.settings import Settings

BEATS_PER_SILENCE = 10
_STEADY_BEATS = 4

log = logging.getLogger(__name__)


class Heartbeat:
    def __init__(self, database: Database, worker_id: str, silence_seconds: int) -> None:
        self._database, self._worker_id, self._silence = database, worker_id, silence_seconds
        self.seconds = silence_seconds / BEATS_PER_SILENCE
        self._steady_since = self._last_beat = time.monotonic()

    def beat(self) -> None:
        values = {"beat_at": self._database.clock(), "host": socket.gethostname()}
        insert = self._database.upsert(Worker).values(id=self._worker_id, **values)
        with self._database.write() as session:
            session.execute(insert.on_conflict_do_update(index_elements=["id"], set_=values))
        now = time.monotonic()
        if now - self._last_beat > self._silence / 2:
            self._steady_since = now
        self._last_beat = now

    def remove_silent_workers(self) -> None:
        # After an outage every worker looks dead, until each has had the time to beat again.
        if time.monotonic() - self._steady_since < _STEADY_BEATS * self.seconds:
            return
        silent = sa.select(Worker.id).where(~is_alive(self._database, self._silence))
        with self._database.read() as session:
            worker_ids = list(session.scalars(silent))
        for worker_id in worker_ids:
            log.warning("Taking over from a silent worker", extra={"silent_worker_id": worker_id})
            # A frozen worker may hold locks on its runs, and on its own row.
            self._database.disconnect(worker_id)
            remove_worker(self._database, worker_id)


def remove_worker(database: Database, worker_id: str) -> None:
    with database.write() as session:
        session.execute(sa.delete(Worker).filter_by(id=worker_id))


def is_alive(database: Database, silence_seconds: int) -> sa.ColumnElement[bool]:
    return Worker.beat_at >= database.clock() - silence_seconds


def count_live_workers(context: Context) -> int:
    alive = is_alive(context.database, context.settings.takeover_seconds)
    with context.database.read() as session:
        return session.scalar(sa.select(sa.func.count(Worker.id)).where(alive)) or 0


def check_this_host(settings: Settings) -> None:
    database = Database(settings.database_url, "check")
    here = sa.select(Worker.id).filter_by(host=socket.gethostname())
    try:
        with database.read() as session:
            found = session.scalar(here.where(is_alive(database, settings.takeover_seconds)))
    except sa.exc.DatabaseError as error:
        raise SetupError(f"Cannot ask the database: {failures.cause(error)}") from None
    if found is None:
        raise SetupError(
            f"No worker on this host has been heard from for {settings.takeover_seconds} seconds."
        )
