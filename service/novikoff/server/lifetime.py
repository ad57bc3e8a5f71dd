"""What a process does beside its work, and what ends it."""

import ctypes
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable

from novikoff.db import failures
from novikoff.limits import MIB

# Forking would hand a child this process's threads and connections.
SPAWN = multiprocessing.get_context("spawn")
GRACE_SECONDS = 5
FLUSH_SECONDS = 2
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8

log = logging.getLogger(__name__)


def end_with_parent() -> None:
    """Have a child process terminate once its parent is gone, however that went."""
    parent = multiprocessing.parent_process()
    if parent is None:
        return

    def watch() -> None:
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        end_now(1)

    threading.Thread(target=watch, name="parent watch", daemon=True).start()


def end_now(status: int) -> None:
    """End without waiting for threads: one in a search for a verdict cannot be interrupted."""
    for child in multiprocessing.active_children():
        child.kill()
    os._exit(status)


def repeat(stopping: threading.Event, seconds: float, *duties: Callable[[], None]) -> None:
    """Do the duties in a thread of their own, until `stopping` is set."""

    def loop() -> None:
        reported = None
        while not stopping.wait(seconds):
            try:
                for duty in duties:
                    duty()
                reported = None
            except Exception as error:
                if reported != (reported := failures.cause(error)):
                    log.warning("Upkeep failed, and will be tried again: %s", reported)

    threading.Thread(target=loop, name="upkeep", daemon=True).start()


def share_freed_memory() -> None:
    """Or glibc keeps what a thread frees for that thread, which can double a sweep's memory."""
    _tune_malloc(_M_ARENA_MAX, 1)


def keep_freed_memory() -> None:
    """Or each large request gets new pages from the system, which can take half of its time."""
    share_freed_memory()
    _tune_malloc(_M_MMAP_THRESHOLD, 16 * MIB)
    _tune_malloc(_M_TRIM_THRESHOLD, 64 * MIB)


def _tune_malloc(parameter: int, value: int) -> None:
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(parameter, value)
