"""Each limit refuses, on a server with little memory and processor time to spare."""

import gzip
import http.client
import json
import resource
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from novikoff.limits import MIB
from tests.support.client import ENDLESS, LI_HANG, NO_CAP, WAIT, ok, problem
from tests.support.embedded import embedded
from tests.support.service import Server, eventually, frozen
from tests.support.sql import querying

pytestmark = pytest.mark.faults

LIMITS = {
    "max_body_bytes": 16 * MIB,
    "max_cells": 100_000,
    "max_features": 1000,
    "max_labels": 10,
    "max_json_depth": 5,
    "max_page_items": 50,
    "max_page_bytes": 10_000,
    "max_trace_bytes": 100_000,
    # More than the threads that the server keeps for other requests.
    "max_held_requests": 70,
}
SPARE_BYTES = 1024 * MIB
SPARE_SECONDS = 60
TERABYTE = 10**12


@pytest.fixture(scope="module")
def capped(new_database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("capped")
    with new_database() as url, Server(folder, url, takeover_seconds=600, **LIMITS) as server:
        server.worker_id()
        family = server.family()
        for process in family:
            for kind, cap in (
                (resource.RLIMIT_DATA, process.memory_info().data + SPARE_BYTES),
                (resource.RLIMIT_CPU, int(sum(process.cpu_times()[:2])) + SPARE_SECONDS),
            ):
                process.rlimit(kind, (cap, cap))
        yield server
        assert server.api.train(LI_HANG)["converged"]
        assert all(process.is_running() for process in family)
        assert "Traceback" not in server.log


@pytest.fixture
def api(capped):
    return capped.api


def connect(server):
    return closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=120))


def test_a_body_announced_as_too_large_is_refused_before_it_is_sent(capped):
    with connect(capped) as connection:
        connection.request("POST", "/v1/datasets", headers={"Content-Length": str(TERABYTE)})
        response = connection.getresponse()
        assert response.status == 413
        assert "NOVIKOFF_MAX_BODY_BYTES" in json.load(response)["detail"]


def test_a_body_without_a_length_is_refused_once_it_is_too_large(api):
    body = iter([b" " * MIB] * 16 + [b" "])
    response = api.post("/v1/train", content=body, headers={"Content-Type": "application/json"})
    problem(response, 413, "NOVIKOFF_MAX_BODY_BYTES")


def test_a_file_that_unpacks_to_more_than_the_memory_is_refused(api):
    bomb = gzip.compress(b"1,a\n" * (4 * MIB)) * 256
    problem(api.post("/v1/datasets", content=bomb), 413, "NOVIKOFF_MAX_BODY_BYTES")


@pytest.mark.parametrize(
    ("content", "status", "variable"),
    [
        ("1,2,3,a\n4,5,6,b\n" * 500_000, 413, "CELLS"),
        (f"1 {10**9}:1\n-1 1:1\n", 413, "FEATURES"),
        ("x,label\n" + "".join(f"{n},l{n % 11}\n" for n in range(999)), 422, "LABELS"),
    ],
    ids=["cells", "features", "labels"],
)
def test_a_file_with_too_much_is_refused(api, content, status, variable):
    problem(api.post("/v1/datasets", content=content), status, f"NOVIKOFF_MAX_{variable}")


def test_too_many_cells_are_refused_in_json_and_in_predict_too(api):
    features = [[1, 2]] * 60_000
    problem(api.start({"features": features, "labels": [0, 1] * 30_000}), 413, "MAX_CELLS")
    url = f"/v1/runs/{api.train(LI_HANG)['id']}/predict"
    problem(api.post(url, json={"features": features}), 413, "MAX_CELLS")


@pytest.mark.parametrize("depth", [7, 1_000_000])
def test_deep_json_is_refused(api, depth):
    nest, headers = "[" * depth + "1" + "]" * depth, {"Content-Type": "application/json"}
    for path, body in (
        ("/v1/train", f'{{"name": {nest}}}'),
        ("/v1/datasets", f'[{{"x": {nest}, "label": 1}}]'),
    ):
        problem(api.post(path, content=body, headers=headers), 422, "NOVIKOFF_MAX_JSON_DEPTH")


@pytest.mark.parametrize(("width", "fewest", "most"), [(1, 50, 50), (500, 1, 10)])
def test_a_page_is_cut_to_its_items_and_its_bytes(api, width, fewest, most):
    dataset = api.add({"features": [[n] * width for n in range(100)], "labels": [0, 1] * 50})
    path = f"/v1/datasets/{dataset['id']}/rows"
    assert fewest <= len(ok(api.get(path, params={"limit": TERABYTE}))["rows"]) <= most
    assert len(api.pages(path, "rows", limit=TERABYTE)) == 100


def test_a_run_stops_when_its_trace_is_too_large_and_stays_usable(api):
    run = api.train(ENDLESS, max_epochs=NO_CAP)
    (one,) = run["classifiers"]
    assert (run["status"], one["stop_reason"]) == ("succeeded", "max_trace_bytes")
    assert "NOVIKOFF_MAX_TRACE_BYTES" in run["explanation"]
    assert api.steps(run, from_step=one["updates"])[0]["weights"] == one["weights"]
    problem(api.post("/v1/train", json={"continue_from": run["id"]}), 409, "MAX_TRACE_BYTES")


def test_held_requests_are_limited_and_leave_room_for_predict(capped, api):
    model, path = api.train(LI_HANG), "/v1/runs/{id}"
    stream = path.format(**api.train(ENDLESS, max_epochs=1_000_000)) + "/trace?format=csv"
    with ExitStack() as stack:
        sql = stack.enter_context(querying(capped.database_url))
        stack.enter_context(frozen(capped.child("Worker is ready"), sql.database))
        pending = path.format(**ok(api.start(LI_HANG), 202))
        reader = stack.enter_context(connect(capped))
        reader.request("GET", stream)
        unread = reader.getresponse()
        assert unread.status == 200
        for _ in range(69):
            stack.enter_context(connect(capped)).request("GET", pending, headers=WAIT)

        def is_full():
            if api.get(path.format(**model), headers=WAIT).status_code == 429:
                return True
            # That look may have taken the place of one that was still on its way.
            stack.enter_context(connect(capped)).request("GET", pending, headers=WAIT)
            return False

        eventually(is_full)
        runs_before = len(api.pages("/v1/runs", "runs"))
        for refused in (api.start(LI_HANG, WAIT), api.get(stream)):
            problem(refused, 429, "NOVIKOFF_MAX_HELD_REQUESTS")
            assert refused.headers["Retry-After"]
        assert len(api.pages("/v1/runs", "runs")) == runs_before
        assert api.predict(model, [[4, 4]])["labels"] == [1]
        unread.close()
        reader.close()
        eventually(lambda: api.get(path.format(**model), headers=WAIT).is_success, 30)
    eventually(lambda: ok(api.get(pending))["finished_at"])


def test_queued_runs_are_limited_exactly_and_a_retry_still_gets_its_run(database_url):
    with embedded(database_url, max_queued_runs=5) as api, ThreadPoolExecutor(12) as pool:

        def start(number):
            return api.start(LI_HANG, {"Idempotency-Key": str(number)})

        answers = list(pool.map(start, range(12)))
        assert sorted(answer.status_code for answer in answers) == [202] * 5 + [429] * 7
        assert [start(n).status_code for n in range(12)] == [one.status_code for one in answers]
        problem(start("more"), 429, "NOVIKOFF_MAX_QUEUED_RUNS")
        assert len(api.pages("/v1/datasets", "datasets")) == 5
        api.delete(next(one for one in answers if one.is_success).headers["Location"])
        ok(start("more"), 202)


def test_a_wait_is_cut_to_its_limit(database_url):
    with embedded(database_url, max_wait_seconds=1) as api:
        assert ok(api.start(LI_HANG, {"Prefer": f"wait={TERABYTE}"}), 202)["status"] == "queued"
