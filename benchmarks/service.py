"""A Novikoff to measure, driven the way another service would drive it."""

import io
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import numpy as np
from sklearn.datasets import dump_svmlight_file

from novikoff.learning.arrays import Features, Floats
from tests.support.service import Server

WAIT = {"Prefer": "wait=60"}
MIB = 1 << 20


class Service:
    def __init__(self, server: Server, folder: Path) -> None:
        self.url, self.folder, self._server = server.url, folder, server
        self.http = httpx.Client(base_url=server.url, timeout=300, trust_env=False)

    def call(self, method: str, path: str, **options: Any) -> Any:
        return self.http.request(method, path, **options).raise_for_status().json()

    def upload(self, content: bytes, **options: str) -> str:
        # Given bytes, the client would copy all that is left after each piece that it sends.
        body = io.BytesIO(content)
        return str(self.call("POST", "/v1/datasets", content=body, params=options)["id"])

    def add(self, features: Features, labels: Floats) -> str:
        file = io.BytesIO()
        if isinstance(features, np.ndarray):
            np.savez(file, X=features, y=labels)
        else:
            dump_svmlight_file(features, labels, file)
        return self.upload(file.getvalue())

    def finish(self, method: str, path: str, **options: Any) -> Any:
        response = self.http.request(method, path, headers=WAIT, **options).raise_for_status()
        location, work = response.headers["Location"], response.json()
        while work["status"] in ("queued", "running"):
            work = self.call("GET", location, headers=WAIT)
        if work["status"] != "succeeded":
            raise RuntimeError(work["error"])
        return work

    def train(self, dataset_id: str, **params: Any) -> Any:
        return self.finish("POST", "/v1/train", json={"dataset_id": dataset_id} | params)

    def sweep(self, dataset_id: str, **fields: Any) -> Any:
        return self.finish("POST", "/v1/sweeps", json={"dataset_id": dataset_id} | fields)

    def events(self, message: str) -> list[Any]:
        return list(self._server.events(message))

    def worker_pid(self) -> int:
        return int(self._server.child("Worker is ready").pid)

    def stored_bytes(self) -> int:
        return sqlite_bytes(self.folder / "novikoff.db")

    def forget_peaks(self) -> None:
        for process in self._processes():
            (process / "clear_refs").write_text("5")

    def memory(self, figure: str) -> dict[str, float]:
        """Give `VmRSS`, or its peak `VmHWM`, of each of the service's processes, in MiB."""
        found = {}
        for process in self._processes():
            with suppress(FileNotFoundError, ProcessLookupError):
                for line in (process / "status").read_text().splitlines():
                    if line.startswith(figure):
                        found[process.name] = int(line.split()[1]) / 1024
        return found

    def _processes(self) -> list[Path]:
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(ProcessLookupError):
                if os.getpgid(int(process.name)) == self._server.process.pid:
                    found.append(process)
        return found


def sqlite_bytes(path: Path) -> int:
    """Count the pages in use, wherever the write-ahead log has got to."""
    with closing(sqlite3.connect(path)) as connection:
        pages, free, size = (
            connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
    return int((pages - free) * size)


@contextmanager
def running(*flags: str, database_url: str = "", **settings: Any) -> Iterator[Service]:
    """Start `novikoff serve`, on a new SQLite database unless given another."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), database_url, *flags, **settings) as server,
    ):
        yield Service(server, Path(folder))


@contextmanager
def added_memory(service: Service) -> Iterator[list[float]]:
    """Put in the list how far any one process rose above where it began, in MiB."""
    service.forget_peaks()
    before, rise = service.memory("VmRSS"), list[float]()
    yield rise
    peaks = service.memory("VmHWM")
    rise.append(max(peak - before.get(process, 0) for process, peak in peaks.items()))
