"""Put jobs in the queue, in the caller's own transaction."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions
from sqlalchemy.orm import Session

from novikoff.storage.database import Database
from novikoff.storage.ids import new_id

APPLICATION = "novikoff"
# Left to DBOS this would be a hash of the source, and an upgrade would strand pending jobs.
APPLICATION_VERSION = "1"
WORKFLOW = "job"
POLL_SECONDS = 0.05

TRAINING, VERDICTS = "training", "verdicts"
_LIVE = ["ENQUEUED", "PENDING"]
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


class Job(StrEnum):
    TRAIN = "train"
    CONCLUDE = "conclude"
    BOUND = "bound"

    @property
    def queue(self) -> str:
        # A verdict cannot pause, so it must never hold a slot that training waits for.
        return TRAINING if self is Job.TRAIN else VERDICTS


def migrate(database: Database) -> None:
    DBOS.migrate(database.url.render_as_string(hide_password=False))


class Queue:
    def __init__(self, database: Database) -> None:
        self._client = DBOSClient(
            system_database_engine=database.engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            lazy=True,
            retry_connection_errors=False,
        )

    def enqueue(self, session: Session, job: Job, subject_id: str, resumed: bool = False) -> str:
        """Return the new job's id. Work that has not had a turn yet goes first."""
        job_id = new_id()
        options: EnqueueOptions = {
            "workflow_name": WORKFLOW,
            "workflow_id": job_id,
            "queue_name": job.queue,
            "app_version": APPLICATION_VERSION,
            "priority": 2 if resumed else 1,
        }
        self._client.enqueue_in_transaction(session, options, job.value, subject_id)
        return job_id

    def set_slots(self, slots: int) -> None:
        for name in (TRAINING, VERDICTS):
            self._client.register_queue(
                name, worker_concurrency=slots, polling_interval_sec=POLL_SECONDS
            )

    def is_training_waiting(self) -> bool:
        return bool(
            self._client.list_workflows(
                queue_name=TRAINING, status="ENQUEUED", limit=1, load_input=False, load_output=False
            )
        )

    def live(self, job_ids: Collection[str]) -> set[str]:
        """Pick out the jobs that are waiting or being worked on."""
        found = self._client.list_workflows(
            workflow_ids=list(job_ids), status=_LIVE, load_input=False, load_output=False
        )
        return {workflow.workflow_id for workflow in found}

    def prune(self, age: timedelta = timedelta(minutes=1), batch: int = 500) -> None:
        """Forget ended jobs. What they did is in our own tables."""
        ended = self._client.list_workflows(
            status=_ENDED,
            end_time=(datetime.now(UTC) - age).isoformat(),
            limit=batch,
            load_input=False,
            load_output=False,
        )
        if ended:
            self._client.delete_workflows([workflow.workflow_id for workflow in ended])
