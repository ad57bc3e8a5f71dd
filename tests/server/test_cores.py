import os
import sys

from novikoff.server.migrating import migrate
from tests.support.service import Process


def test_a_worker_has_a_slot_for_each_core_that_it_may_use(tmp_path):
    url = f"sqlite:///{tmp_path}/n.db"
    migrate(url)
    pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0))), sys.executable, "-m", "novikoff"]
    with Process(tmp_path, url, "worker", command=pinned, worker_slots="") as worker:
        worker.worker_id()
        assert worker.events("Worker is ready")[0]["slots"] == 1
