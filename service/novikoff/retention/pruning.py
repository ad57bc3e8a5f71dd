"""Find what is old and not needed, and delete it one thing at a time.

The runs of a model's old versions stay, so that a rollback always works.
"""

import contextlib
import logging
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.audits import Audit
from novikoff.context import Context
from novikoff.datasets import Dataset, delete_dataset
from novikoff.db.tables import now
from novikoff.errors import ConflictError, NotFoundError
from novikoff.evaluations import Evaluation
from novikoff.events import Delivery
from novikoff.feedback import Feedback, FeedbackOutcome
from novikoff.jobs.tables import PENDING, Status
from novikoff.retention.old_events import delete_old_events
from novikoff.runs import Run, delete_run
from novikoff.scorings import Scoring, delete_scoring
from novikoff.serving import ModelName, ModelVersion
from novikoff.sweeps import Sweep

# A worker's other upkeep waits meanwhile.
_SECONDS_AT_A_TIME = 2
_RECORDS_AT_ONCE = 1000

log = logging.getLogger(__name__)


class Pruned(NamedTuple):
    kind: str
    id: str
    workspace: str
    name: str | None
    created_at: datetime


def prune_by_setting(context: Context) -> None:
    if days := context.settings.retention_days:
        until = time.monotonic() + _SECONDS_AT_A_TIME
        for one in prune(context, days, dry_run=False):
            log.info(
                "Deleted, as it is past NOVIKOFF_RETENTION_DAYS", extra={f"{one.kind}_id": one.id}
            )
            if time.monotonic() > until:
                break


def prune(context: Context, days: float, dry_run: bool) -> Iterator[Pruned]:
    """Yield each scoring, run and dataset once it is deleted or, in a dry run, as it would be."""
    oldest = now() - timedelta(days=min(days, 100_000))
    with context.database.read() as session:
        runs = _old_runs(session, oldest)
        scorings = _old(session, Scoring, Scoring.created_at < oldest, Scoring.job_id.is_(None))
        doomed = [*scorings, *runs, *_old_datasets(session, oldest, {run.id for run in runs})]
    for one in doomed:
        # Each deletion checks again, with its row locked, that nothing has come to need it.
        with contextlib.suppress(ConflictError, NotFoundError):
            if not dry_run and one.kind == "scoring":
                delete_scoring(context, one.id)
            elif not dry_run and one.kind == "run":
                delete_run(context, one.id, partial(_refuse_if_in_history, run_id=one.id))
            elif not dry_run:
                delete_dataset(context, one.id)
            yield one
    if not dry_run:
        delete_old_events(context, oldest)
        _delete_records(context, oldest)


def _old(session: Session, table: Any, *conditions: Any) -> list[Pruned]:
    query = sa.select(table.id, table.workspace, table.name, table.created_at).where(*conditions)
    rows = session.execute(query.where(table.hidden_since.is_(None)).order_by(table.id))
    return [Pruned(table.__name__.lower(), *row) for row in rows]


def _old_runs(session: Session, oldest: datetime) -> list[Pruned]:
    old = _old(
        session, Run, Run.created_at < oldest, Run.finished_at < oldest, Run.job_id.is_(None)
    )
    needed = _needed_runs(session) if old else set()
    return [run for run in old if run.id not in needed]


def _needed_runs(session: Session) -> set[str]:
    """Those of any version of a model, and those whose rows such a run was built on."""
    learning = sa.select(Feedback.run_id).where(Feedback.status.in_(PENDING))
    scoring = sa.select(Scoring.run_id).where(Scoring.status.in_(PENDING))
    in_use: Any = sa.union(sa.select(ModelVersion.run_id), learning, scoring)
    needed = {one for one in session.scalars(in_use) if one}
    continued = sa.select(Run.id, Run.params).filter_by(own_encoding=False)
    parents = {run_id: params.continue_from for run_id, params in session.execute(continued)}
    for run_id in list(needed):
        ancestor: str | None = run_id
        while ancestor := parents.get(ancestor or ""):
            needed.add(ancestor)
    return needed


def _old_datasets(session: Session, oldest: datetime, doomed_runs: set[str]) -> list[Pruned]:
    if not (old := _old(session, Dataset, Dataset.created_at < oldest)):
        return []
    needed = set(session.scalars(sa.select(ModelName.guard_dataset_id)))
    # Feedback builds on these, even if the runs that were trained on them are gone.
    served = sa.select(ModelVersion.dataset_ids).join(
        ModelName,
        (ModelName.name == ModelVersion.name) & (ModelName.version == ModelVersion.version),
    )
    needed.update(one for ids in session.scalars(served) for one in ids or ())
    users = sa.select(Run.id, Run.dataset_id, Run.validation_dataset_id).filter_by(
        hidden_since=None
    )
    for run_id, *dataset_ids in session.execute(users):
        needed.update(() if run_id in doomed_runs else dataset_ids)
    for table in (Sweep, Audit, Evaluation, Scoring):
        is_live = table.status.in_(PENDING) | (table.created_at >= oldest)
        needed.update(session.scalars(sa.select(table.dataset_id).where(is_live)))
    return [dataset for dataset in old if dataset.id not in needed]


def _refuse_if_in_history(session: Session, run_id: str) -> None:
    if session.scalar(sa.select(sa.exists().where(ModelVersion.run_id == run_id))):
        raise ConflictError("A rollback may need the run.")


def _delete_records(context: Context, oldest: datetime) -> None:
    spare: dict[Any, Any] = {
        Delivery: sa.true(),
        # A batch that was held or has failed has the only copy of its rows.
        Feedback: Feedback.is_orphan
        | (Feedback.outcome == FeedbackOutcome.PUBLISHED)
        | (Feedback.status == Status.CANCELLED),
    }
    for table, condition in spare.items():
        some = (
            sa.select(table.id).where(table.created_at < oldest, condition).limit(_RECORDS_AT_ONCE)
        )
        while True:
            with context.database.read() as session:
                if not (ids := list(session.scalars(some))):
                    break
            with context.database.write() as session:
                session.execute(sa.delete(table).where(table.id.in_(ids)))
