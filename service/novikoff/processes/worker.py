"""The process that runs jobs."""

import logging
import signal
import threading
import time
from ctypes import c_uint64
from functools import partial

import sqlalchemy as sa

from novikoff import logs
from novikoff.jobs import heartbeat
from novikoff.jobs.queue import Assignment, Job
from novikoff.jobs.runner import Runner
from novikoff.operations import deaths, setup, upkeep
from novikoff.operations.context import Context
from novikoff.processes import lifetime, trials
from novikoff.settings import Settings
from novikoff.storage import failures, schema
from novikoff.storage.ids import new_id

TIDY_SECONDS = 10
CHECKPOINT_GRACE_SECONDS = 1.5

log = logging.getLogger(__name__)


def work(settings: Settings, worker_id: str | None = None, pulse: c_uint64 | None = None) -> None:
    """Run jobs until SIGTERM or SIGINT. `pulse` rises for as long as the process is not frozen."""
    logs.start(settings)
    lifetime.end_with_parent()
    worker_id = worker_id or new_id()
    context = Context(settings, worker_id)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: context.stopping.set())
    setup.warm_up()
    beats = heartbeat.Heartbeat(context.database, worker_id, settings.takeover_seconds)
    if not _join(context, beats):
        return
    runner = Runner(settings, worker_id, partial(_handle, context, worker_id))
    log.info("Worker is ready", extra={"worker_id": worker_id, "slots": settings.worker_slots})

    every = partial(lifetime.repeat, context.stopping)
    every(beats.seconds, beats.beat, beats.strike_off_silent)
    every(beats.seconds / 2, partial(upkeep.revive, context))
    every(
        settings.takeover_seconds / 2, partial(_requeue_dropped, context, runner, worker_id, set())
    )
    every(lifetime.FLUSH_SECONDS, context.tally.flush)
    every(TIDY_SECONDS, partial(upkeep.tidy, context))
    # Waiting on the event could deadlock with the signal handler that sets it.
    while not context.stopping.is_set():
        time.sleep(0.05)
        if pulse is not None:
            pulse.value += 1
    _leave(context, runner, worker_id)


def _join(context: Context, beats: heartbeat.Heartbeat) -> bool:
    """Wait for the database and its schema. Return False if asked to stop first."""
    while not context.stopping.is_set():
        try:
            if schema.is_current(context.database):
                context.queue.register()
                beats.beat()
                return True
            log.info("Waiting for `novikoff migrate` to bring the schema up to date")
        except (sa.exc.OperationalError, sa.exc.TimeoutError) as error:
            log.warning("Waiting for the database: %s", failures.cause(error))
        time.sleep(1)
    return False


def _handle(context: Context, worker_id: str, job: Job, subject_id: str, job_id: str) -> None:
    if context.stopping.is_set():
        return
    model = upkeep.KINDS[job].model
    with logs.about(worker_id=worker_id, **upkeep.ids_of(model, subject_id)):
        try:
            if deaths.is_suspect(context, model, subject_id):
                trials.hold(context, worker_id, job, subject_id, job_id)
            else:
                upkeep.perform(context, job, subject_id, job_id)
        except sa.exc.SQLAlchemyError as error:
            log.warning("Leaving the job for later: %s", failures.cause(error))


def _requeue_dropped(
    context: Context, runner: Runner, worker_id: str, idle_before: set[Assignment]
) -> None:
    """Give back the jobs that were ours at two looks running, and yet not in hand.

    In an outage the job engine can fail to note that a job has ended, or to start one it took.
    """
    idle = {one for one in upkeep.held_by(context, worker_id) if one.job_id not in runner.in_hand}
    for dropped in idle & idle_before:
        upkeep.requeue(context, dropped)
    idle_before.clear()
    idle_before.update(idle)


def _leave(context: Context, runner: Runner, worker_id: str) -> None:
    """Hand over at once: training at a new checkpoint, and what cannot pause from its start."""
    threading.Timer(lifetime.GRACE_SECONDS, lifetime.end_now, [0]).start()
    runner.stop(CHECKPOINT_GRACE_SECONDS)
    try:
        for held in upkeep.held_by(context, worker_id):
            upkeep.requeue(context, held)
        upkeep.revive(context)
        heartbeat.strike_off(context.database, worker_id)
        context.tally.flush()
        log.info("Worker has handed over", extra={"worker_id": worker_id})
    except sa.exc.SQLAlchemyError as error:
        log.warning("Leaving without handing over: %s", failures.cause(error))
    finally:
        lifetime.end_now(0)
