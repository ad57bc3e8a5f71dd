"""Give a deadline to every wait for a client, since the HTTP server, granian, has none.

Its calls cannot be interrupted. So another thread answers a stalled upload and closes a stalled
answer, and a process whose threads stay stuck all the same is replaced.
"""

import contextlib
import logging
import os
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import msgspec
from werkzeug.exceptions import RequestTimeout

from novikoff.limits import MIB
from novikoff.web import problems

LOOK_SECONDS = 1
# Half of the threads that are kept for quick requests.
MOST_STUCK_THREADS = 32
# A thread that is past its deadline gets this long to see its connection close.
_GRACE_SECONDS = 10
# No read that is getting anywhere takes this much processor time.
_SPIN_SECONDS = 1
_FLUSH_SECONDS = 0.2
_SMALLEST_PIECE = 64 * 1024
# A body that must be read in one piece gets one more deadline for each of these.
_WHOLE_BYTES = 4 * MIB

log = logging.getLogger(__name__)


class Deadlines:
    """A WSGI middleware for granian. Call `look` every LOOK_SECONDS."""

    def __init__(self, app: WSGIApplication, seconds: int, port: int) -> None:
        self._app, self.seconds, self._port = app, seconds, port
        self.waits: dict[_Body | _Answer, float] = {}
        """What is waiting for a client, and until when it may."""
        self._limits_sockets = self._is_replaced = False

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        environ["wsgi.input"] = _Body(self, environ)
        pieces = self._app(environ, start)
        # Granian sends a list without keeping the thread.
        return pieces if isinstance(pieces, list) else _Answer(self, pieces).sent()

    def look(self) -> None:
        self._limits_sockets = self._limits_sockets or _limit_sockets(self._port, self.seconds)
        now, waits = time.monotonic(), self.waits.copy()
        for wait, deadline in waits.items():
            if now > deadline and not wait.is_overdue:
                wait.is_overdue = True
                threading.Thread(target=wait.break_off, daemon=True).start()
        stuck = sum(now > deadline + _GRACE_SECONDS for deadline in waits.values())
        is_spinning = any(isinstance(wait, _Body) and wait.is_spinning() for wait in waits)
        if (is_spinning or stuck >= MOST_STUCK_THREADS) and not self._is_replaced:
            self._is_replaced = True
            log.warning("Threads are stuck on clients that have gone; replacing this process")
            os.kill(os.getppid(), signal.SIGHUP)  # Granian starts another before it ends this one.


class _Body:
    """A request's body. Each read is of about a second's worth, so that progress shows."""

    is_overdue = False
    _size = _SMALLEST_PIECE
    _clock: tuple[int, float] | None = None

    def __init__(self, deadlines: Deadlines, environ: WSGIEnvironment) -> None:
        self._deadlines, self._stream = deadlines, environ["wsgi.input"]
        self._is_http2 = environ["SERVER_PROTOCOL"] == "HTTP/2"
        self._length: str = environ.get("CONTENT_LENGTH", "")

    def read(self, most: int) -> bytes:
        began, seconds = time.monotonic(), self._deadlines.seconds
        size: int | None = min(self._size, most)
        self._thread = threading.get_ident()
        # On HTTP/2, granian's read(size) spins for good if the connection breaks, and read() does
        # not. But only a stated length, which HTTP/2 enforces, keeps that within the size limit.
        if self._is_http2 and self._length.isdecimal():
            size, seconds = None, seconds * (1 + int(self._length) // _WHOLE_BYTES)
        elif self._is_http2 and hasattr(time, "pthread_getcpuclockid"):
            self._clock = time.pthread_getcpuclockid(self._thread), time.thread_time()
        self._deadlines.waits[self] = began + seconds
        try:
            piece: bytes = self._stream.read(size)
        finally:
            del self._deadlines.waits[self]
        if self.is_overdue:
            raise RequestTimeout(self._complaint())
        if len(piece) == size:
            # The first pieces may have come from a buffer, so the size grows only by steps.
            took = max(time.monotonic() - began, 1 / 8)
            self._size = max(int(size / took), _SMALLEST_PIECE)
        return piece

    def is_spinning(self) -> bool:
        clock = self._clock
        return clock is not None and time.clock_gettime(clock[0]) - clock[1] > _SPIN_SECONDS

    def break_off(self) -> None:
        body = msgspec.json.encode(problems.described(408, self._complaint()))

        def pieces() -> Iterator[bytes]:
            yield body
            time.sleep(_FLUSH_SECONDS)

        # On HTTP/1 granian hangs up, and so ends the read, only if an answer falls short.
        length = len(body) + (not self._is_http2)
        headers = [("Content-Type", problems.MEDIA_TYPE), ("Content-Length", str(length))]
        # Granian has no public way to answer from another thread. Reading in another thread would
        # need none, but costs a quarter of the speed of a one-row prediction.
        for frame, _ in traceback.walk_stack(sys._current_frames()[self._thread]):
            names = frame.f_locals if frame.f_globals["__name__"] == "granian.wsgi" else {}
            if names.get("environ", {}).get("wsgi.input") is self:
                names["proto"].response_iter(408, headers, pieces())

    def _complaint(self) -> str:
        return (
            f"The body stalled for {self._deadlines.seconds} seconds (NOVIKOFF_MAX_STALL_SECONDS). "
            "Nothing of it was stored. Send it again."
        )


class _Answer:
    """An answer that is sent piece by piece."""

    is_overdue = False

    def __init__(self, deadlines: Deadlines, pieces: Any) -> None:
        self._deadlines, self._pieces = deadlines, pieces
        self._using, self._is_closed = threading.Lock(), False

    def sent(self) -> Iterator[bytes]:
        waits = self._deadlines.waits
        try:
            while (piece := self._next()) is not None:
                waits[self] = time.monotonic() + self._deadlines.seconds
                yield piece
                del waits[self]
        finally:
            waits.pop(self, None)
            self.break_off()

    def break_off(self) -> None:
        """That gives up its place among the held requests."""
        with self._using:
            if not self._is_closed:
                self._is_closed = True
                self._pieces.close()

    def _next(self) -> bytes | None:
        with self._using:
            if self.is_overdue:
                raise TimeoutError("The client took too long to read the answer")
            return next(self._pieces, None)


def _limit_sockets(port: int, seconds: int) -> bool:
    """Have Linux drop a connection whose client takes no data. Say whether that is settled.

    The server does not hand out its socket. New connections inherit the option from it.
    """
    if not hasattr(socket, "TCP_USER_TIMEOUT"):
        return True
    has_listener = False
    for path in Path("/proc/self/fd").iterdir():
        with contextlib.suppress(OSError):
            if not path.is_socket():
                continue
            with socket.socket(fileno=os.dup(int(path.name))) as one:
                if one.family != socket.AF_UNIX and one.getsockname()[1] == port:
                    timeout = min(1000 * seconds, 2**31 - 1)
                    one.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, timeout)
                    has_listener |= bool(one.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN))
    return has_listener
