import io

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, make_classification, make_moons
from sklearn.metrics import precision_recall_curve

from novikoff.validation import held_out_answers
from tests.support.client import NO_CAP, WAIT, XOR, bundled, ok, problem
from tests.support.embedded import embedded
from tests.support.models import IRIS, reviews

CANCER = bundled(load_breast_cancer)
MARGIN = {"algorithm": "soft_margin", "standardize": True}
one_database = pytest.mark.one_database


def as_dataset(features, labels, **more):
    return {"features": np.asarray(features).tolist(), "labels": np.asarray(labels).tolist()} | more


def noisy(count=400, **options):
    return make_classification(count, 8, flip_y=0.15, random_state=0, **options)


def trained_rows(api, run):
    return [row["row"] for row in api.pages(f"/v1/runs/{run['id']}/rows", "rows")]


@pytest.mark.parametrize("solver", ["coordinate", "newton"])
def test_a_fraction_is_held_out_of_training_encoding_and_the_bound(api, solver):
    run = api.train(CANCER, **MARGIN, solver=solver, validation={"fraction": 0.2})
    features, labels = load_breast_cancer(return_X_y=True)
    kept = trained_rows(api, run)
    left = np.setdiff1d(np.arange(569), kept)
    figures, alone = (
        run["validation"],
        api.train(as_dataset(features[kept], labels[kept]), **MARGIN, solver=solver),
    )
    assert figures["n_rows"] == len(left) == pytest.approx(114, abs=1)
    assert run["classifiers"][0]["weights"] == alone["classifiers"][0]["weights"]
    said = api.predict(run, features[left].tolist())["labels"]
    assert figures["accuracy"] == (said == labels[left]).mean()
    assert figures["baseline_accuracy"] == labels[left].mean()
    assert api.bound(run)["radius"] == api.bound(alone)["radius"]
    named = {step["row"] for step in api.steps(run, limit=5000, features="x0")}
    assert named <= (set(kept) if solver == "coordinate" else {None})
    assert f"{figures['n_rows']} held-out rows" in run["explanation"]
    assert "95% interval" in run["explanation"]


@one_database
def test_the_seed_picks_the_rows_and_last_takes_the_tail(api):
    dataset = api.add(as_dataset(*noisy(100)))["id"]
    runs = [api.train(dataset, validation={"fraction": 0.3}, seed=seed) for seed in (1, 1, 2)]
    first, again, other = (trained_rows(api, run) for run in runs)
    assert first == again != other
    tail = api.train(dataset, validation={"fraction": 0.3, "split": "last"})
    assert trained_rows(api, tail) == list(range(70))


@one_database
def test_categories_words_and_landmarks_come_from_the_training_rows_alone(api):
    rows = [[n, "old" if n < 30 else "new", f"word{n // 30} w{n}"] for n in range(40)]
    dataset = {"features": rows, "labels": [0, 1] * 20, "feature_names": ["n", "age", "note"]}
    last = {"validation": {"fraction": 0.25, "split": "last"}}
    run = api.train(dataset | {"text": ["note"]}, **last)
    names = api.pages(f"/v1/runs/{run['id']}/features", "features")
    assert {"age=old", "note:word0"} <= set(names)
    assert not {"age=new", "note:word1", "note:w35"} & set(names)
    line = as_dataset(np.arange(40.0)[:, None], [0, 1] * 20)
    curved = api.train(line, kernel={"type": "rbf"}, landmarks=40, max_epochs=2, **last)
    landmarks = ok(api.get(f"/v1/runs/{curved['id']}/export"))["encoding"]["landmarks"]["rows"]
    assert sorted(sum(row["values"]) for row in landmarks) == list(range(30))


def test_folds_in_order_score_each_row_by_a_run_on_the_rows_before_it(server, api):
    features, labels = noisy(120)
    run = api.train(
        as_dataset(features, labels), **MARGIN, validation={"folds": 3, "split": "last"}
    )
    with embedded(server.database_url) as other:
        _, rows, answers = held_out_answers(other.context, run["id"])
    assert rows.tolist() == list(range(30, 120))
    for start in (30, 60, 90):
        earlier = api.train(as_dataset(features[:start], labels[:start]), **MARGIN)
        scores = np.ravel(api.predict(earlier, features[start : start + 30].tolist())["scores"])
        scales = answers.scored[0, start - 30 : start] / scores
        assert scales == pytest.approx(np.full(30, abs(scales[0])))
    right = answers.predicted == labels[30:]
    assert (run["validation"]["n_rows"], run["validation"]["accuracy"]) == (90, right.mean())
    plain = api.train(run["dataset_id"], **MARGIN)
    assert run["classifiers"][0]["weights"] == plain["classifiers"][0]["weights"]


@one_database
def test_identical_rows_and_groups_stay_on_one_side(api):
    features = np.random.default_rng(0).normal(size=(60, 2)).repeat(3, axis=0)
    twins = api.train(as_dataset(features, np.arange(180) // 3 % 2), validation={"fraction": 0.3})
    assert set(np.bincount(np.array(trained_rows(api, twins)) // 3)) == {0, 3}
    lines = ["x,patient,label", *(f"{n},p{n % 12},{n % 2}" for n in range(120))]
    dataset = api.upload("\n".join(lines).encode(), group_column="patient")
    assert (dataset["feature_names"], dataset["has_groups"]) == (["x"], True)
    run = api.train(dataset["id"], validation={"fraction": 0.3}, max_epochs=2)
    assert set(np.bincount(np.array(trained_rows(api, run)) % 12)) == {0, 10}


def test_another_dataset_gives_the_figures_of_an_evaluation_and_cannot_be_deleted(api):
    features, labels = noisy()
    other = api.add(as_dataset(features[290:], labels[290:]))["id"]
    dataset = as_dataset(features[:300], labels[:300])
    given = {"validation": {"dataset_id": other}, "threshold": {"probability": 0.3}}
    run = api.train(dataset, algorithm="logistic", standardize=True, **given)
    evaluation = ok(api.post(f"/v1/runs/{run['id']}/evaluate", json={"dataset_id": other}))
    for name in run["validation"].keys() - {"threshold", "thresholds", "precisions"}:
        assert evaluation[name] == run["validation"][name], name
    scores = np.ravel(api.predict(run, features[290:].tolist())["scores"])
    precision, recall, _ = precision_recall_curve(
        labels[290:] == evaluation["positive_label"], scores
    )
    expected = [precision[recall >= share / 50][-1] for share in range(1, 51)]
    assert run["validation"]["precisions"] == [pytest.approx(expected, abs=1e-4)]
    assert "10 also stand in the training data" in run["explanation"]
    problem(api.delete(f"/v1/datasets/{other}"), 409, run["id"])


@one_database
@pytest.mark.parametrize(
    ("fields", "name", "sign"), [({}, "log_loss", -1), ({"threshold": {"maximize": "f1"}}, "f1", 1)]
)
def test_no_row_of_another_dataset_is_judged_by_what_it_helped_to_fit(api, fields, name, sign):
    features, labels = noisy()
    other = {"dataset_id": api.add(as_dataset(features[290:], labels[290:]))["id"]}
    run = api.train(as_dataset(features[:290], labels[:290]), **MARGIN, validation=other, **fields)
    flattered = ok(api.post(f"/v1/runs/{run['id']}/evaluate", json=other))
    assert 0 < sign * (flattered[name] - run["validation"][name]) < 0.1
    assert flattered["roc_auc"] == run["validation"]["roc_auc"]


@one_database
@pytest.mark.parametrize("more", [{}, {"predictor": "averaged"}, {"algorithm": "dual"}])
def test_patience_keeps_the_best_epoch_of_those_listed(api, more):
    given = {"validation": {"fraction": 0.3}, "patience": 4, "order": "shuffle"} | more
    run = api.train(as_dataset(*noisy()), **given)
    figures = [epoch["validation_accuracy"] for epoch in api.epochs(run)]
    assert run["classifiers"][0]["stop_reason"] == "patience"
    features, labels = (np.delete(one, trained_rows(api, run), axis=0) for one in noisy())
    scores = np.ravel(api.predict(run, features.tolist())["scores"])
    assert ((scores > 0) == labels).mean() == max(figures)
    assert len(figures) == figures.index(max(figures)) + 5
    assert "slightly flattering" in run["explanation"]
    first = api.train(run["dataset_id"], **given, max_epochs=2)
    continued = api.train(run["dataset_id"], continue_from=first["id"], max_epochs=1000)
    assert (continued["validation"], api.epochs(continued)) == (run["validation"], api.epochs(run))
    table = api.get(f"/v1/runs/{run['id']}/epochs", params={"format": "csv"}).text
    assert table.startswith("epoch,updates,weight_norm,validation_accuracy\n")


@one_database
def test_shuffled_labels_on_wide_data_stay_at_the_baseline(api):
    generator, accuracies = np.random.default_rng(0), []
    features = generator.normal(size=(200, 5000)).astype(np.float16)
    for _ in range(4):
        np.savez(file := io.BytesIO(), X=features, y=generator.permutation([0, 1] * 100))
        run = api.train(api.upload(file.getvalue())["id"], **MARGIN, validation={"folds": 5})
        assert run["training_accuracy"] == 1
        assert "no better than the baseline" in run["explanation"]
        accuracies.append(run["validation"]["accuracy"])
    # Three deviations of 800 tosses of a coin.
    assert np.mean(accuracies) == pytest.approx(0.5, abs=0.053)


@one_database
def test_a_column_that_gives_the_label_away_is_named(api, real_file):
    content, given = real_file("Smarket_R.csv"), MARGIN | {"validation": {"folds": 5}}
    assert '"Today" alone' in api.train(api.upload(content)["id"], **given)["explanation"]
    honest = api.train(api.upload(content, drop="Today")["id"], **given)["explanation"]
    assert "no better than the baseline" in honest
    assert "alone" not in honest


@one_database
def test_a_run_with_validation_goes_without_a_slow_verdict_and_still_has_its_bound(api):
    features, labels = make_classification(600, 80, flip_y=0.3, random_state=0)
    run = api.train(as_dataset(features, labels), validation={"fraction": 0.2}, max_epochs=5)
    assert (run["status"], run["separable"]) == ("succeeded", None)
    assert "does not wait" in run["explanation"]
    assert set(api.bound(run)["witness"]["rows"]) <= set(trained_rows(api, run))


@one_database
def test_landmarks_bend_the_boundary_of_a_linear_rule(api):
    dataset = api.add(as_dataset(*make_moons(400, noise=0.1, random_state=0)))["id"]
    straight = api.train(dataset, **MARGIN, validation={"folds": 3})
    curve = {"kernel": {"type": "rbf", "gamma": 2}, "landmarks": 40}
    curved = api.train(dataset, **MARGIN, **curve, validation={"folds": 3})
    assert straight["validation"]["accuracy"] < 0.9 < 0.98 < curved["validation"]["accuracy"]
    (classifier,) = curved["classifiers"]
    assert api.steps(curved, from_step=classifier["updates"])[0]["weights"] == classifier["weights"]
    assert len(api.bound(curved)["separator"]["weights"]) == len(classifier["weights"]) == 40
    assert api.bound(straight)["separable"] is False


@one_database
def test_word_pairs_are_learned_and_judged_out_of_fold(api):
    run = api.train(
        api.upload(reviews(600), text="review")["id"], **MARGIN, cost=10, validation={"folds": 4}
    )
    assert run["validation"]["accuracy"] > 0.9


@one_database
@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"validation": {"folds": 11}}, ['"a" has only 10 rows', "at most 10 folds"]),
        ({"validation": {"folds": 5}, "positive_label": "rare"}, ['"rare" has only 3 rows']),
        ({"validation": {}}, ["exactly one"]),
        ({"validation": {"fraction": 1}}, ["less than 1"]),
        ({"patience": 3}, ["patience and validation"]),
        ({"patience": 3, "validation": {"folds": 2}}, ["fraction"]),
        ({"threshold": {"probability": 0.3}}, ["threshold and validation"]),
        ({"threshold": {"probability": 0.3}, "validation": {"folds": 2}}, ["positive_label"]),
        ({"landmarks": 5}, ["landmarks and kernel"]),
        ({"landmarks": 5, "kernel": {"type": "rbf"}, "algorithm": "dual"}, ["exactly"]),
        ({"algorithm": "soft_margin", "initial_bias": 1}, ["α = 0"]),
    ],
)
def test_what_cannot_work_is_refused_at_once(api, given, words):
    dataset = as_dataset(np.arange(23)[:, None], ["a", "b"] * 10 + ["rare"] * 3)
    problem(api.start(dataset, **given), 422, *words)


@one_database
def test_a_validation_dataset_must_be_another_one_that_fits(api):
    iris, xor = api.add(IRIS)["id"], api.add(XOR)["id"]
    problem(api.start(iris, validation={"dataset_id": iris}), 422, "trains on that dataset")
    problem(
        api.start(iris, validation={"dataset_id": xor}), 422, "validation.dataset_id", "2 features"
    )
    problem(api.start(iris, validation={"dataset_id": "none"}), 404, "dataset")


@one_database
@pytest.mark.parametrize(
    ("dataset", "validation", "words"),
    [
        (IRIS, {"fraction": 0.4, "split": "last"}, "sorted by its label"),
        (IRIS, {"fraction": 0.1, "split": "last"}, "all held-out rows have the label 2"),
        (IRIS, {"folds": 3, "split": "last"}, "sorted by its label"),
        (
            as_dataset([[0], [1]] * 10, [0, 1] * 10),
            {"folds": 5, "copies": "together"},
            "20 rows count as 2",
        ),
    ],
)
def test_a_split_that_could_judge_nothing_fails_and_says_why(api, dataset, validation, words):
    run = api.train(dataset, validation=validation)
    assert run["status"] == "failed"
    assert words in run["error"]


@one_database
def test_a_cancelled_run_is_judged_on_its_held_out_rows_but_not_by_folds(api):
    dataset = api.add(as_dataset(*noisy()))["id"]
    for validation, is_judged in (({"fraction": 0.2}, True), ({"folds": 2}, False)):
        run = api.start(dataset, validation=validation, max_epochs=NO_CAP, order="shuffle").json()
        run = api.cancel(run)
        assert (run["status"], run["validation"] is not None) == ("cancelled", is_judged)
        assert ("probabilities" in api.predict(run, [[0] * 8])) == is_judged


@one_database
def test_a_run_that_goes_on_with_other_rows_needs_a_validation_that_can(api):
    features, labels = noisy()
    first = api.train(as_dataset(features[:200], labels[:200]), validation={"folds": 2})
    more = {"continue_from": first["id"], "max_epochs": 5}
    other = api.add(as_dataset(features[200:], labels[200:]))["id"]
    problem(api.start(other, WAIT, **more), 422, "continue_from and validation")
    assert api.train(other, **more, validation=None)["validation"] is None
    assert (
        api.train(other, **more, validation={"fraction": 0.5, "split": "last"})["validation"][
            "n_rows"
        ]
        == 100
    )


def test_sql_has_the_figures_every_parameter_and_the_evaluations(api, sql):
    given = {"validation": {"folds": 3}, "class_weight": "balanced", "cost": 0.5}
    booleans = CANCER | {"labels": [bool(label) for label in CANCER["labels"]]}
    run = api.train(
        booleans, **MARGIN, **given, positive_label=False, threshold={"min_recall": 0.9}
    )
    figures, objective = run["validation"], run["classifiers"][0]["objective"]
    ((*found, accuracy, low),) = sql(
        "SELECT class_weight, cost, positive_label, validation_folds, validation_n_rows, "
        "validation_accuracy, validation_accuracy_low FROM run_summaries WHERE run_id = :id",
        id=run["id"],
    )
    assert found == ["balanced", 0.5, "false", 3, 569]
    assert [accuracy, low] == pytest.approx([figures["accuracy"], figures["accuracy_interval"][0]])
    (gap,) = sql("SELECT primal, dual FROM classifier_summaries WHERE run_id = :id", id=run["id"])
    assert sql("SELECT solver FROM run_summaries WHERE run_id = :id", id=run["id"]) == [("newton",)]
    assert gap == pytest.approx((objective["primal"], objective["dual"]))
    body = {"dataset_id": run["dataset_id"]}
    made = ok(api.post(f"/v1/runs/{run['id']}/evaluate", json=body))
    (row,) = sql(
        "SELECT roc_auc, log_loss FROM evaluation_summaries WHERE run_id = :id", id=run["id"]
    )
    assert row == pytest.approx((made["roc_auc"], made["log_loss"]))
    with sql.database.read() as session:
        columns = set(session.connection().exec_driver_sql("SELECT * FROM run_summaries").keys())
    assert run["params"].keys() - columns == {"order", "validation"}


def patients(seed, visits=10):
    """Each patient's visits look alike, and share a label that has nothing to do with them."""
    looks, noise = np.random.default_rng(0).normal(size=(20, 30)), np.random.default_rng(seed)
    rows = np.repeat(looks, visits, axis=0) + noise.normal(0, 0.01, (20 * visits, 30))
    names = np.repeat(np.arange(20), visits)
    features = [[*row, f"p{name}"] for row, name in zip(rows.tolist(), names, strict=True)]
    return {"features": features, "labels": (names % 2).tolist(), "group_column": "30"}


@one_database
def test_the_interval_counts_groups_and_not_their_rows(api):
    run = api.train(patients(1), **MARGIN, validation={"folds": 5})
    low, high = run["validation"]["accuracy_interval"]
    assert high - low > 0.35
    assert "counts them as 20 independent rows" in run["explanation"]


@one_database
def test_groups_that_another_dataset_shares_are_said_to_flatter(api):
    run = api.train(patients(1), **MARGIN, validation={"dataset_id": api.add(patients(2, 3))["id"]})
    assert "Of the held-out rows, 60 also stand in the training data" in run["explanation"]


@one_database
def test_rows_that_an_earlier_run_trained_on_are_said_to_flatter(api):
    features, labels = noisy(101)
    first = api.train(as_dataset(features[:100], labels[:100]), max_epochs=3)
    onward = {"continue_from": first["id"]}
    split = api.train(
        as_dataset(features[:100], labels[:100]), **onward, validation={"fraction": 0.3}
    )
    assert "Of the held-out rows, 30 also stand" in split["explanation"]
    old = {"dataset_id": first["dataset_id"]}
    other = api.train(as_dataset(features[90:] + 1, labels[90:]), **onward, validation=old)
    assert "Of the held-out rows, 100 also stand" in other["explanation"]


@one_database
def test_an_epoch_that_patience_kept_is_not_said_to_be_within_tolerance(api):
    run = api.train(as_dataset(*noisy()), **MARGIN, validation={"fraction": 0.3}, patience=1000)
    assert run["classifiers"][0]["stop_reason"] == "tolerance"
    assert "It kept epoch" in run["explanation"]
    assert "within tolerance" not in run["explanation"]


@one_database
def test_a_copy_of_a_rare_label_is_named(api):
    labels = np.arange(1000) < 9
    features = np.column_stack([np.random.default_rng(0).normal(size=1000), labels])
    run = api.train(as_dataset(features, labels), **MARGIN, validation={"folds": 3})
    assert 'Column "x1" alone gives the label away' in run["explanation"]


@one_database
def test_the_last_fraction_of_interleaved_groups_is_the_last_groups(api):
    features = [[row * 0.37 % 1, row % 20] for row in range(200)]
    dataset = {"features": features, "labels": [row // 20 % 2 for row in range(200)]}
    last = {"fraction": 0.2, "split": "last"}
    run = api.train(dataset | {"group_column": "1"}, validation=last, max_epochs=2)
    assert {row % 20 for row in trained_rows(api, run)} == set(range(16))
