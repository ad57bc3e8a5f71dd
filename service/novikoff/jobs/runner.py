"""Take jobs from the queue and run them, in a worker process."""

from collections.abc import Callable, Mapping

from dbos import DBOS, DBOSPortableJSONSerializer

from novikoff.jobs.queue import APPLICATION, APPLICATION_VERSION, WORKFLOW, Job
from novikoff.storage.database import Database

Handler = Callable[[str, str], None]
"""Called with the id of the job's subject and the id of the job. May be called again."""


def start(database: Database, worker_id: str, handlers: Mapping[Job, Handler]) -> None:
    """Start the job threads. Only one runner can exist in a process."""

    @DBOS.step(name="work")
    def work(job: str, subject_id: str) -> None:
        handlers[Job(job)](subject_id, DBOS.workflow_id or "")

    @DBOS.workflow(name=WORKFLOW)
    def workflow(job: str, subject_id: str) -> None:
        work(job, subject_id)

    DBOS(
        config={
            "name": APPLICATION,
            "application_version": APPLICATION_VERSION,
            # With the default id, a second worker would run a healthy worker's jobs again.
            "executor_id": worker_id,
            "system_database_url": database.url.render_as_string(hide_password=False),
            "serializer": DBOSPortableJSONSerializer(),
            "run_migrations": False,
            "enable_otlp": False,
            "log_level": "WARNING",
        }
    )
    DBOS.launch()


def take_over(worker_ids: list[str]) -> None:
    """Put the jobs that those workers held back in the queue."""
    DBOS.recover_workflows(worker_ids)


def stop(seconds: int) -> None:
    """Take no more jobs, and wait that long for those in hand."""
    DBOS.destroy(workflow_completion_timeout_sec=seconds)
