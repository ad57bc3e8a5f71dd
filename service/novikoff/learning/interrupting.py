"""Let a job end a long computation, such as an encoding, that cannot pause.

The job gives a check, which raises if the work is no longer wanted. The computation calls
`check_in` between its pieces, and lets the exception pass. What it had worked out is lost.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

# A thread computes this long between checks, so quick work is never checked, however busy the CPU.
CHECK_SECONDS = 0.1
# Some tens of milliseconds, in multiplications.
PIECE_COST = 50_000_000

_checks: ContextVar[tuple[Callable[[], None], ...]] = ContextVar("checks", default=())
_thread = threading.local()


@contextmanager
def checking(check: Callable[[], None]) -> Iterator[None]:
    """Add a check for this thread, and for the `checked_threads` that it starts."""
    token = _checks.set((*_checks.get(), check))
    _thread.checked_at = time.thread_time()
    try:
        yield
    finally:
        _checks.reset(token)


def check_in() -> None:
    checks = _checks.get()
    if checks and time.thread_time() - getattr(_thread, "checked_at", 0) >= CHECK_SECONDS:
        _thread.checked_at = time.thread_time()
        for check in checks:
            check()


def checked_pieces(count: int, cost_of_each: int) -> Iterator[slice]:
    """Cut so many things into pieces, and check in before each.

    >>> [(piece.start, piece.stop) for piece in checked_pieces(5, PIECE_COST // 2)]
    [(0, 2), (2, 4), (4, 5)]
    """
    step = max(1, PIECE_COST // max(1, cost_of_each))
    for start in range(0, count, step):
        check_in()
        yield slice(start, min(count, start + step))


def checked_threads(count: int, name: str) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, name, initializer=_checks.set, initargs=(_checks.get(),))
