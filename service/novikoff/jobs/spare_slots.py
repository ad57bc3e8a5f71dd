"""Open spare slots while jobs are in a step that cannot pause, such as an encoding.

A job that has kept others waiting too long is *overdue*. It goes on and loses nothing, but no
longer counts against the slots. Jobs take memory, so there is one spare slot for anyone, and the
others are for workspaces that have no job in hand.
"""

import threading
import time
from collections.abc import Callable, Iterable

OVERDUE_SECONDS = 2
_LOOK_SECONDS = 0.25


class SpareSlots:
    """Those of one queue in one worker."""

    def __init__(self, slots: int, look_again: Callable[[], None]) -> None:
        self._slots, self._look_again = slots, look_again
        self._waiting_since: float | None = None
        self._timer: threading.Timer | None = None

    def note_none_waiting(self) -> None:
        self._waiting_since = None

    def count(self, start_times: Iterable[float], has_job_in_hand: bool) -> int:
        """Say how many there are for a workspace that waits, from when the jobs in hand began."""
        now = time.monotonic()
        since = self._waiting_since = self._waiting_since or now
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(_LOOK_SECONDS, self._look_again)
        self._timer.daemon = True
        self._timer.start()
        overdue = sum(now - max(since, start) >= OVERDUE_SECONDS for start in start_times)
        return min(overdue, 1 if has_job_in_hand else self._slots + 1)
