"""Tell apart the ways in which storage fails, alike on SQLite and Postgres."""

import errno
import sqlite3

import sqlalchemy as sa

DISK_FULL = "The disk is full. Free some space on the server, then try again."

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
    return (
        getattr(inner, "sqlite_errorcode", None) in _SQLITE_FULL
        or getattr(inner, "sqlstate", None) == _POSTGRES_FULL
    )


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
    """Give the driver's own words, without the statement."""
    return str(getattr(error, "orig", error)).strip()
