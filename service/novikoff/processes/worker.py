"""The process that runs jobs."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable

import sqlalchemy as sa

from novikoff.jobs import runner
from novikoff.jobs.heartbeat import BEAT_SECONDS, Heartbeat
from novikoff.operations import setup, upkeep
from novikoff.operations.context import Context
from novikoff.processes import lifetime
from novikoff.settings import Settings
from novikoff.storage import schema
from novikoff.storage.ids import new_id

TIDY_SECONDS = 10
HANDOVER_SECONDS = 2

log = logging.getLogger(__name__)


def work(settings: Settings) -> None:
    """Run jobs until SIGTERM or SIGINT."""
    lifetime.start_logging()
    lifetime.end_with_parent()
    context, worker_id = Context(settings), new_id()
    setup.warm_up()
    _await_schema(context)
    heartbeat = Heartbeat(context.database, worker_id)
    heartbeat.beat()
    context.queue.set_slots(settings.worker_slots)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: context.stopping.set())
    runner.start(context.database, worker_id, upkeep.handlers(context))
    log.info("Worker %s is ready, with %d slots", worker_id, settings.worker_slots)

    _repeat(context, BEAT_SECONDS, heartbeat.beat, heartbeat.take_over_from_silent)
    _repeat(context, BEAT_SECONDS, lambda: upkeep.revive(context))
    _repeat(context, TIDY_SECONDS, lambda: upkeep.tidy(context))
    while not context.stopping.is_set():
        time.sleep(0.1)
    runner.stop(HANDOVER_SECONDS)
    # A search for a verdict cannot be interrupted, and its thread would keep the process alive.
    logging.shutdown()
    os._exit(0)


def _await_schema(context: Context) -> None:
    while True:
        try:
            if schema.is_current(context.database):
                return
            log.info("Waiting for `novikoff migrate` to bring the schema up to date")
        except sa.exc.OperationalError as error:
            log.warning("Waiting for the database: %s", error.orig)
        time.sleep(1)


def _repeat(context: Context, seconds: float, *duties: Callable[[], None]) -> None:
    def loop() -> None:
        while not context.stopping.wait(seconds):
            try:
                for duty in duties:
                    duty()
            except Exception as error:
                log.warning("Upkeep failed, and will be tried again: %s", error)

    threading.Thread(target=loop, daemon=True).start()
