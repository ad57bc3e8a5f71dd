"""Look into a service's database."""

import sqlite3
from contextlib import closing, contextmanager

import psycopg
import sqlalchemy as sa

from novikoff.db.database import Database


@contextmanager
def querying(database_url):
    database = Database(database_url)

    def query(text, **values):
        with database.read() as session:
            return [tuple(row) for row in session.execute(sa.text(text), values)]

    query.database = database
    try:
        yield query
    finally:
        database.engine.dispose()


def copy_database(url, spare_url):
    """Overwrite the second database with the first. No process may be using either."""
    source, target = (sa.make_url(one) for one in (url, spare_url))
    if source.get_backend_name() == "sqlite":
        with closing(sqlite3.connect(source.database)) as old:
            old.execute("VACUUM INTO ?", [target.database])
        return
    server_url = source.set(database="postgres").render_as_string(hide_password=False)
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {target.database}")
        connection.execute(f"CREATE DATABASE {target.database} TEMPLATE {source.database}")


def jobs_table(query):
    return "workflow_status" if query.database.is_sqlite else "dbos.workflow_status"


def runs_in_hand(query, worker_id):
    """List the runs that a worker is working on."""
    rows = query(
        f"SELECT id FROM runs JOIN {jobs_table(query)} AS job ON workflow_uuid = job_id "
        "WHERE job.status = 'PENDING' AND executor_id = :worker AND runs.status = 'running'",
        worker=worker_id,
    )
    return [run_id for (run_id,) in rows]
