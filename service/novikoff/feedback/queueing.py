"""Put a batch into its model's queue, and take it out."""

from contextlib import suppress

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff import serving
from novikoff.context import Context
from novikoff.db.tables import find
from novikoff.db.workspaces import current_workspace, qualified
from novikoff.errors import ConflictError, NotFoundError, quoted
from novikoff.feedback.job import start_first
from novikoff.feedback.tables import Feedback, FeedbackOutcome, batches_of, pending_batches
from novikoff.jobs.model import check_queue_has_room
from novikoff.jobs.tables import PENDING, Status
from novikoff.runs import Run
from novikoff.serving import ModelName
from novikoff.training import cancel_run

_MODEL_IS_GONE = "The model was deleted."


def enqueue(context: Context, session: Session, batch: Feedback) -> None:
    """Put a batch behind the model's others. Call this with the names locked."""
    check_queue_has_room(context, session, Feedback)
    last = sa.select(sa.func.max(Feedback.number)).filter_by(
        workspace=current_workspace(), model=batch.model
    )
    batch.number, batch.status = (session.scalar(last) or 0) + 1, Status.QUEUED
    session.add(batch)
    start_first(context, session, batch.model)


def enqueue_again(context: Context, session: Session, batch: Feedback, is_forced: bool) -> None:
    """Have a batch that the model lacks learned on top of the current version.

    Call this with the names locked. One that is pending or published stays as it is.
    """
    if batch.is_orphan:
        raise ConflictError(f"{_MODEL_IS_GONE} Send the rows again, to a model that exists.")
    if batch.status in PENDING and is_forced and not batch.is_forced:
        raise ConflictError(
            "The guard has yet to judge the batch. Wait for that: "
            f"GET /v1/feedback/{batch.id} with the header `Prefer: wait=60`."
        )
    if batch.status in PENDING or batch.outcome == FeedbackOutcome.PUBLISHED:
        return
    batch.outcome = batch.error = batch.explanation = batch.finished_at = None
    batch.run_id = batch.base_run_id = batch.members = None
    batch.is_alone, batch.is_forced = True, is_forced
    enqueue(context, session, batch)


def stop(context: Context, feedback_id: str, deletes: bool) -> Feedback:
    with context.database.write() as session:
        serving.lock_names(context, session)
        batch = find(session, Feedback, feedback_id, with_for_update=True)
        run_id = batch.run_id if batch.status in PENDING else None
        if deletes:
            session.delete(batch)
        elif batch.status in PENDING:
            batch.end(Status.CANCELLED)
            batch.run_id = None
        start_first(context, session, batch.model)
    if run_id:
        with suppress(NotFoundError):
            cancel_run(context, run_id)
    return batch


def orphan_batches(session: Session, name: str) -> None:
    """The model is being deleted, and a new one of its name must have none of its batches."""
    for batch in session.scalars(pending_batches(name).with_for_update()).all():
        batch.end(Status.FAILED, _MODEL_IS_GONE)
    own = batches_of(name).with_only_columns(Feedback.id)
    session.execute(sa.update(Feedback).where(Feedback.id.in_(own)).values(is_orphan=True))


def refuse_if_dataset_is_needed(session: Session, dataset_id: str) -> None:
    """A model may have learned from a dataset by way of a run that has since been deleted."""
    waiting = sa.select(Feedback.model).where(
        Feedback.workspace == current_workspace(), Feedback.status.in_(PENDING)
    )
    for name in session.scalars(waiting.distinct()).all():
        entry = session.get_one(ModelName, qualified(name))
        run = session.get(Run, entry.run_id or "")
        if run and dataset_id in (serving.learned_datasets(session, run) or ()):
            raise ConflictError(
                f"The model {quoted(name, 128)} learns its pending feedback together with this "
                "dataset. Wait for those batches, or cancel them."
            )
