"""Runs with `curves`, `pairs` and `monotone`."""

import io

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression

from novikoff.learning.rules import RULES
from tests.support import orders
from tests.support.client import bundled, ok, problem
from tests.support.planted import COLUMNS, CURVES, as_csv, planted

pytestmark = pytest.mark.one_database

FRESH, _, TRUTH = planted(2000, seed=1)


@pytest.fixture
def table(api):
    return api.upload(as_csv(*planted(4000)[:2]))["id"]


@pytest.fixture
def small(api):
    return api.upload(as_csv(*planted(300)[:2]))["id"]


def chances(api, run, rows):
    return np.array(api.predict(run, rows)["probabilities"])[:, 1]


def feature_names(api, run):
    return api.pages(f"/v1/runs/{run['id']}/features", "features")


def encoded(api, run):
    rows = api.pages(f"/v1/runs/{run['id']}/rows", "rows", features=feature_names(api, run))
    return np.array([row["features"] for row in rows]), np.array([row["label"] for row in rows])


def test_curves_and_then_pairs_come_nearer_to_the_true_probabilities(api, table):
    plain = api.train(table, algorithm="logistic", standardize=True)
    runs = plain, api.train(table, **CURVES), api.train(table, **CURVES, pairs=5)
    errors = [np.abs(chances(api, run, FRESH) - TRUTH).mean() for run in runs]
    assert errors[0] > 0.19 > 0.14 > errors[1] > 0.05 > errors[2]
    pairs = {name for name in feature_names(api, runs[2]) if " × " in name}
    assert {tuple(side.split(":")[0] for side in name.split(" × ")) for name in pairs} == {
        ("a", "b")
    }


def test_the_gap_encloses_the_best_objective_on_the_features_that_the_run_shows(api, small):
    run = api.train(small, **CURVES, pairs=2, cost=3)
    features, labels = encoded(api, run)
    peer = LogisticRegression(C=3, tol=1e-12, max_iter=10_000).fit(features, labels)
    margins = np.where(labels == "yes", 1, -1) * peer.decision_function(features)
    best = np.square(peer.coef_).sum() / 2 + 3 * np.logaddexp(0, -margins).sum()
    objective = run["classifiers"][0]["objective"]
    assert objective["dual"] <= best <= objective["primal"] * (1 + 1e-9)
    assert objective["primal"] - objective["dual"] <= 1e-6 * best


@pytest.mark.parametrize("rule", list(RULES))
def test_every_rule_takes_them_and_the_bound_is_about_their_features(api, rule):
    rows = [[a, b] for a in range(-4, 5) for b in range(-4, 5)]
    dataset = api.add({"features": rows, "labels": [a * a + b * b < 10 for a, b in rows]})["id"]
    plain = api.train(dataset, max_epochs=2)
    run = api.train(dataset, algorithm=rule, curves=True, pairs=1, max_epochs=300)
    assert run["status"] == "succeeded"
    assert api.steps(run, to_step=1)
    assert (api.bound(plain)["separable"], api.bound(run)["separable"]) == (False, True)
    assert api.predict(run, [[0, 0], [4, 4]])["labels"] == [True, False]


def test_a_curve_is_flat_beyond_its_knots_and_a_gap_has_a_weight_of_its_own(api):
    random = np.random.default_rng(0)
    x, is_gap = random.normal(size=600), np.arange(600) % 4 == 0
    rows = [["" if gap else one] for one, gap in zip(x, is_gap, strict=True)]
    run = api.train(api.upload(as_csv(rows, is_gap | (x > 1), ["x"]))["id"], **CURVES)
    mean, gap, far, farther = chances(api, run, [[0], [None], [10], [1e300]])
    assert (mean < 0.05, gap > 0.95, far) == (True, True, farther)


def test_rare_categories_and_unseen_ones_share_a_weight(api):
    rows = [[f"shop {n % 2}"] for n in range(100)] + [[f"stall {n}"] for n in range(30)]
    content = as_csv(rows, [n % 2 if n < 100 else 1 for n in range(130)], ["seller"])
    run = api.train(api.upload(content, categorical="seller")["id"], **CURVES)
    assert feature_names(api, run) == ["seller=shop 0", "seller=shop 1", "seller=(rare)"]
    rare, unseen = chances(api, run, [["stall 3"], ["market"]])
    assert rare == unseen > 0.9


def test_a_column_of_very_many_categories_is_learned(api):
    random = np.random.default_rng(0)
    effects, codes = 2 * random.normal(size=8000), random.integers(8000, size=60_000)
    x = random.normal(size=len(codes)).round(3)
    labels = effects[codes] + x + random.logistic(size=len(codes)) > 0
    content = as_csv(zip(map("c{}".format, codes), x, strict=True), labels, ["code", "x"])
    run = api.train(api.upload(content, categorical="code")["id"], **CURVES, pairs=1)
    assert run["converged"]
    found = chances(api, run, [[f"c{code}", 0] for code in range(1000)])
    assert np.corrcoef(found, effects[:1000])[0, 1] > 0.75


def test_knots_and_pools_come_from_the_training_rows_alone(api):
    rows = [[n % 10, "old"] for n in range(60)] + [[n % 7, "older"] for n in range(20)]
    rows += [[1000 + n, "new"] for n in range(20)]
    dataset = api.upload(as_csv(rows, [n % 2 for n in range(100)], ["x", "kind"]))["id"]
    held_out = {"fraction": 0.2, "split": "last", "copies": "apart"}
    names = " ".join(feature_names(api, api.train(dataset, **CURVES, validation=held_out)))
    assert ("..9" in names, "10" in names, "new" in names) == (True, False, False)


def test_several_labels_share_the_knots(api):
    run = api.train(bundled(load_wine), **CURVES, pairs=3, validation={"folds": 3})
    assert (run["converged"], run["validation"]["accuracy"] > 0.95) == (True, True)


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_a_monotone_score_never_turns_round_for_any_row(api, table, positive):
    directions = {"age": "up", "income": "down", "a": "up"}
    run = api.train(table, **CURVES, pairs=10, monotone=directions, positive_label=positive)
    assert run["converged"]
    for column, sign, values in [
        (0, 1, np.linspace(-50, 200, 301)),
        (1, -1, np.geomspace(1, 1e9, 301)),
        (3, 1, np.linspace(-2, 2, 301)),
    ]:
        for row in FRESH[:3]:
            rows = [[*row[:column], value, *row[column + 1 :]] for value in values]
            assert (sign * np.diff(np.ravel(api.predict(run, rows)["scores"])) >= 0).all()
    low, high = chances(api, run, [[50, income, "plus", 0, 0, 0] for income in (5e3, 2e5)])
    assert low > high + 0.3 if positive == "yes" else low == pytest.approx(high, abs=0.05)


def test_a_monotone_run_has_the_best_objective_that_keeps_to_its_directions(api, small):
    run = api.train(small, **CURVES, monotone={"age": "down", "noise": "up"})
    features, labels = encoded(api, run)
    signed = np.where(labels == "yes", 1, -1)[:, None] * np.c_[features, np.ones(len(labels))]

    def objective(vector):
        margins, weights = signed @ vector, np.append(vector[:-1], 0)
        slope = weights - signed.T @ (1 / (1 + np.exp(margins)))
        return weights @ weights / 2 + np.logaddexp(0, -margins).sum(), slope

    names = [*feature_names(api, run), "bias"]
    limits = [(0 if name.startswith(("age", "noise")) else None, None) for name in names]
    start, exact = np.zeros(len(names)), {"ftol": 1e-15, "gtol": 1e-10}
    best = minimize(objective, start, jac=True, bounds=limits, options=exact).fun
    found = run["classifiers"][0]["objective"]
    assert found["dual"] <= best == pytest.approx(found["primal"], rel=1e-6)
    assert minimize(objective, start, jac=True).fun < best - 0.5


def test_a_continued_run_keeps_its_curves(api, small, table):
    first = api.train(small, **CURVES, pairs=1, monotone={"income": "down"})
    later = api.train(table, continue_from=first["id"])
    assert feature_names(api, later) == feature_names(api, first)
    errors = [np.abs(chances(api, run, FRESH) - TRUTH).mean() for run in (first, later)]
    assert errors[1] < errors[0]


def test_columns_of_any_size_or_none_end_in_a_right_answer(api):
    x = np.linspace(-1, 1, 200)
    rows = np.column_stack([x * 1e308, x * 1e-300, np.ones(200), 0.3 + 1e-17 * x]).tolist()
    run = api.train({"features": rows, "labels": (abs(x) < 0.5).tolist()}, **CURVES, pairs=3)
    assert run["training_accuracy"] > 0.97
    constant = api.train({"features": [[1]] * 4, "labels": [0, 1] * 2}, **CURVES)
    assert "no number that varies" in constant["error"]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"pairs": 2}, ["pairs and curves"]),
        ({"algorithm": "logistic", "monotone": {"age": "up"}}, ["monotone and curves"]),
        ({"curves": True, "monotone": {"age": "up"}}, ["Use logistic"]),
        (CURVES | {"monotone": {"age": "sideways"}}, ["monotone"]),
        (CURVES | {"monotone": {"agee": "up"}}, ['no feature "agee"']),
        (CURVES | {"monotone": {"plan": "up"}}, ['"plan" holds no numbers']),
        (
            CURVES | {"monotone": {"age": "up"}, "kernel": {"type": "rbf"}, "landmarks": 5},
            ["monotone and landmarks"],
        ),
        (CURVES | {"initial_weights": [1]}, ["curves and initial_weights"]),
        ({"algorithm": "dual", "curves": True, "kernel": {"type": "rbf"}}, ["curves and kernel"]),
    ],
)
def test_what_cannot_work_is_refused(api, small, fields, words):
    problem(api.start(small, **fields), 422, *words)


def test_the_trace_gives_the_loss_of_each_iteration(api, small):
    run = api.train(small, **CURVES, pairs=1, validation={"fraction": 0.3})
    last = api.epochs(run)[-1]
    assert last["validation_accuracy"] == run["validation"]["accuracy"]
    assert ok(api.get(f"/v1/runs/{run['id']}/trace", params={"include": "loss"}))["steps"]


@pytest.mark.parametrize("rule", list(RULES))
def test_every_rule_and_the_bound_take_curves_beside_a_date(api, rule):
    dataset = api.upload(orders.as_csv(orders.orders(100)))["id"]
    run = api.train(dataset, algorithm=rule, curves=True, use=["placed"], max_epochs=3)
    assert run["status"] == "succeeded", run["error"]
    assert api.bound(run)["radius"] > 0


def test_multiplying_all_weights_changes_nothing(api):
    rows, labels, _ = planted(600)
    found = []
    for weight in (1, 1024):
        content = as_csv([[*row, weight] for row in rows], labels, [*COLUMNS, "w"])
        run = api.train(api.upload(content, weight_column="w")["id"], **CURVES, pairs=5)
        found.append(chances(api, run, FRESH))
    assert found[1] == pytest.approx(found[0], abs=0.02)


def test_a_tally_is_learned_as_its_cases_would_be(api):
    cells = [[f"k{k}", x] for k in range(10) for x in range(4)]
    truth = expit([(x - 1.5) * (0.5 if int(k[1]) % 2 else -0.5) for k, x in cells])
    rows = [
        [*row, round(2000 * p)]
        for ps in (truth, 1 - truth)
        for row, p in zip(cells, ps, strict=True)
    ]
    content = as_csv(rows, [1] * 40 + [0] * 40, ["k", "x", "count"])
    run = api.train(api.upload(content, weight_column="count")["id"], **CURVES, pairs=1)
    assert chances(api, run, cells) == pytest.approx(truth, abs=0.01)


def test_flags_and_gaps_that_the_sample_misses_are_learned(api):
    count, random = 150_000, np.random.default_rng(0)
    features, labels = np.zeros((count, 30)), random.random(count) < 0.4
    features[:, 15:] = random.integers(2, size=(count, 15))
    for column in range(30):
        rows = slice(8 * column, 8 * column + 8)
        features[rows, column], labels[rows] = (1 if column < 15 else np.nan), True
    np.savez(file := io.BytesIO(), X=features, y=labels.astype(int))
    run = api.train(api.upload(file.getvalue(), missing="mean")["id"], **CURVES)
    weights = dict(zip(feature_names(api, run), run["classifiers"][0]["weights"], strict=True))
    assert all(weights[f"x{at}" if at < 15 else f"x{at}=(missing)"] > 0 for at in range(30))
    assert chances(api, run, np.eye(30)[:15].tolist()).min() > 0.7
