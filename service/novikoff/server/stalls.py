"""Give a deadline to every wait for a client, since the HTTP server has none.

Its calls cannot be interrupted either. So a body is read in another thread, which the request can
leave behind, and a process whose threads stay stuck is replaced.
"""

import contextlib
import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.exceptions import RequestTimeout

from novikoff.limits import MIB

LOOK_SECONDS = 1
# Half of the threads that are kept for quick requests.
MOST_STUCK_THREADS = 32
# A thread that is past its deadline gets this long to see its connection close.
_GRACE_SECONDS = 10
# No read that is getting anywhere takes this much processor time.
_SPIN_SECONDS = 1
_FLUSH_SECONDS = 0.2
_SMALLEST_PIECE = 16 * 1024
# A body that must be read in one piece gets one more deadline for each of these.
_WHOLE_BYTES = 4 * MIB

log = logging.getLogger(__name__)


class Deadlines:
    """A WSGI middleware. `look` must be called every LOOK_SECONDS."""

    def __init__(self, app: WSGIApplication, seconds: int, threads: int, port: int) -> None:
        self._app, self._seconds, self._port = app, seconds, port
        self._readers = ThreadPoolExecutor(threads, "body reader")
        self._sending: dict[Any, float] = {}
        """The answers that wait for their clients, and since when."""
        self._overdue: dict[object, float] = {}
        """The waits that are past their deadlines and have yet to end, and since when."""
        self._may_spin: dict[int, float] = {}
        """The processor clocks of the reads that may spin, and what they showed at the start."""
        self._limits_sockets = self._is_replaced = False

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterator[bytes]:
        environ["wsgi.input"] = body = _Body(environ, self)

        def begin(status: str, headers: list[tuple[str, str]], _: Any = None) -> Any:
            # On HTTP/1 the server hangs up, and so ends the read, only if an answer falls short.
            if body.must_hang_up:
                headers = [(k, f"{int(v) + 1}" if k == "Content-Length" else v) for k, v in headers]
            return start(status, headers)

        return self._watched(self._app(environ, begin), body)

    def wait(self, read: Callable[[], bytes], deadlines: float = 1) -> bytes:
        reading = self._readers.submit(read)
        try:
            return reading.result(deadlines * self._seconds)
        except TimeoutError:
            self._overdue[reading] = time.monotonic()
            reading.add_done_callback(self._overdue.pop)
            raise RequestTimeout(
                f"The body stalled for {self._seconds} seconds (NOVIKOFF_MAX_STALL_SECONDS). "
                "Nothing of it was stored. Send it again."
            ) from None

    def watch_for_spin(self, read: Callable[[], bytes]) -> bytes:
        if not hasattr(time, "pthread_getcpuclockid"):
            return read()
        clock = time.pthread_getcpuclockid(threading.get_ident())
        self._may_spin[clock] = time.clock_gettime(clock)
        try:
            return read()
        finally:
            del self._may_spin[clock]

    def look(self) -> None:
        self._limits_sockets = self._limits_sockets or _limit_sockets(self._port, self._seconds)
        now = time.monotonic()
        for answer, since in self._sending.copy().items():
            if now - since > self._seconds and self._sending.pop(answer, 0) > 0:
                self._overdue[answer] = now
                answer.close()  # That gives up its place among the held requests.
        stuck = sum(now - since > _GRACE_SECONDS for since in self._overdue.copy().values())
        spent = (time.clock_gettime(clock) - at for clock, at in self._may_spin.copy().items())
        is_spinning = max(spent, default=0) > _SPIN_SECONDS
        if (is_spinning or stuck >= MOST_STUCK_THREADS) and not self._is_replaced:
            self._is_replaced = True
            log.warning("Threads are stuck on clients that have gone; replacing this process")
            os.kill(os.getppid(), signal.SIGHUP)  # The server starts another before it ends this.

    def _watched(self, answer: Any, body: "_Body") -> Iterator[bytes]:
        is_open: object = True
        try:
            for piece in answer:
                self._sending[answer] = time.monotonic()
                try:
                    yield piece
                finally:
                    is_open = self._sending.pop(answer, None)
                if not is_open:
                    raise TimeoutError("The client took too long to read the answer")
            if body.must_hang_up:
                time.sleep(_FLUSH_SECONDS)
        finally:
            self._overdue.pop(answer, None)
            if is_open:
                answer.close()


class _Body:
    """A request's body. Each read is of about a second's worth, so that progress shows."""

    def __init__(self, environ: WSGIEnvironment, deadlines: Deadlines) -> None:
        self._stream, self._deadlines = environ["wsgi.input"], deadlines
        self._is_http2 = environ["SERVER_PROTOCOL"] == "HTTP/2"
        self._length: str = environ.get("CONTENT_LENGTH", "")
        self._began, self._received = time.monotonic(), 0
        self.must_hang_up = False

    def read(self, most: int) -> bytes:
        try:
            return self._read(most)
        except RequestTimeout:
            self.must_hang_up = not self._is_http2
            raise

    def _read(self, most: int) -> bytes:
        # On HTTP/2, granian's read(size) spins for good if the connection breaks, and read() does
        # not. But only a stated length, which HTTP/2 enforces, keeps that within the size limit.
        if self._is_http2 and self._length.isdecimal():
            return self._deadlines.wait(self._stream.read, 1 + int(self._length) // _WHOLE_BYTES)
        pace = self._received / max(time.monotonic() - self._began, 1e-3)
        size = min(pace, 4 * self._received, most)
        read = partial(self._stream.read, max(int(size), _SMALLEST_PIECE))
        piece = self._deadlines.wait(
            partial(self._deadlines.watch_for_spin, read) if self._is_http2 else read
        )
        self._received += len(piece)
        return piece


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
