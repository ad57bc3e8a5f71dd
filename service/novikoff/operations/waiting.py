"""Hold a request until a worker has done its part."""

import time
from collections.abc import Callable


def wait_until(is_done: Callable[[], bool], seconds: float) -> None:
    """Ask often at first, since most work is short, and then less and less."""
    start = time.monotonic()
    while (waited := time.monotonic() - start) < seconds and not is_done():
        time.sleep(min(max(0.004, waited / 20), 0.2, seconds - waited))
