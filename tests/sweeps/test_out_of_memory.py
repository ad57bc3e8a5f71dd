"""A worker whose memory is really capped."""

import io
import resource

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from novikoff.learning.fits.solving import Solving
from novikoff.learning.fits.team import Team
from novikoff.limits import MIB
from tests.support.client import LI_HANG
from tests.support.embedded import embedded
from tests.support.service import Process

pytestmark = pytest.mark.one_database
SPARE_BYTES = 200 * MIB
GREEDY_COST = 7


def greedy_fits():
    """Have every team, and the solver at one cost, ask for more than the cap leaves."""
    iterate, take_epoch = Solving._iterate, Team._take_epoch

    def greedy_iteration(fit, solver):
        np.empty(10 * SPARE_BYTES * (solver.cost == GREEDY_COST), np.uint8)
        return iterate(fit, solver)

    def greedy_epoch(team):
        np.empty(10 * SPARE_BYTES, np.uint8)
        take_epoch(team)

    Solving._iterate, Team._take_epoch = greedy_iteration, greedy_epoch


@pytest.fixture(scope="module")
def capped(new_database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("capped")
    with (
        new_database() as url,
        embedded(url) as api,
        Process(folder, url, "worker", prepare=greedy_fits) as worker,
    ):
        random = np.random.default_rng(0)
        rows, file = sparse.random_array((45_000, 1000), density=0.003, rng=random), io.BytesIO()
        dump_svmlight_file(sparse.csr_matrix(rows), random.integers(2, size=45_000), file)
        api.wide = api.upload(file.getvalue())["id"]
        features, file = random.normal(size=(13_000, 50)), io.BytesIO()
        np.savez(file, X=features, y=features[:, 0] + random.normal(size=13_000) > 0)
        api.dense = api.upload(file.getvalue())["id"]
        # By then the worker has its threads and its libraries' buffers.
        api.sweep(api.dense, base={"algorithm": "logistic"}, grid={"cost": [1, 2]})
        process = worker.child("Worker is ready")
        api.cap = lambda: process.rlimit(
            resource.RLIMIT_DATA, (process.memory_info().data + SPARE_BYTES, resource.RLIM_INFINITY)
        )
        yield api
        assert api.train(LI_HANG)["converged"]
        assert process.is_running()
        assert "Traceback" not in worker.log


@pytest.mark.parametrize(
    ("dataset", "base", "name", "values"),
    [
        ("wide", {"max_epochs": 1}, "standardize", [True, False]),
        ("wide", {"algorithm": "logistic", "max_epochs": 1}, "curves", [True, False]),
        ("dense", {"max_epochs": 1}, "algorithm", ["dual", "perceptron"]),
        ("dense", {"algorithm": "logistic"}, "cost", [GREEDY_COST, 1, 10]),
    ],
    ids=["encoding", "shaping", "fit", "path"],
)
def test_a_candidate_that_runs_out_of_memory_fails_alone(capped, dataset, base, name, values):
    capped.cap()
    sweep = capped.sweep(getattr(capped, dataset), base=base, grid={name: values})
    assert sweep["status"] == "succeeded", sweep["error"]
    *others, last = sweep["candidates"]
    assert [one["status"] for one in others] == ["succeeded"] * (len(values) - 1)
    assert (last["params"][name], last["status"]) == (values[0], "failed")
    assert "out of memory" in last["error"]


def test_candidates_that_lack_the_memory_to_go_together_go_alone(capped):
    capped.cap()
    rates, base = [1, 2, 3, 4, 5, 6, 7, 8], {"max_epochs": 2}
    together = capped.sweep(capped.dense, base=base, grid={"learning_rate": rates})["candidates"]
    (alone,) = capped.sweep(capped.dense, base=base, grid={"learning_rate": [1]})["candidates"]
    assert [one["status"] for one in together] == ["succeeded"] * len(rates)
    assert alone in together


def test_a_run_whose_folds_lack_the_memory_fails_and_says_so(capped):
    capped.cap()
    run = capped.train(capped.wide, standardize=True, validation={"folds": 2})
    assert (run["status"], "out of memory" in run["error"]) == ("failed", True)
