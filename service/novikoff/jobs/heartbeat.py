"""Tell other workers that this one lives, and remove those that fall silent.

A job whose worker has no row in `workers` is lost, and is queued again by whoever sees that.

A busy worker may be silent for seconds, as when one call holds Python's lock, so silence alone
must last long. One that was killed has also left the database, and need not be waited for.
Behind a pooler no one can see that, so each worker says whether it is behind one.
"""

import logging
import socket
import time

import sqlalchemy as sa

from novikoff.context import Context
from novikoff.db import failures, postgres
from novikoff.db.channels import Notifications
from novikoff.db.database import Database
from novikoff.errors import SetupError
from novikoff.jobs.tables import Worker
from novikoff.settings import Settings

BEATS_PER_SILENCE = 10
_STEADY_BEATS = 4
_BEATS_IF_DEPARTED = 2

log = logging.getLogger(__name__)


class Heartbeat:
    def __init__(self, context: Context, worker_id: str) -> None:
        self._database, self._listener = context.database, context.listener
        self._silence = context.settings.takeover_seconds
        self.seconds = self._silence / BEATS_PER_SILENCE
        self._steady_since = self._last_beat = time.monotonic()
        clock = self._database.clock()
        values = {
            "beat_at": clock,
            "host": socket.gethostname(),
            "is_pooled": sa.bindparam("pooled"),
        }
        insert = self._database.upsert(Worker).values(id=worker_id, **values)
        self._renewal = insert.on_conflict_do_update(index_elements=["id"], set_=values)
        self._late = sa.select(Worker.id, clock - Worker.beat_at, Worker.is_pooled).where(
            Worker.beat_at < clock - _BEATS_IF_DEPARTED * self.seconds
        )

    def beat(self) -> None:
        with self._database.write() as session:
            connection = session.connection()
            connection.execute(self._renewal, {"pooled": postgres.is_pooled(connection)})
        now = time.monotonic()
        if now - self._last_beat > self._silence / 2:
            self._steady_since = now
        self._last_beat = now

    def remove_dead_workers(self) -> None:
        with self._database.read_once() as session:
            late = session.connection().execute(self._late).all()
        silences = {worker_id: seconds for worker_id, seconds, _ in late}
        pooled = {worker_id for worker_id, _, is_pooled in late if is_pooled}
        departed = self._departed({one: silences[one] for one in silences.keys() - pooled})
        for worker_id in self._silent(silences) | departed:
            state = "dead" if worker_id in departed else "silent"
            log.warning(
                "Taking over from a %s worker", state, extra={"silent_worker_id": worker_id}
            )
            # A frozen worker may hold locks on its runs, and on its own row.
            self._database.disconnect(worker_id, worker_id in pooled)
            remove_worker(self._database, worker_id)

    def _silent(self, silences: dict[str, float]) -> set[str]:
        # After an outage every worker looks dead, until each has had the time to beat again.
        if time.monotonic() - self._steady_since < _STEADY_BEATS * self.seconds:
            return set()
        return {worker_id for worker_id, seconds in silences.items() if seconds > self._silence}

    def _departed(self, silences: dict[str, float]) -> set[str]:
        channel = self._database.channel
        if silences and isinstance(channel, Notifications):
            # One that has not beaten since an outage may have been too busy to connect again.
            # Behind a pooler nothing is heard and no time is calm.
            calm = min(self._listener.calm_seconds, channel.seconds_since_start())
            silences = {one: seconds for one, seconds in silences.items() if seconds < calm}
        return channel.departed(silences) if silences else set()


def worker_ids(database: Database) -> set[str]:
    with database.read_once() as session:
        return set(session.scalars(sa.select(Worker.id)))


def tidy_channel(database: Database) -> None:
    database.channel.tidy(keep=worker_ids(database))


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
    database = Database(settings.database_url, "check", is_migrated=True)
    here = sa.select(Worker.id).filter_by(host=socket.gethostname())
    with failures.explained(), database.read() as session:
        found = session.scalar(here.where(is_alive(database, settings.takeover_seconds)))
    if found is None:
        raise SetupError(
            f"No worker on this host has been heard from for {settings.takeover_seconds} seconds."
        )
