import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

from novikoff.learning.arrays import Rows
from novikoff.learning.duality import duality_of
from novikoff.learning.loop.checkpoint import Stop
from novikoff.learning.rules import params_of
from tests.learning import cases
from tests.learning.runs import train


def solved(rows, max_epochs=100_000, **given):
    params = params_of({"algorithm": "soft_margin", "solver": "coordinate", **given})
    run = train(rows, params, max_epochs)
    return run, duality_of(run.predictor, run.state.alphas, rows, params.cost, params.fit_bias)


def least_objective(rows, cost, fit_bias):
    weights = np.ones(len(rows.signs)) if rows.multipliers is None else rows.multipliers
    peer = LinearSVC(loss="hinge", C=cost, fit_intercept=fit_bias, tol=1e-9, max_iter=10**6)
    peer.fit(rows.features, rows.signs, sample_weight=weights)
    hinge = np.maximum(0, 1 - rows.signs * peer.decision_function(rows.features))
    return ((peer.coef_**2).sum() + np.sum(peer.intercept_) ** 2) / 2 + cost * weights @ hinge


@pytest.mark.parametrize("cost", [0.01, 1.0])
@pytest.mark.parametrize("fit_bias", [True, False])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_least_objective_lies_within_the_gap(cost, fit_bias, is_weighted):
    features, labels = load_breast_cancer(return_X_y=True)
    weights = np.random.default_rng(0).uniform(0.1, 3, len(labels)) if is_weighted else None
    rows = Rows(scale(features), 2.0 * labels - 1, weights)
    run, found = solved(rows, cost=cost, fit_bias=fit_bias)
    least = least_objective(rows, cost, fit_bias)
    assert run.stop == Stop.TOLERANCE
    assert found["dual"] <= least <= found["primal"] * (1 + 1e-9)
    assert found["primal"] - found["dual"] <= 0.001 * found["primal"]


@pytest.mark.parametrize("max_epochs", [1, 3, 2000])
@pytest.mark.parametrize("predictor", ["last", "averaged"])
def test_the_gap_is_true_wherever_the_run_stops(max_epochs, predictor):
    rows = cases.planted(np.random.default_rng(1), 60, 3, flips=8)
    _, found = solved(rows, max_epochs, predictor=predictor, tolerance=0.0)
    assert found["dual"] <= least_objective(rows, 1.0, True) <= found["primal"] * (1 + 1e-9)


def test_weights_that_repeat_while_alpha_moves_on_are_no_cycle():
    run, found = solved(cases.rows_of([[1], [1]], "+-"), cost=50.0, order="cyclic")
    assert run.stop == Stop.TOLERANCE
    assert found["primal"] == pytest.approx(100, rel=1e-3)


def test_it_shuffles_unless_told_otherwise():
    assert params_of({"algorithm": "soft_margin"}).order == "shuffle"
    assert params_of({"algorithm": "soft_margin", "order": "cyclic"}).order == "cyclic"
    assert params_of({}).order == "cyclic"
