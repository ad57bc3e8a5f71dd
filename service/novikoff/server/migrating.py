"""Bring the database to the current schema, the job engine's tables included."""

import sqlalchemy as sa

from novikoff.db import schema
from novikoff.db.database import Database, shown
from novikoff.errors import SetupError
from novikoff.jobs import pooled_migration, queue


def migrate(database_url: str) -> None:
    database = Database(database_url)
    try:
        schema.check_version(database)
        if database.is_sqlite:
            schema.use_write_ahead_log(database)
        schema.is_current(database)  # A newer database is refused before anything touches it.
        # Ours go last, so that a current schema implies that the job engine's is current too.
        if database.is_pooled():
            pooled_migration.migrate(database.engine)
        else:
            queue.migrate(database)
        schema.migrate(database)
    except sa.exc.DatabaseError as error:
        raise SetupError(
            f"Cannot migrate {shown(database.url)} (NOVIKOFF_DATABASE_URL): {error.orig}"
        ) from None
    finally:
        database.engine.dispose()
