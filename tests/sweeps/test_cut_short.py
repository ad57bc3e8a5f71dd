import numpy as np
import pytest
from sklearn.datasets import load_iris

from tests.support.client import bundled


@pytest.mark.one_database
def test_the_best_run_stops_as_early_as_folds_that_ran_out_of_time(api):
    random = np.random.default_rng(0)
    rows = {"features": random.normal(size=(300, 5)).tolist(), "labels": [0, 1] * 150}
    base = {"algorithm": "soft_margin", "solver": "coordinate", "tolerance": 0, "max_epochs": 10**9}
    sweep = api.sweep(api.add(rows)["id"], base=base, grid={"cost": [1e6]}, max_seconds=1)
    run = api.run({"id": sweep["best_run_id"]})
    assert run["params"]["max_epochs"] < base["max_epochs"]
    assert "cut its folds short" in sweep["explanation"]


@pytest.mark.one_database
def test_the_best_run_of_finished_folds_converges_and_counts_the_rows_that_it_gets_wrong(api):
    base = {"algorithm": "logistic"}
    sweep = api.sweep(api.add(bundled(load_iris))["id"], base=base, grid={"cost": [1]})
    run = api.run({"id": sweep["best_run_id"]})
    assert (run["converged"], "cut its folds" in sweep["explanation"]) == (True, False)
    # Each wrong row is lost by one classifier and won by another.
    errors = sum(one["training_errors"] for one in run["classifiers"])
    assert errors == 2 * round(150 * (1 - run["training_accuracy"]))
