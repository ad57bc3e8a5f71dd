"""`include=theorem` needs the bound, and waits for it as any other request would."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from novikoff.traces import ranges
from tests.support.client import WAIT, ok, problem
from tests.support.embedded import embedded_with_worker
from tests.support.service import Process, eventually

# So wide that the run ends on the evidence of its own weights, before any search for the bound.
WIDE = {"features": np.eye(2, 100).tolist(), "labels": [1, -1]}


def test_it_waits_as_the_caller_prefers_and_within_the_limit(tmp_path, monkeypatch):
    url = f"sqlite:///{tmp_path}/n.db"
    with embedded_with_worker(tmp_path, url, max_held_requests=1) as api:
        run = api.train(WIDE)
        api.worker.stop()

        def read(headers=None):
            return api.get(f"/v1/runs/{run['id']}/trace?include=theorem", headers=headers)

        monkeypatch.setattr(ranges, "THEOREM_WAIT_SECONDS", 3600)
        pending = read({"Prefer": "wait=0"})
        assert pending.headers["Location"] == f"/v1/bounds/{ok(pending, 202)['id']}"

        def read_once_there_is_a_place():
            return eventually(lambda: (answer := read(WAIT)).status_code != 429 and answer)

        with ThreadPoolExecutor() as pool:
            held = pool.submit(read_once_there_is_a_place)
            eventually(lambda: read({"Prefer": "wait=0.01"}).status_code == 429)
            problem(read(WAIT), 429, "NOVIKOFF_MAX_HELD_REQUESTS")
            # A caller who did not ask to wait is not refused, and takes no place either.
            assert ok(read(), 202)["status"] == "queued"
            with Process(tmp_path, url, "worker"):
                assert min(step["theorem"]["cosine"] for step in ok(held.result())["steps"]) > 0
