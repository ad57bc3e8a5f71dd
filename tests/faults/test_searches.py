"""The child process that searches for a verdict is signalled."""

import io
import os
import signal
from functools import partial

import numpy as np
import psutil
import pytest

from novikoff.bounds.searching import ATTEMPTS
from tests.support.client import WAIT, ok
from tests.support.service import START_SECONDS, UNFORKED, Server, eventually

pytestmark = pytest.mark.faults


def noise(width):
    features = np.random.default_rng(0).normal(size=(600, width))
    return {"features": features.tolist(), "labels": [0, 1] * 300}


WIDE_NOISE = noise(130)
SEARCHING = "Searching in a process"


@pytest.fixture
def serve(tmp_path):
    return partial(Server, tmp_path, f"sqlite:///{tmp_path}/n.db", log_level="debug")


def search(server, number):
    """Wait for the server to start that search, counted from 0, and give its process.

    The server must be unforked, so that the process is still importing when it is signalled.
    """
    started = eventually(lambda: server.events(SEARCHING)[number:], START_SECONDS)
    return psutil.Process(started[0]["search_process"])


def test_stopping_the_whole_group_hands_a_search_over(serve):
    with serve(command=UNFORKED) as server:
        run = ok(server.api.start(WIDE_NOISE, max_epochs=3), 202)
        search(server, 0)
        os.killpg(server.process.pid, signal.SIGTERM)
        assert server.process.wait(60) == 0
        assert server.events("Worker has handed over")
        assert not server.events("The worker ended") + server.events("died")
    with serve() as server:
        run = server.api.run(run, wait=True)
        assert (run["status"], run["separable"]) == ("succeeded", False)


def test_a_search_that_keeps_dying_costs_the_verdict_and_not_the_run(serve):
    with serve(command=UNFORKED) as server:
        api = server.api
        run = ok(api.start(WIDE_NOISE, max_epochs=3), 202)
        for number in range(ATTEMPTS):
            search(server, number).kill()
        run = api.run(run, wait=True)
        assert (run["status"], run["separable"]) == ("succeeded", None)
        assert "undecided, since the search's process died 3 times" in run["explanation"]

        path = f"/v1/runs/{run['id']}/bound"
        bound = ok(api.get(path), 202)
        for number in range(ATTEMPTS, 2 * ATTEMPTS):
            search(server, number).kill()
        bound = ok(api.get(f"/v1/bounds/{bound['id']}", headers=WAIT))
        assert (bound["status"], "died 3 times" in bound["error"]) == ("failed", True)

        ok(api.get(path), 202)
        search(server, 2 * ATTEMPTS).kill()
        assert api.bound(run)["separable"] is False


def test_a_run_predicts_while_it_waits_for_its_verdict(serve):
    with serve(command=UNFORKED) as server:
        run = ok(server.api.start(WIDE_NOISE, max_epochs=3), 202)
        process = search(server, 0)
        process.suspend()
        answer = server.api.predict(run, WIDE_NOISE["features"][:5])
        assert server.api.run(run)["status"] == "running"
        process.resume()
        run = server.api.run(run, wait=True)
        assert (run["separable"], server.api.predict(run, WIDE_NOISE["features"][:5])) == (
            False,
            answer,
        )


def test_a_verdict_is_shown_while_the_margin_is_still_improved(serve):
    """The columns' sizes differ so widely that the best margin takes long."""
    random = np.random.default_rng(0)
    features = random.normal(size=(6000, 290))
    file, labels = io.BytesIO(), features @ random.normal(size=290) > 0
    np.savez(file, X=features * 10.0 ** random.uniform(-6, 6, 290), y=labels)
    with serve() as server:
        api = server.api
        path = api.post(f"/v1/datasets/{api.upload(file.getvalue())['id']}/bound").headers[
            "Location"
        ]
        early = eventually(lambda: (found := ok(api.get(path)))["separable"] and found, 120)
        late = ok(api.get(path, headers=WAIT))
    assert (early["status"], late["status"]) == ("running", "succeeded")
    assert 0 < early["margin"] <= late["margin"] <= late["margin_upper"] <= early["margin_upper"]


def test_an_audit_goes_on_from_what_it_had_proved_when_its_server_is_killed(serve):
    def ends(api):
        found = [one["fewest_rows"] for one in ok(api.get(path))["classifiers"]]
        return any(found) and found[0]["at_least"] and (found[0]["at_least"], found[0]["at_most"])

    with serve() as server:
        start = f"/v1/datasets/{server.api.add(noise(70))['id']}/audit"
        path = server.api.post(start, json={"max_seconds": 12}).headers["Location"]
        before = eventually(lambda: ends(server.api), 60)
        os.killpg(server.process.pid, signal.SIGKILL)
    with serve() as server:
        audit, after = ok(server.api.get(path, headers=WAIT)), ends(server.api)
    assert (audit["status"], audit["seconds"] >= 12) == ("succeeded", True)
    assert before[0] <= after[0] <= after[1] <= before[1]
