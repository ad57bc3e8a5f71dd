"""Publish a held batch by hand, without dropping what the model has learned since."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff import guards, serving
from novikoff.db import commits
from novikoff.db.tables import find
from novikoff.errors import ConflictError
from novikoff.feedback import outcomes
from novikoff.feedback.queueing import enqueue_again
from novikoff.feedback.tables import Feedback, FeedbackOutcome, batches_of
from novikoff.guards import ModelState
from novikoff.jobs.tables import PENDING
from novikoff.runs import Run
from novikoff.serving import Cause, ModelVersion, ModelVersionView
from novikoff.web import current, waiting
from novikoff.web.current import context

_LEARNING_SECONDS = 300


def publish_batch(feedback_id: str) -> None:
    """Publish its run if that builds on the current version, or else queue it to be learned."""
    with context().database.write() as session:
        serving.lock_names(context(), session)
        batch = find(session, Feedback, feedback_id, with_for_update=True)
        if _can_be_served(session, batch) and batch.base_run_id == _served_run(session, batch):
            _serve(session, batch, [])
        else:
            enqueue_again(context(), session, batch, is_forced=True)


def switch_model(name: str, run_id: str, if_version: int | None, force: bool) -> ModelVersionView:
    """Point a name at a run. If that run was held, this publishes its batch."""
    with context().database.read() as session:
        batch = session.scalar(batches_of(name).filter_by(held_run_id=run_id))
        was_served = batch and batch.outcome == FeedbackOutcome.PUBLISHED and batch.run_id == run_id
        model = ModelState.of(session, name) if batch and not was_served else None
    if batch is None or model is None:
        return guards.switch_by_hand(name, run_id, if_version, force)
    if batch.outcome != FeedbackOutcome.PUBLISHED:
        _publish_held_run(model, batch, if_version, force)
        waiting.wait_up_to(Feedback, batch.id, _LEARNING_SECONDS)
    return _version_of(context().database.load(Feedback, batch.id))


def _publish_held_run(
    model: ModelState, held: Feedback, if_version: int | None, force: bool
) -> None:
    if model.guard and not model.guard.dataset_id and not force:
        reason = held.explanation if held.outcome == FeedbackOutcome.HELD else ""
        raise ConflictError(
            f"The model's guard held this run back. {reason} To publish it anyway, send "
            "`force: true`."
        )
    warnings = guards.check_switch(model, held.held_run_id or "", force)
    with context().database.write() as session:
        serving.lock_names(context(), session)
        serving.check_version(serving.entry_of(session, model.name), if_version)
        batch = find(session, Feedback, held.id, with_for_update=True)
        commits.name_subject(session, batch.id)
        if _can_be_served(session, batch) and not _would_drop_feedback(session, batch):
            _serve(session, batch, warnings)
        else:
            enqueue_again(context(), session, batch, is_forced=True)


def _version_of(batch: Feedback) -> ModelVersionView:
    if batch.status in PENDING:
        raise ConflictError(
            "The model has learned other feedback since this run was held, so its batch is being "
            f"learned on top of that. It is published when that ends: GET /v1/feedback/{batch.id}."
        )
    if batch.version is None:
        raise ConflictError(f"The run's batch could not be learned again. {batch.error or ''}")
    version = serving.get_version(context(), batch.model)
    if version["version"] != batch.version and batch.run_id != batch.held_run_id:
        raise ConflictError(
            f"The run's batch has been published in version {batch.version}, which also has "
            "feedback that this run lacks. To serve it again, roll back to that version."
        )
    return serving.get_version(context(), batch.model, batch.version)


def _can_be_served(session: Session, batch: Feedback) -> bool:
    if batch.outcome != FeedbackOutcome.HELD or batch.is_orphan:
        return False
    run = session.get(Run, batch.run_id, with_for_update=True)
    return run is not None and run.hidden_since is None


def _served_run(session: Session, batch: Feedback) -> str | None:
    return serving.entry_of(session, batch.model).run_id


def _would_drop_feedback(session: Session, batch: Feedback) -> bool:
    served = _served_run(session, batch)
    is_from_feedback = sa.exists().where(
        ModelVersion.run_id == served, ModelVersion.cause == Cause.FEEDBACK
    )
    return served != batch.base_run_id and bool(session.scalar(sa.select(is_from_feedback)))


def _serve(session: Session, batch: Feedback, warnings: list[str]) -> None:
    run_id, key = batch.run_id or "", current.request().caller.name
    new = ModelVersion(run_id=run_id, cause=Cause.FEEDBACK, key=key, warnings=warnings)
    version = serving.switch(session, batch.model, new, None)["version"]
    batch.explanation = f"It was published by hand, after it had been held. {batch.explanation}"
    outcomes.mark_published([batch], run_id, version)
