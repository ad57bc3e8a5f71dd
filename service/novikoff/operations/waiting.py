"""Hold a request until a worker has done its part."""

import threading
import time
from collections.abc import Callable

# Shared among all who wait, so that they leave the interpreter to other requests.
LOOKS_PER_SECOND = 250

_waiting: set[int] = set()


def wait_until(is_done: Callable[[], bool], seconds: float) -> None:
    """Ask often at first, since most work is short, and then less and less."""
    start = time.monotonic()
    _waiting.add(threading.get_ident())
    try:
        while (waited := time.monotonic() - start) < seconds and not is_done():
            pause = max(min(waited / 20, 0.2), len(_waiting) / LOOKS_PER_SECOND)
            time.sleep(min(pause, seconds - waited))
    finally:
        _waiting.discard(threading.get_ident())
