"""Copies of blocks on this machine's disk, so that a pass over many rows need not fetch them again.

A block never changes, and its name is never given to another. So a copy is right or, if it is
damaged, fails its checksum. Whatever goes wrong here, the reader turns to the database.
"""

import fcntl
import logging
import os
import shutil
import stat
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from novikoff.context import Context
from novikoff.limits import MIB

# Passes go round and round, so making room in what is still being read would leave no hit at all.
_IN_USE_SECONDS = 300
_KEPT_SECONDS = 3600
_LOOK_SECONDS = 60
# Uploads and the database may need the same disk.
_LEAST_FREE_BYTES = 1024 * MIB
_LEDGER = "bytes"

log = logging.getLogger(__name__)


class DiskCache:
    """The processes of one user share it. A ledger, which they lock, has the bytes in it."""

    def __init__(self, context: Context) -> None:
        self._most_bytes = context.settings.disk_cache_bytes
        self._parent = context.settings.disk_cache_folder
        self._writing, self._next_look, self._has_warned = threading.Lock(), 0.0, False

    def get(self, name: str) -> bytes | None:
        with suppress(OSError):
            file = self._own_folder() / name
            blob = file.read_bytes()
            with suppress(OSError):
                os.utime(file)
            return blob
        return None

    def put(self, name: str, blob: bytes) -> None:
        with suppress(OSError), self._locked() as folder:
            ledger, unready = folder / _LEDGER, folder / "unready"
            known = ledger.read_bytes() if ledger.exists() else b""
            used = int(known) if known.isdigit() else _clear(folder, _KEPT_SECONDS)
            if used + len(blob) > self._most_bytes and self._is_time_to_look():
                used = _clear(folder, _IN_USE_SECONDS)
            free = shutil.disk_usage(folder).free - _LEAST_FREE_BYTES
            if len(blob) <= min(self._most_bytes - used, free):
                # First, so that after a crash it is too high and not too low.
                ledger.write_text(str(used + len(blob)))
                unready.write_bytes(blob)
                unready.replace(folder / name)

    def tidy(self) -> None:
        """Remove what no one reads any more, such as the blocks of a deleted dataset."""
        with suppress(OSError):
            if self._path().exists() and self._is_time_to_look():
                with self._locked() as folder:
                    _clear(folder, _KEPT_SECONDS)

    def _is_time_to_look(self) -> bool:
        if is_due := time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + _LOOK_SECONDS
        return is_due

    def _path(self) -> Path:
        return Path(self._parent or tempfile.gettempdir(), f"novikoff-{os.getuid()}-blocks")

    def _own_folder(self) -> Path:
        """Check each time, since whatever cleans up temporary files may have removed it."""
        try:
            folder = self._path()
            folder.mkdir(0o700, parents=True, exist_ok=True)
            found = folder.lstat()
            is_private = found.st_uid == os.getuid() and not found.st_mode & 0o077
            if not (is_private and stat.S_ISDIR(found.st_mode)):
                raise PermissionError(f"{folder} is open to other users")
        except OSError as error:
            if not self._has_warned:
                self._has_warned = True
                log.warning("No blocks are kept on disk: %s. Set NOVIKOFF_DISK_CACHE_FOLDER", error)
            raise
        return folder

    @contextmanager
    def _locked(self) -> Iterator[Path]:
        """Raise if another process has the lock, since that one may be frozen."""
        with self._writing:
            handle = os.open(folder := self._own_folder(), os.O_RDONLY)
            try:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                yield folder
            finally:
                os.close(handle)


def _clear(folder: Path, seconds: float) -> int:
    """Remove what has not been read for so long, and count the bytes that are left."""
    used, oldest = 0, time.time() - seconds
    for file in folder.iterdir():
        if (found := file.stat()).st_mtime < oldest or file.name == _LEDGER:
            file.unlink()
        else:
            used += found.st_size
    (folder / _LEDGER).write_text(str(used))
    return used


def tidy_disk_cache(context: Context) -> None:
    context.instance(DiskCache).tidy()
