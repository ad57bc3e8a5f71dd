import math
import time
from dataclasses import replace

import numpy as np
import pytest

from novikoff.audits import job as audit_job
from novikoff.jobs import model, spare_slots
from novikoff.jobs.queue import CHEAP, Queue
from novikoff.server.folders import JOBS_BY_NAME
from tests.support.client import ENDLESS, LI_HANG, NO_CAP, ok
from tests.support.embedded import embedded
from tests.support.everything import OPERATOR, bearer
from tests.support.service import Process, eventually


def test_a_cheap_run_passes_a_backlog_and_a_stream_of_them_starves_nothing(tmp_path):
    url = f"sqlite:///{tmp_path}/n.db"
    with embedded(url) as api:
        backlog = [api.start_endless() for _ in range(30)]
        cheap = ok(api.start(LI_HANG), 202)
        with Process(tmp_path, url, "worker", worker_slots=1) as worker:
            worker.worker_id()
            assert api.run(cheap, wait=True)["status"] == "succeeded"
            assert api.run(backlog[-1])["status"] == "queued"

            for run in backlog[2:]:
                api.delete(f"/v1/runs/{run['id']}")
            before = api.run(backlog[0])["progress"]["updates"]

            def moves_on_amid_cheap_runs():
                for _ in range(5):
                    ok(api.start(LI_HANG), 202)
                return api.run(backlog[0])["progress"]["updates"] > before

            eventually(moves_on_amid_cheap_runs)


def noisy(api):
    generator = np.random.default_rng(0)
    features = generator.normal(size=(50_000, 10)).round(3)
    labels = (features[:, 0] + generator.normal(size=50_000) > 0).astype(int)
    return api.add({"features": features.tolist(), "labels": labels.tolist()})["id"]


@pytest.mark.parametrize("is_estimate_wrong", [False, True])
def test_pocket_runs_do_not_hold_up_a_run_of_three_rows(tmp_path, monkeypatch, is_estimate_wrong):
    url = f"sqlite:///{tmp_path}/n.db"
    with embedded(url) as api:
        dataset = noisy(api)
        with monkeypatch.context() as patch:
            if is_estimate_wrong:
                patch.setattr(model, "CHEAP_COST", math.inf)
            pockets = [ok(api.start(dataset, predictor="pocket", max_epochs=50), 202) for _ in "ab"]
        queue = api.context.instance(Queue)
        assert queue.has_waiting([CHEAP]) == is_estimate_wrong

        with Process(tmp_path, url, "worker"):
            eventually(lambda: all(api.run(one)["status"] == "running" for one in pockets))
            assert api.train(LI_HANG)["status"] == "succeeded"
            assert [api.run(one)["status"] for one in pockets] == ["running", "running"]


def no_spare_slots():
    spare_slots.OVERDUE_SECONDS = math.inf


def test_workspaces_take_turns_however_many_jobs_one_has_queued(tmp_path, database_url):
    with embedded(database_url, api_keys=OPERATOR) as operator:
        busy, other = (as_member(operator, name) for name in ("busy", "other"))
        operator.headers.update(busy)
        dataset = operator.add(ENDLESS)["id"]
        for _ in range(40):
            ok(operator.start(dataset, max_epochs=NO_CAP), 202)
        operator.headers.update(other)
        late = operator.start_endless()
        one_slot = {"prepare": no_spare_slots, "worker_slots": 1}
        with Process(tmp_path, database_url, "worker", **one_slot) as worker:
            eventually(lambda: len(turns(worker)) >= 6)
        mine = [run_id == late["id"] for run_id in turns(worker)[:6]]
        assert mine in ([True, False] * 3, [False, True] * 3)


def stuck_by_name():
    """Have a run with a name stay in one step for good."""
    real, spare_slots.OVERDUE_SECONDS = JOBS_BY_NAME["train"], 0.1

    def train(claim):
        time.sleep(3600 if claim.row.name else 0)
        real.work(claim)

    JOBS_BY_NAME["train"] = replace(real, work=train)


def test_jobs_that_cannot_pause_keep_no_other_workspace_waiting(tmp_path, database_url):
    with embedded(database_url, api_keys=OPERATOR) as api:
        busy, other = (as_member(api, name) for name in ("busy", "other"))
        api.headers.update(busy)
        stuck = [api.start_endless(name="stuck") for _ in range(5)]

        def running():
            return sum(api.run(one)["status"] == "running" for one in stuck)

        with Process(tmp_path, database_url, "worker", prepare=stuck_by_name, worker_slots=1):
            eventually(lambda: running() == 2)
            api.headers.update(other)
            rows = {"features": [[x] for x in range(10)], "labels": [0, 1] * 5}
            assert api.sweep(api.add(rows)["id"], grid={"max_epochs": [1]})["best_run_id"]
            api.headers.update(busy)
            assert running() == 2


def as_member(operator, workspace):
    body = {"name": "member", "role": "admin", "workspace": workspace}
    return bearer(ok(operator.post("/v1/keys", json=body, headers=bearer(OPERATOR)), 201)["key"])


def turns(worker):
    return [line["run_id"] for line in worker.events("Job done") if line["job"] == "train"]


@pytest.mark.one_database
def test_a_full_queue_refuses_only_the_workspace_that_filled_it(database_url):
    with embedded(database_url, api_keys=OPERATOR, max_queued_runs=1) as api:
        busy, other = (as_member(api, name) for name in ("busy", "other"))
        assert [api.start(LI_HANG, key).status_code for key in (busy, busy, other)] == [
            202,
            429,
            202,
        ]


def short_search_turns():
    model.FIRST_SEARCH_SECONDS = model.LONG_TURN_SECONDS = 0.5


@pytest.mark.one_database
def test_audits_of_a_day_hold_up_neither_training_nor_a_verdict_nor_another_audit(
    tmp_path, database_url
):
    with embedded(database_url) as api:
        generator = np.random.default_rng(0)
        features, labels = generator.normal(size=(400, 70)), generator.integers(2, size=400)
        dataset = api.add({"features": features.tolist(), "labels": labels.tolist()})["id"]
        path, day = f"/v1/datasets/{dataset}/audit", {"max_seconds": 86_400}
        long = [ok(api.post(path, json=day | {"seed": seed}), 202) for seed in range(2)]
        with Process(tmp_path, database_url, "worker", prepare=short_search_turns, worker_slots=1):
            assert api.train(dataset, max_epochs=20_000)["separable"] is False
            assert api.audit(api.add(LI_HANG)["id"])["status"] == "succeeded"
            for audit in long:
                assert ok(api.get(f"/v1/audits/{audit['id']}"))["status"] == "running"


def no_grace():
    audit_job._GRACE_SECONDS = 0


@pytest.mark.one_database
def test_an_audit_that_has_found_nothing_in_its_time_fails(tmp_path, database_url):
    with embedded(database_url) as api, Process(tmp_path, database_url, "worker", prepare=no_grace):
        audit = api.audit(api.add(LI_HANG)["id"], max_seconds=0.001)
    assert (audit["status"], audit["error"][:12]) == ("failed", "max_seconds:")
    assert "ran out of time" in audit["explanation"]
