import pytest

from tests.learning.solvers.solutions import KINDS, drawn, least_objective
from tests.support.client import ok
from tests.support.embedded import embedded
from tests.support.service import Process, eventually
from tests.support.solving import as_request, check_gap, slow_down

pytestmark = pytest.mark.faults

SETTINGS = {"takeover_seconds": 2, "worker_slots": 8}


@pytest.mark.parametrize("shape", ["dense", "wide"])
def test_a_solver_whose_worker_is_killed_keeps_its_trace_and_reaches_the_optimum(
    tmp_path, database_url, shape
):
    each = [(name, drawn(shape, n_labels)) for name, n_labels in KINDS]
    params = {"cost": 100, "tolerance": 1e-9}
    with embedded(database_url, **SETTINGS) as api:
        runs = [
            ok(api.start(as_request(rows), algorithm=name, **params), 202) for name, rows in each
        ]
        with Process(tmp_path, database_url, "worker", prepare=slow_down, **SETTINGS):
            eventually(lambda: all(api.run(run)["progress"]["updates"] for run in runs))
        assert {api.run(run)["status"] for run in runs} == {"running"}
        begun = [ok(api.get(f"/v1/runs/{run['id']}/trace?classifier=1"))["steps"] for run in runs]
        with Process(tmp_path, database_url, "worker", **SETTINGS):
            for started, steps, (name, examples) in zip(runs, begun, each, strict=True):
                run = api.run(started, wait=True)
                assert (run["status"], run["converged"]) == ("succeeded", True)
                assert api.steps(run, classifier=1, to_step=len(steps)) == steps
                check_gap(api, run, examples, least_objective(name, examples, params["cost"]))


@pytest.mark.parametrize(("name", "n_labels"), KINDS)
def test_a_path_of_costs_whose_worker_is_killed_ends_with_the_same_figures(
    tmp_path, database_url, name, n_labels
):
    base, grid = {"algorithm": name, "tolerance": 1e-9}, {"cost": [0.1, 1, 10]}
    with embedded(database_url, **SETTINGS) as api:
        dataset = api.add(as_request(drawn(n_labels=n_labels)))["id"]
        sweep = ok(api.start_sweep(dataset, base=base, grid=grid, folds=3), 202)
        with Process(tmp_path, database_url, "worker", prepare=slow_down, **SETTINGS):
            eventually(lambda: ok(api.get(f"/v1/sweeps/{sweep['id']}"))["progress"]["seconds"])
        assert ok(api.get(f"/v1/sweeps/{sweep['id']}"))["best_run_id"] is None
        with Process(tmp_path, database_url, "worker", **SETTINGS):
            calm = api.sweep(dataset, base=base, grid=grid, folds=3)
            killed = api.finished_sweep(sweep)
        assert killed["status"] == "succeeded"
        for ours, theirs in zip(killed["candidates"], calm["candidates"], strict=True):
            assert ours["params"] == theirs["params"]
            assert ours["scores"] == pytest.approx(theirs["scores"], abs=1e-3)
