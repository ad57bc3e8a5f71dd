"""With no options, the figures of ordinary tables are those that fresh rows would give."""

import numpy as np
import pytest
from scipy.special import expit

from tests.support.client import ok

pytestmark = pytest.mark.one_database

MARGIN = {"algorithm": "soft_margin", "standardize": True}
FOLDS = MARGIN | {"validation": {"folds": 5}}
LINEAR = {"base": {"kernel": {"type": "linear"}}}


@pytest.fixture
def random():
    return np.random.default_rng(0)


def table(features, labels, **more):
    return {"features": np.asarray(features).tolist(), "labels": np.asarray(labels).tolist()} | more


def best_run(api, dataset, **fields):
    sweep = api.sweep(api.add(dataset)["id"], **fields)
    assert sweep["status"] == "succeeded", sweep["error"]
    return api.run({"id": sweep["best_run_id"]}) | {"sweep": sweep}


def chances(api, run, rows):
    return np.array(api.predict(run, rows)["probabilities"])[:, 1]


def evaluated(api, run, dataset):
    dataset_id = dataset if isinstance(dataset, str) else api.add(dataset)["id"]
    return ok(api.post(f"/v1/runs/{run['id']}/evaluate", json={"dataset_id": dataset_id}))


def shops(random, count=400):
    codes = random.integers(0, 12, count)
    return table([[f"shop{code}"] for code in codes], codes % 2 ^ (random.random(count) < 0.05))


def frauds(random, count=1500):
    features = random.normal(size=(count, 2))
    is_fraud = random.random(count) < expit(2 * features[:, 0] - 4)
    return table(features, np.where(is_fraud, "fraud", "ok"))


def test_a_table_of_a_few_categories_trains_on_the_categories_that_it_is_tested_on(api, random):
    dataset = shops(random)
    for run in (api.train(dataset, **FOLDS), best_run(api, dataset)):
        assert run["validation"]["accuracy"] == pytest.approx(0.95, abs=0.025)
        assert run["validation"]["copies"] == "apart"
        assert chances(api, run, [["shop0"], ["shop1"]]) == pytest.approx([0.05, 0.95], abs=0.04)
    together = best_run(api, dataset, copies="together")["validation"]
    assert (together["copies"], together["accuracy"] < 0.7) == ("together", True)


def test_copies_of_coin_tosses_do_not_beat_the_baseline(api, random):
    dataset = table(random.normal(size=(60, 4)).repeat(3, axis=0), np.arange(180) // 3 % 2)
    by_heart = MARGIN | {"kernel": {"type": "rbf", "gamma": 5}, "landmarks": 180}
    run = api.train(dataset, **by_heart, validation={"folds": 5})
    assert run["validation"]["copies"] == "together"
    assert "no better than the baseline" in run["explanation"]
    apart = api.train(dataset, **by_heart, validation={"folds": 5, "copies": "apart"})["validation"]
    assert (apart["copies"], apart["accuracy"] > 0.9) == ("apart", True)


def test_a_repeating_id_is_judged_on_new_values(api, random):
    patients = np.arange(50).repeat(6)
    looks = random.normal(size=(50, 4))[patients] + random.normal(0, 0.02, (300, 4))
    names = ["patient_id", "a", "b", "c", "d"]
    run = best_run(api, table(np.c_[1000 + patients, looks], patients % 2, feature_names=names))
    low, high = run["validation"]["accuracy_interval"]
    assert low < 0.5 < high
    assert "for new values of patient_id" in run["sweep"]["explanation"]


def test_folds_in_order_do_not_learn_from_the_future(api, random):
    # Each period has its own sign, which only rows of that period give away.
    periods = np.arange(600) // 150
    features = random.normal(size=(600, 1)) * np.eye(4)[periods]
    dataset = table(features, features.sum(axis=1) * (-1) ** periods > 0)
    assert api.train(dataset, **FOLDS)["validation"]["accuracy"] > 0.9
    run = api.train(dataset, **MARGIN, validation={"folds": 3, "split": "last"})
    assert (run["validation"]["n_rows"], run["validation"]["accuracy"] < 0.6) == (450, True)
    assert "only on earlier rows" in run["explanation"]


def test_an_evaluation_counts_copies_once_and_says_when_the_run_trained_on_its_rows(api, random):
    features, labels = random.normal(size=(120, 3)), np.arange(120) % 2
    run = api.train(table(features[:100], labels[:100]), **FOLDS)
    once, copied = (
        evaluated(api, run, table(features[100:].repeat(n, axis=0), labels[100:].repeat(n)))
        for n in (1, 50)
    )
    assert copied["accuracy_interval"] == pytest.approx(once["accuracy_interval"])
    assert (copied["seen_rows"], copied["warnings"]) == (0, [])
    assert evaluated(api, run, run["dataset_id"])["seen_rows"] == 100
    mixed = evaluated(api, run, table(features[90:], labels[90:]))
    assert "trained on 10 of these 30 rows" in mixed["warnings"][0]
    part = api.train(run["dataset_id"], validation={"fraction": 0.3}, max_epochs=2)
    assert evaluated(api, part, run["dataset_id"])["seen_rows"] == 70


def test_new_rows_of_the_same_categories_were_not_trained_on(api, random):
    dataset = shops(random)
    run = api.train(dataset, **FOLDS)
    fresh = evaluated(api, run, shops(random))
    assert (fresh["seen_rows"], np.ptp(fresh["accuracy_interval"]) < 0.06) == (0, True)
    assert evaluated(api, run, dataset)["seen_rows"] == 400


@pytest.mark.parametrize("validation", [{"folds": 5}, {"fraction": 0.3}])
@pytest.mark.parametrize("repeats", [1, 12])
def test_a_row_counts_as_many_rows_as_it_weighs(api, validation, repeats):
    rows = [["a", 990], ["a", 10], ["b", 10], ["b", 990]] * repeats
    dataset = table(np.array(rows, object), [0, 1] * 2 * repeats, weight_column="1")
    run = api.train(dataset, **MARGIN, cost=0.001, validation=validation)
    assert run["validation"]["accuracy"] == pytest.approx(0.99, abs=0.01)
    assert chances(api, run, [["a"], ["b"]]) == pytest.approx([0.01, 0.99], abs=0.02)
    assert run["training_accuracy"] == pytest.approx(0.99, abs=0.005)
    found = evaluated(api, run, run["dataset_id"])
    assert found["confusion"] == (np.array([[990, 10], [10, 990]]) * repeats).tolist()


def test_class_weights_move_the_threshold_and_not_the_probabilities(api, random):
    run = api.train(frauds(random), **FOLDS, class_weight="balanced", positive_label="fraud")
    rows = random.normal(size=(2000, 2))
    answer, threshold = api.predict(run, rows.tolist()), run["validation"]["threshold"]
    of_fraud = np.array(answer["probabilities"])[:, 0]
    assert np.abs(of_fraud - expit(2 * rows[:, 0] - 4)).mean() < 0.02
    assert threshold["probability"] == pytest.approx(
        run["validation"]["per_label"][0]["count"] / 1500
    )
    assert answer["labels"] == np.where(of_fraud > threshold["probability"], "fraud", "ok").tolist()
    assert 'for "fraud", which the class weights ask for' in run["explanation"]


@pytest.mark.parametrize("column", [0, 1])
@pytest.mark.parametrize("row", [0, 1])
def test_one_huge_cell_leaves_the_probabilities_sharp(api, random, row, column):
    labels = np.arange(120) % 2
    features = random.normal(size=(120, 2)) * [1, 1000] + np.c_[3 * labels, 0 * labels]
    features[row, column] = 99_999_999
    dataset = table(features, labels)
    for run in (api.train(dataset, **FOLDS), best_run(api, dataset, **LINEAR)):
        assert chances(api, run, [[-1, 0], [4, 0]]) == pytest.approx([0, 1], abs=0.05)
        assert f'row {row} in column "x{column}"' in run["warnings"][0]


def test_figures_and_thresholds_are_about_the_rarer_label_and_say_so(api, random):
    dataset, fresh = frauds(random, 4000), frauds(random, 6000)
    swept = best_run(api, dataset, metric="f1", **LINEAR)
    assert swept["validation"]["positive_label"] == "fraud"
    assert swept["validation"]["f1"] == swept["validation"]["per_label"][0]["f1"] < 0.7
    assert (
        f'F1 of {swept["sweep"]["candidates"][0]["mean"]:.4g} for "fraud"'
        in swept["sweep"]["explanation"]
    )
    run = api.train(dataset, **FOLDS, threshold={"min_recall": 0.9})
    found = evaluated(api, run, fresh)
    assert (found["positive_label"], 'for "fraud"' in run["explanation"]) == ("fraud", True)
    assert found["per_label"][0]["recall"] == pytest.approx(0.9, abs=0.06)
    told = api.train(dataset, **FOLDS, threshold={"min_recall": 0.9}, positive_label="ok")
    assert told["validation"]["positive_label"] == "ok"
    assert api.train(dataset, **FOLDS)["validation"]["positive_label"] == "ok"


def test_the_rarer_label_goes_by_weight(api):
    rows = np.array([[n, 100 if n % 4 == 0 else 1] for n in range(40)])
    dataset = table(rows, np.arange(40) % 4 == 0, weight_column="1")
    run = api.train(dataset, **FOLDS, threshold={"maximize": "f1"})
    assert run["validation"]["positive_label"] is False


@pytest.mark.parametrize("validation", [{"folds": 3}, {"fraction": 0.3}])
@pytest.mark.parametrize("shares", [[0.8, 0.2], [0.6, 0.3, 0.1]])
@pytest.mark.parametrize("fields", [MARGIN, {"max_epochs": 5}])
def test_the_label_is_the_most_probable_one(api, random, fields, shares, validation):
    labels = random.choice(len(shares), 300, p=shares)
    features = random.normal(size=(300, 2)) + np.eye(3)[labels, 1:]
    run = api.train(table(features, labels), **fields, validation=validation)
    answer = api.predict(run, random.normal(size=(500, 2)).tolist())
    assert answer["labels"] == np.argmax(answer["probabilities"], axis=1).tolist()
    assert run["validation"]["threshold"] is None


def test_a_label_that_the_validation_dataset_lacks_is_still_answered(api, random):
    labels = np.arange(240) % 3
    features = random.normal(size=(240, 3)) + 5 * np.eye(3)[labels]
    others = np.flatnonzero(labels[:90] < 2)
    validation = {"dataset_id": api.add(table(features[others], labels[others]))["id"]}
    run = api.train(table(features[90:], labels[90:]), **MARGIN, validation=validation)
    assert api.predict(run, (5 * np.eye(3)).tolist())["labels"] == [0, 1, 2]


@pytest.mark.parametrize(
    "asked", [{"threshold": {"min_recall": 0.98}}, {"class_weight": "balanced"}]
)
def test_a_model_is_judged_by_what_it_was_asked_for(api, random, asked):
    features = random.normal(size=(600, 2))
    labels = random.random(600) < expit(1.7 * features[:, 0] - 1.7)
    run = api.train(table(features, labels), **FOLDS, **asked)
    assert run["validation"]["accuracy_interval"][0] < run["validation"]["baseline_accuracy"] < 0.8
    assert "no better" not in run["explanation"]
    assert f"ROC AUC for true is {run['validation']['roc_auc']:.3f}" in run["explanation"]
    noise = api.train(table(features, random.permutation(labels)), **FOLDS, **asked)
    assert "no better than the baseline" in noise["explanation"]


def test_a_label_with_one_row_or_one_group_is_always_trained_on(api, random):
    labels = np.array([0, 1] * 20 + [2] * 3)
    features = random.normal(size=(43, 2)) + 6 * np.eye(3)[labels, 1:]
    lone = table(features[:41], labels[:41])
    grouped = table(np.c_[features, np.minimum(np.arange(43), 40)], labels, group_column="2")
    for dataset in (lone, grouped):
        run = best_run(api, dataset, **LINEAR)
        assert (run["sweep"]["folds"], run["validation"]["n_rows"]) == (5, 40)
        assert "No row labelled 2 was held out" in run["sweep"]["warnings"][0]
    part = api.train(lone, **MARGIN, validation={"fraction": 0.9})
    assert api.pages(f"/v1/runs/{part['id']}/rows", "rows")[-1]["row"] == 40


@pytest.mark.parametrize("count", [2, 4])
def test_a_sweep_takes_as_many_folds_as_there_are_groups(api, random, count):
    labels = np.arange(40) % 2
    features = np.c_[random.normal(size=40) + 4 * labels, np.arange(40) * count // 40]
    run = best_run(api, table(features, labels, group_column="1"), **LINEAR)
    assert (run["sweep"]["folds"], len(run["sweep"]["candidates"][0]["scores"])) == (count, count)
    assert run["validation"]["accuracy"] > 0.9


def test_a_tally_may_give_shares_for_counts(api):
    rows = [[f"shop{n // 2}", 0.09 if n % 4 in (0, 3) else 0.01] for n in range(20)]
    run = best_run(api, table(np.array(rows, object), [0, 1] * 10, weight_column="1"))
    assert run["validation"]["accuracy"] == pytest.approx(0.9)
    assert chances(api, run, [["shop0"], ["shop1"]]) == pytest.approx([0.1, 0.9], abs=0.05)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("odd_rows", "fields"),
    [
        (slice(0, 20, 2), {"validation": {"folds": 5, "split": "last"}}),
        (slice(0, 1), {"validation": {"folds": 5}, "class_weight": "balanced"}),
    ],
)
def test_a_rare_label_that_cannot_be_learned_spoils_no_other(api, seed, odd_rows, fields):
    features = np.random.default_rng(seed).normal(size=(1200, 2))
    truth = np.where(features[:, 0] > 0, "yes", "no")
    labels = truth[:200].copy()
    labels[odd_rows] = "odd"
    run = api.train(table(features[:200], labels), **MARGIN, **fields)
    assert np.mean(api.predict(run, features[200:].tolist())["labels"] == truth[200:]) > 0.85


def test_a_label_that_comes_only_in_the_last_fraction_is_said_to_be_unlearned(api, random):
    dataset = table(random.normal(size=(41, 2)), [0, 1] * 20 + [2])
    run = api.train(dataset, **MARGIN, validation={"fraction": 0.3, "split": "last"})
    assert "No row labelled 2 was trained on" in run["warnings"][0]


def test_a_precision_is_out_of_reach_only_if_no_threshold_has_it(api, random):
    features = random.normal(size=(200, 1))
    dataset = table(features, random.random(200) < expit(2 * features[:, 0] - 1))
    runs = [
        api.train(dataset, **FOLDS, threshold={"min_precision": least}) for least in (0.7, 0.8, 0.9)
    ]
    wishes = [(run["params"]["threshold"], run["validation"]["threshold"]) for run in runs]
    assert any(found["precision"] < wish["min_precision"] for wish, found in wishes)
    for run in runs:
        assert "No threshold reaches" not in run["explanation"]
        assert "flattering" not in run["explanation"]
    ties = table(np.arange(200)[:, None] % 2, np.isin(np.arange(200) % 8, [0, 1, 3]))
    run = api.train(ties, **FOLDS, threshold={"min_precision": 0.9})
    assert "No threshold reaches a precision of 0.9" in run["explanation"]
