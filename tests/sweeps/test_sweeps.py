import numpy as np
import pytest
from sklearn.datasets import make_classification

from novikoff.learning.solvers import SOLVERS
from tests.support.client import NO_CAP, XOR, ok, problem
from tests.support.service import eventually

MARGIN = {"algorithm": "soft_margin", "standardize": True}
ENDLESS = {"order": "shuffle", "max_epochs": NO_CAP}
one_database = pytest.mark.one_database


def added(api, features, labels):
    return api.add({"features": features.tolist(), "labels": labels.tolist()})["id"]


@pytest.fixture
def noisy(api):
    return added(api, *make_classification(200, 6, flip_y=0.2, random_state=0))


def best_run(api, sweep):
    return api.run({"id": sweep["best_run_id"]})


def test_the_best_of_a_grid_becomes_an_ordinary_run_and_the_only_one(api, noisy):
    base = MARGIN | {"solver": "coordinate"}
    sweep = api.sweep(noisy, base=base, grid={"cost": [1e-6, 0.1, 1]}, folds=4, seed=7, name="s")
    means = [one["mean"] for one in sweep["candidates"]]
    assert sweep["status"] == "succeeded"
    assert means == sorted(means, reverse=True)
    assert sweep["progress"]["finished"] == sweep["progress"]["total"] == 3
    run = best_run(api, sweep)
    assert [one["id"] for one in api.pages("/v1/runs", "runs", dataset_id=noisy)] == [run["id"]]
    assert "slightly flattering" in sweep["explanation"]
    assert "probabilities" in api.predict(run, [[0] * 6])
    assert api.steps(run, to_step=1)
    weights = run["classifiers"][0]["weights"]
    assert sweep["heaviest_features"][0]["weight"] == max(weights, key=abs)
    for place, one in enumerate(sweep["candidates"]):
        alone = api.train(noisy, **one["params"], validation={"folds": 4}, seed=7)
        assert (one["mean"], one["deviation"]) == (np.mean(one["scores"]), np.std(one["scores"]))
        assert one["mean"] == pytest.approx(alone["validation"]["accuracy"], abs=0.002)
        if place == 0:
            assert alone["classifiers"] == run["classifiers"]
            # Only the winner's interval allows for the luck of being the best of several.
            ours, theirs = (one["validation"].pop("accuracy_interval") for one in (run, alone))
            assert (ours[0] < theirs[0], ours[1]) == (True, theirs[1])
            assert alone["validation"] == run["validation"]


@one_database
@pytest.mark.parametrize("name", SOLVERS)
def test_a_solver_s_winner_has_the_figures_of_a_run_alone_within_its_gap(api, noisy, name):
    base = {"algorithm": name, "standardize": True, "tolerance": 1e-10}
    sweep = api.sweep(noisy, base=base, grid={"cost": [1e-3, 0.1, 1]}, folds=4, seed=7)
    run, params = best_run(api, sweep), sweep["candidates"][0]["params"]
    alone = api.train(noisy, **params, validation={"folds": 4}, seed=7)
    assert run["classifiers"][0]["weights"] == pytest.approx(alone["classifiers"][0]["weights"])
    for figure in ("accuracy", "roc_auc", "log_loss"):
        assert run["validation"][figure] == pytest.approx(alone["validation"][figure], abs=1e-4)


@one_database
def test_a_metric_that_minds_the_rare_label_brings_class_weights(api):
    rare = added(api, *make_classification(150, 4, weights=[0.9], class_sep=0.6, random_state=0))
    linear = {"kernel": {"type": "linear"}}
    balanced = api.sweep(rare, metric="balanced_accuracy", base=linear, folds=3)
    assert {one["params"].get("class_weight") for one in balanced["candidates"]} == {
        "balanced",
        None,
    }
    by_loss = api.sweep(rare, metric="log_loss", base=linear, folds=3)["candidates"]
    assert not any("class_weight" in one["params"] for one in by_loss)
    assert by_loss[0]["mean"] < by_loss[-1]["mean"]


@one_database
@pytest.mark.parametrize("algorithm", ["perceptron", "dual", "adaline", "batch"])
def test_its_own_candidates_keep_to_the_caller_s_rule(api, noisy, algorithm):
    sweep = api.sweep(noisy, base={"algorithm": algorithm, "max_epochs": 3}, folds=2)
    found = {(one["params"]["algorithm"], one["status"]) for one in sweep["candidates"]}
    assert found == {(algorithm, "succeeded")}


@one_database
def test_a_candidate_that_clashes_or_diverges_fails_alone(api, noisy):
    grid = {"algorithm": ["soft_margin", "adaline"], "learning_rate": [1e6, 0.001]}
    sweep = api.sweep(noisy, grid=grid)
    best, *failed = sweep["candidates"]
    assert (sweep["status"], best["params"]["learning_rate"]) == ("succeeded", 0.001)
    assert [one["status"] for one in failed] == ["failed"] * 3
    assert "no learning rate" in failed[0]["error"]
    assert "overflowed" in failed[2]["error"]
    hopeless = api.sweep(noisy, base={"algorithm": "adaline"}, grid={"learning_rate": [1e6]})
    assert (hopeless["status"], hopeless["best_run_id"]) == ("failed", None)
    assert "overflowed" in hopeless["error"]


@one_database
def test_when_the_time_is_up_the_best_so_far_wins(api, noisy):
    # Each endless candidate takes a fifth of the time at least, on however many cores.
    # The last has too many epochs to be taken up together with the first.
    grid = {"max_epochs": [1, *range(NO_CAP - 5, NO_CAP), 1001]}
    sweep = api.sweep(noisy, base={"order": "shuffle"}, grid=grid, max_seconds=1)
    statuses = {one["params"]["max_epochs"]: one["status"] for one in sweep["candidates"]}
    assert (statuses[1], statuses[1001]) == ("succeeded", "cancelled")
    assert set(statuses.values()) == {"succeeded", "cancelled"}
    assert best_run(api, sweep)["params"]["max_epochs"] == next(iter(statuses))
    left = list(statuses.values()).count("cancelled")
    assert f"time ran out before {left} more" in sweep["explanation"]
    assert api.sweep(noisy, base=ENDLESS, grid={"seed": [1, 2]}, max_seconds=0.2)["best_run_id"]


@one_database
@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"grid": {"seed": list(range(50)), "cost": [1] * 50}}, ["2,500 candidates", "200"]),
        ({"grid": {"seed": list(range(100_000))}}, ["grid.seed", "MAX_SWEEP_CANDIDATES"]),
        ({"grid": {"cost": []}}, ["grid.cost"]),
        ({"grid": {"cost": 1}}, ["grid.cost"]),
        ({"grid": {"cost": [-1]}}, ["greater than 0"]),
        ({"grid": {"kernel": [{"type": "round"}]}}, ["grid.kernel"]),
        ({"grid": {"cost": [1, 2]}}, ["cost and algorithm"]),
        ({"base": {"patience": 2}}, ["base.patience"]),
        ({"base": {"positive_label": "none"}}, ["positive_label"]),
        ({"metric": "speed"}, ["metric"]),
        ({"folds": 3}, ["has only 2 rows"]),
    ],
)
def test_a_request_that_cannot_work_is_refused(api, fields, words):
    problem(api.start_sweep(api.add(XOR)["id"], **fields), 422, *words)


def test_it_is_listed_retried_cancelled_and_deleted_like_any_job(api, noisy):
    fields, key = {"base": {"order": "shuffle"}, "grid": {"max_epochs": [1, NO_CAP]}}, noisy
    response = api.start_sweep(noisy, {"Idempotency-Key": key}, **fields)
    sweep, path = ok(response, 202), response.headers["Location"]
    assert api.start_sweep(noisy, {"Idempotency-Key": key}, **fields).json()["id"] == sweep["id"]
    assert [one["id"] for one in api.pages("/v1/sweeps", "sweeps", dataset_id=noisy)] == [
        sweep["id"]
    ]
    eventually(lambda: ok(api.get(path))["progress"]["finished"])
    problem(api.delete(f"/v1/datasets/{noisy}"), 409, sweep["id"])
    cancelled = ok(api.post(f"{path}/cancel"))
    assert (cancelled["status"], cancelled["best_run_id"]) == ("cancelled", None)
    assert [one["status"] for one in cancelled["candidates"]] == ["succeeded", "cancelled"]
    assert api.delete(path).status_code == 204
    problem(api.get(path), 404)


def test_it_outlives_its_run_and_goes_with_its_dataset(api, noisy):
    sweep = api.sweep(noisy, grid={"max_epochs": [1]})
    path = f"/v1/sweeps/{sweep['id']}"
    assert api.delete(f"/v1/runs/{sweep['best_run_id']}").status_code == 204
    after = ok(api.get(path))
    assert (after["best_run_id"], after["candidates"]) == (None, sweep["candidates"])
    assert api.delete(f"/v1/datasets/{noisy}").status_code == 204
    problem(api.get(path), 404)


@pytest.mark.one_database
def test_on_a_rare_label_the_winner_answers_the_more_probable_one(api):
    random = np.random.default_rng(0)
    features = random.normal(size=(300, 2))
    labels = (features[:, 0] + random.normal(size=300) > 1.8).astype(int)
    dataset = api.add({"features": features.tolist(), "labels": labels.tolist()})
    sweep = api.sweep(dataset["id"], folds=2, base={"landmarks": 10})
    answer = api.predict({"id": sweep["best_run_id"]}, features.tolist())
    assert answer["labels"] == np.argmax(answer["probabilities"], axis=1).tolist()
