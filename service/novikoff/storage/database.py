"""The engine and its transactions, alike on SQLite and Postgres."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.errors import SetupError

BUSY_SECONDS = 30


def parse_url(text: str) -> sa.URL:
    """Accept the spellings that hosts hand out.

    >>> parse_url("postgres://db/novikoff").drivername
    'postgresql+psycopg'
    """
    advice = "NOVIKOFF_DATABASE_URL must look like sqlite:///FILE or postgresql://USER@HOST/NAME"
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise SetupError(f"{advice}.") from None
    backend = url.get_backend_name()
    if backend in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if backend != "sqlite":
        raise SetupError(f"{advice}; {backend} is not supported.")
    if url.database in (None, "", ":memory:"):
        raise SetupError(f"{advice}; the API and the worker cannot share a database in memory.")
    return url


class Database:
    def __init__(self, url: str) -> None:
        self.url = parse_url(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = _sqlite(self.url) if self.is_sqlite else _postgres(self.url)
        # SQLite's own waiting is by polling, which starves some of many writers.
        self._turn: AbstractContextManager[Any] = (
            threading.Lock() if self.is_sqlite else nullcontext()
        )

    @contextmanager
    def read(self) -> Iterator[Session]:
        """Read from one snapshot. What was loaded stays usable afterwards."""
        with Session(self.engine) as session:
            if self.is_sqlite:
                session.connection().exec_driver_sql("BEGIN")
            else:
                session.connection(execution_options={"isolation_level": "REPEATABLE READ"})
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Commit if the block ends without an exception."""
        with self._turn, Session(self.engine, expire_on_commit=False) as session, session.begin():
            if self.is_sqlite:
                # A read that turns into a write would fail at once, whatever the timeout.
                session.connection().exec_driver_sql("BEGIN IMMEDIATE")
            yield session

    def clock(self) -> sa.ColumnElement[float]:
        """Give the database's time in seconds since 1970: the one clock that all machines share."""
        if self.is_sqlite:
            return sa.literal_column("((julianday('now') - 2440587.5) * 86400)", sa.Double)
        return sa.cast(sa.extract("epoch", sa.func.clock_timestamp()), sa.Double)


def _engine(url: sa.URL, **options: Any) -> sa.Engine:
    return sa.create_engine(
        url,
        json_serializer=lambda value: msgspec.json.encode(value).decode(),
        json_deserializer=msgspec.json.decode,
        hide_parameters=True,
        **options,
    )


def _sqlite(url: sa.URL) -> sa.Engine:
    engine = _engine(url, pool_size=16, max_overflow=-1, connect_args={"timeout": BUSY_SECONDS})

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


def _postgres(url: sa.URL) -> sa.Engine:
    engine = _engine(
        url, pool_size=10, max_overflow=10, pool_pre_ping=True, connect_args={"connect_timeout": 3}
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # A frozen process must not hold its row locks for ever.
        connection.execute("SET idle_in_transaction_session_timeout = '10s'")
        connection.commit()

    return engine
