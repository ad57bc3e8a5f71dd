"""Take jobs from the queue and run them, in a worker process."""

import contextvars
import logging
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from dbos import DBOS, DBOSPortableJSONSerializer
from dbos import error as dbos_errors

from novikoff.context import Context
from novikoff.db.database import Database
from novikoff.jobs.queue import (
    APPLICATION,
    APPLICATION_VERSION,
    CHEAP,
    QUEUES,
    TASKS,
    TRAINING,
    WORKFLOW,
)
from novikoff.jobs.spare_slots import SpareSlots

Handler = Callable[[str, str, str], None]
"""Called with the name of the job's kind, the id of its row and its own id."""


class Runner:
    """Only one can exist in a process."""

    def __init__(self, context: Context, worker_id: str, handle: Handler) -> None:
        self.in_hand: set[str] = set()
        self._stopping = context.stopping
        self._queue_of: dict[str, str] = {}
        self._start_times: dict[str, float] = {}
        slots = context.settings.worker_slots
        self._spares = {
            one: SpareSlots(slots, partial(self.wake, one)) for one in (TRAINING, CHEAP)
        }

        # It has no steps, which DBOS would record: a job is never run again under the same id.
        @DBOS.workflow(name=WORKFLOW)
        def workflow(kind: str, row_id: str, queue: str = "") -> None:
            job_id = DBOS.workflow_id or ""
            self._queue_of[job_id], self._start_times[job_id] = queue, time.monotonic()
            self.in_hand.add(job_id)
            try:
                # In a workflow's context, DBOS would record each look at the queues as a step.
                contextvars.Context().run(handle, kind, row_id, job_id)
            finally:
                self.in_hand.discard(job_id)
                self._start_times.pop(job_id, None)

        # Finding no handler, DBOS would add one of its own and keep its lines from ours.
        logging.getLogger("dbos").addHandler(logging.NullHandler())
        logging.getLogger("dbos").addFilter(_is_worth_logging)
        database = Database(context.settings.database_url, worker_id)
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
        _adjust(engine, slots, self._spare_slots, self._refill)
        for queue in QUEUES:
            context.listener.subscribe(queue, partial(self.wake, queue))
        self.wake(*QUEUES)

    def wake(self, *queues: str) -> None:
        """Look for jobs now."""
        for queue in queues:
            if not self._stopping.is_set():
                DBOS.wake_queue(queue)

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

    def _spare_slots(self, queue: str, in_hand: int | None) -> int:
        """`in_hand` counts the jobs of the workspace that is next. It is None if none waits."""
        if (spares := self._spares.get(queue)) is None:
            return 0
        if in_hand is None:
            spares.note_none_waiting()
            return 0
        each = self._start_times.copy().items()
        return spares.count(
            [at for job, at in each if self._queue_of.get(job) == queue], in_hand > 0
        )

    def _refill(self, ended_job_id: str) -> None:
        # A job that an older version queued does not name its queue.
        queue = self._queue_of.pop(ended_job_id, "")
        self.wake(*([queue] if queue else QUEUES))
        if queue == TRAINING:
            self.wake(TASKS)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A task may be withdrawn just as a worker takes it, which is no fault."""
    return not (
        record.exc_info and record.exc_info[0] is dbos_errors.DBOSAwaitedWorkflowCancelledError
    )


def _adjust(
    engine: Any,
    slots: int,
    spare_slots: Callable[[str, int | None], int],
    on_free_slot: Callable[[str], None],
) -> None:
    """Do what DBOS has no public way to do.

    This is the only use of its private names, and the reason why its version is pinned.
    """
    stored, queues = engine._sys_db.get_queue, {}
    partitions, active = engine._sys_db.get_queue_partitions, engine._active_workflows_set
    taken: dict[str, int] = {}

    # It keeps one `worker_concurrency` for all workers, and reads that anew at each poll.
    def get_queue(name: str, **options: Any) -> Any:
        if name not in queues and (queue := stored(name, **options)):
            queues[name] = queue
        if queue := queues.get(name):
            # It gets room for one more, so that `next_workspace` is asked, and decides.
            taken[name] = active.count_for_queue(name)
            room = max(slots, taken[name] + 1)
            queue._worker_concurrency = queue._partition_worker_concurrency = room
        return queue

    engine._sys_db.get_queue = get_queue
    served_at: dict[tuple[str, str], float] = {}

    # It would try the workspaces in random order, and so could pass one over many times.
    def next_workspace(queue: str) -> list[str]:
        if queue == TASKS and active.count_for_queue(TRAINING):
            return []
        if not (waiting := partitions(queue)):
            spare_slots(queue, None)
            return []
        shares = [
            (active.count_for_partition(queue, w), served_at.get((queue, w), 0)) for w in waiting
        ]
        (in_hand, _), chosen = min(zip(shares, waiting, strict=True))
        if taken[queue] >= slots + spare_slots(queue, in_hand):
            return []
        served_at[queue, chosen] = time.monotonic()
        if len(waiting) > 1:
            DBOS.wake_queue(queue)  # Its jobs may leave a slot for the next one's.
        return [chosen]

    engine._sys_db.get_queue_partitions = next_workspace
    # A slot is free only some time after its job's function has returned.
    active.on_idle = on_free_slot
    # These look for delays, timeouts and schedules each second, of which we have none.
    engine._background_jobs_stop_event.set()
