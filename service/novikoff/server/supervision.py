"""Keep the worker of `novikoff serve` running."""

import contextlib
import logging
import signal
import threading
import time
from collections.abc import Iterator
from ctypes import c_uint64
from multiprocessing.process import BaseProcess

import sqlalchemy as sa

from novikoff.db.database import Database
from novikoff.db.tables import new_id
from novikoff.jobs import heartbeat
from novikoff.server import lifetime, worker
from novikoff.server.compiling import PRIMAL, Compilation
from novikoff.settings import Settings

_LOOK_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 30
_SILENCES_TO_START = 6

log = logging.getLogger(__name__)


@contextlib.contextmanager
def supervised_worker(settings: Settings, compilation: Compilation) -> Iterator[None]:
    stopping = threading.Event()
    supervisor = threading.Thread(
        target=_supervise, args=(settings, compilation, stopping), name="supervisor"
    )
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()


def _supervise(settings: Settings, compilation: Compilation, stopping: threading.Event) -> None:
    database, pause = Database(settings.database_url), 0.0
    to_start = usual_start = _SILENCES_TO_START * settings.takeover_seconds
    while not stopping.wait(pause):
        worker_id, pulse = new_id(), lifetime.SPAWN.RawValue(c_uint64)
        process = lifetime.SPAWN.Process(
            target=worker.work, args=(settings, worker_id, pulse, compilation), name="worker"
        )
        process.start()
        # Waiting for the compiler is no part of its time to start.
        while compilation.pending(PRIMAL) and process.is_alive() and not stopping.is_set():
            time.sleep(_LOOK_SECONDS)
        _watch(process, pulse, stopping, to_start, settings.takeover_seconds)
        was_late = process.is_alive() and not pulse.value
        if stopping.is_set():
            process.terminate()
            process.join(lifetime.GRACE_SECONDS)
        process.kill()
        process.join()
        if process.exitcode in (0, -signal.SIGTERM, -signal.SIGINT):
            # A signal to the whole group can end the worker well before the server has stopped.
            stopping.wait(lifetime.GRACE_SECONDS)
        if not stopping.is_set():
            log.warning(
                "The worker ended; starting another",
                extra={"worker_id": worker_id, "exit_code": process.exitcode},
            )
            # Its death is certain, so its jobs need not wait for its silence to be noticed.
            with contextlib.suppress(sa.exc.SQLAlchemyError):
                heartbeat.remove_worker(database, worker_id)
        was_ready = pulse.value > 0
        pause = 0.5 if was_ready else min(2 * pause + 1, _LONGEST_PAUSE_SECONDS)
        # A slow start looks like a frozen one, and must get through in the end.
        to_start = 2 * to_start if was_late else usual_start


def _watch(
    process: BaseProcess, pulse: c_uint64, stopping: threading.Event, to_start: int, silence: int
) -> None:
    """Return once the worker has ended or is frozen, in which state it may hold SQLite's lock."""
    # Looks are counted, not time: the worker is not to blame if the whole machine was asleep.
    last, still_looks = 0, 0
    while process.is_alive() and not stopping.is_set():
        time.sleep(_LOOK_SECONDS)
        last, still_looks = pulse.value, still_looks + 1 if pulse.value == last else 0
        if still_looks * _LOOK_SECONDS > (silence if last else to_start):
            return
