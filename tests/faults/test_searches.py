"""The child process that searches for a verdict is signalled."""

import os
import signal

import numpy as np
import psutil
import pytest

from novikoff.bounds.searching import ATTEMPTS
from tests.support.client import WAIT, ok
from tests.support.service import START_SECONDS, Server, eventually

pytestmark = pytest.mark.faults

WIDE_NOISE = {
    "features": np.random.default_rng(0).normal(size=(600, 70)).tolist(),
    "labels": [0, 1] * 300,
}
SEARCHING = "Searching in a process"


@pytest.fixture
def serve(tmp_path):
    return lambda: Server(tmp_path, f"sqlite:///{tmp_path}/n.db", log_level="debug")


def search(server, number):
    """Wait for the server to start that search, counted from 0, and give its process."""
    started = eventually(lambda: server.events(SEARCHING)[number:], START_SECONDS)
    return psutil.Process(started[0]["search_process"])


def test_stopping_the_whole_group_hands_a_search_over(serve):
    with serve() as server:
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
    with serve() as server:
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
