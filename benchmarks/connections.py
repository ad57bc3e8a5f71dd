"""What the schema check costs a write, and what a pooler costs. It prints a table.

python -m benchmarks.connections
"""

import random
import statistics
import tempfile
import time

import sqlalchemy as sa

from novikoff.db.database import Database
from novikoff.server.migrating import migrate
from tests.support.pgbouncer import pgbouncer
from tests.support.postgres import Cluster

ROUNDS = 2000
_READ = sa.text("SELECT * FROM runs WHERE id = :id")
_WRITE = sa.text("UPDATE workers SET beat_at = 0 WHERE id = :id")


def _seconds(transaction, statement):
    start = time.perf_counter()
    with transaction() as session:
        session.execute(statement, {"id": "none"})
    return time.perf_counter() - start


def _compare(ways):
    """They take turns in any order, so that other load falls on all alike."""
    times = {name: ([], []) for name in ways}
    for _ in range(ROUNDS):
        for name, database in random.sample(list(ways.items()), len(ways)):
            times[name][0].append(_seconds(database.read, _READ))
            times[name][1].append(_seconds(database.write, _WRITE))
    for name, both in times.items():
        read, write = (statistics.median(one) * 1e6 for one in both)
        print(f"{name:34} read {read:5.0f} µs   write {write:5.0f} µs")


def _unprepared(url):
    database = Database(url, is_migrated=True)
    sa.event.listen(
        database.engine, "connect", lambda one, _: setattr(one, "prepare_threshold", None)
    )
    return database


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Cluster() as postgres:
        sqlite = f"sqlite:///{folder}/n.db"
        for url in (sqlite, postgres.url):
            migrate(url)
        with pgbouncer(postgres.url, 4) as pooled:
            _compare(
                {
                    "SQLite, with no schema check": Database(sqlite),
                    "SQLite": Database(sqlite, is_migrated=True),
                    "Postgres, with no schema check": Database(postgres.url),
                    "Postgres": Database(postgres.url, is_migrated=True),
                    "Postgres, with nothing prepared": _unprepared(postgres.url),
                    "Postgres behind PgBouncer": Database(pooled, is_migrated=True),
                }
            )
