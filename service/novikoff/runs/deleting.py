"""Delete runs, and keep what they need from being deleted."""

from collections.abc import Callable

import sqlalchemy as sa
from blinker import Signal
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.db import purging
from novikoff.db.tables import find, now
from novikoff.errors import ConflictError, counted
from novikoff.runs.tables import Run

before_delete = Signal()
"""Sent by the deleting session, with `run_id`. A receiver refuses by raising."""
after_delete = Signal()
"""Sent by the context, with `run_id`."""


def delete_run(
    context: Context, run_id: str, check: Callable[[Session], None] | None = None
) -> None:
    """`check` may refuse by raising, with the run locked."""
    with context.database.write() as session:
        run = find(session, Run, run_id, with_for_update=True)
        before_delete.send(session, run_id=run_id)
        if check:
            check(session)
        run.hidden_since, run.job_id = now(), None
    after_delete.send(context, run_id=run_id)
    purge_if_deleted(context, run_id)


def purge_if_deleted(context: Context, run_id: str) -> None:
    """Remove a hidden run, unless a run that continues it has yet to copy its trace."""
    is_needed = sa.exists().where(Run.trace_source_id == run_id, Run.hidden_since.is_(None))
    with context.database.read() as session:
        run = session.get(Run, run_id)
        if run is None or run.hidden_since is None or session.scalar(sa.select(is_needed)):
            return
    purging.purge(context.database, Run, run_id)
    if run.trace_source_id:
        purge_if_deleted(context, run.trace_source_id)


def purge_abandoned(context: Context) -> None:
    for run_id in purging.abandoned(context.database, Run):
        purge_if_deleted(context, run_id)


def refuse_if_dataset_is_used(session: Session, dataset_id: str) -> None:
    users = sa.select(sa.func.count(Run.id)).filter_by(dataset_id=dataset_id, hidden_since=None)
    if count := session.scalar(users):
        raise ConflictError(
            f"The dataset is used by {counted(count, 'run')}. List them with "
            f"GET /v1/runs?dataset_id={dataset_id} and delete them first."
        )
    judged = sa.select(Run.id).filter_by(validation_dataset_id=dataset_id, hidden_since=None)
    if run_id := session.scalar(judged.limit(1)):
        raise ConflictError(f"Run {run_id} is validated on the dataset. Delete that run first.")
