import numpy as np
import pytest
from scipy.special import expit

from tests.support import worlds
from tests.support.approving import LOGISTIC, confidences, mean_cost, reported_and_true
from tests.support.client import ok, problem
from tests.support.known_models import COSTS
from tests.support.models import SPECIES

pytestmark = pytest.mark.one_database

BY_COSTS = {"threshold": {"costs": COSTS}}


def tossed(seed, count, chances=lambda x: expit(2 * x - 1.5)):
    random = np.random.default_rng(seed)
    x = random.normal(size=count)
    return {"features": x[:, None].tolist(), "labels": (random.random(count) < chances(x)).tolist()}


def evaluated(api, run, rows):
    return ok(api.post(f"/v1/runs/{run['id']}/evaluate", json={"dataset_id": api.add(rows)["id"]}))


@pytest.mark.parametrize("algorithm", ["logistic", "soft_margin"])
def test_true_probabilities_are_cut_where_both_errors_cost_the_same(api, algorithm):
    rows, fresh = tossed(0, 2000), tossed(1, 20_000)
    run = api.train(rows, algorithm=algorithm, validation={"folds": 5}, **BY_COSTS)
    chosen, ((_, alarms), (misses, _)) = (run["validation"][k] for k in ("threshold", "confusion"))
    assert chosen["probability"] == pytest.approx(1 / 6)
    assert chosen["cost"] == pytest.approx((alarms + 5 * misses) / 2000)
    assert chosen["baseline_cost"] == pytest.approx(1 - np.mean(rows["labels"]))
    assert f"A row costs {chosen['cost']:.3g} on average" in run["explanation"]
    assert "flattering" not in run["explanation"]
    true = mean_cost(fresh["labels"], api.predict(run, fresh["features"])["labels"], True)
    least = mean_cost(fresh["labels"], expit(2 * np.ravel(fresh["features"]) - 1.5) > 1 / 6, True)
    assert chosen["cost_interval"][0] < true < min(chosen["cost_interval"][1], 1.02 * least)
    assert evaluated(api, run, fresh)["threshold"]["cost"] == pytest.approx(true)


def test_where_the_probabilities_are_clearly_off_the_rows_choose_the_cut(api):
    def step(x):
        return np.where(x > 0.5, 0.9, 0.02)

    rows, fresh = tossed(0, 3000, step), tossed(1, 20_000, step)
    run = api.train(rows, **LOGISTIC, validation={"folds": 5}, **BY_COSTS)
    answer = api.predict(run, fresh["features"])
    true = mean_cost(fresh["labels"], answer["labels"], True)
    assert true < 1.05 * mean_cost(fresh["labels"], np.ravel(fresh["features"]) > 0.5, True)
    assert true < 0.7 * mean_cost(
        fresh["labels"], np.array(answer["probabilities"])[:, 1] > 1 / 6, True
    )


def test_the_reported_figures_are_those_of_fresh_rows_even_where_few_are_held_out(api):
    draws = (worlds.plain(np.random.default_rng(seed)) for seed in range(30))
    found = [
        reported_and_true(api, draw, {"fraction": 0.25}, algorithm="soft_margin") for draw in draws
    ]
    for name in ("cost", "observed", "accuracy"):
        held = [low <= true <= high for one in found for _, (low, high), true in one[name]]
        assert np.mean(held) >= 0.85, name
    reported, _, true = zip(*(one["cost"][0] for one in found), strict=True)
    assert np.mean(reported) == pytest.approx(np.mean(true), rel=0.1)


def test_a_model_that_knows_nothing_is_not_said_to_save_anything(api):
    rows = tossed(0, 300, lambda x: 0.3)
    run = api.train(rows, **LOGISTIC, validation={"folds": 5, "split": "last"}, **BY_COSTS)
    assert "do not show that the model saves anything" in run["explanation"]


def test_sweeps_and_the_versions_of_feedback_keep_to_the_costs(api):
    dataset_id, more = api.add(tossed(0, 600))["id"], tossed(1, 50)
    grid = api.sweep(dataset_id, base=LOGISTIC | BY_COSTS, grid={"cost": [0.001, 1]})
    assert (grid["metric"], grid["candidates"][0]["params"]["cost"]) == ("log_loss", 1)
    first = api.run({"id": api.sweep(dataset_id, base=BY_COSTS)["best_run_id"]})
    ok(api.put("/v1/models/costly", json={"run_id": first["id"]}))
    api.teach("costly", more["features"], more["labels"])
    second = api.run({"id": ok(api.get("/v1/models/costly"))["run_id"]})
    assert second["id"] != first["id"]
    for run in (first, second):
        chosen = run["validation"]["threshold"]
        assert run["params"]["threshold"] == {"costs": COSTS}
        assert chosen["probability"] == pytest.approx(1 / 6)
        assert chosen["cost"] < chosen["baseline_cost"]


@pytest.mark.parametrize(
    ("threshold", "words"),
    [
        ({"costs": {"false_positive": 1}}, "false_negative"),
        ({"costs": COSTS | {"false_positive": 0}}, "Must be from"),
        ({"costs": COSTS, "probability": 0.5}, "exactly one"),
    ],
)
def test_costs_that_make_no_sense_are_refused(api, threshold, words):
    problem(api.start(tossed(0, 50), validation={"folds": 2}, threshold=threshold), 422, words)


@pytest.mark.parametrize(("miss", "flagged"), [(1e12, 1), (1e-12, 0)])
def test_an_error_that_is_far_dearer_is_never_risked(api, miss, flagged):
    rows, costs = tossed(0, 200), COSTS | {"false_negative": miss}
    run = api.train(rows, **LOGISTIC, validation={"fraction": 0.5}, threshold={"costs": costs})
    assert set(api.predict(run, rows["features"])["labels"]) == {flagged}


@pytest.mark.parametrize("kind", ["two labels", "threshold", "three labels", "rest"])
def test_the_tables_count_what_predict_answers_each_row_by_its_weight(api, kind):
    rows = SPECIES if kind in ("three labels", "rest") else tossed(0, 300)
    fields = {"threshold": BY_COSTS, "rest": {"positive_label": "virginica"}}.get(kind, {})
    run = api.train(rows, **LOGISTIC, validation={"folds": 3}, **fields)
    labels, answer = np.array(rows["labels"], object), api.predict(run, rows["features"])
    weights = np.arange(len(labels)) % 4
    found = evaluated(api, run, rows | {"row_weights": weights.tolist()})
    positive, given = found["positive_label"], np.array(answer["labels"], object)
    if positive is None:
        chances = sure = confidences(run, answer)
        has_label = is_right = labels == given
    else:
        chances = np.array(answer["probabilities"])[:, run["labels"].index(positive)]
        sure, has_label = np.where(given == positive, chances, 1 - chances), labels == positive
        is_right = has_label == (given == positive)
    assert sum(band["n_rows"] for band in found["calibration"]) == np.count_nonzero(weights)
    for band in found["calibration"]:
        own = weights * ((band["band"][0] <= chances) & (chances < band["band"][1]))
        expected = [np.average(one, weights=own) for one in (chances, has_label)]
        assert [band["predicted"], band["observed"]] == pytest.approx(expected)
    assert len(found["coverage"]) == 11
    for level in found["coverage"]:
        own = weights * (sure >= level["min_probability"])
        assert level["share_answered"] == pytest.approx(own.sum() / weights.sum())
        accuracy = np.average(is_right, weights=own) if own.any() else None
        assert level["accuracy"] == pytest.approx(accuracy)
    assert sum(band["n_rows"] for band in run["validation"]["calibration"]) == len(labels)


def test_a_run_without_probabilities_has_no_tables_and_lists_leave_them_out(api):
    rows = tossed(0, 60)
    assert (
        not {"calibration", "coverage"} & evaluated(api, api.train(rows, max_epochs=2), rows).keys()
    )
    run = api.train(rows, **LOGISTIC, validation={"folds": 2})
    (listed,) = ok(api.get("/v1/runs", params={"dataset_id": run["dataset_id"]}))["runs"]
    left_out = run["validation"].keys() - listed["validation"].keys()
    assert left_out == {"calibration", "coverage", "thresholds"}


def test_a_tally_has_the_cost_of_its_cases(api):
    draws = (worlds.tallied(np.random.default_rng(seed)) for seed in range(8))
    found = [reported_and_true(api, draw, {"folds": 5}, algorithm="soft_margin") for draw in draws]
    reported, _, true = zip(*(one["cost"][0] for one in found), strict=True)
    assert np.mean(reported) == pytest.approx(np.mean(true), rel=0.15)


@pytest.mark.parametrize("algorithm", ["logistic", "soft_margin"])
def test_the_counts_at_each_threshold_are_those_of_the_held_out_rows_by_weight(api, algorithm):
    other = tossed(1, 300) | {"row_weights": [1, 2, 0.5] * 100}
    validation = {"dataset_id": api.add(other)["id"]}
    run = api.train(tossed(0, 300), algorithm=algorithm, validation=validation)
    chances = np.array(api.predict(run, other["features"])["probabilities"])[:, 1]
    weights, has_label = np.array(other["row_weights"]), np.array(other["labels"])
    table = run["validation"]["thresholds"]
    assert {0.001, 0.17, 0.5, 0.999} < {one["probability"] for one in table}
    for one in table:
        is_flagged = chances > one["probability"]
        assert one["true_positives"] == weights[is_flagged & has_label].sum()
        assert one["false_positives"] == weights[is_flagged & ~has_label].sum()
    (listed,) = ok(api.get("/v1/runs", params={"dataset_id": run["dataset_id"]}))["runs"]
    assert "thresholds" not in listed["validation"]
