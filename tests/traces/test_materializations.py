import json

import pytest

from novikoff.db.tables import now
from novikoff.jobs.model import Claim
from novikoff.jobs.performing import Assignment, perform
from novikoff.jobs.recovery import Recovery
from novikoff.runs import Run
from novikoff.server.folders import ALL_JOBS, JOBS_BY_NAME
from novikoff.traces import materializing
from novikoff.traces.tables import Materialization
from tests.support.client import ENDLESS, LI_HANG, WAIT, ok, problem
from tests.support.embedded import embedded
from tests.support.models import IRIS
from tests.support.service import Process, eventually
from tests.support.sql import querying


def post(api, run, headers=WAIT, **body):
    return api.post(f"/v1/runs/{run['id']}/trace/materialize", json=body, headers=headers)


def stored(sql, run):
    rows = sql(
        "SELECT step, epoch, row_index, score, CAST(weights AS TEXT), bias FROM trace_steps "
        "WHERE run_id = :id ORDER BY classifier_index, step",
        id=run["id"],
    )
    return [(*row[:4], json.loads(row[4]), row[5]) for row in rows]


def traced(api, run, **query):
    names = ("step", "epoch", "row", "score", "weights", "bias")
    return [tuple(step[name] for name in names) for step in api.steps(run, **query)]


def test_a_range_of_a_large_run_becomes_rows_equal_to_its_trace(api, sql):
    run = api.train(ENDLESS, max_epochs=5000, learning_rate=0.1)
    assert stored(sql, run) == []
    wanted = {"from_step": 0, "to_step": 7000, "every": 3}
    response = post(api, run, **wanted)
    work = ok(response)
    assert (work["status"], work["error"], work["to_step"]) == ("succeeded", None, 6999)
    assert work["total_steps"] == work["written_steps"] == 2334
    assert ok(api.get(response.headers["Location"])) == work
    assert stored(sql, run) == traced(api, run, **wanted)

    assert ok(post(api, run, None, **wanted)) == work
    ok(post(api, run, from_step=0))
    assert stored(sql, run) == traced(api, run, from_step=0)
    assert api.delete(f"/v1/runs/{run['id']}").status_code == 204
    assert stored(sql, run) == []
    problem(api.get(response.headers["Location"]), 404, "no materialization")


def test_all_classifiers_are_written_unless_one_is_named(api, sql):
    run = api.train(IRIS, algorithm="adaline", max_epochs=15)
    assert ok(post(api, run, classifier=1, to_step=5))["classifiers"] == [1]
    assert stored(sql, run) == traced(api, run, classifier=1, to_step=5)
    assert ok(post(api, run, to_step=1200))["classifiers"] == [0, 1, 2]
    each = [traced(api, run, classifier=label, to_step=1200) for label in range(3)]
    assert stored(sql, run) == [step for steps in each for step in steps]


def test_a_running_run_gives_the_steps_that_it_has_so_far(api, sql):
    run = api.start_endless()
    eventually(lambda: api.run(run)["progress"]["updates"] >= 50)
    assert ok(post(api, run, to_step=50))["status"] == "succeeded"
    assert api.cancel(run)["error"] is None
    assert stored(sql, run)[:50] == traced(api, run, to_step=50)


def test_a_range_that_is_wrong_or_too_large_is_refused(server, api):
    run = api.train(LI_HANG)
    problem(post(api, run, from_step=5, to_step=4), 422, "before from_step")
    problem(post(api, run, from_step=8), 422, "0 to 7")
    problem(post(api, run, every=0), 422, "every")
    problem(post(api, run, classifier="maybe"), 422, "classifier")
    for setting, limit in (("steps", 3), ("weights", 6)):
        with embedded(server.database_url, **{f"max_materialized_{setting}": limit}) as small:
            problem(post(small, run), 422, setting.upper(), "`every` by 3")
            assert ok(post(small, run, every=3))["total_steps"] == 3


class Workerless:
    """A service whose jobs the test does itself, one at a time."""

    def __init__(self, api, sql):
        self.api, self.sql, self.context = api, sql, api.context
        self.run = ok(api.start(ENDLESS, max_epochs=1500), 202)
        problem(post(api, self.run, None), 409, "no worker")
        while job_id := sql("SELECT job_id FROM runs")[0][0]:
            trained = sql("SELECT stop_reason FROM classifiers")[0][0]
            job = JOBS_BY_NAME["conclude" if trained else "train"]
            perform(self.context, job, self.run["id"], job_id)
        self.id = ok(post(api, self.run, None), 202)["id"]

    def job_id(self):
        return self.sql("SELECT job_id FROM materializations")[0][0]

    def perform(self, job_id=None):
        perform(self.context, materializing.MATERIALIZE, self.id, job_id or self.job_id())

    def die(self):
        lost = Assignment(Materialization, self.id, self.job_id())
        Recovery(self.context, ALL_JOBS).requeue(lost, worker_died=True)

    def state(self):
        work = ok(self.api.get(f"/v1/materializations/{self.id}"))
        return work["status"], work["written_steps"]


@pytest.fixture
def by_hand(database_url, monkeypatch):
    monkeypatch.setattr(Claim, "should_give_way", lambda claim: True)
    with embedded(database_url) as api, querying(database_url) as sql:
        yield Workerless(api, sql)


def test_the_job_goes_batch_by_batch_and_one_that_was_taken_over_writes_nothing(by_hand):
    assert by_hand.state() == ("queued", 0)
    by_hand.perform()
    assert by_hand.state() == ("running", 1000)
    stale = by_hand.job_id()
    by_hand.die()
    by_hand.perform(stale)
    assert len(stored(by_hand.sql, by_hand.run)) == 1000
    while by_hand.job_id():
        by_hand.perform()
    assert by_hand.state()[0] == "succeeded"
    assert stored(by_hand.sql, by_hand.run) == traced(by_hand.api, by_hand.run)


def test_a_failed_job_says_why_and_asking_again_takes_it_up(by_hand, monkeypatch):
    by_hand.perform()

    def exhausted(*_):
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr(materializing, "_batches", exhausted)
        by_hand.perform()
    work = ok(by_hand.api.get(f"/v1/materializations/{by_hand.id}"))
    assert (work["status"], "out of memory" in work["error"]) == ("failed", True)
    again = ok(post(by_hand.api, by_hand.run, None), 202)
    assert (again["id"], again["error"], again["written_steps"]) == (by_hand.id, None, 1000)


def test_a_run_that_is_being_deleted_ends_the_job_and_is_in_no_summary(by_hand):
    assert by_hand.sql("SELECT count(*) FROM run_summaries") == [(1,)]
    with by_hand.context.database.write() as session:
        session.get_one(Run, by_hand.run["id"]).hidden_since = now()
    by_hand.perform()
    for table in ("materializations", "trace_steps", "run_summaries", "classifier_summaries"):
        assert by_hand.sql(f"SELECT count(*) FROM {table}") == [(0,)]


@pytest.mark.faults
def test_another_worker_finishes_what_a_killed_one_began(database_url, tmp_path):
    def worker():
        return Process(tmp_path, database_url, "worker", takeover_seconds=3)

    with embedded(database_url) as api, querying(database_url) as sql:
        with worker():
            run = api.run(ok(api.start(ENDLESS, max_epochs=60_000), 202), wait=True)
            location = post(api, run, None).headers["Location"]
            eventually(lambda: ok(api.get(location))["written_steps"])
        assert ok(api.get(location))["status"] == "running"
        with worker():
            eventually(lambda: ok(api.get(location, headers=WAIT))["status"] != "running", 300)
            assert ok(api.get(location, headers=WAIT))["status"] == "succeeded"
        updates = run["progress"]["updates"]
        assert sql("SELECT count(*), max(step) FROM trace_steps") == [(updates, updates)]
