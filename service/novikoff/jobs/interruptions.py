"""Tell work that can never finish from work that met an outage.

No job starts during an outage, so however long that lasts, it costs only one attempt. Each worker
keeps its own count, which needs no write to a database that may be refusing them.
"""

import threading
import time
from typing import NamedTuple

from cachetools import LRUCache

from novikoff.jobs.tables import JobRow
from novikoff.settings import Settings

ATTEMPTS = 5
_SILENCES = 6
_REMEMBERED = 10_000


class _Streak(NamedTuple):
    progress_mark: float
    since: float
    length: int


class Interruptions:
    REASON = (
        f"its job was cut short at least {ATTEMPTS} times in a row with no checkpoint between "
        "them, most likely by a timeout of the database's, such as statement_timeout. The log has "
        "the cause."
    )

    def __init__(self, settings: Settings) -> None:
        # Attempts can follow each other so fast that a passing lock would use them all up.
        self._least_seconds = _SILENCES * settings.takeover_seconds
        self._streaks: LRUCache[str, _Streak] = LRUCache(_REMEMBERED)
        self._lock = threading.Lock()

    def is_one_too_many(self, row: JobRow) -> bool:
        """Note that a job ended before its work did, and say whether to give the work up."""
        now = time.monotonic()
        with self._lock:
            streak = self._streaks.pop(row.id, None)
            if streak is None or streak.progress_mark != row.progress_mark:
                streak = _Streak(row.progress_mark, now, 0)
            streak = streak._replace(length=streak.length + 1)
            if streak.length >= ATTEMPTS and now - streak.since > self._least_seconds:
                return True
            self._streaks[row.id] = streak
        return False
