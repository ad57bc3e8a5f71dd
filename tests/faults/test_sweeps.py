import pytest
from sklearn.datasets import make_classification

from tests.support.client import ok
from tests.support.embedded import embedded
from tests.support.service import Process, eventually

pytestmark = pytest.mark.faults

BASE = {"algorithm": "soft_margin", "solver": "coordinate", "tolerance": 0, "max_epochs": 400}
GRID = {"cost": [0.5, 1, 2, 4]}


def outcome(api, run_id):
    run = api.run({"id": run_id}, wait=True)
    return run["status"], run["validation"], run["classifiers"]


def test_a_sweep_and_a_run_s_folds_end_the_same_although_their_worker_is_killed(
    tmp_path, database_url
):
    # So wide that no verdict is tried, since whether one comes in time would depend on the load.
    features, labels = make_classification(3000, 65, flip_y=0.2, random_state=0)
    settings = {"takeover_seconds": 2}
    with embedded(database_url, **settings) as api:
        dataset = api.add({"features": features.tolist(), "labels": labels.tolist()})["id"]

        def start():
            run = api.start(dataset, **BASE, validation={"folds": 20})
            return ok(api.start_sweep(dataset, base=BASE, grid=GRID), 202), ok(run, 202)

        sweep, run = start()
        with Process(tmp_path, database_url, "worker", **settings) as worker:
            worker.worker_id()
            eventually(lambda: ok(api.get(f"/v1/sweeps/{sweep['id']}"))["progress"]["seconds"])
            eventually(lambda: api.run(run)["timings"]["validation_seconds"])
        assert ok(api.get(f"/v1/sweeps/{sweep['id']}"))["best_run_id"] is None
        assert api.run(run)["status"] == "running"
        with Process(tmp_path, database_url, "worker", **settings):
            calm_sweep, calm_run = start()
            killed, calm = api.finished_sweep(sweep), api.finished_sweep(calm_sweep)
            assert killed["status"] == "succeeded"
            assert killed["candidates"] == calm["candidates"]
            assert outcome(api, killed["best_run_id"]) == outcome(api, calm["best_run_id"])
            assert outcome(api, run["id"]) == outcome(api, calm_run["id"])
