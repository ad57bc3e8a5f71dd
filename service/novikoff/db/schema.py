"""Bring a database to the current schema, and tell whether it is there."""

import sqlite3
import time

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext

from novikoff.db import revisions
from novikoff.db.database import BUSY_SECONDS, Database
from novikoff.errors import SetupError

# For SQLite's RETURNING, and for the gen_random_uuid of Postgres that the job engine uses.
OLDEST = {"sqlite": ("SQLite", (3, 35)), "postgresql": ("Postgres", (13,))}


def migrate(database: Database) -> None:
    """Upgrade in one transaction. Several processes may call this at once."""
    with database.write() as session:
        connection = session.connection()
        database.take_turns(session, b"novikoff")
        if not _is_current(database, connection):
            if not database.is_sqlite and sa.inspect(connection).has_table("alembic_version"):
                # Every write reads it first, so an older process writes before this or not at all.
                connection.exec_driver_sql("LOCK TABLE alembic_version")
            command.upgrade(alembic_config(connection), "head")


def check_version(database: Database) -> None:
    """Refuse a database system that is too old, before it fails on some statement."""
    with database.engine.connect() as connection:
        name, oldest = OLDEST[connection.dialect.name]
        found = connection.dialect.server_version_info or oldest
    if found < oldest:
        raise SetupError(
            f"Novikoff needs {name} {'.'.join(map(str, oldest))} or later, and this is "
            f"{'.'.join(map(str, found))}. Upgrade it."
        )


def is_current(database: Database) -> bool:
    """Raises SetupError if the database is newer than this code."""
    with database.read() as session:
        return _is_current(database, session.connection())


def check_current(database: Database) -> None:
    if not is_current(database):
        raise SetupError("The database's schema is out of date. Run `novikoff migrate`.")


def alembic_config(connection: sa.Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(revisions.migrations_folder()).replace("%", "%%"))
    return config


def _is_current(database: Database, connection: sa.Connection) -> bool:
    revision = MigrationContext.configure(connection).get_current_revision()
    database.check_revision(revision)
    return revision == revisions.known()[-1]


def use_write_ahead_log(database: Database) -> None:
    """Let SQLite's readers go on while one process writes. The file remembers this."""
    # Of two processes that switch at once, one is refused without the usual wait.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            with database.engine.connect() as connection:
                # Only a file with no page yet can be told these.
                if not connection.exec_driver_sql("PRAGMA page_count").scalar():
                    # A dataset is stored in two thirds of the time that 4 KiB pages take.
                    connection.exec_driver_sql("PRAGMA page_size = 16384")
                    # Deleting then gives the space back.
                    connection.exec_driver_sql("PRAGMA auto_vacuum = FULL")
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except sa.exc.OperationalError as error:
            busy = getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
            if not busy or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
