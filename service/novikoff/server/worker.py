"""The process that runs jobs."""

import gc
import logging
import signal
import threading
import time
from ctypes import c_uint64
from dataclasses import replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from novikoff import events, logs
from novikoff.context import Context
from novikoff.db import failures, schema
from novikoff.db.revisions import NewerSchemaError
from novikoff.db.tables import new_id
from novikoff.jobs import crashes, heartbeat
from novikoff.jobs.loop import Next, work_through
from novikoff.jobs.model import Claim, JobKind
from novikoff.jobs.performing import Assignment, perform
from novikoff.jobs.queue import QUEUES, Queue
from novikoff.jobs.recovery import Recovery
from novikoff.jobs.runner import Runner
from novikoff.jobs.waking import Waker
from novikoff.runs import Run
from novikoff.server import compiling, lifetime
from novikoff.server.compiling import Compilation
from novikoff.server.folders import ALL_JOBS, JOBS_BY_NAME, TIDYING
from novikoff.server.isolation import perform_isolated
from novikoff.settings import Settings

TIDY_SECONDS = 10
CHECKPOINT_GRACE_SECONDS = 1.5

log = logging.getLogger(__name__)


def work(
    settings: Settings,
    worker_id: str | None = None,
    pulse: c_uint64 | None = None,
    compilation: Compilation | None = None,
) -> None:
    """Run jobs until SIGTERM or SIGINT. `pulse` rises for as long as the process is not frozen."""
    lifetime.share_freed_memory()
    logs.start(settings)
    lifetime.end_with_parent()
    worker_id = worker_id or new_id()
    context = Context(settings, worker_id)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: context.stopping.set())
    if compilation is None:
        compilation = Compilation()
        compilation.start(*compiling.WORKING)
    compilation.load(compiling.PRIMAL, context.stopping)
    beats = heartbeat.Heartbeat(context, worker_id)
    if not _wait_for_database(context, beats):
        return
    recovery = Recovery(context, ALL_JOBS)
    runner = Runner(context, worker_id, partial(_handle, context, recovery, compilation, worker_id))
    # Or each full collection would go through all that was imported, and stall the jobs.
    gc.freeze()
    log.info("Worker is ready", extra={"worker_id": worker_id, "slots": settings.worker_slots})

    every = partial(lifetime.repeat, context.stopping)
    every(beats.seconds, beats.beat, beats.remove_dead_workers)
    every(beats.seconds / 2, recovery.requeue_lost)
    every(0, Waker(context, recovery).wake_on_news)
    every(
        settings.takeover_seconds / 2, partial(_requeue_dropped, recovery, runner, worker_id, set())
    )
    every(lifetime.FLUSH_SECONDS, context.tally.flush)
    every(TIDY_SECONDS, recovery.tidy, *(partial(duty, context) for duty in TIDYING))
    every(TIDY_SECONDS, partial(heartbeat.tidy_channel, context.database))
    if settings.webhook_hosts:
        every(events.POLL_SECONDS, events.Courier(context).start_due)
    # Waiting on the event could deadlock with the signal handler that sets it.
    while not context.stopping.is_set():
        time.sleep(0.05)
        if refusal := context.database.refusal:
            _leave(refusal)
        if not context.listener.is_hearing:
            runner.wake(*QUEUES)
        if pulse is not None:
            pulse.value += 1
    _hand_over(context, recovery, runner, worker_id)


def _wait_for_database(context: Context, beats: heartbeat.Heartbeat) -> bool:
    """Wait for the database and its schema. Return False if asked to stop first."""
    while not context.stopping.is_set():
        try:
            schema.check_version(context.database)
            if schema.is_current(context.database):
                context.instance(Queue).register()
                beats.beat()
                return True
            log.info("Waiting for `novikoff migrate` to bring the schema up to date")
        except NewerSchemaError as refusal:
            _leave(refusal)
        except (sa.exc.OperationalError, sa.exc.TimeoutError) as error:
            log.warning("Waiting for the database: %s", failures.cause(error))
        time.sleep(1)
    return False


def _leave(refusal: NewerSchemaError) -> None:
    """It can write nothing more, so the workers of the new version take its jobs over."""
    log.error("%s", refusal.detail)
    lifetime.end_now(1)


def _handle(
    context: Context,
    recovery: Recovery,
    compilation: Compilation,
    worker_id: str,
    kind: str,
    row_id: str,
    job_id: str,
) -> None:
    if context.stopping.is_set():
        return
    job = Assignment(JOBS_BY_NAME[kind].table, row_id, job_id)
    patient = _after_compiling(JOBS_BY_NAME[kind], compilation)
    with logs.about(worker_id=worker_id, **job.log_ids):
        try:
            try:
                perform(context, patient, row_id, job_id, is_wary=True)
            except crashes.SuspectError:
                if not crashes.needs_isolation(context, job.table, row_id):
                    perform(context, patient, row_id, job_id)
                elif not perform_isolated(context, worker_id, kind, job):
                    recovery.requeue(job, worker_died=True)
        except (sa.exc.SQLAlchemyError, NewerSchemaError) as error:
            log.warning("Leaving the job for later: %s", failures.cause(error))


def _after_compiling(kind: JobKind[Any], compilation: Compilation) -> JobKind[Any]:
    """Have a dual run wait for the compiler that is under way, and let other jobs pass it."""

    def wait(until: float) -> Next:
        while compilation.pending(compiling.DUAL):
            if time.monotonic() > until:
                return Next.GO_ON
            time.sleep(compiling.LOOK_SECONDS)
        return Next.DONE

    def work(claim: Claim[Any]) -> None:
        if isinstance(claim.row, Run) and claim.row.rule.is_dual:
            work_through(claim, wait)
        kind.work(claim)

    return replace(kind, work=work)


def _requeue_dropped(
    recovery: Recovery, runner: Runner, worker_id: str, idle_before: set[Assignment]
) -> None:
    """Give back the jobs that were ours at two looks running, and yet not in hand.

    In an outage the job engine can fail to note that a job has ended, or to start one it took.
    """
    idle = {one for one in recovery.held_by(worker_id) if one.job_id not in runner.in_hand}
    for dropped in idle & idle_before:
        recovery.requeue(dropped)
    idle_before.clear()
    idle_before.update(idle)


def _hand_over(context: Context, recovery: Recovery, runner: Runner, worker_id: str) -> None:
    """Hand over at once: training at a new checkpoint, and what cannot pause from its start."""
    threading.Timer(lifetime.GRACE_SECONDS, lifetime.end_now, [0]).start()
    runner.stop(CHECKPOINT_GRACE_SECONDS)
    try:
        for held in recovery.held_by(worker_id):
            recovery.requeue(held)
        recovery.requeue_lost()
        heartbeat.remove_worker(context.database, worker_id)
        context.tally.flush()
        log.info("Worker has handed over", extra={"worker_id": worker_id})
    except sa.exc.SQLAlchemyError as error:
        log.warning("Leaving without handing over: %s", failures.cause(error))
    finally:
        lifetime.end_now(0)
