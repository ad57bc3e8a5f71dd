"""Work that cannot pause ends when its time is up, or when it is cancelled."""

import io

import numpy as np
import pytest

from tests.support.client import ok
from tests.support.embedded import embedded_with_worker
from tests.support.service import eventually

pytestmark = pytest.mark.one_database
RBF = {"type": "rbf", "gamma": 0.002}
# Their features take many times as long as any test here allows.
HEAVY = {"landmarks": 2000, "kernel": RBF}


@pytest.fixture(scope="module")
def alone(new_database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    with new_database() as url, embedded_with_worker(folder, url, worker_slots=1) as api:
        features, file = np.random.default_rng(0).normal(size=(7500, 250)), io.BytesIO()
        np.savez(file, X=features, y=features[:, 0] > 0)
        api.dataset = api.upload(file.getvalue())["id"]
        yield api


def test_a_sweep_that_can_finish_no_candidate_in_time_fails_and_says_so(alone):
    sweep = alone.sweep(alone.dataset, base=HEAVY, max_seconds=0.5)
    assert (sweep["status"], sweep["error"][:12]) == ("failed", "max_seconds:")
    assert {one["status"] for one in sweep["candidates"]} == {"cancelled"}


def test_a_candidate_that_is_too_slow_leaves_time_for_the_next(alone):
    grid = {"landmarks": [2000, 5], "max_epochs": [1, 2]}
    sweep = alone.sweep(alone.dataset, base={"kernel": RBF}, grid=grid, max_seconds=4)
    found = {(one["params"]["landmarks"], one["status"]) for one in sweep["candidates"]}
    assert (sweep["status"], found) == ("succeeded", {(5, "succeeded"), (2000, "cancelled")})


def test_a_run_whose_landmarks_take_longer_than_its_time_fails_and_says_so(alone):
    run = alone.train(alone.dataset, **HEAVY, max_seconds=0.1)
    assert (run["status"], run["error"][:12]) == ("failed", "max_seconds:")


def test_a_cancelled_sweep_leaves_its_encoding_unfinished(alone):
    sweep = ok(alone.start_sweep(alone.dataset, base=HEAVY), 202)
    path = f"/v1/sweeps/{sweep['id']}"
    eventually(lambda: ok(alone.get(path))["status"] == "running")
    ok(alone.post(f"{path}/cancel"))
    eventually(lambda: alone.worker.events("Dropping the job"), seconds=10)
