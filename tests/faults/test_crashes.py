import os
import signal
from functools import partial

import numpy as np
import psutil
import pytest

from novikoff.jobs.queue import VERDICTS, Queue
from novikoff.jobs.tables import CrashCount
from tests.support import poisoned
from tests.support.client import LI_HANG, NO_CAP, ok
from tests.support.embedded import embedded
from tests.support.forking import change
from tests.support.metrics import metric
from tests.support.models import IRIS
from tests.support.service import START_SECONDS, UNFORKED, Process, Server, eventually
from tests.support.sql import jobs_table, querying, runs_in_hand

pytestmark = pytest.mark.faults

THREE_LABELS = {"features": [[1, 0], [0, 1], [-1, -1]], "labels": ["a", "b", "c"]}


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_run_that_kills_three_processes_fails_and_its_bystander_does_not(tmp_path, database_url):
    with Server(tmp_path, database_url, prepare=poisoned.prepare) as server:
        api = server.api
        runs = [ok(api.start(THREE_LABELS, name=name), 202) for name in ("poison", "bystander")]
        eventually(lambda: all(api.run(run)["finished_at"] for run in runs), 2 * START_SECONDS)
        poison, bystander = map(api.run, runs)
        assert poison["status"] == "failed"
        assert "died on 3 attempts in a row" in poison["error"]
        assert bystander["classifiers"] == api.train(THREE_LABELS)["classifiers"]
        assert bystander["status"] == "succeeded"
        assert len(server.events("The worker ended")) == 2


@pytest.mark.one_database
def test_a_candidate_that_kills_its_process_fails_alone(tmp_path, database_url):
    with Server(tmp_path, database_url, prepare=poisoned.prepare_candidate) as server:
        api, fields = server.api, {"base": {"algorithm": "logistic"}, "grid": {"cost": [1, 7, 10]}}
        sweep = api.sweep(api.add(IRIS)["id"], **fields)
    assert sweep["status"] == "succeeded"
    found = {one["params"]["cost"]: one for one in sweep["candidates"]}
    assert [found[cost]["status"] for cost in (1, 7, 10)] == ["succeeded", "failed", "succeeded"]
    assert "process died" in found[7]["error"]


def test_several_very_wide_classifiers_are_taken_over_bit_for_bit(tmp_path, database_url):
    random = np.random.default_rng(1)
    columns = [np.sort(random.choice(200_000, 20, replace=False)) + 1 for _ in range(2000)]
    cells = [" ".join(f"{column}:{random.normal():.3f}" for column in row) for row in columns]
    # One row under every label, so that no classifier ever converges.
    lines = [f"{n % 3} {row}" for n, row in enumerate(cells + cells[:1] * 3)]
    params = {"order": "shuffle", "predictor": "averaged", "learning_rate": 0.1}

    def outcome(run):
        eventually(lambda: api.run(run, wait=True)["finished_at"], 600)
        found = [api.run(run)["classifiers"]]
        for label in range(3):
            path, query = f"/v1/runs/{run['id']}", {"classifier": label}
            found.append(api.pages(f"{path}/weights", "weights", limit=100_000, **query))
            found.append(api.get(f"{path}/trace", params=query | {"format": "ndjson"}).text)
        return found

    def worker():
        return Process(tmp_path, database_url, "worker", takeover_seconds=3, verdict_seconds=1)

    with embedded(database_url) as api, worker() as first:
        dataset_id = api.upload("\n".join(lines))["id"]
        first.worker_id()
        timed = ok(api.start(dataset_id, max_epochs=NO_CAP, max_seconds=1.5, **params), 202)
        eventually(lambda: api.run(timed, wait=True)["finished_at"], 600)
        params["max_epochs"] = 2 * api.run(timed)["progress"]["epoch"]
        expected = outcome(ok(api.start(dataset_id, **params), 202))
        run = ok(api.start(dataset_id, **params), 202)
        eventually(lambda: api.run(run)["progress"]["updates"])
        first.kill()
        with worker():
            assert outcome(run) == expected
        assert metric(api, "takeovers_total") == 1


def test_serve_replaces_a_dead_or_frozen_child_and_leaves_none_behind(tmp_path):
    with Server(
        tmp_path, f"sqlite:///{tmp_path}/n.db", command=UNFORKED, takeover_seconds=3
    ) as server:
        api = server.api
        run = api.start_endless()

        def strike(message, number):
            """Signal the child that last logged this, and wait for the next to log it."""
            child, before = server.child(message), server.events(message)
            child.send_signal(number)
            eventually(lambda: len(server.events(message)) > len(before), START_SECONDS)
            assert is_gone(child)

        def await_checkpoint():
            before = api.run(run)["progress"]["updates"]
            eventually(lambda: api.run(run)["progress"]["updates"] > before)

        # Three deaths, but with checkpoints between them.
        for number in (signal.SIGKILL, signal.SIGSTOP, signal.SIGKILL):
            await_checkpoint()
            strike("Worker is ready", number)
        await_checkpoint()
        assert api.run(run)["status"] == "running"
        assert metric(api, "takeovers_total") >= 3
        strike("Serving at", signal.SIGKILL)
        eventually(server.is_ready)  # It logs that line just before it listens.
        await_checkpoint()

        family = server.family()
        server.process.kill()
        eventually(lambda: all(map(is_gone, family)))


def test_each_worker_has_its_own_slots_and_hands_over_when_stopped(tmp_path, database_url):
    # With so long a silence allowed, only a handover can move a run.
    def worker(slots):
        return Process(tmp_path, database_url, "worker", worker_slots=slots, takeover_seconds=9999)

    with embedded(database_url) as api, querying(database_url) as sql, worker(3) as wide:
        wide_id = wide.worker_id()
        with worker(1) as narrow:
            narrow_id = narrow.worker_id()
            runs = [api.start_endless() for _ in range(4)]
            eventually(
                lambda: [len(runs_in_hand(sql, one)) for one in (wide_id, narrow_id)] == [3, 1]
            )
            assert wide.stop() == 0
            before = [api.run(run)["progress"]["updates"] for run in runs]
            for run, updates in zip(runs, before, strict=True):
                eventually(lambda r=run, u=updates: api.run(r)["progress"]["updates"] > u)
                assert len(runs_in_hand(sql, narrow_id)) <= 1
        assert sql("SELECT * FROM deaths") == []


def test_a_job_that_the_engine_loses_or_drops_is_queued_again(tmp_path, database_url):
    hurried = partial(change, "novikoff.server.worker.TIDY_SECONDS", 1)
    with (
        embedded(database_url) as api,
        querying(database_url) as sql,
        Process(tmp_path, database_url, "worker", prepare=hurried, takeover_seconds=3) as worker,
    ):
        jobs = jobs_table(sql)
        for accident in (
            f"DELETE FROM {jobs}",
            f"UPDATE {jobs} SET status = 'ERROR'",
            f"UPDATE {jobs} SET status = 'PENDING', executor_id = '{worker.worker_id()}'",
        ):
            run = api.train(LI_HANG)
            with sql.database.write() as session:
                stranded = "UPDATE runs SET status = 'running', job_id = '{}' WHERE id = '{}'"
                queue = api.context.instance(Queue)
                job_id = queue.enqueue(
                    session, VERDICTS, "default", "conclude", run["id"], resumed=False
                )
                for statement in (
                    stranded.format(job_id, run["id"]),
                    "DELETE FROM trace_steps",
                    f"{accident} WHERE workflow_uuid = '{job_id}'",
                ):
                    session.connection().exec_driver_sql(statement)
            assert api.run(run, wait=True)["status"] == "succeeded"
        eventually(lambda: sql(f"SELECT 1 FROM {jobs} WHERE status = 'SUCCESS'") == [])


def test_serve_replaces_a_worker_that_freezes_as_it_starts(tmp_path):
    with Server(
        tmp_path, f"sqlite:///{tmp_path}/n.db", command=UNFORKED, takeover_seconds=2
    ) as server:
        first = server.child("Worker is ready")
        known = server.family()
        first.kill()
        (second,) = eventually(
            lambda: [
                one
                for one in server.family()
                if one not in known and "--multiprocessing-fork" in one.cmdline()
            ]
        )
        second.suspend()
        eventually(lambda: is_gone(second), START_SECONDS)
        assert second.pid not in [line["process"] for line in server.events("Worker is ready")]
        assert server.api.train(LI_HANG)["converged"]


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_stopping_a_worker_ends_a_trial_without_blame(tmp_path, send):
    url = f"sqlite:///{tmp_path}/n.db"
    with embedded(url) as api, querying(url) as sql:
        run = api.start_endless()
        with sql.database.write() as session:
            session.add(CrashCount(row_id=run["id"], count=2, progress_mark=0, is_isolated=False))
        with Process(tmp_path, url, "worker", command=UNFORKED) as worker:
            worker.worker_id()
            (trial,) = eventually(
                lambda: [
                    one for one in worker.family() if "--multiprocessing-fork" in one.cmdline()
                ]
            )
            if send is os.kill:
                trial.suspend()
            assert sql("SELECT count, on_trial FROM deaths") == [(2, True)]
            send(worker.process.pid, signal.SIGTERM)
            assert worker.process.wait(60) == 0
        assert sql("SELECT count, on_trial FROM deaths") == [(2, False)]
        assert api.run(run)["error"] is None
