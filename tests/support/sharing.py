"""Have workers share even small work, and let a test hold their tasks up or fail them."""

import logging
import math
import time
from dataclasses import replace
from pathlib import Path

from novikoff.jobs.tables import Status
from novikoff.jobs.tasks import Tasks
from novikoff.predicting import scored_rows
from novikoff.scorings import part_tasks
from novikoff.server.folders import JOBS_BY_NAME
from novikoff.sweeps import job
from tests.support.service import eventually

# Files in the workers' folder.
HOLD, FAIL = "hold-tasks", "fail-tasks"
HOLDING = "Holding a task"


def prepare():
    job._SHARED_CELLS, job._SHARED_SECONDS = 500, math.inf
    part_tasks.LEAST_SECONDS, part_tasks._WORK_PER_OPENING, scored_rows.MOST_ROWS = 0, 0, 300
    Tasks.offer = _until_begun(Tasks.offer)
    for name in ("fit_fold", "score_stretch"):
        JOBS_BY_NAME[name] = replace(JOBS_BY_NAME[name], work=_steered(JOBS_BY_NAME[name].work))


def _until_begun(offer):
    """Or a quick job might take all its tasks back before another worker wakes."""

    def patient(tasks, inputs):
        is_first = inputs and not vars(tasks).get("has_offered")
        offer(tasks, inputs)
        if is_first:
            tasks.has_offered = True
            eventually(lambda: tasks.look() or {*tasks.statuses.values()} != {Status.QUEUED})

    return patient


def _steered(work):
    def steered(claim):
        if Path(HOLD).exists():
            logging.getLogger("novikoff").warning(HOLDING)
        while Path(HOLD).exists():
            claim.check()
            time.sleep(0.02)
        if Path(FAIL).exists():
            raise MemoryError
        work(claim)

    return steered
