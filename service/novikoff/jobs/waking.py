"""Queue work that waits for a job as soon as that job is over, and not at the next regular look."""

import threading

from novikoff.context import Context
from novikoff.jobs.recovery import Recovery
from novikoff.jobs.tables import JOB_IS_OVER, WAIT_BEGINS


class Waker:
    """It asks the database nothing while no work waits."""

    def __init__(self, context: Context, recovery: Recovery) -> None:
        self._recovery, self._news, self._some_may_wait = recovery, threading.Event(), True
        context.listener.subscribe(WAIT_BEGINS, self._note_wait)
        context.listener.subscribe(JOB_IS_OVER, self._news.set)

    def wake_on_news(self) -> None:
        if not self._news.wait(1):
            return
        self._news.clear()
        if self._some_may_wait:
            self._some_may_wait = False  # Before looking, since a wait may begin meanwhile.
            if self._recovery.wake_waiting():
                self._some_may_wait = True

    def _note_wait(self) -> None:
        self._some_may_wait = True
        self._news.set()
