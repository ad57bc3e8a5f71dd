"""Remove what is hidden, in short transactions that leave room for other writers."""

import contextlib
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from novikoff.operations.context import Context
from novikoff.storage.models import Dataset, DatasetBlock, Run, TraceChunk, TraceStep, now

# Writing renews the mark with every block, so whoever set one this old is gone.
ABANDONED_AFTER = timedelta(minutes=10)


def purge_run(context: Context, run_id: str) -> None:
    _delete_in_batches(context, TraceChunk, TraceChunk.run_id == run_id, 500)
    _delete_in_batches(context, TraceStep, TraceStep.run_id == run_id, 5000)
    with context.database.write() as session:
        session.execute(sa.delete(Run).filter_by(id=run_id))


def purge_dataset(context: Context, dataset_id: str) -> None:
    with context.database.read() as session:
        half_deleted = list(session.scalars(sa.select(Run.id).filter_by(dataset_id=dataset_id)))
    for run_id in half_deleted:
        purge_run(context, run_id)
    _delete_in_batches(context, DatasetBlock, DatasetBlock.dataset_id == dataset_id, 16)
    with context.database.write() as session:
        session.execute(sa.delete(Dataset).filter_by(id=dataset_id))


def abandon_dataset(context: Context, dataset_id: str) -> None:
    """Remove an upload that failed. If the database is the cause, the sweep does it later."""
    with contextlib.suppress(sa.exc.SQLAlchemyError):
        with context.database.read() as session:
            hidden = session.scalar(sa.select(Dataset.hidden_since).filter_by(id=dataset_id))
        if hidden:
            purge_dataset(context, dataset_id)


def purge_abandoned(context: Context) -> None:
    long_ago = now() - ABANDONED_AFTER
    with context.database.read() as session:
        runs = list(session.scalars(sa.select(Run.id).where(Run.hidden_since < long_ago)))
        datasets = list(
            session.scalars(sa.select(Dataset.id).where(Dataset.hidden_since < long_ago))
        )
    for run_id in runs:
        purge_run(context, run_id)
    for dataset_id in datasets:
        purge_dataset(context, dataset_id)


def _delete_in_batches(
    context: Context, model: Any, condition: sa.ColumnElement[bool], size: int
) -> None:
    key = list(model.__table__.primary_key)
    batch = sa.select(*key).where(condition).limit(size)
    statement = sa.delete(model.__table__).where(sa.tuple_(*key).in_(batch))
    while True:
        with context.database.write() as session:
            if session.connection().execute(statement).rowcount < size:
                return
