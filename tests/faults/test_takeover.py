"""A killed worker is not waited for, and a busy one is."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest

from novikoff.jobs.heartbeat import worker_ids
from tests.support import hogging
from tests.support.client import LI_HANG, ok
from tests.support.embedded import embedded
from tests.support.service import Process, eventually, frozen
from tests.support.sql import querying, runs_in_hand

pytestmark = pytest.mark.faults


@contextmanager
def two_workers(folder, url, **options):
    with ExitStack() as stack:
        both = [stack.enter_context(Process(folder, url, "worker", **options)) for _ in "12"]
        for worker in both:
            worker.worker_id()
        yield both


@contextmanager
def saturated_cores():
    spin = "import time\nend = time.time() + 120\nwhile time.time() < end: pass"
    with ExitStack() as stack:
        for _ in range(2 * os.cpu_count()):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", spin])).kill)
        yield


def takeovers(*workers):
    found = (line for worker in workers for line in worker.events("Taking over"))
    return {(line["message"].split()[-2], line["silent_worker_id"]) for line in found}


def await_beats(sql, count):
    """Wait until each worker has had the chance to judge the others."""
    for _ in range(count):
        ((latest,),) = sql("SELECT max(beat_at) FROM workers")
        eventually(lambda at=latest: sql("SELECT min(beat_at) FROM workers")[0][0] > at)


def test_a_killed_worker_is_known_to_be_dead_and_a_frozen_one_is_only_silent(
    tmp_path, database_url
):
    with (
        embedded(database_url) as api,
        querying(database_url) as sql,
        two_workers(tmp_path, database_url, takeover_seconds=5) as both,
    ):
        await_beats(sql, 4)
        run = api.start_endless()
        (victim,) = eventually(lambda: [w for w in both if runs_in_hand(sql, w.worker_id())])
        (other,), victim_id = set(both) - {victim}, victim.worker_id()
        with frozen(victim.family()[0], sql.database):
            eventually(lambda: runs_in_hand(sql, other.worker_id()) == [run["id"]])
        eventually(lambda: victim_id in worker_ids(sql.database))
        assert takeovers(*both) == {("silent", victim_id)}

        other_id = other.worker_id()
        await_beats(sql, 4)
        other.kill()
        eventually(lambda: runs_in_hand(sql, victim_id) == [run["id"]])
        assert takeovers(victim) == {("dead", other_id)}


def test_a_worker_that_holds_the_interpreter_on_saturated_cores_keeps_its_job(
    tmp_path, database_url
):
    with (
        embedded(database_url) as api,
        two_workers(tmp_path, database_url, prepare=hogging.prepare) as both,
        saturated_cores(),
    ):
        assert api.train(LI_HANG, name="6")["converged"]
        assert takeovers(*both) == set()


def test_workers_behind_sqlites_write_lock_do_not_take_each_other_for_dead(tmp_path):
    url = f"sqlite:///{tmp_path}/n.db"
    with (
        embedded(url),
        querying(url) as sql,
        two_workers(tmp_path, url, takeover_seconds=3) as both,
    ):
        await_beats(sql, 4)
        with sql.database.write():
            time.sleep(4)
        await_beats(sql, 6)
        assert takeovers(*both) == set()


def test_workers_do_not_take_each_other_for_dead_when_postgres_comes_back(tmp_path, cluster):
    with (
        cluster() as postgres,
        embedded(postgres.url),
        querying(postgres.url) as sql,
        two_workers(tmp_path, postgres.url) as both,
    ):
        await_beats(sql, 2)
        postgres.stop("immediate")
        time.sleep(2.5)
        postgres.start()
        await_beats(sql, 3)
        assert takeovers(*both) == set()


def test_a_worker_too_busy_to_connect_again_after_an_outage_keeps_its_job(tmp_path, cluster):
    with (
        cluster() as postgres,
        embedded(postgres.url) as api,
        two_workers(tmp_path, postgres.url, prepare=hogging.prepare, takeover_seconds=15) as both,
    ):
        run = ok(api.start(LI_HANG, name="8"), 202)
        eventually(lambda: api.run(run)["status"] == "running")
        postgres.stop()
        postgres.start()
        eventually(lambda: any(one.events("Job done") for one in both))
        assert takeovers(*both) == set()
