"""Take jobs from the queue and run them, in a worker process."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from dbos import DBOS, DBOSPortableJSONSerializer

from novikoff.db.database import Database
from novikoff.jobs.queue import APPLICATION, APPLICATION_VERSION, WORKFLOW
from novikoff.settings import Settings

Handler = Callable[[str, str, str], None]
"""Called with the name of the job's kind, the id of its row and its own id."""


class Runner:
    """Only one can exist in a process."""

    def __init__(self, settings: Settings, worker_id: str, handle: Handler) -> None:
        self.in_hand: set[str] = set()

        @DBOS.step(name="work")
        def work(kind: str, row_id: str) -> None:
            job_id = DBOS.workflow_id or ""
            self.in_hand.add(job_id)
            try:
                handle(kind, row_id, job_id)
            finally:
                self.in_hand.discard(job_id)

        @DBOS.workflow(name=WORKFLOW)
        def workflow(kind: str, row_id: str) -> None:
            work(kind, row_id)

        # Finding no handler, DBOS would add one of its own and keep its lines from ours.
        logging.getLogger("dbos").addHandler(logging.NullHandler())
        database = Database(settings.database_url, worker_id)
        engine = DBOS(
            config={
                "name": APPLICATION,
                "application_version": APPLICATION_VERSION,
                # With the default id, a second worker would run a healthy worker's jobs again.
                "executor_id": worker_id,
                "system_database_url": database.url.render_as_string(hide_password=False),
                "system_database_engine": database.engine,
                "serializer": DBOSPortableJSONSerializer(),
                "run_migrations": False,
                "use_listen_notify": False,
                "enable_otlp": False,
                "log_level": "ERROR",
            }
        )
        DBOS.launch()
        _use_own_slots(engine, settings.worker_slots)

    def stop(self, seconds: float) -> None:
        """Take no more jobs, and wait that long for those in hand."""
        # DBOS stops its queues at once, but then takes whole seconds to return.
        options = {"workflow_completion_timeout_sec": 60}
        threading.Thread(target=DBOS.destroy, kwargs=options, daemon=True).start()
        deadline = time.monotonic() + seconds
        while True:
            time.sleep(0.05)
            if not self.in_hand or time.monotonic() > deadline:
                return


def _use_own_slots(engine: Any, slots: int) -> None:
    """DBOS keeps one `worker_concurrency` for all workers, and has no public way round that.

    This is the only use of its private names, and the reason why its version is pinned.
    """
    stored = engine._sys_db.get_queue

    def get_queue(*args: Any, **kwargs: Any) -> Any:
        if queue := stored(*args, **kwargs):
            queue._worker_concurrency = slots
        return queue

    engine._sys_db.get_queue = get_queue
