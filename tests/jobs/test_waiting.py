"""A job that waits for another holds no slot, and is woken however that one ends."""

from functools import partial

import pytest

from novikoff.feedback.job import LEARN
from novikoff.feedback.tables import Feedback
from novikoff.jobs.model import Claim
from novikoff.jobs.performing import perform
from novikoff.jobs.queue import Queue
from novikoff.jobs.recovery import Recovery
from novikoff.jobs.tables import Status, awaited_job
from novikoff.runs import Run
from novikoff.server.folders import ALL_JOBS
from tests.support.client import LI_HANG, XOR, ok
from tests.support.embedded import embedded
from tests.support.forking import change
from tests.support.models import named
from tests.support.service import Process, eventually


@pytest.fixture
def worker(tmp_path, database_url):
    return partial(Process, tmp_path, database_url, "worker", worker_slots=1)


@pytest.fixture
def api(database_url):
    with embedded(database_url) as api:
        yield api


def row_of(api, batch):
    return api.context.database.load(Feedback, batch["id"])


@pytest.fixture
def waiting(api, worker):
    """Give a batch that waits for its run, with no worker left."""
    with worker():
        name = named(api, api.train(LI_HANG))
    batch = ok(api.send_feedback(name, [[5, 5]], [1]), 202)
    perform(api.context, LEARN, batch["id"], row_of(api, batch).job_id)
    row = row_of(api, batch)
    assert awaited_job(row.job_id) == api.context.database.load(Run, row.run_id).job_id
    return batch | {"run": {"id": row.run_id}}


def cancel(api, run):
    api.cancel(run)


def delete(api, run):
    assert api.delete(f"/v1/runs/{run['id']}").status_code == 204


def fail(api, run):
    with api.context.database.write() as session:
        session.get_one(Run, run["id"]).end(Status.FAILED, "It broke.")


def test_upkeep_leaves_waiting_work_alone(api, waiting):
    recovery, before = Recovery(api.context, ALL_JOBS), row_of(api, waiting).job_id
    recovery.tidy()
    recovery.requeue_lost()
    assert row_of(api, waiting).job_id == before


@pytest.mark.parametrize(
    ("end", "status"), [(cancel, "failed"), (fail, "failed"), (delete, "succeeded")]
)
def test_a_run_that_ends_while_no_worker_listens_still_wakes_its_batch(
    api, worker, waiting, end, status
):
    end(api, waiting["run"])
    Recovery(api.context, ALL_JOBS).requeue_lost()
    assert not awaited_job(row_of(api, waiting).job_id)
    with worker():
        assert api.learned(waiting)["status"] == status


def test_a_job_that_is_over_before_the_wait_begins_wakes_it(api, waiting):
    row = row_of(api, waiting)
    claim = Claim(api.context, LEARN, row.id, row_of(api, waiting).job_id)
    with claim.write() as session:
        claim.row.wait_for(session, "a job that is over")
    Recovery(api.context, ALL_JOBS).wake_waiting()
    assert not api.context.instance(Queue).unknown([row_of(api, waiting).job_id])


def test_a_batch_that_is_cancelled_as_it_waits_is_not_woken(api, waiting):
    ok(api.post(f"/v1/feedback/{waiting['id']}/cancel"))
    assert not Recovery(api.context, ALL_JOBS).wake_waiting()
    assert (row_of(api, waiting).status, row_of(api, waiting).job_id) == ("cancelled", None)


def never_polling():
    change("novikoff.jobs.queue.POLL_SECONDS", 9999)
    Recovery.requeue_lost = lambda self: None


def test_announcements_alone_wake_it(api, worker, waiting):
    with worker(prepare=never_polling):
        assert api.learned(waiting)["version"] == 2
        assert api.teach(waiting["model"], [[6, 6]], [1])["version"] == 3


def test_the_one_slot_stays_with_the_run_and_the_wait_outlives_a_kill(api, worker):
    endless = {"order": "shuffle", "max_epochs": 10**9, "max_seconds": 600}
    with worker(takeover_seconds=2) as first:
        name = named(api, api.train(LI_HANG, **endless))
        batch = ok(api.send_feedback(name, [[3, 3], *XOR["features"]], [-1, 1, -1, -1, 1]), 202)
        eventually(lambda: row_of(api, batch).run_id)

        def run():
            return api.context.database.load(Run, row_of(api, batch).run_id)

        eventually(lambda: run().train_seconds > 1)
        attempts, seconds = (row_of(api, batch).attempt, run().attempt), run().train_seconds
        eventually(lambda: run().train_seconds > seconds + 1.5)
        assert (row_of(api, batch).attempt, run().attempt) == attempts
        first.kill()
    with worker(takeover_seconds=2):
        eventually(lambda: run().attempt > attempts[1])
        api.cancel({"id": run().id})
        assert "cancelled" in api.learned(batch)["error"]
