"""`novikoff`, with a line in `statements.log` for each transaction and each statement.

It hears every engine, that of DBOS too, and counts the BEGIN and the end of a transaction as
statements, even where the driver sends them unasked. It leaves out upkeep, which goes by the
clock. Child processes import this file as well.
"""

import os
import sys
import threading
from pathlib import Path

import sqlalchemy as sa

COMMAND = [sys.executable, __file__]
_LOG, _BEGUN = "statements.log", "-- transaction"


def count(folder: Path, work):
    """Give the statements and the transactions of all processes while `work` is done."""
    start = (folder / _LOG).stat().st_size
    work()
    lines = (folder / _LOG).read_bytes()[start:].decode().splitlines()
    return len(lines) - lines.count(_BEGUN), lines.count(_BEGUN)


def listen():
    log = os.open(_LOG, os.O_WRONLY | os.O_CREAT | os.O_APPEND)

    def note(text):
        if threading.current_thread().name != "upkeep":
            os.write(log, f"{' '.join(text.split())}\n".encode())

    def before(connection, *_):
        connection.info["was_open"] = _is_open(connection)

    def after(connection, _, text, *__):
        if _is_open(connection) and not connection.info["was_open"]:
            note("COMMIT or ROLLBACK")
            if not text.startswith("BEGIN"):
                note("BEGIN")
        note(text)

    sa.event.listen(sa.Engine, "begin", lambda _: note(_BEGUN))
    sa.event.listen(sa.Engine, "before_cursor_execute", before)
    sa.event.listen(sa.Engine, "after_cursor_execute", after)


def _is_open(connection):
    driver = connection.connection.dbapi_connection
    if connection.dialect.name == "sqlite":
        return driver.in_transaction
    return driver.info.transaction_status.name != "IDLE"


if __name__ in ("__main__", "__mp_main__"):
    listen()
if __name__ == "__main__":
    from novikoff.cli import main

    main()
