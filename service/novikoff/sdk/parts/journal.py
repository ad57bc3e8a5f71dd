"""Remembers on the disk what an upload has stored, so that a later process can go on with it."""

import hashlib
import os
import secrets
import sqlite3
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO


class Journal:
    """It is an SQLite file, whose lock keeps a second upload of the same file out on any system.

    That second upload, like one from a pipe or with no folder to write to, has it in memory.
    """

    def __init__(self, file: IO[bytes], *settings: object) -> None:
        self._lock, self._path = threading.Lock(), None
        try:
            path = _path_for(file, settings)
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._open(str(path))
            self._path = path
        except (OSError, RuntimeError, sqlite3.Error):
            self._open(":memory:")

    def _open(self, name: str) -> None:
        store = sqlite3.connect(name, timeout=0, isolation_level=None, check_same_thread=False)
        try:
            store.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"
                "CREATE TABLE IF NOT EXISTS steps (name PRIMARY KEY, key, dataset_id); COMMIT;"
            )
        except sqlite3.Error:
            store.close()
            raise
        self._store = store

    def _rows(self, statement: str, *values: str) -> list[tuple[str, str]]:
        with self._lock:
            return self._store.execute(statement, values).fetchall()

    def begin(self, step: str) -> tuple[str, str | None]:
        """Give the step's idempotency key, and its dataset if that was stored."""
        self._rows("INSERT OR IGNORE INTO steps VALUES (?, ?, NULL)", step, secrets.token_hex(16))
        return self._rows("SELECT key, dataset_id FROM steps WHERE name = ?", step)[0]

    def end(self, step: str, dataset_id: str) -> None:
        self._rows("UPDATE steps SET dataset_id = ? WHERE name = ?", dataset_id, step)

    def forget(self, step: str) -> None:
        self._rows("DELETE FROM steps WHERE name = ?", step)

    def stored(self) -> dict[str, str]:
        return dict(self._rows("SELECT name, dataset_id FROM steps WHERE dataset_id NOT NULL"))

    def close(self) -> None:
        """It stays for as long as it knows of a dataset."""
        is_needed = bool(self.stored())
        if not is_needed:
            self._rows("DELETE FROM steps")
        self._store.close()
        if self._path and not is_needed:
            with suppress(OSError):
                self._path.unlink()


def _path_for(file: IO[bytes], settings: object) -> Path:
    if not isinstance(getattr(file, "name", None), str):
        raise OSError("The file cannot be told again")
    about = os.fstat(file.fileno())
    known = repr((about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns, settings))
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "novikoff" / f"upload-{hashlib.sha256(known.encode()).hexdigest()[:32]}"
