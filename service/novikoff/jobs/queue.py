"""Put jobs in the queue, in the caller's own transaction."""

import logging
import time
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions
from sqlalchemy.orm import Session

from novikoff.storage.database import Database
from novikoff.storage.ids import new_id
from novikoff.storage.models import Bound, Materialization, Run, Worker

APPLICATION = "novikoff"
# Left to DBOS this would be a hash of the source, and an upgrade would strand pending jobs.
APPLICATION_VERSION = "1"
WORKFLOW = "job"
POLL_SECONDS = 0.05
HEAD_START_SECONDS = 20
# A job's priority is the second at which it is due, counted from here so as to fit in 32 bits.
_PRIORITY_ORIGIN = 1_750_000_000

# Cheap runs have slots of their own. Put first in `training`, a stream of them would starve it.
QUEUES = TRAINING, CHEAP, VERDICTS = "training", "cheap", "verdicts"
_PRUNED_AT_ONCE = 500
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]

Subject = Run | Bound | Materialization
"""What a job works on: a row with a `job_id`, a `status` and an `error`."""


class Assignment(NamedTuple):
    model: type[Subject]
    subject_id: str
    job_id: str
    worker_died: bool = False


class Job(StrEnum):
    TRAIN = "train"
    CONCLUDE = "conclude"
    BOUND = "bound"
    MATERIALIZE = "materialize"

    @property
    def queue(self) -> str:
        # A verdict cannot pause, so it must never hold a slot that training waits for.
        return TRAINING if self is Job.TRAIN else VERDICTS


def migrate(database: Database) -> None:
    # Below this level DBOS logs the URL, whose query may hold the password of a TLS key.
    logging.getLogger("dbos").setLevel(logging.WARNING)
    DBOS.migrate(database.url.render_as_string(hide_password=False))


class Queue:
    def __init__(self, database: Database) -> None:
        self._database = database
        # Read directly, so that one snapshot shows a job, its subject and its worker.
        self._jobs = sa.table(
            "workflow_status",
            *map(sa.column, ("workflow_uuid", "status", "executor_id", "queue_name")),
            schema=None if database.is_sqlite else "dbos",
        )
        self._client = DBOSClient(
            system_database_engine=database.engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            lazy=True,
            retry_connection_errors=False,
        )

    def enqueue(
        self,
        session: Session,
        job: Job,
        subject_id: str,
        resumed: bool = False,
        cheap: bool = False,
    ) -> str:
        """Return the new job's id. New work goes first, unless resumed work has waited long."""
        due = int(time.time()) - _PRIORITY_ORIGIN + resumed * HEAD_START_SECONDS
        job_id = new_id()
        options: EnqueueOptions = {
            "workflow_name": WORKFLOW,
            "workflow_id": job_id,
            "queue_name": CHEAP if cheap else job.queue,
            "app_version": APPLICATION_VERSION,
            "priority": max(1, due),
        }
        self._client.enqueue_in_transaction(session, options, job.value, subject_id)
        return job_id

    def is_training_waiting(self) -> bool:
        waiting = sa.exists().where(
            self._jobs.c.queue_name == TRAINING, self._jobs.c.status == "ENQUEUED"
        )
        with self._database.read() as session:
            return bool(session.scalar(sa.select(waiting)))

    def depths(self, session: Session) -> dict[str, int]:
        """Count the jobs that wait to train, and those that wait for a verdict."""
        name = self._jobs.c.queue_name
        waiting = sa.select(name, sa.func.count()).where(self._jobs.c.status == "ENQUEUED")
        counts = dict(session.execute(waiting.group_by(name)).all())
        training = counts.get(TRAINING, 0) + counts.get(CHEAP, 0)
        return {TRAINING: training, VERDICTS: counts.get(VERDICTS, 0)}

    def lost(self, model: type[Subject]) -> list[Assignment]:
        """Find the work whose job has ended early, or is held by a worker that is gone."""
        status = self._jobs.c.status
        return self._assignments(model, status.is_(None) | status.in_(_ENDED) | self._is_orphan())

    def held_by(self, model: type[Subject], worker_id: str) -> list[Assignment]:
        job = self._jobs.c
        return self._assignments(model, (job.status == "PENDING") & (job.executor_id == worker_id))

    def prune(self, models: Iterable[type[Subject]]) -> None:
        """Forget the jobs that have ended or lost their worker. What they did is in our tables."""
        job = self._jobs.c
        query = sa.select(job.workflow_uuid).where(job.status.in_(_ENDED) | self._is_orphan())
        for model in models:
            query = query.where(~sa.exists().where(model.job_id == job.workflow_uuid))
        while True:
            with self._database.read() as session:
                job_ids = list(session.scalars(query.limit(_PRUNED_AT_ONCE)))
            if job_ids:
                self._client.delete_workflows(job_ids)
            if len(job_ids) < _PRUNED_AT_ONCE:
                return

    def register(self) -> None:
        for name in QUEUES:
            self._client.register_queue(
                name, worker_concurrency=1, polling_interval_sec=POLL_SECONDS
            )

    def _is_orphan(self) -> sa.ColumnElement[bool]:
        job = self._jobs.c
        return (job.status == "PENDING") & job.executor_id.not_in(sa.select(Worker.id))

    def _assignments(self, model: type[Subject], which: sa.ColumnElement[bool]) -> list[Assignment]:
        query = (
            sa.select(model.id, model.job_id, self._is_orphan())
            .outerjoin(self._jobs, self._jobs.c.workflow_uuid == model.job_id)
            .where(model.job_id.is_not(None), which)
        )
        with self._database.read() as session:
            rows = session.execute(query).all()
        return [Assignment(model, id, str(job_id), bool(died)) for id, job_id, died in rows]
