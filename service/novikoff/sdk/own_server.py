"""A server for someone who has started none. It ends with this process, however that ends."""

import atexit
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

from novikoff.errors import SetupError
from novikoff.sdk.progress import progress_bar

DEFAULT_URL = "http://127.0.0.1:8000"
_STOP_SECONDS = 10


def is_needed() -> bool:
    return not _listens(DEFAULT_URL)


class OwnServer:
    def __init__(self) -> None:
        self.key = secrets.token_urlsafe()
        # Unlike multiprocessing, this does not run the caller's script again. In a session of its
        # own the server is spared Ctrl-C, which is meant for one job. -P keeps a file such as
        # random.py, in the current folder, from standing in for a module.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "novikoff.server.temporary"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "NOVIKOFF_API_KEYS": self.key},
            start_new_session=True,
        )
        try:
            self.url = self._await_url()
        except BaseException:
            self.close()
            raise

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        assert self._process.stdin is not None
        self._process.stdin.close()
        # A fork of this process holds the pipe open too.
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_STOP_SECONDS)
        if self.is_alive:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def _await_url(self) -> str:
        assert self._process.stdout is not None
        with self._process.stdout as news:
            told = json.loads(news.readline() or "{}")
        while "url" in told and self.is_alive:
            if _listens(told["url"]):
                return str(told["url"])
            time.sleep(0.02)
        raise SetupError(
            told.get("error", "The server ended as it started. Run `novikoff serve` to see why.")
        )


_shared: OwnServer | None = None
_starting = threading.Lock()


def default_server(shows_progress: bool) -> OwnServer | None:
    """Give the one that this process shares, or None if a server has the default URL."""
    global _shared
    with _starting:
        if _shared is None or not _shared.is_alive:
            if not is_needed():
                return None
            with progress_bar("Starting a server", shows_progress) as show:
                _shared = OwnServer()
                show(1)
            atexit.register(_shared.close)
        return _shared


def _listens(url: str) -> bool:
    address = urlsplit(url)
    with socket.socket() as probe:
        return probe.connect_ex((address.hostname, address.port)) == 0
