"""Get a database, and a process, ready for work."""

import numpy as np
import sqlalchemy as sa

from novikoff.errors import SetupError
from novikoff.jobs import queue
from novikoff.learning.arrays import Rows
from novikoff.learning.perceptron import Rule
from novikoff.learning.replay import replay
from novikoff.learning.scores import scores, weight_norms
from novikoff.learning.training import State, Training
from novikoff.storage import schema
from novikoff.storage.database import Database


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
            f"Cannot migrate {database.url} (NOVIKOFF_DATABASE_URL): {error.orig}"
        ) from None
    finally:
        database.engine.dispose()


def warm_up() -> None:
    """Compile the loops now, or load them from Numba's cache, so that no request has to."""
    rows, rule = Rows(np.array([[1.0], [-1.0]]), np.array([1.0, -1.0])), Rule(1.0, True)
    training = Training(rows, rule, 2, State.at_zero(1))
    training.advance()
    for piece in replay(training.take_chunks()[0], np.array([1]), rule, lambda log: (rows, log)):
        weight_norms(piece.vectors)
        scores(piece.vectors[0], rows.features)


def check_ready(database: Database) -> None:
    if not schema.is_current(database):
        raise SetupError("The database's schema is out of date. Run `novikoff migrate`.")
