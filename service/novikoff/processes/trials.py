"""Run a job that two workers have died over in a process of its own, where it can harm no other."""

import logging
import signal
import threading

from novikoff import logs
from novikoff.jobs.queue import Assignment, Job
from novikoff.operations import deaths, upkeep
from novikoff.operations.context import Context
from novikoff.processes import lifetime
from novikoff.settings import Settings

log = logging.getLogger(__name__)

# Should a trial take the whole machine down, no other is there to share the blame.
_one_at_a_time = threading.Lock()


def hold(context: Context, worker_id: str, job: Job, subject_id: str, job_id: str) -> None:
    model = upkeep.KINDS[job].model
    process = lifetime.SPAWN.Process(
        target=_perform, args=(context.settings, worker_id, job, subject_id, job_id), name="trial"
    )
    with _one_at_a_time:
        if context.stopping.is_set():
            return
        log.warning("Two workers in a row died over this job; it gets a process of its own")
        deaths.set_on_trial(context, subject_id, True)
        process.start()
        while process.is_alive() and deaths.is_suspect(context, model, subject_id):
            process.join(0.5)
    process.join()
    # A signal to the whole group may end the trial a moment before this process hears of it.
    if process.exitcode and not context.stopping.wait(1):
        upkeep.requeue(context, Assignment(model, subject_id, job_id, worker_died=True))
    else:
        deaths.set_on_trial(context, subject_id, False)


def _perform(settings: Settings, worker_id: str, job: Job, subject_id: str, job_id: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logs.start(settings)
    lifetime.end_with_parent()
    context = Context(settings, worker_id)
    lifetime.repeat(context.stopping, lifetime.FLUSH_SECONDS, context.tally.flush)
    with logs.about(worker_id=worker_id, **upkeep.ids_of(upkeep.KINDS[job].model, subject_id)):
        upkeep.perform(context, job, subject_id, job_id)
    context.tally.flush()
