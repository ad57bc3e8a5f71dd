"""Connections to Postgres, direct or through a pooler.

Behind a pooler each transaction may run on another of the server's connections, which other
programs use as well. So nothing may be left there: no prepared statement, setting, lock or LISTEN.
"""

import contextlib
import select
import time
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

import psycopg
import sqlalchemy as sa
from psycopg import sql

_PING_SECONDS = 5
_COMMIT_SECONDS = 5
# Without these, a server that vanishes from the network is waited for a quarter of an hour.
IMPATIENCE = {
    "connect_timeout": 3,
    "keepalives_idle": 2,
    "keepalives_interval": 1,
    "tcp_user_timeout": 5000,
}
# A frozen process must not hold its row locks for ever.
_IDLE_LIMIT = "idle_in_transaction_session_timeout = '10s'"
_DISCONNECT = sa.text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
    "WHERE application_name = :name AND usename = current_user"
)
# After a crash or a failover, the id of a lost transaction may be given to another.
_OUTCOME = sa.text(
    "SELECT pg_xact_status(CAST(:id AS xid8)) FROM pg_control_checkpoint() "
    "WHERE checkpoint_time + interval '1 s' < :began AND pg_postmaster_start_time() = :server_start"
)


class Transaction(NamedTuple):
    id: str
    began: datetime
    server_start: datetime


TRANSACTION_COLUMNS = "CAST(pg_current_xact_id() AS text), now(), pg_postmaster_start_time()"


def prepare(engine: sa.Engine, name: str) -> None:
    sa.event.listen(engine, "connect", _configure)
    sa.event.listen(engine, "checkout", _ping)
    sa.event.listen(engine, "begin", partial(_begin, name))
    sa.event.listen(engine, "before_cursor_execute", _choose_format, named=True)


def is_pooled(connection: sa.Connection) -> bool:
    return "is_pooled" in connection.info


def disconnect(connection: sa.Connection, name: str, is_pooled: bool) -> None:
    connection.execute(_DISCONNECT, {"name": _in_transaction(name) if is_pooled else name})


def has_committed(engine: sa.Engine, transaction: Transaction) -> bool:
    """Ask after a transaction whose connection broke as it committed. False if that is unknown."""
    deadline = time.monotonic() + _COMMIT_SECONDS
    with contextlib.suppress(sa.exc.SQLAlchemyError), engine.connect() as connection:
        while time.monotonic() < deadline:
            if (outcome := connection.scalar(_OUTCOME, transaction._asdict())) != "in progress":
                return bool(outcome == "committed")
            time.sleep(0.05)
    return False


def _configure(connection: psycopg.Connection[Any], record: sa.pool.ConnectionPoolEntry) -> None:
    # A pooler has no one process of the server to name as it greets, and makes up a number.
    if connection.execute("SELECT pg_backend_pid()").fetchone() == (connection.info.backend_pid,):
        connection.execute(f"SET {_IDLE_LIMIT}")
    else:
        record.info["is_pooled"], connection.prepare_threshold = True, None
    connection.commit()


def _in_transaction(name: str) -> str:
    """A pooler's connection keeps a name after its user has left it, but not this one."""
    return f"{name} in a transaction"


def _begin(name: str, connection: sa.Connection) -> None:
    if is_pooled(connection) and not connection.connection.autocommit:
        naming = f"application_name = {sql.quote(_in_transaction(name))}"
        connection.exec_driver_sql(f"SET LOCAL {_IDLE_LIMIT}; SET LOCAL {naming}")


def _choose_format(cursor: psycopg.Cursor[Any], context: Any, **_: object) -> None:
    """A statement with the option `has_blobs` gets them as they are, and not in hexadecimal."""
    if context and context.execution_options.get("has_blobs"):
        cursor.format = psycopg.pq.Format.BINARY


def _ping(connection: psycopg.Connection[Any], *_: object) -> None:
    """Stand in for `pool_pre_ping`, which waits for ever on a server that is frozen."""
    wire, answer = connection.pgconn, select.poll()
    try:
        answer.register(wire.socket, select.POLLIN)
        wire.send_query(b"")
        while True:
            while wire.is_busy():
                if not answer.poll(_PING_SECONDS * 1000):
                    raise sa.exc.InvalidatePoolError("The database does not answer")
                wire.consume_input()
            if (result := wire.get_result()) is None:
                return
            if result.status != psycopg.pq.ExecStatus.EMPTY_QUERY:
                raise sa.exc.InvalidatePoolError("The database has ended the connection")
    except psycopg.OperationalError as error:
        raise sa.exc.InvalidatePoolError(str(error)) from None
