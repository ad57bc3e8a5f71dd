"""Tell apart the ways in which storage fails, alike on SQLite and Postgres."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from novikoff.errors import SetupError

DISK_FULL = "The disk is full. Free some space on the server, then try again."
NO_SHARED_MEMORY = (
    "Postgres has run out of shared memory. Give it a larger /dev/shm, which is `shm_size` in "
    "Docker."
)

# SQLite reports a quota or a cap on file size, and a full disk under its index, as I/O errors.
_SQLITE_FULL = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE}
_SQLITE_AWAY = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_CANTOPEN}
_POSTGRES_FULL = "53100"
# A lost connection, a standby, an idle transaction, a deadlock, no slot, a lock, a shutdown.
_POSTGRES_AWAY = ("08", "25006", "25P03", "40", "53300", "55P03", "57")


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    inner = getattr(error, "orig", None)
    if getattr(inner, "sqlstate", None) == _POSTGRES_FULL:
        return not lacks_shared_memory(error)
    return getattr(inner, "sqlite_errorcode", None) in _SQLITE_FULL


def lacks_shared_memory(error: BaseException) -> bool:
    """Postgres gives it the code of a full disk, and words that depend on its language."""
    facts = getattr(getattr(error, "orig", None), "diag", None)
    return bool(facts and facts.sqlstate == _POSTGRES_FULL and facts.source_file == "dsm_impl.c")


def is_outage(error: BaseException) -> bool:
    """Say whether the same work may well succeed later."""
    if not isinstance(error, sa.exc.DBAPIError):
        return isinstance(error, sa.exc.TimeoutError)
    if error.connection_invalidated:
        return True
    if code := getattr(error.orig, "sqlite_errorcode", None):
        return code & 0xFF in _SQLITE_AWAY
    if state := getattr(error.orig, "sqlstate", None):
        return bool(state.startswith(_POSTGRES_AWAY))
    return isinstance(error, sa.exc.OperationalError | sa.exc.InterfaceError)


def cause(error: BaseException) -> str:
    """Give the driver's own words, without the statement, unless they would mislead."""
    if lacks_shared_memory(error):
        return NO_SHARED_MEMORY
    return str(getattr(error, "orig", error)).strip()


@contextmanager
def explained() -> Iterator[None]:
    """Have a command end with a sentence if the database fails it."""
    try:
        yield
    except sa.exc.DatabaseError as error:
        raise SetupError(f"Cannot ask the database: {cause(error)}") from None
