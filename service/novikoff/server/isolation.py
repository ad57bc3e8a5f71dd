"""Run a job that two workers have died over in a process of its own, where it can harm no other."""

import logging
import signal
import threading

from novikoff import logs
from novikoff.context import Context
from novikoff.jobs import crashes
from novikoff.jobs.performing import Assignment, perform
from novikoff.server import lifetime
from novikoff.server.folders import JOBS_BY_NAME
from novikoff.settings import Settings

log = logging.getLogger(__name__)

# Should the job take the whole machine down, no other is there to share the blame.
_one_at_a_time = threading.Lock()


def perform_isolated(context: Context, worker_id: str, kind: str, job: Assignment) -> bool:
    """Return False if the process died."""
    process = lifetime.SPAWN.Process(
        target=_perform, args=(context.settings, worker_id, kind, job), name="isolated"
    )
    with _one_at_a_time:
        if context.stopping.is_set():
            return True
        log.warning("Two workers in a row died over this job; it gets a process of its own")
        with context.database.write() as session:
            crashes.set_isolated(session, job.row_id, True)
        process.start()
        while process.is_alive() and crashes.needs_isolation(context, job.table, job.row_id):
            process.join(0.5)
    process.join()
    # A signal to the whole group may end the child a moment before this process hears of it.
    if process.exitcode and not context.stopping.wait(1):
        return False
    with context.database.write() as session:
        crashes.set_isolated(session, job.row_id, False)
    return True


def _perform(settings: Settings, worker_id: str, kind: str, job: Assignment) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logs.start(settings)
    lifetime.end_with_parent()
    context = Context(settings, worker_id)
    lifetime.repeat(context.stopping, lifetime.FLUSH_SECONDS, context.tally.flush)
    with logs.about(worker_id=worker_id, **job.log_ids):
        perform(context, JOBS_BY_NAME[kind], job.row_id, job.job_id)
    context.tally.flush()
