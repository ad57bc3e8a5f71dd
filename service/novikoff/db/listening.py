"""Hear what is announced on the database's channel, and pass it to the threads that wait for it."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from novikoff.db import failures
from novikoff.db.database import Database

_RETRY_SECONDS = 0.5

log = logging.getLogger(__name__)


class Listener:
    """A process has one. It starts when it is first needed."""

    def __init__(self, database: Database, stopping: threading.Event) -> None:
        self._database, self._stopping = database, stopping
        self._subscribers: dict[Callable[[], None], str] = {}
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._listen, name="listener", daemon=True)
        self._hearing_since: float | None = None
        self._was_cut_off = False

    @property
    def is_hearing(self) -> bool:
        """While it is not, subscribers must look for themselves."""
        return self._hearing_since is not None

    @property
    def hearing_seconds(self) -> float:
        """How long it has heard without a break."""
        since = self._hearing_since
        return 0 if since is None else time.monotonic() - since

    @property
    def calm_seconds(self) -> float:
        """How long ago the last outage that it knows of was over."""
        return math.inf if self.is_hearing and not self._was_cut_off else self.hearing_seconds

    def subscribe(self, topic: str, wake: Callable[[], None]) -> None:
        """Have `wake` called when the topic is announced, or may have been. It must not block."""
        with self._lock:
            self._subscribers[wake] = topic
            if self._thread.ident is None:
                self._thread.start()

    @contextmanager
    def awaiting(self, topic: str) -> Iterator[threading.Event]:
        news = threading.Event()
        self.subscribe(topic, news.set)
        try:
            yield news
        finally:
            with self._lock:
                del self._subscribers[news.set]

    def _listen(self) -> None:
        reported = None
        while not self._stopping.is_set():
            try:
                self._pass_on()
            except Exception as error:
                if reported != (reported := type(error)):
                    log.info("Polling until announcements can be heard: %s", failures.cause(error))
            self._was_cut_off, self._hearing_since = True, None
            self._stopping.wait(_RETRY_SECONDS)

    def _pass_on(self) -> None:
        with closing(self._database.channel.listen()) as heard:
            for topics in heard:
                if self._stopping.is_set():
                    return
                if topics:
                    self._wake(topics)

    def _wake(self, topics: list[str]) -> None:
        has_missed_some = not self.is_hearing
        if has_missed_some:
            self._hearing_since = time.monotonic()
        with self._lock:
            subscribers = list(self._subscribers.items())
        for wake, topic in subscribers:
            if has_missed_some or topic in topics:
                wake()
