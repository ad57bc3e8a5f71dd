"""The engine and its transactions, alike on SQLite and Postgres."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session
from sqlalchemy.orm.interfaces import ORMOption

from novikoff.db import commits, postgres, revisions
from novikoff.db.channels import Notifications, Pipes, application_name
from novikoff.db.tables import Row, find
from novikoff.errors import SetupError
from novikoff.limits import MIB

BUSY_SECONDS = 30
_TRY_SECONDS = 0.008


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
        if "@" in (url.host or ""):
            raise SetupError(f"{advice}; write an @ in the password as %40.")
        return _with_password_in_place(url.set(drivername="postgresql+psycopg"))
    if backend != "sqlite":
        raise SetupError(f"{advice}; {backend} is not supported.")
    if url.database in (None, "", ":memory:"):
        raise SetupError(f"{advice}; the API and the worker cannot share a database in memory.")
    return url


def _with_password_in_place(url: sa.URL) -> sa.URL:
    """Move a password from the query to the one place where every library hides it."""
    if not (given := url.normalized_query.get("password")):
        return url
    moved = url.set(username=url.username or "", password=given[-1])
    return moved.difference_update_query(["password"])


def shown(url: sa.URL) -> str:
    """Say where a database is, and leave out whatever may be secret.

    >>> shown(parse_url("postgres://me@/db?host=h&password=secret&sslpassword=secret"))
    'postgresql+psycopg://me:***@/db?host=h'
    """
    return str(url.difference_update_query(set(url.query) - {"host", "port", "dbname", "user"}))


def announce(session: Session, topic: str) -> None:
    """Wake those who wait for this topic, in any process, once this `Database.write` commits."""
    session.info.setdefault("topics", set()).add(topic)


class Database:
    def __init__(self, url: str, user: str = "api", is_migrated: bool = False) -> None:
        """`user` names this process to the others.

        If it `is_migrated`, a missing file is not made, and nothing is written to a newer schema.
        """
        self.refusal: revisions.NewerSchemaError | None = None
        """Set for as long as the database is known to be newer than this code."""
        self._is_migrated = is_migrated
        self.url = parse_url(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.channel: Pipes | Notifications
        if self.is_sqlite:
            self.engine = _sqlite(self.url, BUSY_SECONDS, is_migrated)
            self.write_engine = writer = _sqlite(self.url, _TRY_SECONDS, is_migrated)
            sa.event.listen(self.engine, "engine_disposed", lambda _: writer.dispose())
            self.channel = Pipes(self.url.database or "", user)
        else:
            self.engine = self.write_engine = _postgres(self.url, user)
            self.channel = Notifications(self.engine)
        self._writing, self._last_commit = threading.Lock(), time.monotonic()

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
    def read_once(self) -> Iterator[Session]:
        """Like `read`, for one statement, which needs no BEGIN and no ROLLBACK."""
        with Session(self.engine) as session:
            if not self.is_sqlite:
                session.connection(execution_options={"isolation_level": "AUTOCOMMIT"})
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Commit if the block ends without an exception."""
        session = Session(self.write_engine, expire_on_commit=False)
        with self._turn(), session:
            try:
                transaction = self._begin(connection := session.connection())
                yield session
                session.flush()  # It may have something to announce.
                topics = session.info.get("topics")
                if topics and isinstance(self.channel, Notifications):
                    self.channel.send(session, topics)
                self._commit(connection, transaction)
            except BaseException:
                session.rollback()
                raise
        commits.record(session)
        if topics and isinstance(self.channel, Pipes):
            self.channel.send(topics)

    def load(self, table: type[Row], row_id: str, *loading: ORMOption) -> Row:
        with self.read() as session:
            return find(session, table, row_id, options=loading)

    def clock(self) -> sa.ColumnElement[float]:
        """Give the database's time in seconds since 1970: the one clock that all machines share."""
        if self.is_sqlite:
            return sa.literal_column("((julianday('now') - 2440587.5) * 86400)", sa.Double)
        return sa.cast(sa.extract("epoch", sa.func.clock_timestamp()), sa.Double)

    def size(self, session: Session) -> int:
        """Give the bytes that the database takes on its disk."""
        pages = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        query = pages if self.is_sqlite else "SELECT pg_database_size(current_database())"
        return int(session.execute(sa.text(query)).scalar_one())

    def upsert(self, model: type[Any]) -> sqlite.Insert | postgresql.Insert:
        """Begin an INSERT that takes an ON CONFLICT clause."""
        return sqlite.insert(model) if self.is_sqlite else postgresql.insert(model)

    def take_turns(self, session: Session, name: bytes) -> None:
        """Wait for other writes that gave this name, of up to 8 bytes. SQLite's always do."""
        if not self.is_sqlite:
            session.execute(sa.select(sa.func.pg_advisory_xact_lock(int.from_bytes(name))))

    def is_pooled(self) -> bool:
        with self.engine.connect() as connection:
            return postgres.is_pooled(connection)

    def check_revision(self, revision: str | None) -> None:
        """Refuse a schema that this code does not know."""
        if revision is None or revision in revisions.known():
            self.refusal = None
        else:
            self.refusal = error = revisions.NewerSchemaError(revision)
            raise error

    def disconnect(self, user: str, is_pooled: bool = False) -> None:
        """End another process's connections to Postgres, and so free the locks that it holds."""
        if not self.is_sqlite:
            with self.engine.connect() as connection:
                postgres.disconnect(connection, application_name(user), is_pooled)

    def _begin(self, connection: sa.Connection) -> postgres.Transaction | None:
        """Look at the schema, which also keeps a migration waiting until this write has ended."""
        if self.is_sqlite:
            _take_write_lock(connection)
        if not self._is_migrated:
            return None
        more = "" if self.is_sqlite else f", {postgres.TRANSACTION_COLUMNS}"
        query = f"SELECT version_num{more} FROM alembic_version"
        revision, *transaction = connection.exec_driver_sql(query).one()
        self.check_revision(revision)
        return postgres.Transaction(*transaction) if transaction else None

    def _commit(self, connection: sa.Connection, transaction: postgres.Transaction | None) -> None:
        """Not through the session, which would reset its rows if only the reply were lost."""
        try:
            connection.commit()
        except sa.exc.DBAPIError as error:
            is_in_doubt = error.connection_invalidated
            if not (
                is_in_doubt and transaction and postgres.has_committed(self.engine, transaction)
            ):
                raise

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if not self.is_sqlite:
            yield
            return
        # SQLite's own waiting is by polling, which starves some of many writers.
        while not self._writing.acquire(timeout=BUSY_SECONDS):
            # A line that moves is worth waiting in, however long it is.
            if time.monotonic() - self._last_commit > BUSY_SECONDS:
                raise sa.exc.TimeoutError(f"Nothing could be written for {BUSY_SECONDS} seconds")
        try:
            yield
            self._last_commit = time.monotonic()
        finally:
            self._writing.release()


def _take_write_lock(connection: sa.Connection) -> None:
    """Take it first: a read that turns into a write would fail at once, whatever the timeout.

    The longer SQLite waits for the lock, the more rarely it looks, so that newcomers overtake and
    a heartbeat can starve. Many short waits keep everyone looking equally often.
    """
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            return
        except sa.exc.OperationalError as error:
            name = getattr(error.orig, "sqlite_errorname", "")
            if not name.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise


def _engine(url: sa.URL, **options: Any) -> sa.Engine:
    return sa.create_engine(
        url,
        json_serializer=lambda value: msgspec.json.encode(value).decode(),
        json_deserializer=msgspec.json.decode,
        hide_parameters=True,
        **options,
    )


def _sqlite(url: sa.URL, busy_seconds: float, must_exist: bool) -> sa.Engine:
    engine = _engine(url, pool_size=16, max_overflow=-1, connect_args={"timeout": busy_seconds})

    @sa.event.listens_for(engine, "do_connect")
    def refuse_if_missing(_dialect: object, _record: object, names: Any, options: Any) -> None:
        if must_exist and not (options.get("uri") or Path(names[0]).exists()):
            raise sqlite3.OperationalError(
                f"There is no file {names[0]}. Check NOVIKOFF_DATABASE_URL, or make the database "
                "with `novikoff migrate`."
            )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute(f"PRAGMA journal_size_limit = {16 * MIB}")

    return engine


def _postgres(url: sa.URL, user: str) -> sa.Engine:
    defaults = {name: value for name, value in postgres.IMPATIENCE.items() if name not in url.query}
    engine = _engine(
        url,
        pool_size=10,
        max_overflow=10,
        pool_timeout=10,
        connect_args=defaults | {"application_name": application_name(user)},
    )
    postgres.prepare(engine, application_name(user))
    return engine
