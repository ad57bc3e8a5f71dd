"""An evaluation is a job, with a time cap and cancel."""

from datetime import timedelta

import numpy as np
import pytest

from novikoff.evaluations import job, routes
from novikoff.evaluations.measuring import Measurement
from novikoff.evaluations.tables import Evaluation
from novikoff.jobs.performing import perform
from novikoff.learning import interrupting
from novikoff.validation import seen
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


@pytest.mark.parametrize("is_put_off", [False, True])
def test_the_search_for_seen_rows_in_a_streamed_table_ends_with_the_time(
    api, monkeypatch, is_put_off
):
    run = api.train(NOISE, algorithm="logistic", solver="streaming")
    api.worker.stop()
    some = api.add({name: values[:100] for name, values in NOISE.items()})["id"]
    search, late = seen.in_parts, job.now() + timedelta(hours=1)

    def search_an_hour_later(*arguments):
        monkeypatch.setattr(job, "now", lambda: late)
        if is_put_off:
            job.request_evaluation(api.context, run["id"], some, None, 60)
        return search(*arguments)

    def work():
        pending = ok(evaluate(api, run, some, ASYNC), 202)
        job_id = api.context.database.load(Evaluation, pending["id"]).job_id
        perform(api.context, job.EVALUATE, pending["id"], job_id)
        return ok(api.get(f"/v1/evaluations/{pending['id']}"))

    monkeypatch.setattr(interrupting, "CHECK_SECONDS", 0)
    monkeypatch.setattr(seen, "in_parts", search_an_hour_later)
    found = work()
    if not is_put_off:
        assert (found["status"], found["evaluated_rows"]) == ("failed", 100)
        assert "max_seconds" in found["error"]
        found = work()
    assert (found["status"], found["seen_rows"]) == ("succeeded", 100)
