"""Compile the loops that Numba's cache lacks, in the background.

That is done in child processes, since a compiler holds up all other threads of its own. The
processes that need the loops then load them from the cache. The image's build runs this module,
so that no container has to compile.
"""

import logging
import signal
import threading
import time
from collections.abc import Callable, Sequence
from ctypes import c_bool
from functools import partial

from numba.core import event

from novikoff.learning.warming import (
    warm_up_folds,
    warm_up_reading,
    warm_up_solvers,
    warm_up_tables,
    warm_up_training,
    warm_up_uploads,
)
from novikoff.server import lifetime

# Each part has its loops. Reading is for predictions, traces and a run's conclusion.
PARTS: dict[str, Callable[[], None]] = {
    "training": warm_up_training,
    "reading": warm_up_reading,
    "solvers": warm_up_solvers,
    "curves": warm_up_tables,
    "sweeps": warm_up_folds,
    "dual training": partial(warm_up_training, True),
    "dual reading": partial(warm_up_reading, True),
    "uploads": warm_up_uploads,
}
READING = ("reading", "curves", "dual reading", "uploads")
# Two lines of about equal length, in which all that a sweep needs comes first.
WORKING = (
    ("training", "sweeps", "dual training", "uploads"),
    ("reading", "solvers", "curves", "dual reading"),
)
PRIMAL, DUAL = ("training", "reading"), ("dual training", "dual reading")
LOOK_SECONDS = 0.1

log = logging.getLogger(__name__)


class Compilation:
    """What is yet to be compiled. A child process that is handed this sees it change."""

    def __init__(self) -> None:
        self._is_pending = {part: lifetime.SPAWN.RawValue(c_bool) for part in PARTS}

    def start(self, *lines: Sequence[str]) -> None:
        """Compile the parts of each line in turn, and the lines side by side."""
        missing = [[part for part in line if not _load(part)] for line in lines]
        for line in filter(None, missing):
            for part in line:
                self._is_pending[part].value = True
            threading.Thread(target=self._compile, args=[line], daemon=True).start()

    def pending(self, parts: Sequence[str] = tuple(PARTS)) -> list[str]:
        return [part for part in parts if self._is_pending[part].value]

    def load(self, parts: Sequence[str], stopping: threading.Event) -> None:
        """Load each part into this process once it is compiled, unless that is asked to stop."""
        for part in parts:
            while self.pending([part]) and not stopping.is_set():
                time.sleep(LOOK_SECONDS)
            if not stopping.is_set():
                PARTS[part]()

    def _compile(self, line: list[str]) -> None:
        try:
            for part in line:
                log.info("Compiling the loops for %s, which is needed only once", part)
                start = time.monotonic()
                child = lifetime.SPAWN.Process(target=_compile_part, args=[part], daemon=True)
                child.start()
                child.join()
                if child.exitcode not in (0, -signal.SIGTERM, -signal.SIGINT):
                    log.warning("The compiler has died, so loops are compiled when they are needed")
                if child.exitcode != 0:
                    return
                self._is_pending[part].value = False
                log.info("Compiled the loops for %s in %.0f s", part, time.monotonic() - start)
        finally:
            for part in line:
                self._is_pending[part].value = False


class _NotCachedError(Exception):
    pass


class _Refusal(event.Listener):
    def on_start(self, _: object) -> None:
        raise _NotCachedError

    def on_end(self, _: object) -> None:
        pass


def _load(part: str) -> bool:
    """Load a part if the cache has all of it. Meanwhile no thread can compile."""
    try:
        with event.install_listener("numba:compile", _Refusal()):
            PARTS[part]()
    except _NotCachedError:
        return False
    return True


def _compile_part(part: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    lifetime.end_with_parent()
    PARTS[part]()


def compile_all() -> None:
    for warm_up in PARTS.values():
        warm_up()


if __name__ == "__main__":
    compile_all()
