"""With polling turned off, only an announcement can move these tests on."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from novikoff.jobs.queue import Queue
from novikoff.web import waiting
from tests.support import counting
from tests.support.client import LI_HANG, WAIT, ok
from tests.support.embedded import embedded
from tests.support.forking import change
from tests.support.service import Process, Server, eventually


def worker(folder, url):
    never_polling = partial(change, "novikoff.jobs.queue.POLL_SECONDS", 9999)
    return Process(folder, url, "worker", prepare=never_polling, worker_slots=1)


def await_ends(api, runs):
    eventually(lambda: all(api.run(run)["status"] == "succeeded" for run in runs))


def test_a_worker_takes_a_backlog_even_of_an_older_version_and_then_each_new_job(
    tmp_path, database_url
):
    with embedded(database_url) as api, pytest.MonkeyPatch.context() as patch:
        client = api.context.instance(Queue)._client
        enqueue = client.enqueue_in_transaction
        patch.setattr(client, "enqueue_in_transaction", lambda *given: enqueue(*given[:4]))
        backlog = [ok(api.start(LI_HANG), 202) for _ in range(3)]
        patch.undo()
        backlog += [ok(api.start(LI_HANG), 202) for _ in range(3)]
        with worker(tmp_path, database_url) as running:
            running.worker_id()
            await_ends(api, backlog)
            for _ in range(3):
                await_ends(api, [api.start(LI_HANG).json()])


def test_where_nothing_can_be_heard_workers_and_requests_poll(tmp_path):
    url = f"sqlite:///{tmp_path}/n.db"
    (tmp_path / "n.db-listeners").write_text("It is in the way of the folder.")
    with embedded(url) as api, worker(tmp_path, url) as running:
        running.worker_id()
        for _ in range(3):
            assert ok(api.start(LI_HANG, WAIT))["converged"]
        assert len(running.events("Polling until")) == 1


@pytest.mark.parametrize("path", ["/v1/runs/{id}", "/v1/events"])
def test_a_held_request_is_woken_by_what_it_waits_for(database_url, monkeypatch, path):
    monkeypatch.setattr(waiting, "_UNANNOUNCED_SECONDS", 9999)
    with embedded(database_url, max_wait_seconds=120) as api, ThreadPoolExecutor(1) as pool:
        run = ok(api.start(LI_HANG), 202)
        held = pool.submit(api.get, path.format(**run), headers={"Prefer": "wait=120"})
        eventually(lambda: api.context.listener.hearing_seconds > 0.2)
        assert not held.done()
        api.cancel(run)
        assert "cancelled" in held.result(60).text


def test_a_run_of_three_rows_takes_few_statements(tmp_path, database_url):
    with Server(tmp_path, database_url, prepare=counting.listen) as server:
        server.worker_id()
        # A slow run is looked at again by the request that waits, which can only add to a count.
        counts = [counting.count(tmp_path, lambda: server.api.train(LI_HANG)) for _ in range(10)]
    statements, transactions = min(counts)
    assert 0 < statements <= 75
    assert 0 < transactions <= 18
