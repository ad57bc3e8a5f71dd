"""Where a job's time goes. A phase does not count the time of the phases inside it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._phase, self._since = "other", time.monotonic()

    def switch(self, name: str) -> str:
        """Give the phase that this ends."""
        ended, now = self._phase, time.monotonic()
        self.seconds[ended] = self.seconds.get(ended, 0.0) + now - self._since
        self._phase, self._since = name, now
        return ended


_watch: ContextVar[Stopwatch | None] = ContextVar("stopwatch", default=None)


@contextmanager
def timing() -> Iterator[dict[str, float]]:
    """Time this thread's phases. Their seconds are complete once the block has ended."""
    token = _watch.set(watch := Stopwatch())
    try:
        yield watch.seconds
    finally:
        watch.switch("other")
        _watch.reset(token)


@contextmanager
def phase(name: str) -> Iterator[None]:
    """It also serves as a decorator."""
    watch = _watch.get() or Stopwatch()
    outer = watch.switch(name)
    try:
        yield
    finally:
        watch.switch(outer)
