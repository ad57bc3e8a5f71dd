"""A logistic run's probabilities are those of its own model."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from tests.learning.solvers.solutions import drawn
from tests.support.client import bundled, ok
from tests.support.models import reviews
from tests.support.solving import as_request

pytestmark = pytest.mark.one_database

IRIS = bundled(load_iris)
TIGHT = {"algorithm": "logistic", "tolerance": 1e-11}
VALIDATIONS = pytest.mark.parametrize("validation", [None, {"folds": 3}], ids=["plain", "folds"])


def peer(features, labels, sample_weight=None, **options):
    model = LogisticRegression(solver="newton-cg", tol=1e-11, **options)
    return model.fit(features, labels, sample_weight)


def chances(api, run, rows):
    found = np.array(api.predict(run, rows)["probabilities"])
    assert found.sum(axis=1) == pytest.approx(1, abs=1e-8)
    return found


def near(expected):
    return pytest.approx(expected, abs=1e-4)


def rare(count=3000):
    """Give rows of which about a tenth have label 1."""
    generator = np.random.default_rng(0)
    features = generator.normal(size=(count, 2))
    labels = (generator.random(count) < expit(features @ [1.5, -1] - 3)).astype(int)
    return {"features": features.tolist(), "labels": labels.tolist()}


@VALIDATIONS
@pytest.mark.parametrize("n_labels", [2, 3, 5])
@pytest.mark.parametrize(("cost", "fit_bias"), [(1, True), (0.05, False)])
def test_the_probabilities_are_scikit_learn_s(api, validation, n_labels, cost, fit_bias):
    dataset = as_request(drawn(n_labels=n_labels))
    run = api.train(dataset, **TIGHT, cost=cost, fit_bias=fit_bias, validation=validation)
    rows, theirs = dataset["features"], peer(*dataset.values(), C=cost, fit_intercept=fit_bias)
    assert (run["status"], run["converged"]) == ("succeeded", True)
    assert chances(api, run, rows) == near(theirs.predict_proba(rows))
    assert api.predict(run, rows)["labels"] == theirs.predict(rows).tolist()
    assert run["training_accuracy"] == pytest.approx(theirs.score(*dataset.values()))
    assert [one["weights"] for one in run["classifiers"]] == near(theirs.coef_)


def test_held_out_rows_are_judged_by_the_model_s_own_probabilities(api):
    dataset = as_request(drawn(n_labels=3))
    features, labels = dataset.values()
    held_out = {"dataset_id": api.add({"features": features[80:], "labels": labels[80:]})["id"]}
    run = api.train(
        {"features": features[:80], "labels": labels[:80]}, **TIGHT, validation=held_out
    )
    expected = peer(features[:80], labels[:80]).predict_proba(features[80:])
    assert chances(api, run, features[80:]) == near(expected)
    assert run["validation"]["log_loss"] == near(log_loss(labels[80:], expected))
    assert all("validation_accuracy" in one for one in api.epochs(run, classifier=0))


def test_a_row_s_weight_is_scikit_learn_s_sample_weight(api):
    rows, labels = IRIS.values()
    weights = np.resize([0.5, 1, 4], len(labels))
    lines = (",".join(map(str, [*x, w, y])) for x, w, y in zip(rows, weights, labels, strict=True))
    dataset = api.upload("\n".join(["a,b,c,d,w,label", *lines]), weight_column="w")
    expected = peer(rows, labels, weights).predict_proba(rows)
    assert chances(api, api.train(dataset["id"], **TIGHT), rows) == near(expected)


@VALIDATIONS
@pytest.mark.parametrize("weights", [[1, 6], [1, 6, 0.5]])
def test_class_weights_move_the_labels_and_are_taken_out_of_the_probabilities(
    api, validation, weights
):
    dataset, by_label = as_request(drawn(n_labels=len(weights))), dict(enumerate(weights))
    run = api.train(dataset, **TIGHT, class_weight=by_label, validation=validation)
    rows, theirs = dataset["features"], peer(*dataset.values(), class_weight=by_label)
    assert chances(api, run, rows) == near(
        softmax(theirs.predict_log_proba(rows) - np.log(weights), 1)
    )
    assert api.predict(run, rows)["labels"] == theirs.predict(rows).tolist()
    assert theirs.predict(rows).tolist() != peer(*dataset.values()).predict(rows).tolist()


@pytest.mark.parametrize("positive_label", [0, 1])
def test_a_balanced_run_still_expects_the_rare_label_as_often_as_it_comes(api, positive_label):
    dataset = rare()
    run = api.train(dataset, **TIGHT, class_weight="balanced", positive_label=positive_label)
    share = np.mean(dataset["labels"])
    assert chances(api, run, dataset["features"])[:, 1].mean() == pytest.approx(share, abs=0.01)
    assert np.mean(api.predict(run, dataset["features"])["labels"]) > 2 * share


def test_a_threshold_moves_the_labels_and_not_the_probabilities(api):
    dataset, validated = rare(600), TIGHT | {"validation": {"folds": 3}}
    rows = dataset["features"]
    expected = peer(*dataset.values()).predict_proba(rows)
    fixed = api.train(dataset, **validated, threshold={"probability": 0.2})
    chosen = api.train(dataset, **validated, threshold={"min_recall": 0.9})
    for run in (fixed, chosen):
        assert chances(api, run, rows) == near(expected)
    assert api.predict(fixed, rows)["labels"] == (expected[:, 1] > 0.2).astype(int).tolist()
    answered = np.array(api.predict(chosen, rows)["labels"])
    assert 0.85 <= answered[np.array(dataset["labels"]) == 1].mean() < 1


@VALIDATIONS
def test_one_label_against_the_rest_leaves_the_rest_their_shares(api, validation):
    rows, labels = IRIS["features"][25:], np.array(IRIS["labels"][25:])
    dataset = {"features": rows, "labels": labels.tolist()}
    run = api.train(dataset, **TIGHT, positive_label=2, validation=validation)
    rest, own = peer(rows, labels == 2).predict_proba(rows).T
    assert chances(api, run, rows) == near(np.column_stack([rest / 3, 2 * rest / 3, own]))
    assert api.predict(run, rows)["labels"] == [2 if one > 0.5 else None for one in own]


@pytest.mark.parametrize("class_weight", ["balanced", {"2": 5}])
def test_class_weights_are_also_taken_out_of_one_label_against_the_rest(api, class_weight):
    dataset = rare()
    dataset["labels"] = [2 if one else row % 2 for row, one in enumerate(dataset["labels"])]
    run = api.train(dataset, **TIGHT, positive_label=2, class_weight=class_weight)
    shares = np.bincount(dataset["labels"]) / len(dataset["labels"])
    assert chances(api, run, dataset["features"]).mean(axis=0) == pytest.approx(shares, abs=0.01)


@VALIDATIONS
def test_it_reads_text(api, validation):
    dataset = api.upload(reviews(400), text="review")["id"]
    run = api.train(dataset, algorithm="logistic", cost=100, validation=validation)
    rows = [[3, f"the film {phrase} and long"] for phrase in ("good", "not bad", "bad", "not good")]
    assert run["converged"]
    assert api.predict(run, rows)["labels"] == ["pos", "pos", "neg", "neg"]
    assert (chances(api, run, rows)[:, 1] > 0.5).tolist() == [True, True, False, False]


@pytest.mark.parametrize("validation", [{"folds": 3}, {"fraction": 0.3}])
def test_a_label_with_one_row_does_not_fail_a_validation(api, validation):
    dataset = {"features": [*IRIS["features"], [6, 3, 4, 1]], "labels": [*IRIS["labels"], 3]}
    run = api.train(dataset, algorithm="logistic", validation=validation)
    assert (run["status"], run["converged"]) == ("succeeded", True)
    assert run["validation"]["accuracy"] > 0.9
    assert chances(api, run, IRIS["features"])[:, 3].max() < 0.2


def test_an_evaluation_judges_the_probabilities_of_a_run_without_validation(api):
    run = api.train(IRIS, **TIGHT)
    body = {"dataset_id": run["dataset_id"]}
    evaluation = ok(api.post(f"/v1/runs/{run['id']}/evaluate", json=body))
    expected = peer(*IRIS.values()).predict_proba(IRIS["features"])
    assert evaluation["log_loss"] == near(log_loss(IRIS["labels"], expected))


@pytest.mark.parametrize("n_labels", [2, 3])
def test_continued_on_other_rows_it_reaches_their_optimum(api, n_labels):
    first, second = (as_request(drawn(n_labels=n_labels, seed=seed)) for seed in (0, 1))
    run = api.train(second, continue_from=api.train(first, **TIGHT)["id"])
    rows = second["features"]
    assert chances(api, run, rows) == near(peer(*second.values()).predict_proba(rows))
