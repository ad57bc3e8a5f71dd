"""Tell work that can never finish from work that met an outage.

No job starts during an outage, so however long that lasts, it costs only one attempt. Each worker
keeps its own count, which needs no write to a database that may be refusing them.
"""

import threading
import time
from typing import NamedTuple

from novikoff.jobs.queue import Subject
from novikoff.operations.deaths import progress_of
from novikoff.settings import Settings

ATTEMPTS = 5
REASON = (
    f"its job was cut short at least {ATTEMPTS} times in a row with no checkpoint between them, "
    "most likely by a timeout of the database's, such as statement_timeout. The log has the cause."
)
_SILENCES = 6
_REMEMBERED = 10_000


class _Streak(NamedTuple):
    progress: float
    since: float
    length: int


_streaks: dict[str, _Streak] = {}
_lock = threading.Lock()


def is_one_too_many(settings: Settings, subject: Subject) -> bool:
    """Note that a job ended before its work did, and say whether to give the work up."""
    now, progress = time.monotonic(), progress_of(subject)
    with _lock:
        streak = _streaks.pop(subject.id, None)
        if streak is None or streak.progress != progress:
            streak = _Streak(progress, now, 0)
        streak = streak._replace(length=streak.length + 1)
        # Attempts can follow each other so fast that a passing lock would use them all up.
        if streak.length >= ATTEMPTS and now - streak.since > _SILENCES * settings.takeover_seconds:
            return True
        _streaks[subject.id] = streak
        if len(_streaks) > _REMEMBERED:
            del _streaks[next(iter(_streaks))]
    return False
