"""An evaluation is a job, with a time cap and cancel."""

import numpy as np
import pytest

from novikoff.evaluations import job, routes
from novikoff.evaluations.measuring import Measurement
from novikoff.jobs.performing import perform
from tests.support.client import WAIT, ok, problem
from tests.support.embedded import embedded_with_worker
from tests.support.service import Process

ASYNC = {"Prefer": "respond-async"}
FEATURES = np.random.default_rng(0).normal(size=(300, 3))
NOISE = {"features": FEATURES.tolist(), "labels": [row % 2 for row in range(300)]}


@pytest.fixture
def api(tmp_path, database_url):
    with embedded_with_worker(tmp_path, database_url) as api:
        yield api


def evaluate(api, run, dataset_id, headers=None, **body):
    body["dataset_id"] = dataset_id
    return api.post(f"/v1/runs/{run['id']}/evaluate", json=body, headers=headers)


def test_it_can_be_cancelled_or_run_out_of_time_and_is_then_taken_up_again(
    api, tmp_path, database_url
):
    run = api.train(NOISE, max_epochs=3)
    at_once = ok(evaluate(api, run, run["dataset_id"]))
    problem(evaluate(api, run, api.add(NOISE)["id"], max_seconds=1e-12), 422, "0 of 300 rows")

    api.worker.stop()
    problem(evaluate(api, run, api.add(NOISE)["id"], max_seconds=0.1), 503, "No worker")
    cancelled, late, put_off = (
        ok(evaluate(api, run, api.add(NOISE)["id"], ASYNC, max_seconds=seconds), 202)
        for seconds in (300, 1e-9, 1e-9)
    )
    assert ok(evaluate(api, run, put_off["dataset_id"], ASYNC), 202)["id"] == put_off["id"]
    assert ok(api.post(f"/v1/evaluations/{cancelled['id']}/cancel"))["status"] == "cancelled"

    with Process(tmp_path, database_url, "worker"):
        cancelled, late, put_off = (
            ok(api.get(f"/v1/evaluations/{one['id']}", headers=WAIT))
            for one in (cancelled, late, put_off)
        )
        assert (cancelled["status"], cancelled["evaluated_rows"]) == ("cancelled", 0)
        assert (late["status"], put_off["status"]) == ("failed", "succeeded")
        assert "max_seconds" in late["error"]
        for again in (cancelled, late):
            figures = ok(evaluate(api, run, again["dataset_id"]))
            assert (figures["id"], figures["loss"]) == (again["id"], at_once["loss"])
    assert api.delete(f"/v1/evaluations/{late['id']}").status_code == 204
    problem(api.get(f"/v1/evaluations/{late['id']}"), 404, "no evaluation")
    assert len(api.pages(f"/v1/runs/{run['id']}/evaluations", "evaluations", limit=2)) == 5


@pytest.mark.one_database
def test_a_worker_s_failure_is_not_blamed_on_the_request(api, monkeypatch):
    run = api.train(NOISE, max_epochs=1)
    api.worker.stop()

    def run_out_of_memory(*_):
        raise MemoryError

    def work_meanwhile(table, row_id, _):
        job_id = api.context.database.load(table, row_id).job_id
        perform(api.context, job.EVALUATE, row_id, job_id)

    monkeypatch.setattr(Measurement, "add_batch", run_out_of_memory)
    monkeypatch.setattr(routes.waiting, "wait_up_to", work_meanwhile)
    problem(evaluate(api, run, run["dataset_id"]), 503, "memory")
