"""Runs, sweeps and evaluations on a table that does not fit in memory."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, confusion_matrix, log_loss, roc_auc_score

from novikoff.datasets import Dataset, sample_of
from novikoff.validation import held_out_answers
from tests.support.client import WAIT, ok, problem
from tests.support.embedded import embedded, embedded_with_worker
from tests.support.large import ROWS, SETTINGS, drawn, streamed_rows, uploaded

TABLE, FRESH = drawn(), drawn(6000, seed=1)
HELD_OUT = {"algorithm": "logistic", "validation": {"fraction": 0.2}}
one_database = pytest.mark.one_database


@pytest.fixture(scope="module")
def api(new_database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    with new_database() as url, embedded_with_worker(folder, url, **SETTINGS) as api:
        yield api
        assert "Traceback" not in api.worker.log, api.worker.log


@pytest.fixture(scope="module")
def large(api):
    return uploaded(api, TABLE)


@pytest.fixture(scope="module")
def best(api, large):
    sweep = api.sweep(large)
    assert sweep["status"] == "succeeded", sweep["error"]
    return api.run({"id": sweep["best_run_id"]}, wait=True)


def answers(api, run, frame):
    """Give the labels, and the probabilities of the label 1."""
    labels, chances = [], []
    for start in range(0, len(frame), 6000):
        rows = frame[start : start + 6000].drop(columns="label").to_dict("records")
        answer = api.predict(run, rows)
        labels += answer["labels"]
        chances += [one[answer["probability_labels"].index(1)] for one in answer["probabilities"]]
    return np.array(labels), np.array(chances)


def evaluated(api, run, dataset_id, **more):
    body = {"dataset_id": dataset_id, **more}
    return ok(api.post(f"/v1/runs/{run['id']}/evaluate", json=body, headers=WAIT))


def test_a_logistic_run_has_the_optimum_of_all_rows_with_their_weights(api):
    frame = TABLE.assign(w=np.random.default_rng(2).integers(0, 4, ROWS))
    run = api.train(
        uploaded(api, frame, weight_column="w"), algorithm="logistic", class_weight={"1": 2}
    )
    features, weights = pd.get_dummies(TABLE.drop(columns="label")), frame.w * (1 + frame.label)
    peer = LogisticRegression(solver="newton-cg", tol=1e-10)
    peer.fit(features, frame.label, sample_weight=weights)
    (classifier,) = run["classifiers"]

    assert (run["params"]["solver"], run["converged"]) == ("streaming", True)
    assert streamed_rows(run) == np.count_nonzero(frame.w)
    assert classifier["weights"][:3] == pytest.approx(peer.coef_[0, :3], abs=2e-3)
    labels, _ = answers(api, run, TABLE)
    accuracy = accuracy_score(frame.label, labels, sample_weight=frame.w)
    assert run["training_accuracy"] == pytest.approx(accuracy)
    steps = api.steps(run, include="loss")
    assert steps[-1]["primal"] == classifier["objective"]["primal"]
    assert steps[-1]["training_errors"] is None


def test_a_sweep_trains_on_all_but_the_held_out_rows_and_its_figure_is_true(api, best):
    labels, chances = answers(api, best, FRESH)
    low, high = best["validation"]["accuracy_interval"]

    assert (best["params"]["solver"], best["params"]["curves"]) == ("streaming", True)
    assert streamed_rows(best) == ROWS - best["validation"]["n_rows"]
    assert low < accuracy_score(FRESH.label, labels) < high
    truth = 2 * np.sin(2 * FRESH.a) + FRESH.b + 0.4 * FRESH.shop.map("vwxyz".index)
    assert roc_auc_score(FRESH.label, chances) > roc_auc_score(FRESH.label, truth) - 0.005
    terms = ok(api.get(f"/v1/runs/{best['id']}/terms", headers=WAIT))
    assert (terms["terms"][0]["columns"], terms["is_sample"]) == (["a"], True)


def test_an_evaluation_counts_all_rows_and_ranks_a_sample(api, best):
    frame = drawn(seed=3)
    found = evaluated(api, best, uploaded(api, frame), by="shop")
    labels, chances = answers(api, best, frame)

    assert (found["n_rows"], found["seen_rows"]) == (ROWS, 0)
    assert 1800 < found["sampled_rows"] == sum(one["n_rows"] for one in found["groups"]) < 2200
    assert found["confusion"] == confusion_matrix(frame.label, labels).tolist()
    assert found["accuracy"] == pytest.approx(accuracy_score(frame.label, labels))
    assert found["log_loss"] == pytest.approx(log_loss(frame.label, chances))
    assert found["roc_auc"] == pytest.approx(roc_auc_score(frame.label, chances), abs=0.02)
    assert found["wrong_rows"] == np.flatnonzero(labels != frame.label)[:100].tolist()


@one_database
def test_an_evaluation_finds_the_rows_that_a_streamed_run_has_seen(api, large, best):
    mixed = pd.concat([FRESH[:300], TABLE[10_000:10_200]])
    assert 190 < evaluated(api, best, uploaded(api, mixed))["seen_rows"] <= 200
    own = evaluated(api, best, large)
    assert own["seen_rows"] == own["sampled_rows"] - best["validation"]["n_rows"]


def test_groups_of_a_streamed_run_s_own_table_are_of_its_held_out_rows(api, large, best):
    found = evaluated(api, best, large, by="shop")
    held_out = TABLE.iloc[held_out_answers(api.context, best["id"]).rows]
    is_right = answers(api, best, held_out)[0] == held_out.label

    assert (found["is_held_out"], found["n_rows"], found["seen_rows"]) == (True, len(held_out), 0)
    assert found["wrong_rows"] == held_out.index[~is_right][:100].tolist()
    accuracies = {one["value"]: one["accuracy"] for one in found["groups"]}
    assert accuracies == pytest.approx(is_right.groupby(held_out.shop).mean().to_dict())


@one_database
@pytest.mark.parametrize("kind", ["copies", "groups"])
def test_copies_and_groups_of_held_out_rows_stay_unseen_wherever_they_stand(api, kind):
    customer = np.tile(np.arange(ROWS // 8), 8)
    frame = drawn(ROWS // 8).iloc[customer].reset_index(drop=True)
    options = {}
    if kind == "groups":
        frame, options = frame.assign(c=TABLE.c, who=customer), {"group_column": "who"}
    run = api.train(uploaded(api, frame, **options), **HELD_OUT)
    held_out = held_out_answers(api.context, run["id"]).rows

    assert streamed_rows(run) == ROWS - 8 * len(np.unique(customer[held_out]))


@one_database
def test_in_order_of_time_a_run_sees_no_later_row_and_a_refit_sees_all(api, large):
    validation = {"fraction": 0.25, "split": "last"}
    run = api.train(large, algorithm="logistic", validation=validation)
    first = held_out_answers(api.context, run["id"]).rows[0]
    refit = api.train(large, algorithm="logistic", validation=validation | {"refit": True})

    assert first - 200 < streamed_rows(run) <= first
    assert streamed_rows(refit) == ROWS
    # Its fold has streamed the same rows as the other run.
    assert refit["validation"]["roc_auc"] == pytest.approx(run["validation"]["roc_auc"], abs=1e-4)


@one_database
@pytest.mark.parametrize("validation", [{"folds": 2}, {"fraction": 0.5}])
def test_a_rare_label_is_learned_and_measured_in_its_true_share(api, validation):
    frame, fresh = drawn(shift=-8.3), drawn(seed=4, shift=-8.3)
    frame = frame.sort_values("label", kind="stable", ascending=False)
    frame = pd.concat([frame[:20], frame[20:].sample(frac=1, random_state=0)])
    run = api.train(uploaded(api, frame), algorithm="logistic", validation=validation)
    counts = [one["count"] for one in run["validation"]["per_label"]]

    assert frame.label.sum() < 60
    assert counts[1] / sum(counts) == pytest.approx(frame.label.mean(), rel=0.1)
    assert answers(api, run, fresh)[1].mean() == pytest.approx(frame.label.mean(), rel=0.1)


@one_database
def test_a_wild_cell_outside_the_sample_is_left_out_and_named(api):
    frame = TABLE.copy()
    frame.loc[[5001, 20_003], "b"] = 1e9
    run = api.train(uploaded(api, frame), **HELD_OUT)

    assert "row 5001 in column" in run["warnings"][0]
    assert "row 20003 in column" in run["warnings"][0]
    assert run["classifiers"][0]["weights"][1] > 0.5


@one_database
def test_words_dates_and_three_labels_are_streamed_too(api):
    random = np.random.default_rng(5)
    label, day = random.integers(3, size=ROWS), random.integers(1, 29, size=ROWS)
    word = np.array(["red", "green", "blue"])[label]
    frame = pd.DataFrame(
        {
            "a": TABLE.a,
            "b": TABLE.b,
            "note": [f"{one} n{at % 97}" for at, one in enumerate(word)],
            "when": [f"2026-0{1 + 3 * one}-{its:02}" for one, its in zip(label, day, strict=True)],
            "label": label,
        }
    )
    sweep = api.sweep(uploaded(api, frame, text="note", drop="when"))
    by_words = api.run({"id": sweep["best_run_id"]}, wait=True)
    by_dates = api.train(uploaded(api, frame, drop="note"), use=["when"], **HELD_OUT)

    for run in by_words, by_dates:
        assert (run["status"], run["converged"]) == ("succeeded", True), run["explanation"]
        assert run["training_accuracy"] == 1


@one_database
def test_a_soft_margin_is_streamed_and_does_not_wait_for_a_verdict(api, large):
    run = api.train(large, algorithm="soft_margin")
    (classifier,) = run["classifiers"]
    features = pd.get_dummies(TABLE.drop(columns="label")).to_numpy(float)
    vector = np.append(classifier["weights"], classifier["bias"])
    margins = (2 * TABLE.label - 1) * (features @ vector[:-1] + vector[-1])

    assert (run["converged"], run["separable"]) == (True, None)
    assert classifier["training_errors"] == np.count_nonzero(margins <= 0)
    primal = vector @ vector / 2 + np.maximum(0, 1 - margins).sum()
    assert classifier["objective"]["primal"] == pytest.approx(primal)


@one_database
def test_what_needs_all_rows_in_memory_says_so_at_once(api, large, best):
    words = "needs all rows in memory", "96,000 cells", "NOVIKOFF_MAX_CELLS"
    problem(api.start(large), 422, "perceptron", "logistic", *words)
    problem(api.start(large, algorithm="soft_margin", order="shuffle"), 422, "coordinate", *words)
    problem(api.start_sweep(large, grid={"algorithm": ["perceptron"]}), 422, *words)
    problem(api.post(f"/v1/datasets/{large}/bound"), 422, "A bound", *words)
    problem(api.post(f"/v1/datasets/{large}/audit", json={}), 422, "An audit", *words)
    problem(api.get(f"/v1/runs/{best['id']}/bound"), 422, "streamed")
    problem(api.get(f"/v1/runs/{best['id']}/updates"), 422, "streamed")
    path = f"/v1/runs/{best['id']}/predict"
    problem(api.post(path, json={"dataset_id": large}), 422, "/v1/scorings", *words)


@one_database
def test_a_streamed_run_goes_on_and_can_be_published_and_exported(api, large):
    begun = api.train(large, max_epochs=2, **HELD_OUT)
    run = api.train(large, continue_from=begun["id"], max_epochs=50)

    assert (begun["converged"], run["converged"]) == (False, True)
    assert streamed_rows(run) == streamed_rows(begun)
    elsewhere = api.train(uploaded(api, FRESH), continue_from=run["id"])
    assert elsewhere["status"] == "succeeded", elsewhere["error"]
    assert api.put("/v1/models/large", json={"run_id": run["id"]}).is_success
    assert ok(api.get(f"/v1/runs/{run['id']}/export"))["classifiers"]


def test_a_dataset_keeps_its_sample_when_the_settings_change(api, large, best):
    def numbers(context):
        return sample_of(context, context.database.load(Dataset, large)).sampled.numbers.tolist()

    with embedded(api.worker.database_url, max_cells=90_000, sample_rows=3000) as other:
        assert numbers(other.context) == numbers(api.context)


@one_database
def test_rows_of_weight_0_take_no_room_in_the_sample(api):
    frame = TABLE.assign(w=(np.arange(ROWS) % 80 == 7).astype(int))
    run = api.train(uploaded(api, frame, weight_column="w"), **HELD_OUT)
    assert (streamed_rows(run), run["validation"]["n_rows"]) == (240, 60)


@one_database
def test_a_long_table_that_fits_is_streamed_only_where_nothing_is_lost(api):
    content = TABLE[:14_000].to_csv(index=False).encode()
    long = api.upload(content)["id"]
    asked = [{}, {"solver": "newton"}, {"algorithm": "soft_margin"}]
    runs = [api.train(long, **{"algorithm": "logistic"} | one) for one in asked]

    assert [one["params"]["solver"] for one in runs] == ["streaming", "newton", "newton"]
    streamed, whole = (one["classifiers"][0] for one in runs[:2])
    assert streamed["objective"]["primal"] == pytest.approx(whole["objective"]["primal"], rel=1e-6)
    assert streamed["training_errors"] == pytest.approx(whole["training_errors"], abs=5)


@one_database
def test_a_sample_s_groups_go_by_the_weights_and_ids_as_they_are_stored(api, best):
    frame = drawn(seed=4, shift=-8.3).assign(w=np.arange(ROWS) % 2 + 1, who=np.arange(ROWS))
    rare = uploaded(api, frame, weight_column="w", id_column="who")

    assert [one["value"] for one in evaluated(api, best, rare, by="w")["groups"]] == [1, 2]
    assert len(evaluated(api, best, rare, by="who")["groups"]) == 51
