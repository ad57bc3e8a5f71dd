"""The queues, through the public client of DBOS."""

import logging
import time
from collections import Counter
from functools import partial
from typing import NamedTuple

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.db.database import Database, announce
from novikoff.db.tables import new_id

APPLICATION = "novikoff"
# Left to DBOS this would be a hash of the source, and an upgrade would strand pending jobs.
APPLICATION_VERSION = "1"
WORKFLOW = "job"
# A queue is woken when a job is announced. It polls only in case that has been lost.
POLL_SECONDS = 5
HEAD_START_SECONDS = 20
# A job's priority is the second at which it is due, counted from here so as to fit in 32 bits.
_PRIORITY_ORIGIN = 1_750_000_000

# Each has slots of its own. Jobs in TRAINING take turns. A verdict cannot pause, so it must not
# hold one of their slots, and if it takes long it moves to LONG. Cheap jobs, if put first in
# TRAINING, could starve it. A worker takes TASKS only while it has no job from TRAINING.
TRAINING, CHEAP, VERDICTS, LONG, TASKS = "training", "cheap", "verdicts", "long", "tasks"
QUEUES = TRAINING, CHEAP, VERDICTS, LONG, TASKS
_IDS_AT_ONCE = 500
_WAITING, _RUNNING = "ENQUEUED", "PENDING"
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


class StartedJob(NamedTuple):
    id: str
    worker_id: str | None
    has_ended: bool


def migrate(database: Database) -> None:
    # Below this level DBOS logs the URL, whose query may hold the password of a TLS key.
    logging.getLogger("dbos").setLevel(logging.WARNING)
    DBOS.migrate(database.url.render_as_string(hide_password=False))


class Queue:
    def __init__(self, context: Context) -> None:
        self._client = DBOSClient(
            system_database_engine=context.database.engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            lazy=True,
            retry_connection_errors=False,
        )
        self._list = partial(self._client.list_workflows, load_input=False, load_output=False)

    def register(self) -> None:
        for name in QUEUES:
            self._client.register_queue(
                name, worker_concurrency=1, polling_interval_sec=POLL_SECONDS
            )

    def enqueue(
        self, session: Session, queue: str, workspace: str, kind: str, row_id: str, resumed: bool
    ) -> str:
        """Return the new job's id.

        Workspaces take turns. Within one, new work goes first, unless resumed work has waited long.
        """
        due = int(time.time()) - _PRIORITY_ORIGIN + (HEAD_START_SECONDS if resumed else 0)
        job_id = new_id()
        options: EnqueueOptions = {
            "workflow_name": WORKFLOW,
            "workflow_id": job_id,
            "queue_name": queue,
            "queue_partition_key": workspace,
            "app_version": APPLICATION_VERSION,
            "priority": max(1, due),
        }
        self._client.enqueue_in_transaction(session, options, kind, row_id, queue)
        announce(session, queue)
        return job_id

    def queue_of(self, job_id: str) -> str | None:
        return next((job.queue_name for job in self._list(workflow_ids=[job_id])), None)

    def has_waiting(self, queues: list[str]) -> bool:
        return bool(self._list(status=_WAITING, queue_name=queues, limit=1))

    def count_workers_at(self, queue: str) -> int:
        return len({job.executor_id for job in self._list(status=_RUNNING, queue_name=queue)})

    def depths(self) -> dict[str, int]:
        """Count the jobs that wait to train, and those that wait for a verdict."""
        waiting = Counter(job.queue_name for job in self._list(status=_WAITING))
        return {
            TRAINING: waiting[TRAINING] + waiting[CHEAP],
            VERDICTS: waiting[VERDICTS] + waiting[LONG],
        }

    def started(self) -> list[StartedJob]:
        return [
            StartedJob(job.workflow_id, job.executor_id, job.status != _RUNNING)
            for job in self._list(status=[_RUNNING, *_ENDED])
        ]

    def unknown(self, job_ids: list[str]) -> set[str]:
        known = (job for some in _batches(job_ids) for job in self._list(workflow_ids=some))
        return set(job_ids) - {job.workflow_id for job in known}

    def forget_ownerless(self) -> None:
        """Earlier releases queued jobs under no workspace, and no worker would take those."""
        waiting = self._list(status=_WAITING)
        self.forget([job.workflow_id for job in waiting if job.queue_partition_key is None])

    def withdraw(self, job_ids: list[str]) -> None:
        """Spare the workers some jobs that would find nothing to do."""
        for some in _batches(job_ids):
            self._client.cancel_workflows(some)

    def forget(self, job_ids: list[str]) -> None:
        for some in _batches(job_ids):
            self._client.delete_workflows(some)


def _batches(job_ids: list[str]) -> list[list[str]]:
    return [job_ids[at : at + _IDS_AT_ONCE] for at in range(0, len(job_ids), _IDS_AT_ONCE)]
