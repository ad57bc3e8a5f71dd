"""Keep what opening a file has found out, for a reader that opens the same file again."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    def __init__(self) -> None:
        self._found: dict[str, Any] = {}
        self.seconds = 0.0
        """What the finding has taken, and a later opening is spared."""

    def get(self, name: str, find: Callable[[], T]) -> T:
        if name not in self._found:
            start = time.monotonic()
            self._found[name] = find()
            self.seconds += time.monotonic() - start
        found: T = self._found[name]
        return found
