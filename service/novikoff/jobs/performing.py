"""Do one job, and record its failure if it has one."""

import logging
from contextlib import suppress
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.db import failures
from novikoff.db.workspaces import working_in
from novikoff.errors import InvalidError, NotFoundError, NovikoffError
from novikoff.jobs.crashes import SuspectError
from novikoff.jobs.model import Claim, ClaimLostError, GaveWayError, JobKind
from novikoff.jobs.tables import JobRow, Status
from novikoff.learning.interrupting import checking
from novikoff.phases import timing

log = logging.getLogger(__name__)


class Assignment(NamedTuple):
    """A row, and the job that has it."""

    table: type[JobRow]
    row_id: str
    job_id: str

    @property
    def log_ids(self) -> dict[str, str]:
        return {f"{self.table.__name__.removesuffix('Row').lower()}_id": self.row_id}

    def lock(self, session: Session, skip_locked: bool = False) -> JobRow | None:
        """Give the row, unless another job has it by now."""
        query = sa.select(self.table).filter_by(id=self.row_id, job_id=self.job_id)
        return session.scalar(query.with_for_update(skip_locked=skip_locked))

    def fail(self, row: JobRow, reason: str | InvalidError) -> None:
        if isinstance(reason, InvalidError):  # The fault is in the data, and not the worker's.
            row.end(Status.FAILED, reason.detail)
            log.info("%s", row.error, extra=self.log_ids)
        else:
            row.end(Status.FAILED, f"The worker could not finish: {reason}")
            log.error("%s", row.error, extra=self.log_ids)


def perform(
    context: Context, kind: JobKind[Any], row_id: str, job_id: str, is_wary: bool = False
) -> None:
    """Whatever this leaves unfinished, and has not failed, `Recovery` queues again."""
    assignment = Assignment(kind.table, row_id, job_id)
    try:
        with timing() as phases:
            claim = Claim(context, kind, row_id, job_id, is_wary)
            with working_in(claim.row.workspace), checking(claim.check), suppress(GaveWayError):
                kind.work(claim)
    except SuspectError:
        raise
    except ClaimLostError:
        log.info("Dropping the job: its work was cancelled, deleted or taken over")
    except NotFoundError:
        log.info("Dropping the job: what it works on is being deleted")
        with context.database.write() as session:
            if row := assignment.lock(session):
                row.abandon(session)
    except Exception as error:
        if failures.is_outage(error):
            log.warning("Leaving the job for later: %s", failures.cause(error))
        else:
            _record_failure(context, assignment, _reason(error))
    else:
        seconds, each = round(sum(phases.values()), 3), {k: round(s, 3) for k, s in phases.items()}
        log.info("Job done", extra={"job": kind.name, "seconds": seconds, "phases": each})


def _reason(error: Exception) -> str | InvalidError:
    if isinstance(error, InvalidError):
        return error
    if failures.is_disk_full(error):
        return failures.DISK_FULL
    if isinstance(error, MemoryError):
        return "it ran out of memory. Give the worker more, or send less data."
    if isinstance(error, NovikoffError):
        return error.detail
    log.error("The job met a fault", exc_info=error)
    # A fault's own words are for the operator: they may quote a statement, a path or another's row.
    if isinstance(error, sa.exc.SQLAlchemyError):
        return "the database refused what it was asked. The worker's log has the details."
    return f"it met a fault ({type(error).__name__}). The worker's log has the details."


def _record_failure(context: Context, failed: Assignment, reason: str | InvalidError) -> None:
    """Keep trying, since what failed the job may also keep its failure from being written."""
    while True:
        try:
            with context.database.write() as session:
                if row := failed.lock(session):
                    failed.fail(row, reason)
            return
        except sa.exc.SQLAlchemyError as error:
            if not (failures.is_disk_full(error) or failures.is_outage(error)):
                raise
            if context.stopping.wait(1):
                return
