"""Get a database, and a process, ready for work."""

import msgspec
import numpy as np
import sqlalchemy as sa

from novikoff.errors import SetupError
from novikoff.ingest.bodies.json_matrix import read_matrix
from novikoff.ingest.layout.scanning import scan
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


def warm_up_readers() -> None:
    read_matrix(msgspec.Raw(b"[[1]]"), 1, 1)
    scan(
        np.frombuffer(b"1\n", np.uint8),
        ord(","),
        ord("."),
        np.empty((1, 1)),
        np.empty((1, 1), np.int64),
    )


def check_ready(database: Database) -> None:
    if not schema.is_current(database):
        raise SetupError("The database's schema is out of date. Run `novikoff migrate`.")
