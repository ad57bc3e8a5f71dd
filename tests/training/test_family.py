"""The other rules, orders and predictors, over HTTP."""

import csv
import json
from math import sqrt

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from sklearn import datasets
from sklearn.linear_model import Perceptron, SGDClassifier, SGDRegressor

from tests.support.client import LI_HANG, WAIT, XOR, bundled, ok, problem

LOADERS = [
    datasets.load_iris,
    datasets.load_wine,
    datasets.load_digits,
    datasets.load_breast_cancer,
]
QUADRATIC = {"algorithm": "dual", "kernel": {"type": "polynomial"}}


def test_the_dual_form_reports_alphas_at_any_step(api):
    run = api.train(LI_HANG, algorithm="dual")
    (one,) = run["classifiers"]
    assert (one["alphas"], one["weights"], one["bias"]) == (
        {"rows": [0, 2], "values": [2, 5]},
        [1, 1],
        -3,
    )
    assert api.steps(run)[2]["alphas"] == {"rows": [0, 2], "values": [1, 2]}
    assert api.bound(run)["bound"] == approx(117)
    assert (
        "alphas"
        not in api.pages("/v1/runs", "runs", dataset_id=run["dataset_id"])[0]["classifiers"][0]
    )


def test_a_quadratic_kernel_separates_xor(api):
    run = api.train(XOR, **QUADRATIC)
    (one,) = run["classifiers"]
    assert (one["alphas"]["values"], one["bias"], one["updates"], one["epochs"]) == (
        [8, 6, 6, 5],
        -1,
        25,
        9,
    )
    assert (one["weights"], run["separable"]) == (None, True)
    assert run["params"]["kernel"] == {"type": "polynomial", "gamma": 1, "coef0": 1, "degree": 2}
    assert api.predict(run, XOR["features"])["labels"] == XOR["labels"]
    assert api.predict(run, XOR["features"], step=1)["scores"] == [[-2]] * 4
    bound = api.bound(run)
    assert (bound["radius"] ** 2, bound["bound"], bound["holds"]) == (
        approx(10),
        approx(111.666667),
        True,
    )
    problem(api.get(f"/v1/runs/{run['id']}/weights"), 409, "alphas")
    reference = {"reference": {"weights": [1, 1]}}
    problem(api.post(f"/v1/runs/{run['id']}/bound", json=reference), 422, "kernel")


@pytest.mark.one_database
def test_an_rbf_kernel_separates_what_a_line_cannot(api):
    run = api.train(
        bundled(datasets.load_iris), algorithm="dual", kernel={"type": "rbf", "gamma": 2}
    )
    assert (run["converged"], run["separable"], run["training_accuracy"]) == (True, True, 1)
    assert api.bound(run, classifier="1")["holds"] is True


def test_batch_takes_one_step_an_epoch(api):
    run = api.train(LI_HANG, algorithm="batch")
    steps = api.steps(run)
    assert [(step["weights"], step["bias"]) for step in (*steps[:2], steps[-1])] == [
        ([6, 5], 1),
        ([5, 4], 0),
        ([3, 1], -7),
    ]
    assert (len(steps), steps[0]["row"], steps[0]["label"], steps[0]["score"]) == (
        12,
        None,
        None,
        None,
    )
    bound = api.bound(run)
    assert (bound["separable"], bound["applies"], bound["holds"]) == (True, False, None)


@pytest.mark.one_database
@pytest.mark.parametrize("labels", [[1, 1, -1], [1, 1, 0]])
def test_adaline_trains_on_plus_and_minus_one(api, labels):
    run = api.train(
        LI_HANG | {"labels": labels}, algorithm="adaline", learning_rate=0.01, max_epochs=1
    )
    (one,) = run["classifiers"]
    assert (one["weights"], one["bias"]) == (approx([0.049876, 0.042076]), approx(0.006476))


def test_adaline_sets_its_rate_and_stops_on_its_tolerance(api):
    run = api.train(XOR, algorithm="adaline")
    assert (run["params"]["learning_rate"], run["params"]["tolerance"]) == (1 / 6, 1e-6)
    assert (run["classifiers"][0]["stop_reason"], run["converged"], run["separable"]) == (
        "tolerance",
        True,
        False,
    )
    *_, before, last = api.epochs(run, include="loss")
    assert 0 < abs(last["mean_squared_error"] - before["mean_squared_error"]) < 1e-6


def test_adaline_at_too_high_a_rate_fails_with_advice(api):
    wide = {"features": [[100], [-100]], "labels": [1, -1]}
    run = api.train(wide, algorithm="adaline", learning_rate=0.01)
    assert (run["status"], run["classifiers"][0]["stop_reason"]) == ("failed", "diverged")
    assert "Lower learning_rate, or set standardize" in run["explanation"]
    problem(api.post(f"/v1/runs/{run['id']}/predict", json={"features": [[1]]}), 409)
    cut_short = api.train(wide, algorithm="adaline", learning_rate=0.01, max_epochs=3)
    assert "The error has grown" in cut_short["explanation"]


def test_an_average_can_be_wrong_where_the_rule_converged(api):
    run = api.train(LI_HANG, predictor="averaged")
    (one,) = run["classifiers"]
    assert (one["weights"], one["bias"]) == ([31 / 18, 31 / 18], -23 / 18)
    assert (run["converged"], run["training_accuracy"], one["training_errors"]) == (True, 2 / 3, 1)
    assert "averaged predictor misses 1 row" in run["explanation"]
    assert api.predict(run, [[1, 1]])["labels"] == [1]
    assert api.predict(run, [[1, 1]], step=7)["labels"] == [-1]


def test_the_pocket_holds_the_best_step_of_the_trace(api, real_file):
    dataset = api.upload(real_file("hw1_18_train.dat"))["id"]
    pocket, best_epoch = (
        api.train(dataset, predictor=kind, max_epochs=20) for kind in ("pocket", "best_epoch")
    )
    best = min(api.steps(pocket, include="loss"), key=lambda step: step["training_errors"])
    (one,) = pocket["classifiers"]
    assert (one["weights"], one["training_errors"], one["separable"]) == (
        best["weights"],
        best["training_errors"],
        False,
    )
    fewest = min(epoch["training_errors"] for epoch in api.epochs(best_epoch, include="loss"))
    assert one["training_errors"] <= best_epoch["classifiers"][0]["training_errors"] == fewest


@pytest.mark.one_database
@pytest.mark.parametrize("loader", LOADERS)
def test_each_rule_agrees_with_scikit_learn(api, loader):
    features, labels = loader(return_X_y=True)
    dataset, plain = api.add(bundled(loader))["id"], {"shuffle": False, "tol": None}
    run = api.train(dataset, max_epochs=10)
    peer = Perceptron(max_iter=10, **plain).fit(features, labels)
    assert [one["weights"] for one in run["classifiers"]] == peer.coef_.tolist()
    assert api.predict(run, features.tolist())["labels"] == peer.predict(features).tolist()
    assert run["training_accuracy"] == peer.score(features, labels)

    plain |= {"penalty": None, "learning_rate": "constant"}
    averaged = api.train(dataset, max_epochs=10, predictor="averaged")
    adaline = api.train(dataset, max_epochs=10, algorithm="adaline")
    for run, peer in (
        (averaged, SGDClassifier(loss="perceptron", eta0=1, average=True, **plain)),
        (adaline, SGDRegressor(eta0=adaline["params"]["learning_rate"], **plain)),
    ):
        assert run["classifiers"]
        for one in run["classifiers"]:
            peer.set_params(max_iter=one["epochs"]).fit(
                features, np.where(labels == one["positive_label"], 1, -1)
            )
            assert [*one["weights"], one["bias"]] == approx(
                [*peer.coef_.ravel(), *peer.intercept_], rel=1e-9, abs=1e-9
            )


def test_each_label_has_its_own_stop_verdict_and_trace(api):
    run = api.train(bundled(datasets.load_iris), max_epochs=50)
    found = [(one["positive_label"], one["epochs"], one["separable"]) for one in run["classifiers"]]
    assert found == [(0, 4, True), (1, 50, False), (2, 50, False)]
    assert (run["converged"], run["separable"]) == (False, False)
    assert run["explanation"].startswith("1 of 3 classifiers converged. 1 against the rest:")
    assert (len(api.steps(run, classifier="0")), api.bound(run, classifier="0.0")["holds"]) == (
        5,
        True,
    )
    assert api.bound(run, classifier="2")["witness"]
    row = [[5, 3.5, 1.4, 0.2]]
    assert len(api.predict(run, row)["scores"][0]) == 3
    assert api.predict(run, row, step=5, classifier=0)["labels"] == [0]
    for route in ("trace", "epochs", "weights", "bound"):
        problem(api.get(f"/v1/runs/{run['id']}/{route}"), 422, "classifier", "0, 1 and 2")


def test_more_labels_than_train_at_once_all_get_their_turn(api):
    run = api.train({"features": np.eye(40).tolist(), "labels": list(range(40))})
    assert (run["converged"], run["training_accuracy"]) == (True, 1)


def test_standardizing_widens_the_margin_and_predict_takes_raw_rows(api):
    dataset = bundled(datasets.load_breast_cancer)
    dataset["features"] = [[*row, 7.0] for row in dataset["features"]]
    run = api.train(dataset, standardize=True, max_epochs=20)
    bound = api.bound(run)
    assert (bound["radius"] ** 2, bound["margin"], bound["bound"]) == approx(
        (423.121065, 0.00139251727, 218_204_382), rel=1e-8
    )
    again = api.post(f"/v1/datasets/{run['dataset_id']}/bound", json={"standardize": True})
    assert ok(again)["id"] == bound["id"]
    right = np.equal(api.predict(run, dataset["features"])["labels"], dataset["labels"])
    assert right.mean() == run["training_accuracy"] > 0.95


@pytest.mark.parametrize(
    ("class_weight", "first", "second"), [("balanced", 0.75, 1.5), ({"-1": 4}, 1, 4)]
)
def test_a_class_weight_multiplies_the_rate(api, class_weight, first, second):
    run = api.train(LI_HANG, class_weight=class_weight)
    assert [step["bias"] for step in api.steps(run)[:2]] == [first, first - second]
    assert api.bound(run)["applies"] is False


def test_a_given_start_is_step_zero(api):
    run = api.train(LI_HANG, initial_weights=[1, 1], initial_bias=-3)
    (start,) = api.steps(run, from_step=0, include="theorem")
    assert (start["weights"], start["bias"], start["theorem"], run["converged"]) == (
        [1, 1],
        -3,
        None,
        True,
    )
    bound = api.bound(run)
    assert (bound["applies"], "does not cover" in bound["explanation"]) == (False, True)


@pytest.mark.one_database
@pytest.mark.parametrize("order", ["shuffle", "random_mistake"])
def test_the_seed_decides_the_trace(api, order):
    dataset = api.add(bundled(datasets.load_wine))["id"]
    runs = [
        api.train(dataset, order=order, seed=seed, positive_label=1, max_epochs=2)
        for seed in (5, 5, 6)
    ]
    first, same, other = map(api.steps, runs)
    assert first == same != other


@pytest.mark.one_database
@pytest.mark.parametrize(
    "params", [{}, {"order": "shuffle"}, {"order": "random_mistake"}, QUADRATIC]
)
def test_the_proof_holds_at_every_step(api, params):
    run = api.train(LI_HANG, learning_rate=0.3, **params)
    bound, steps = api.bound(run), api.steps(run, include="theorem")
    assert steps
    for step in steps:
        theorem = step["theorem"]
        assert (
            theorem["alignment"]
            >= theorem["alignment_floor"]
            == approx(step["step"] * 0.3 * bound["margin"])
        )
        assert (
            theorem["norm_squared"]
            <= theorem["norm_squared_ceiling"]
            == approx(step["step"] * (0.3 * bound["radius"]) ** 2)
        )
        assert theorem["cosine"] >= theorem["cosine_floor"] > 0


def test_losses_come_with_steps_in_every_format(api):
    run = api.train(LI_HANG, algorithm="dual")
    start, first = api.steps(run, from_step=0, to_step=1, include="theorem,loss")
    assert (start["loss"], start["distance_loss"], start["training_errors"]) == (0, None, 3)
    assert (first["loss"], first["distance_loss"], first["training_errors"]) == (7, 7 / sqrt(18), 1)
    text = api.get(f"/v1/runs/{run['id']}/trace?include=loss&include=theorem&format=csv").text
    row = next(csv.DictReader(text.splitlines()))
    assert json.loads(row["alphas"]) == first["alphas"]
    assert (float(row["loss"]), float(row["cosine"])) == (7, first["theorem"]["cosine"])


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"algorithm": "adaline", "kernel": {"type": "rbf"}}, ["kernel and algorithm clash"]),
        ({"tolerance": 0.1}, ["tolerance and algorithm clash"]),
        ({"algorithm": "batch", "order": "shuffle"}, ["order and algorithm clash"]),
        ({"fit_bias": False, "initial_bias": 1}, ["initial_bias and fit_bias clash"]),
        ({"algorithm": "dual", "initial_weights": [0, 0]}, ["initial_weights and algorithm"]),
        ({"algorithm": "dual", "kernel": {"type": "rbf", "degree": 3}}, ["kernel.degree", "rbf"]),
        ({"algorithm": "dual", "kernel": {"type": "rbf", "gamma": 0}}, ["kernel.gamma"]),
        ({"algorithm": "dual", "kernel": "rbf"}, ["kernel", "object"]),
        ({"algorithm": "svm"}, ["algorithm", "adaline"]),
        ({"initial_weights": [1]}, ["initial_weights", "2, not 1"]),
        ({"initial_weights": [[1, 1], [1, 1]]}, ["initial_weights", "1, not 2"]),
        ({"initial_bias": []}, ["initial_bias", "1, not 0"]),
        ({"class_weight": {"7": 2}}, ["class_weight", '"7"', "-1 (1)"]),
        ({"class_weight": {"1": 0}}, ["class_weight.1", "greater than 0"]),
        ({"class_weight": "auto"}, ["class_weight", "balanced"]),
        ({"seed": -1}, ["seed"]),
    ],
)
def test_options_that_make_no_sense_are_refused_by_name(api, params, words):
    problem(api.start(LI_HANG, WAIT, **params), 422, *words)
