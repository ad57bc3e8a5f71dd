"""See to it that every job ends somehow, and that nothing is left lying about."""

import logging
import time
from collections.abc import Callable
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.errors import NotFoundError, NovikoffError
from novikoff.jobs.queue import Assignment, Job, Subject
from novikoff.operations import (
    bounds,
    conclusions,
    deaths,
    idempotency,
    materializing,
    purging,
    setbacks,
    training,
)
from novikoff.operations.claims import ClaimLostError
from novikoff.operations.context import Context
from novikoff.storage import counters, failures
from novikoff.storage.models import PENDING, Bound, Materialization, Run, Status, now

log = logging.getLogger(__name__)


class Kind(NamedTuple):
    model: type[Subject]
    work: Callable[[Context, str, str], None]


KINDS = {
    Job.TRAIN: Kind(Run, training.train),
    Job.CONCLUDE: Kind(Run, conclusions.conclude),
    Job.BOUND: Kind(Bound, bounds.compute),
    Job.MATERIALIZE: Kind(Materialization, materializing.write_steps),
}
_MODELS = {kind.model for kind in KINDS.values()}


def ids_of(model: type[Subject], subject_id: str) -> dict[str, str]:
    """Name the subject for the log."""
    return {f"{model.__name__.lower()}_id": subject_id}


def perform(context: Context, job: Job, subject_id: str, job_id: str) -> None:
    """Do a job. Whatever it leaves unfinished, and has not failed, `revive` queues again."""
    model, work = KINDS[job]
    started = time.monotonic()
    try:
        work(context, subject_id, job_id)
    except (ClaimLostError, NotFoundError):
        log.info("Dropping the job: its work was cancelled, deleted or taken over")
    except Exception as error:
        if failures.is_outage(error):
            log.warning("Leaving the job for later: %s", failures.cause(error))
        else:
            _fail_at_last(context, Assignment(model, subject_id, job_id), _reason(error))
    else:
        log.info("Job done", extra={"job": job, "seconds": round(time.monotonic() - started, 3)})


def revive(context: Context) -> None:
    """Queue anew whatever is unfinished and in nobody's hands."""
    for model in _MODELS:
        for lost in context.queue.lost(model):
            requeue(context, lost)


def held_by(context: Context, worker_id: str) -> set[Assignment]:
    return {held for model in _MODELS for held in context.queue.held_by(model, worker_id)}


def requeue(context: Context, lost: Assignment) -> None:
    """Give the work a new job, which also fences out the old one should it wake."""
    with context.database.write() as session:
        subject = _locked(session, lost, skip_locked=True)
        if subject is None:
            return
        if lost.worker_died and deaths.count(session, subject) == deaths.FINAL:
            _fail(subject, deaths.REASON)
            return
        if not lost.worker_died:
            deaths.adjourn(session, subject.id)
            if not context.stopping.is_set() and setbacks.is_one_too_many(
                context.settings, subject
            ):
                _fail(subject, setbacks.REASON)
                return
        subject.job_id = context.queue.enqueue(session, _next_job(subject), subject.id)
        if lost.worker_died:
            # Not left to the tally, since this worker may well be the next to die.
            counters.add(context.database, session, {("takeovers", ""): 1})
    cause = "its worker died" if lost.worker_died else "its job ended early"
    log.warning("Queued again, as %s", cause, extra=ids_of(lost.model, lost.subject_id))


def tidy(context: Context) -> None:
    context.queue.prune(_MODELS)
    deaths.forget_ended(context, _MODELS)
    idempotency.forget_old(context)
    purging.purge_abandoned(context)


def _next_job(subject: Subject) -> Job:
    if isinstance(subject, Bound):
        return Job.BOUND
    if isinstance(subject, Materialization):
        return Job.MATERIALIZE
    return Job.CONCLUDE if all(one.stop_reason for one in subject.classifiers) else Job.TRAIN


def _reason(error: Exception) -> str:
    if failures.is_disk_full(error):
        return failures.DISK_FULL
    if isinstance(error, MemoryError):
        return "it ran out of memory. Give the worker more, or send less data."
    if isinstance(error, NovikoffError):
        return error.detail
    log.error("The job met a fault", exc_info=error)
    return f"{type(error).__name__}: {failures.cause(error)}"


def _fail_at_last(context: Context, failed: Assignment, reason: str) -> None:
    """Keep trying, since what failed the job may also keep its failure from being written."""
    while True:
        try:
            with context.database.write() as session:
                if subject := _locked(session, failed):
                    _fail(subject, reason)
            return
        except sa.exc.SQLAlchemyError as error:
            if not (failures.is_disk_full(error) or failures.is_outage(error)):
                raise
            if context.stopping.wait(1):
                return


def _locked(session: Session, work: Assignment, skip_locked: bool = False) -> Subject | None:
    query = sa.select(work.model).filter_by(id=work.subject_id, job_id=work.job_id)
    subject = session.scalar(query.with_for_update(skip_locked=skip_locked))
    return subject if isinstance(subject, Subject) else None


def _fail(subject: Subject, reason: str) -> None:
    subject.job_id, subject.error = None, f"The worker could not finish: {reason}"
    log.error("%s", subject.error, extra=ids_of(type(subject), subject.id))
    if subject.status in PENDING:
        subject.status = Status.FAILED
        if isinstance(subject, Run):
            subject.finished_at = now()
