"""Write an event in the very transaction that ends some work, switches a model or finds drift.

That is done as the change is flushed, so that no way of making the change can forget its event.
"""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.audits import Audit
from novikoff.db.database import announce
from novikoff.db.tables import new_id
from novikoff.db.workspaces import current_workspace
from novikoff.evaluations import Evaluation
from novikoff.events.tables import TOPIC, Event
from novikoff.feedback import Feedback
from novikoff.jobs.tables import PENDING, JobRow
from novikoff.predicting.drift import drifted_columns
from novikoff.runs import Run
from novikoff.scorings import Scoring
from novikoff.serving import ModelVersion, Traffic, plain_name
from novikoff.sweeps import Sweep

# What an event tells of its thing, beside its id.
_FIELDS: dict[type, tuple[str, ...]] = {
    Run: ("name", "tags", "dataset_id", "status", "error"),
    Sweep: ("name", "dataset_id", "best_run_id", "status", "error"),
    Audit: ("dataset_id", "status", "error"),
    Evaluation: ("run_id", "dataset_id", "status", "error"),
    Scoring: (
        "name",
        "run_id",
        "model",
        "version",
        "dataset_id",
        "n_rows",
        "n_failed",
        "status",
        "error",
    ),
    Feedback: ("model", "outcome", "version", "run_id", "errors_before", "status", "error"),
}


@sa.event.listens_for(Session, "before_flush")
def _record(session: Session, *_: object) -> None:
    # By their ids, so that the events of things that end together come in the order they began.
    for row in sorted([*session.new, *session.dirty], key=lambda row: vars(row).get("id") or ""):
        if isinstance(row, ModelVersion):
            facts = {name: getattr(row, name) for name in ("version", "run_id", "cause", "key")}
            session.add(Event(type="model.switched", data={"name": plain_name(row.name), **facts}))
        elif isinstance(row, Traffic):
            session.add_all(_of_new_drift(row))
        elif type(row) in _FIELDS and _has_just_ended(row):
            session.add_all(_of_ending(session, row))
    if any(isinstance(row, Event) for row in session.new):
        announce(session, TOPIC)


def _of_new_drift(traffic: Traffic) -> Iterator[Event]:
    changes = sa.inspect(traffic).attrs.drift.history
    before = {column for drift in changes.deleted for column in drifted_columns(drift)}
    model = {"name": plain_name(traffic.name), "version": traffic.version, "run_id": traffic.run_id}
    for drift in changes.added:
        for column, found in drifted_columns(drift).items():
            if column not in before:
                facts = {"distance": found["distance"], "change": found["change"]}
                data = {**model, "column": column, **facts, "n_rows": drift["n_rows"]}
                yield Event(id=new_id(), type="model.drifted", data=data)


def _has_just_ended(row: JobRow) -> bool:
    changes = sa.inspect(row).attrs
    if isinstance(row, Feedback) and any(changes.outcome.history.added):
        return True  # A held batch that is published by hand has ended before.
    return any(status not in PENDING for status in changes.status.history.added)


def _of_ending(session: Session, row: JobRow) -> Iterator[Event]:
    # A sweep that has chosen its best run ends with that run.
    if not (isinstance(row, Sweep) and row.best_run_id):
        yield _event(row)
    if isinstance(row, Run) and row.params.validation:
        for sweep in session.scalars(sa.select(Sweep).filter_by(best_run_id=row.id)):
            yield _event(sweep, status=row.status, error=row.error)


def _event(row: JobRow, **otherwise: Any) -> Event:
    thing = type(row).__name__.lower()
    data = {name: getattr(row, name) for name in _FIELDS[type(row)]} | otherwise
    ending = data.get("outcome") or data["status"]
    data = {"id": row.id, f"{thing}_id": row.id, **data}
    return Event(
        id=new_id(),
        workspace=row.workspace or current_workspace(),
        type=f"{thing}.{ending}",
        data=data,
    )
