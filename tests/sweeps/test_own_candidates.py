"""The sweep with no grid."""

import io

import numpy as np
import pytest
from sklearn.datasets import load_wine, make_classification

from tests.support import orders
from tests.support.client import bundled, problem
from tests.support.models import reviews
from tests.support.planted import as_csv, planted

pytestmark = pytest.mark.one_database


def added(api, features, labels):
    np.savez(file := io.BytesIO(), X=features, y=labels.astype(int))
    return api.upload(file.getvalue())["id"]


def winner(sweep):
    assert sweep["status"] == "succeeded", sweep["error"]
    return sweep["candidates"][0]["params"]


def best_run(api, sweep):
    return api.run({"id": sweep["best_run_id"]})


def chances(api, sweep, rows):
    return np.array(api.predict(best_run(api, sweep), rows)["probabilities"])[:, 1]


def test_it_chooses_by_log_loss_but_a_grid_by_accuracy(api):
    wine = api.add(bundled(load_wine))["id"]
    sweep = api.sweep(wine, folds=3)
    assert (sweep["metric"], sweep["candidates"][0]["mean"] < 0.15) == ("log_loss", True)
    assert best_run(api, sweep)["validation"]["accuracy"] > 0.96
    assert api.sweep(wine, grid={"max_epochs": [1]})["metric"] == "accuracy"


def test_it_finds_curves_and_a_pair_and_needs_no_kernel_for_them(api):
    sweep = api.sweep(api.upload(as_csv(*planted(3000)[:2]))["id"], folds=3)
    params, (rows, _, truth) = winner(sweep), planted(1000, seed=1)
    assert (params["curves"], params["pairs"] > 0, "kernel" in params) == (True, True, False)
    assert np.abs(chances(api, sweep, rows) - truth).mean() < 0.05


def test_a_kernel_wins_where_three_columns_act_together(api):
    features = np.random.default_rng(0).uniform(-1, 1, (1000, 3))
    sweep = api.sweep(added(api, features, features.prod(axis=1) > 0), folds=3)
    assert winner(sweep)["landmarks"]
    assert best_run(api, sweep)["validation"]["accuracy"] > 0.9


def test_a_harder_model_does_not_win_by_luck(api):
    winners, were_led = [], []
    for seed in range(6):
        random = np.random.default_rng(seed)
        features = random.normal(size=(150, 2))
        sweep = api.sweep(added(api, features, 2 * features[:, 0] + random.logistic(size=150) > 0))
        best, lowest = sweep["candidates"][0], min(sweep["candidates"], key=lambda one: one["mean"])
        assert best["mean"] - lowest["mean"] <= lowest["handicap"]
        assert ("to rule out luck" in sweep["explanation"]) == (best["mean"] > lowest["mean"])
        winners.append(best["params"])
        were_led.append(best["mean"] > lowest["mean"])
    assert any(were_led)
    assert not any("kernel" in params or "pairs" in params for params in winners)
    assert sum("curves" in params for params in winners) <= 2


@pytest.mark.parametrize("seed", range(3))
def test_on_shuffled_labels_it_reports_the_baseline_and_keeps_no_pair(api, seed):
    rows, labels, _ = planted(1500, seed)
    shuffled = np.random.default_rng(seed).permutation(labels)
    sweep = api.sweep(api.upload(as_csv(rows, shuffled))["id"])
    assert "no better than the baseline" in sweep["explanation"]
    assert not winner(sweep).keys() & {"pairs", "kernel"}


def test_it_uses_the_optional_columns_that_help_and_no_others(api):
    random = np.random.default_rng(0)
    days = np.datetime64("2020-01-01") + random.integers(1000, size=(2, 1500))
    is_summer = np.isin(days[0].astype("datetime64[M]").astype(int) % 12, [5, 6, 7])
    x = random.normal(size=1500)
    labels = x + 3 * is_summer + random.logistic(size=1500) > 1
    content = as_csv(zip(x, *days, strict=True), labels, ["x", "sold", "born"])
    sweep = api.sweep(api.upload(content)["id"], folds=3)
    assert winner(sweep)["use"] == ["sold"]
    assert ["born"] in [one["params"].get("use") for one in sweep["candidates"]]


def test_optional_columns_that_each_help_are_used_together(api):
    sweep = api.sweep(api.upload(orders.as_csv(orders.orders(1500)))["id"], folds=3)
    assert len(winner(sweep)["use"]) > 1


def test_it_finds_the_words(api):
    sweep = api.sweep(api.upload(reviews(), text="review")["id"])
    heaviest = {one["feature"] for one in sweep["heaviest_features"][:2]}
    assert heaviest == {"review:not good", "review:not bad"}


def test_every_candidate_keeps_to_the_caller_s_directions(api):
    dataset = api.upload(as_csv(*planted(500)[:2]))["id"]
    sweep = api.sweep(dataset, base={"monotone": {"age": "up"}}, folds=2)
    assert {one["status"] for one in sweep["candidates"]} == {"succeeded"}
    assert all(one["params"]["curves"] for one in sweep["candidates"])
    assert best_run(api, sweep)["params"]["monotone"] == {"age": "up"}
    problem(api.start_sweep(dataset, base={"monotone": {"plan": "up"}}), 422, "no numbers")


def test_wide_rows_get_a_kernel_alone(api):
    features, labels = make_classification(120, 320, random_state=0)
    tried = [one["params"] for one in api.sweep(added(api, features, labels))["candidates"]]
    assert (any("curves" in one for one in tried), any("kernel" in one for one in tried)) == (
        False,
        True,
    )


@pytest.mark.parametrize(("count", "held_out"), [(12_000, 2400), (125_000, 20_000)])
def test_on_many_rows_it_holds_out_one_part_and_trains_on_all(api, count, held_out):
    def drawn(count, seed):
        random = np.random.default_rng(seed)
        x = random.normal(size=(count, 2))
        return x, 2 * np.sin(2 * x[:, 0]) + x[:, 1] + random.logistic(size=count) > 0

    dataset = added(api, *drawn(count, 0))
    sweep = api.sweep(dataset)
    run, (features, labels) = best_run(api, sweep), drawn(30_000, 1)
    assert (sweep["folds"], len(sweep["candidates"][0]["scores"])) == (1, 5)
    assert (run["params"]["validation"]["refit"], run["validation"]["n_rows"]) == (True, held_out)
    first = api.pages(f"/v1/runs/{run['id']}/rows", "rows", row=list(range(30)))
    assert len(first) == 30
    low, high = run["validation"]["accuracy_interval"]
    assert low < np.mean(np.equal(api.predict(run, features.tolist())["labels"], labels)) < high
    assert api.sweep(dataset, base={"curves": False}, folds=2, max_seconds=0.01)["folds"] == 2


def test_a_refit_is_measured_as_a_fraction_is_and_trained_as_a_run_on_all_rows(api):
    dataset = api.upload(as_csv(*planted(500)[:2]))["id"]
    fields = {"algorithm": "logistic", "standardize": True, "tolerance": 1e-12}
    on_all, part = api.train(dataset, **fields), {"fraction": 0.3}
    held_out = api.train(dataset, **fields, validation=part)
    run = api.train(dataset, **fields, validation=part | {"refit": True})
    assert run["classifiers"][0]["weights"] == on_all["classifiers"][0]["weights"]
    assert run["validation"]["log_loss"] == pytest.approx(held_out["validation"]["log_loss"])
    problem(api.start(dataset, validation={"folds": 3, "refit": True}), 422, "refit")


@pytest.mark.parametrize(
    ("other", "base"),
    [
        (lambda row: 1, {}),
        (lambda row: f"a note about order {row}", {}),
        (lambda row: row * 7 % 11, {"curves": False}),
        (lambda row: row * 7 % 11, {"algorithm": "soft_margin"}),
    ],
)
def test_it_tries_a_date_whatever_else_there_is(api, other, base):
    hours = np.random.default_rng(0).integers(9000, size=400)
    rows = zip(map(other, range(400)), np.datetime64("2021-01-01T00:00") + 60 * hours, strict=True)
    dataset = api.upload(as_csv(rows, hours % 24 < 10, ["other", "when"]))["id"]
    assert winner(api.sweep(dataset, base=base, folds=2))["use"] == ["when"]


def test_a_very_rare_label_gets_its_curve_although_all_losses_are_tiny(api):
    random = np.random.default_rng(0)
    x = random.normal(size=(60_000, 1))
    sweep = api.sweep(added(api, x, (abs(x[:, 0]) < 0.01) & (random.random(len(x)) < 0.04)))
    assert max(one["mean"] for one in sweep["candidates"]) < 0.004
    assert winner(sweep)["curves"]
