"""Real Novikoff processes, started and stopped by the tests."""

import contextlib
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time

import httpx
import psutil
import pytest

from tests.support.client import PLAIN_HTTP, Client
from tests.support.forking import ForkedCommand

START_SECONDS = 180
UNFORKED = [sys.executable, "-m", "novikoff"]


def lacking(reason):
    """Skip for want of something, except in CI, which must have it."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def free_port():
    """Keep below the ports of outgoing connections, one of which could take it meanwhile."""
    return next(filter(_is_free, iter(lambda: 10_000 + secrets.randbelow(22_000), None)))


def _is_free(port):
    with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True
    return False


def eventually(look, seconds=60):
    """Return the first answer of `look` that is true."""
    deadline = time.monotonic() + seconds
    while not (answer := look()):
        assert time.monotonic() < deadline, "the awaited state never came"
        time.sleep(0.05)
    return answer


def environment(database_url, **settings):
    inherited = {name: value for name, value in os.environ.items() if "NOVIKOFF_" not in name}
    own = {"database_url": database_url, "worker_slots": 2} | settings
    return inherited | {f"NOVIKOFF_{name.upper()}": str(value) for name, value in own.items()}


@contextlib.contextmanager
def frozen(process, database):
    """Stop a psutil process meanwhile."""
    # Nothing can take SQLite's one write lock from a frozen process, so it must not have it.
    with database.write() if database.is_sqlite else contextlib.nullcontext():
        process.suspend()
        eventually(lambda: process.status() == psutil.STATUS_STOPPED)
    try:
        yield
    finally:
        process.resume()


class Process:
    """One `novikoff` command, in a process group of its own.

    A forked one first calls `prepare`, whose changes hold in all its children too.
    """

    # The tests turn this on. A benchmark must measure the command as a user starts it.
    forks = False

    def __init__(self, folder, database_url, *arguments, command=None, prepare=None, **settings):
        self.database_url, self._is_killed = database_url, False
        self._log = folder / f"{arguments[0]}-{time.time_ns()}.log"
        self._log.touch()
        variables = environment(database_url, **settings)
        if self.forks and not command:
            self.process = ForkedCommand(arguments, folder, variables, self._log, prepare)
            return
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*(command or UNFORKED), *arguments],
                cwd=folder,
                env=variables,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    @property
    def log(self):
        return self._log.read_text()

    def events(self, message=""):
        """Give the whole lines of the log whose message has these words."""
        lines = (json.loads(line) for line in self.log.split("\n")[:-1] if line.startswith("{"))
        return [line for line in lines if message in line["message"]]

    def worker_id(self):
        """Wait until a worker is ready, and give the id of the latest."""

        def ready():
            assert self.process.poll() is None, self.log
            return self.events("Worker is ready")

        return eventually(ready, START_SECONDS)[-1]["worker_id"]

    def family(self):
        """List this process and all that descend from it."""
        root = psutil.Process(self.process.pid)
        return [root, *root.children(recursive=True)]

    def child(self, message):
        """Find the process that last logged these words."""
        pid = eventually(lambda: self.events(message), START_SECONDS)[-1]["process"]
        (found,) = (one for one in self.family() if one.pid == pid)
        return found

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def kill(self):
        # Once only: by a second time the id may be another process's.
        if not self._is_killed:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            # A forked process may not have made its group yet.
            self.process.kill()
        self._is_killed = True
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


class Server(Process):
    def __init__(self, folder, database_url, *flags, port=None, **options):
        # The child of a killed server may hold its port for a moment longer.
        self.port = port if port and eventually(lambda: _is_free(port)) else free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        super().__init__(folder, database_url, "serve", "--port", str(self.port), *flags, **options)
        try:
            eventually(self.is_ready, START_SECONDS)
        except BaseException:
            self.kill()
            raise
        self.api = Client(self.url)

    def is_ready(self):
        assert self.process.poll() is None, self.log
        with contextlib.suppress(httpx.TransportError):
            answer = httpx.get(f"{self.url}/readyz", **PLAIN_HTTP)
            return answer.is_success and "compiling" not in answer.json()
        return False

    def kill(self):
        super().kill()
        if hasattr(self, "api"):
            self.api.close()
