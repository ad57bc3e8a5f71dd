"""Run a search in a process of its own, which unlike a thread can be killed when time is up.

SciPy's solvers and exact arithmetic hold the interpreter's lock, and cannot be interrupted.
"""

import logging
import multiprocessing
import pickle
import signal
from collections.abc import Callable, Generator, Iterator
from multiprocessing.connection import Connection
from typing import Any, TypeVar

T = TypeVar("T")

POLL_SECONDS = 0.25
_GRACE_SECONDS = 30
_PIECE_BYTES = 1 << 20

log = logging.getLogger(__name__)


class ProcessEndedError(Exception):
    def __init__(self, exit_code: int | None) -> None:
        self.exit_code = exit_code

    @property
    def was_stopped(self) -> bool:
        """A signal to the whole process group reaches the search too, and is not its fault."""
        return self.exit_code in (-signal.SIGTERM, -signal.SIGINT)


def in_own_process(
    search: Callable[..., Iterator[T]], *arguments: object, seconds: float
) -> Generator[T | None, None, None]:
    """Yield what is new of what `search` yields, and None whenever it has been silent a while.

    Closing the generator kills the process.
    """
    spawn = multiprocessing.get_context("spawn")
    ours, theirs = spawn.Pipe()
    process = spawn.Process(target=_serve, args=(theirs, seconds))
    process.start()
    theirs.close()
    log.debug("Searching in a process of its own", extra={"search_process": process.pid})
    try:
        _send(ours, (search, arguments))
        while True:
            if not ours.poll(POLL_SECONDS):
                yield None
            elif (found := ours.recv()) is None:
                return
            else:
                yield found
    except (EOFError, OSError):
        process.join(2)
        raise ProcessEndedError(process.exitcode) from None
    finally:
        process.kill()
        process.join()
        ours.close()


def _serve(connection: Connection, seconds: float) -> None:
    # The caller kills this process when time is up. The alarm does, should the caller be gone.
    signal.alarm(int(max(seconds, 0)) + _GRACE_SECONDS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    (search, arguments), last = _receive(connection), None
    for found in search(*arguments):
        if found is not None and found is not last:
            connection.send(last := found)
    connection.send(None)


def _send(connection: Connection, content: object) -> None:
    """Arrays go a piece at a time, so that neither side holds them twice."""
    buffers: list[pickle.PickleBuffer] = []
    head = pickle.dumps(content, protocol=5, buffer_callback=buffers.append)
    connection.send((head, [len(buffer.raw()) for buffer in buffers]))
    for raw in map(pickle.PickleBuffer.raw, buffers):
        for start in range(0, len(raw), _PIECE_BYTES):
            connection.send_bytes(raw[start : start + _PIECE_BYTES])


def _receive(connection: Connection) -> Any:
    head, sizes = connection.recv()
    buffers = list(map(bytearray, sizes))
    for buffer in buffers:
        for start in range(0, len(buffer), _PIECE_BYTES):
            connection.recv_bytes_into(buffer, start)
    return pickle.loads(head, buffers=buffers)
