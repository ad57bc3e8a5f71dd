"""Let a job offer pieces of its work to idle workers, as tasks.

The job, their *owner*, keeps its slot and works on. It takes back a task that has not begun by the
time it gets there, and does again one that has failed or been lost. So it never depends on another
worker, and it alone keeps the time, reports faults and writes checkpoints. Tasks end with its turn.
"""

import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, Generic, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import undefer

from novikoff.context import Context
from novikoff.db import blobs
from novikoff.db.tables import new_id
from novikoff.jobs.heartbeat import count_live_workers
from novikoff.jobs.loop import SLICE_SECONDS
from novikoff.jobs.model import Claim, ClaimLostError, JobKind, submit
from novikoff.jobs.queue import TASKS, TRAINING, Queue
from novikoff.jobs.tables import JOB_IS_OVER, PENDING, Status, TaskRow
from novikoff.learning.flat import Flat
from novikoff.phases import phase

Key = TypeVar("Key", bound=Hashable)


def task_kind(name: str, work: Callable[[Context, Flat], Flat]) -> JobKind[TaskRow]:
    """`work` turns a task's input into its output, and calls `check_in` often.

    It is not fenced, so it may write only what no one reads unless the output leads there.
    """

    def perform(claim: Claim[TaskRow]) -> None:
        task = claim.row
        output = work(claim.context, blobs.unpack(task.input_blob))
        with claim.write():
            task.output_blob = blobs.pack(output)
            task.end()

    return JobKind(name, TaskRow, TASKS, perform, loading=[undefer(TaskRow.input_blob)])


class Tasks(Generic[Key]):
    """Those that one turn of a job has offered, each under a key of the job's choosing."""

    def __init__(self, claim: Claim[Any], kind: JobKind[TaskRow]) -> None:
        self._context, self._kind, self._owner_job_id = claim.context, kind, claim.row.job_id
        self._ids: dict[Key, str] = {}
        self.statuses: dict[Key, str] = {}
        """As they were at the last `look`. A task leaves once it is taken or dropped."""
        self._n_idle, self._counted_at = 0, -SLICE_SECONDS

    @property
    def n_idle_workers(self) -> int:
        """Count those that take tasks, as they were a moment ago."""
        if time.monotonic() - self._counted_at > SLICE_SECONDS:
            live = count_live_workers(self._context)
            busy = self._context.instance(Queue).count_workers_at(TRAINING) if live > 1 else 0
            self._n_idle, self._counted_at = max(0, live - max(1, busy)), time.monotonic()
        return self._n_idle

    @phase("tasks")
    def offer(self, inputs: Mapping[Key, Flat]) -> None:
        """Workers take them in this order."""
        packed = {key: blobs.pack(one) for key, one in inputs.items()}
        if not packed:
            return
        with self._context.database.write() as session:
            for key, blob in packed.items():
                task = TaskRow(id=new_id(), owner_job_id=self._owner_job_id, input_blob=blob)
                submit(self._context, session, self._kind, task)
                session.add(task)
                self._ids[key], self.statuses[key] = task.id, Status.QUEUED

    @phase("tasks")
    def look(self) -> None:
        if any(status in PENDING for status in self.statuses.values()):
            query = sa.select(TaskRow.id, TaskRow.status).filter_by(owner_job_id=self._owner_job_id)
            with self._context.database.read_once() as session:
                found = dict(session.execute(query).tuples().all())
            self.statuses = {key: found.get(one, Status.FAILED) for key, one in self._ids.items()}

    @phase("wait")
    def wait(self, until: float) -> None:
        """Return once a status has changed, or at that time on the monotonic clock."""
        before = dict(self.statuses)
        with self._context.listener.awaiting(JOB_IS_OVER) as news:
            self.look()
            while self.statuses == before and (left := until - time.monotonic()) > 0:
                news.wait(left)
                news.clear()
                self.look()

    @phase("tasks")
    def take_output(self, key: Key) -> Flat:
        """Take that of a task which has succeeded."""
        taking = sa.delete(TaskRow).filter_by(id=self._ids.pop(key)).returning(TaskRow.output_blob)
        del self.statuses[key]
        with self._context.database.write() as session:
            blob = session.scalar(taking.execution_options(has_blobs=True))
        if blob is None:
            raise ClaimLostError  # Only the end of its owner's turn removes a task.
        return blobs.unpack(blob)

    def take_back(self, key: Key) -> bool:
        """Say whether the work is now the owner's. It is, unless a worker has it or did it."""
        if self.statuses.get(key) == Status.QUEUED:
            if not self._delete([key], TaskRow.status == Status.QUEUED):
                self.look()
        elif self.statuses.get(key) == Status.FAILED:
            self.drop([key])
        return key not in self.statuses

    def drop(self, keys: Iterable[Key]) -> None:
        """A worker that has one of them in hand stops at its next check."""
        if keys := list(keys):
            self._delete(keys)
        for key in keys:
            self._forget(key)

    @phase("tasks")
    def _delete(self, keys: list[Key], *conditions: sa.ColumnElement[bool]) -> bool:
        by_id = {self._ids[key]: key for key in keys}
        deletion = sa.delete(TaskRow).where(TaskRow.id.in_(by_id), *conditions)
        with self._context.database.write() as session:
            deleted = session.execute(
                deletion.returning(TaskRow.id, TaskRow.status, TaskRow.job_id)
            ).all()
        unbegun = [job for _, status, job in deleted if job and status == Status.QUEUED]
        self._context.instance(Queue).withdraw(unbegun)
        for task_id, _, _ in deleted:
            self._forget(by_id[task_id])
        return bool(deleted)

    def _forget(self, key: Key) -> None:
        self._ids.pop(key, None)
        self.statuses.pop(key, None)


@contextmanager
def offering(claim: Claim[Any], kind: JobKind[TaskRow]) -> Iterator[Tasks[Any]]:
    tasks: Tasks[Any] = Tasks(claim, kind)
    try:
        yield tasks
    finally:
        with suppress(sa.exc.SQLAlchemyError):  # `Recovery` then removes them.
            tasks.drop(tasks.statuses)
