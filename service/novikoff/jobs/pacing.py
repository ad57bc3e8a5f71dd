"""How often a job stores a checkpoint."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from novikoff.phases import phase


class Pacing:
    """Large checkpoints are dear, so they are spaced to take at most a tenth of the time."""

    def __init__(self, first_cost: float = 0.0) -> None:
        """The seconds that the first is expected to take can spare a short job that one."""
        self._saved_at, self._cost = time.monotonic(), first_cost

    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at > 10 * self._cost

    @contextmanager
    def saving(self) -> Iterator[None]:
        start = time.monotonic()
        with phase("store"):
            yield
        self._saved_at = time.monotonic()
        self._cost = self._saved_at - start
