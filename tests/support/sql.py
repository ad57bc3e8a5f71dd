"""Look into a service's database."""

from contextlib import contextmanager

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
