"""Get a database, and a process, ready for work."""

import sqlalchemy as sa

from novikoff.errors import SetupError
from novikoff.jobs import queue
from novikoff.learning import warming
from novikoff.storage import schema
from novikoff.storage.database import Database, shown


def migrate(database_url: str) -> None:
    database = Database(database_url)
    try:
        if database.is_sqlite:
            schema.use_write_ahead_log(database)
        schema.is_current(database)  # A newer database is refused before anything touches it.
        # Ours go last, so that a current schema implies that the job engine's is current too.
        queue.migrate(database)
        schema.migrate(database)
    except sa.exc.DatabaseError as error:
        raise SetupError(
            f"Cannot migrate {shown(database.url)} (NOVIKOFF_DATABASE_URL): {error.orig}"
        ) from None
    finally:
        database.engine.dispose()


def warm_up() -> None:
    """Compile the loops now, or load them from Numba's cache, so that no request has to."""
    warming.warm_up()


def check_ready(database: Database) -> None:
    if not schema.is_current(database):
        raise SetupError("The database's schema is out of date. Run `novikoff migrate`.")
