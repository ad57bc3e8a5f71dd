"""See to it that every job ends somehow, and that nothing is left lying about."""

import logging
from collections.abc import Callable

import sqlalchemy as sa

from novikoff.errors import NotFoundError
from novikoff.jobs.queue import Job
from novikoff.jobs.runner import Handler
from novikoff.operations import bounds, conclusions, purging, training
from novikoff.operations.claims import ClaimLostError
from novikoff.operations.context import Context
from novikoff.storage.models import PENDING, Bound, Run, Status, now

log = logging.getLogger(__name__)

Work = Callable[[Context, str, str], None]


def handlers(context: Context) -> dict[Job, Handler]:
    return {
        Job.TRAIN: _guarded(context, training.train, Run),
        Job.CONCLUDE: _guarded(context, conclusions.conclude, Run),
        Job.BOUND: _guarded(context, bounds.compute, Bound),
    }


def revive(context: Context) -> None:
    """Queue anew whatever is unfinished although its job has ended, as after an outage."""
    _revive(context, Run)
    _revive(context, Bound)


def tidy(context: Context) -> None:
    purging.purge_abandoned(context)
    context.queue.prune()


def _revive(context: Context, model: type[Run | Bound]) -> None:
    with context.database.read() as session:
        query = sa.select(model.job_id, model.id).where(model.job_id.is_not(None))
        unfinished = {str(job_id): subject_id for job_id, subject_id in session.execute(query)}
    if not unfinished:
        return
    for job_id in unfinished.keys() - context.queue.live(unfinished):
        with context.database.write() as session:
            still = sa.select(model).filter_by(id=unfinished[job_id], job_id=job_id)
            subject = session.scalar(still.with_for_update())
            if isinstance(subject, Run | Bound):
                log.warning("Queueing %s again, as its job ended early", subject.id)
                subject.job_id = context.queue.enqueue(session, _next_job(subject), subject.id)


def _next_job(subject: Run | Bound) -> Job:
    if isinstance(subject, Bound):
        return Job.BOUND
    return Job.CONCLUDE if all(one.stop_reason for one in subject.classifiers) else Job.TRAIN


def _guarded(context: Context, work: Work, model: type[Run | Bound]) -> Handler:
    def handle(subject_id: str, job_id: str) -> None:
        try:
            work(context, subject_id, job_id)
        except (ClaimLostError, NotFoundError):
            log.info("Dropping %s, which was cancelled, deleted or taken over", subject_id)
        except (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError) as error:
            log.warning("Leaving %s for later: %s", subject_id, error)
        except Exception as error:
            log.exception("The job on %s failed", subject_id)
            _fail(context, model, subject_id, job_id, f"{type(error).__name__}: {error}")

    return handle


def _fail(
    context: Context, model: type[Run | Bound], subject_id: str, job_id: str, cause: str
) -> None:
    with context.database.write() as session:
        still = sa.select(model).filter_by(id=subject_id, job_id=job_id).with_for_update()
        subject = session.scalar(still)
        if not isinstance(subject, Run | Bound):
            return
        subject.job_id, subject.error = None, f"The worker could not finish: {cause}"
        if subject.status in PENDING:
            subject.status = Status.FAILED
            if isinstance(subject, Run):
                subject.finished_at = now()
