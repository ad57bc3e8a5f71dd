"""Tell other workers that this one lives, and take over from those that fall silent."""

import logging
import time

import sqlalchemy as sa

from novikoff.jobs import runner
from novikoff.storage.database import Database
from novikoff.storage.models import Worker

BEAT_SECONDS = 2
SILENCE_SECONDS = 10

log = logging.getLogger(__name__)


class Heartbeat:
    def __init__(self, database: Database, worker_id: str) -> None:
        self._database, self._worker_id = database, worker_id
        self._steady_since = self._last_beat = time.monotonic()

    def beat(self) -> None:
        clock = self._database.clock()
        with self._database.write() as session:
            mine = sa.update(Worker).filter_by(id=self._worker_id).values(beat_at=clock)
            if session.scalar(mine.returning(Worker.id)) is None:
                session.execute(sa.insert(Worker).values(id=self._worker_id, beat_at=clock))
        now = time.monotonic()
        if now - self._last_beat > SILENCE_SECONDS / 2:
            self._steady_since = now
        self._last_beat = now

    def take_over_from_silent(self) -> None:
        # After an outage every worker looks dead, until each has had the time to beat again.
        if time.monotonic() - self._steady_since < SILENCE_SECONDS:
            return
        is_silent = Worker.beat_at < self._database.clock() - SILENCE_SECONDS
        with self._database.read() as session:
            silent = list(session.scalars(sa.select(Worker.id).where(is_silent)))
        if silent:
            log.warning("Taking over from silent workers: %s", ", ".join(silent))
            runner.take_over(silent)
            with self._database.write() as session:
                session.execute(sa.delete(Worker).where(Worker.id.in_(silent), is_silent))
