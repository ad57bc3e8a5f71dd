"""See to it that all work ends somehow: what is in nobody's hands is queued again, or failed."""

import logging
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.db import counters
from novikoff.jobs import crashes
from novikoff.jobs.heartbeat import worker_ids
from novikoff.jobs.interruptions import Interruptions
from novikoff.jobs.model import JobKind, submit
from novikoff.jobs.performing import Assignment
from novikoff.jobs.queue import Queue, StartedJob
from novikoff.jobs.tables import JobRow, Status, TaskRow, awaited_job

log = logging.getLogger(__name__)


class Recovery:
    """Rows, jobs and workers are read one after another, and may change meanwhile.

    That is safe, since `requeue` does nothing unless the row still has the job that was lost.
    """

    def __init__(self, context: Context, kinds: Sequence[JobKind[Any]]) -> None:
        self._context, self._kinds, self._queue = context, kinds, context.instance(Queue)
        self._tables: list[type[JobRow]] = list({kind.table for kind in kinds})
        self._with_jobs: sa.Executable = sa.union_all(
            *(
                sa.select(sa.literal_column(str(place)), table.id, table.job_id).where(
                    table.job_id.is_not(None)
                )
                for place, table in enumerate(self._tables)
            )
        )
        self._interruptions = Interruptions(context.settings)
        self._has_tidied = False

    def requeue_lost(self) -> None:
        """Find the work whose job has ended early, or is held by a worker that is gone."""
        if not self._has_tidied:
            self._queue.forget_ownerless()
            self.tidy()
            self._has_tidied = True
        if unfinished := self._unfinished():
            self._wake(unfinished)
            for job in self._stopped_jobs():
                if job.id in unfinished:
                    self.requeue(unfinished[job.id], worker_died=not job.has_ended)

    def wake_waiting(self) -> bool:
        """Queue the work whose awaited job is over, and say whether any was waiting."""
        unfinished = self._unfinished()
        self._wake(unfinished)
        return any(map(awaited_job, unfinished))

    def held_by(self, worker_id: str) -> set[Assignment]:
        held = {j.id for j in self._queue.started() if j.worker_id == worker_id and not j.has_ended}
        return {one for job_id, one in self._unfinished().items() if job_id in held}

    def requeue(self, lost: Assignment, worker_died: bool = False) -> None:
        """Give the work a new job, which also fences out the old one should it wake."""
        context = self._context
        with context.database.write() as session:
            if (row := lost.lock(session, skip_locked=True)) is None:
                return
            if isinstance(row, TaskRow):
                row.end(Status.FAILED, "It was lost.")
                log.warning("Leaving a lost task to the job that offered it", extra=lost.log_ids)
                return
            session.execute(sa.delete(TaskRow).filter_by(owner_job_id=lost.job_id))
            if reason := self._reason_to_give_up(session, row, worker_died):
                lost.fail(row, reason)
                return
            self._submit(session, row)
            if worker_died:
                # Not left to the tally, since this worker may well be the next to die.
                counters.add(context.database, session, {("takeovers", ""): 1})
        cause = "its worker died" if worker_died else "its job ended early"
        log.warning("Queued again, as %s", cause, extra=lost.log_ids)

    def tidy(self) -> None:
        """Forget jobs that are over, and queue any work of whose job the engine knows nothing."""
        stopped, unfinished = self._stopped_jobs(), self._unfinished()
        self._queue.forget([job.id for job in stopped if job.id not in unfinished])
        queued = [one for one in unfinished if not awaited_job(one)]
        for job_id in sorted(self._queue.unknown(queued)):
            self.requeue(unfinished[job_id])
        crashes.forget_ended(self._context, self._tables)
        self._forget_orphaned_tasks()

    def _forget_orphaned_tasks(self) -> None:
        """A job drops its tasks as it ends, unless it is killed or the database is away."""
        with self._context.database.read_once() as session:
            owners = set(session.scalars(sa.select(TaskRow.owner_job_id).distinct()))
        if owners and (gone := owners - self._unfinished().keys()):
            with self._context.database.write() as session:
                session.execute(sa.delete(TaskRow).where(TaskRow.owner_job_id.in_(gone)))

    def _wake(self, unfinished: dict[str, Assignment]) -> None:
        """It goes by the rows alone, so no crash and no lost announcement leaves work waiting."""
        for job_id, waiting in unfinished.items():
            if (awaited := awaited_job(job_id)) and awaited not in unfinished:
                with self._context.database.write() as session:
                    if row := waiting.lock(session, skip_locked=True):
                        self._submit(session, row)

    def _submit(self, session: Session, row: JobRow) -> None:
        kind = next(k for k in self._kinds if k.table is type(row) and k.is_due(row))
        submit(self._context, session, kind, row)

    def _reason_to_give_up(self, session: Session, row: JobRow, worker_died: bool) -> str | None:
        if worker_died:
            is_final = crashes.record_crash(session, row) == crashes.FINAL
            return crashes.REASON if is_final and not row.outlive_crashes() else None
        crashes.set_isolated(session, row.id, False)
        if self._context.stopping.is_set() or not self._interruptions.is_one_too_many(row):
            return None
        return Interruptions.REASON

    def _unfinished(self) -> dict[str, Assignment]:
        with self._context.database.read_once() as session:
            return {
                job_id: Assignment(self._tables[place], row_id, job_id)
                for place, row_id, job_id in session.connection().execute(self._with_jobs)
            }

    def _stopped_jobs(self) -> list[StartedJob]:
        # The jobs first: a worker has its row before it takes any.
        started = self._queue.started()
        workers = worker_ids(self._context.database)
        return [job for job in started if job.has_ended or job.worker_id not in workers]
