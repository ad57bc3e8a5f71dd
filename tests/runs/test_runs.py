import numpy as np
import pytest

from tests.learning import plain_loop
from tests.support.client import ENDLESS, LI_HANG, NO_CAP, WAIT, XOR, ok, problem
from tests.support.service import eventually


def test_a_pending_run_answers_202_and_says_where_to_look(api):
    response = api.start(ENDLESS, max_epochs=NO_CAP, name="long")
    run = ok(response, 202)
    assert response.headers["Retry-After"] == "1"
    assert ok(api.get(response.headers["Location"]))["name"] == "long"
    eventually(lambda: api.run(run)["progress"]["updates"])
    running = ok(api.get(response.headers["Location"], headers={"Prefer": "wait=0.2"}))
    assert (running["status"], running["converged"], running["finished_at"]) == (
        "running",
        None,
        None,
    )
    problem(api.post(f"/v1/runs/{run['id']}/predict", json={"features": [[1]]}), 409, "running")
    api.cancel(run)


def test_a_cancelled_run_keeps_its_trace_and_gets_its_verdict(api):
    run = api.start_endless()
    eventually(lambda: api.run(run)["progress"]["updates"])
    cancelled = ok(api.post(f"/v1/runs/{run['id']}/cancel"))
    assert cancelled["status"] == "cancelled"
    cancelled = api.run(run, wait=True)
    (one,) = cancelled["classifiers"]
    assert (one["stop_reason"], cancelled["converged"], cancelled["separable"]) == (
        "cancelled",
        False,
        True,
    )
    assert one["oscillation"]["window_epochs"] == 100
    (last,) = api.steps(run, from_step=one["updates"])
    assert (last["weights"], last["bias"]) == (one["weights"], one["bias"])
    assert api.predict(run, [[1]])["scores"] == [[one["weights"][0] + one["bias"]]]
    api.train(LI_HANG)
    assert api.cancel(run) == cancelled


def test_cancelling_an_ended_run_changes_nothing(api):
    run = api.train(LI_HANG)
    assert api.cancel(run) == run


def test_a_tiny_run_gets_its_turn_while_long_runs_fill_every_slot(api):
    long_runs = [api.start_endless() for _ in range(3)]
    for run in long_runs:
        eventually(lambda run=run: api.run(run)["progress"]["updates"])
    assert api.train(LI_HANG)["converged"]
    assert [api.cancel(run)["status"] for run in long_runs] == ["cancelled"] * 3


def test_deleting_a_running_run_stops_it(api, sql):
    run = api.start_endless()
    eventually(lambda: api.run(run)["progress"]["updates"])
    assert api.delete(f"/v1/runs/{run['id']}").status_code == 204
    api.train(LI_HANG)
    problem(api.get(f"/v1/runs/{run['id']}"), 404)
    assert sql("SELECT 1 FROM trace_chunks WHERE run_id = :id", id=run["id"]) == []


def test_the_cap_on_time_ends_a_run_as_succeeded(api):
    run = api.train(ENDLESS, max_epochs=NO_CAP, max_seconds=0.05)
    assert (run["status"], run["converged"]) == ("succeeded", False)
    assert run["classifiers"][0]["stop_reason"] == "max_seconds"
    assert "raise max_seconds" in run["explanation"]


def test_overflow_fails_the_run_and_leaves_a_readable_trace(api):
    run = api.train({"features": [[1e308], [-1e308]], "labels": [1, -1]})
    assert (run["status"], run["classifiers"][0]["stop_reason"]) == ("failed", "diverged")
    assert "overflow" in run["error"]
    assert "scale" in run["explanation"]
    assert [step["weights"] for step in api.steps(run)] == [[1e308]]
    problem(api.post(f"/v1/runs/{run['id']}/predict", json={"features": [[1]]}), 409, "failed")


@pytest.mark.parametrize(("n", "epochs"), [(40, 700), (1000, 110)], ids=["one chunk", "many"])
def test_the_oscillation_report_describes_the_last_epochs(api, n, epochs):
    random = np.random.default_rng(1)
    features, signs = random.normal(size=(n, 3)).tolist(), random.choice([-1, 1], n).tolist()
    run = api.train({"features": features, "labels": signs}, max_epochs=epochs, learning_rate=0.3)
    expected = plain_loop.train(features, signs, learning_rate=0.3, max_epochs=epochs)
    late = [step for step in expected.steps if step.epoch > epochs - 100]
    per_epoch = np.bincount([step.epoch - (epochs - 99) for step in late])
    per_row = np.bincount([step.row for step in late])
    norms = [np.linalg.norm(step.weights) for step in {step.epoch: step for step in late}.values()]
    (one,) = run["classifiers"]
    assert one["weights"] == list(expected.weights)
    assert one["oscillation"] == {
        "cycle": None,
        "window_epochs": 100,
        "updates_per_epoch": {
            "min": per_epoch.min(),
            "mean": per_epoch.mean(),
            "max": per_epoch.max(),
        },
        "weight_norm": {"min": pytest.approx(min(norms)), "max": pytest.approx(max(norms))},
        "rows": [
            {"row": row, "updates": per_row[row]}
            for row in np.argsort(-per_row, kind="stable")[:20]
        ],
    }


def test_wide_data_gets_its_verdict_too(api):
    random = np.random.default_rng(2)
    dataset = {"features": random.normal(size=(400, 70)).tolist(), "labels": [0, 1] * 200}
    run = api.train(dataset, max_epochs=5)
    assert (run["status"], run["separable"]) == ("succeeded", False)
    assert len(api.bound(run)["witness"]["rows"]) <= 72


@pytest.mark.one_database
def test_positive_label_turns_the_classifier_round(api):
    (one,) = api.train(LI_HANG, positive_label=-1)["classifiers"]
    assert (one["positive_label"], one["weights"], one["bias"]) == (-1, [-1, -1], 3)


def test_runs_are_filtered_and_listed_without_weights(api):
    dataset_id = api.add(XOR)["id"]
    first, second = api.train(dataset_id), api.train(dataset_id)
    converged = api.train(LI_HANG)

    def ids(**query):
        return [run["id"] for run in api.pages("/v1/runs", "runs", **query)]

    assert ids(dataset_id=dataset_id, limit=1) == [second["id"], first["id"]]
    assert ids(dataset_id=dataset_id, converged=False, separable=False, status="succeeded") == ids(
        dataset_id=dataset_id
    )
    assert ids(dataset_id=dataset_id, converged=True) == ids(dataset_id="nothing") == []
    (listed,) = api.pages("/v1/runs", "runs", dataset_id=converged["dataset_id"], separable=True)
    assert "weights" not in listed["classifiers"][0]


def test_a_million_epochs_may_be_written_as_a_float(api):
    assert api.train(LI_HANG, max_epochs=1e7, learning_rate=50)["params"]["max_epochs"] == 10**7


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"learning_rate": 0}, ["learning_rate", "greater than 0"]),
        ({"learning_rate": "1"}, ["learning_rate", "a number"]),
        ({"learning_rate": True}, ["learning_rate", "a number"]),
        ({"learning_rate": 10**400}, ["learning_rate"]),
        ({"max_epochs": 0}, ["max_epochs", "from 1"]),
        ({"max_epochs": 1.5}, ["max_epochs", "whole"]),
        ({"max_epochs": 1e30}, ["max_epochs"]),
        ({"fit_bias": 1}, ["fit_bias", "true or false"]),
        ({"fit_bias": None}, ["fit_bias", "null"]),
        ({"positive_label": True}, ["positive_label", "-1 (1)"]),
        ({"positive_label": [1]}, ["positive_label", "an array"]),
        ({"epochs": 3}, ["epochs", "Unknown", "max_epochs"]),
        ({"dataset_id": "a"}, ["either dataset_id or dataset"]),
    ],
)
def test_a_bad_parameter_is_refused_by_name(api, params, words):
    problem(api.start(LI_HANG, WAIT, **params), 422, *words)


@pytest.mark.one_database
def test_a_rule_lists_its_numeric_parameters_with_their_minimum(api):
    rules = {rule["name"]: rule for rule in ok(api.get("/v1/rules"))["rules"]}
    rate, tolerance = ({"name": name, "minimum": 0} for name in ("learning_rate", "tolerance"))
    assert rules["dual"]["numeric_parameters"] == [rate]
    assert rules["adaline"]["numeric_parameters"] == [rate, tolerance]
