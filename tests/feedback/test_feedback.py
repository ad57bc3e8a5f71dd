import numpy as np
import pytest

from tests.feedback.tables import MARGIN, answers, as_dataset, last_rows, table
from tests.support.client import LI_HANG, WAIT, XOR, ok, problem
from tests.support.embedded import embedded
from tests.support.models import SHIRTS, named, point, reviews
from tests.support.service import Process

one_database = pytest.mark.one_database


@one_database
@pytest.mark.parametrize("has_categories", [False, True])
@pytest.mark.parametrize("params", [MARGIN, {"max_epochs": 30}], ids=["soft margin", "plain"])
def test_corrections_and_ordinary_rows_do_as_well_as_training_again(api, has_categories, params):
    base, unseen, pool = (table(3000, seed, has_categories) for seed in range(3))
    run = api.train(as_dataset(base), **params)
    wrong = np.flatnonzero(answers(api, named(api, run), pool[0]) != pool[1])
    for batches in ([wrong[:20]], [wrong[:200]], np.arange(400).reshape(8, 50)):
        name, parts = named(api, run), [(pool[0][rows], pool[1][rows]) for rows in batches]
        learned = [
            api.learned(one) for one in [ok(api.send_feedback(name, *part), 202) for part in parts]
        ]
        again = named(api, api.train(as_dataset(base, *parts), **params))
        ours, theirs = (np.mean(answers(api, one, unseen[0]) == unseen[1]) for one in (name, again))
        assert {one["outcome"] for one in learned} == {"published"}
        assert ours >= max(theirs - 0.01, 0.83)
        if len(batches) == 1:
            assert learned[0]["errors_before"] == len(batches[0])


@one_database
def test_with_a_loose_guard_enough_feedback_follows_a_real_shift(api):
    name, (features, labels) = (
        named(api, api.train(as_dataset(table(500, 0)), **MARGIN)),
        table(3000, 1),
    )
    ok(api.put(f"/v1/models/{name}/guard", json={"max_drop": 1}))
    for rows in np.arange(1500).reshape(3, 500):
        batch = api.teach(name, features[rows], 1 - labels[rows])
    assert "forgets its oldest" in batch["explanation"]
    assert np.mean(answers(api, name, features[1500:]) != labels[1500:]) > 0.83


def test_batches_are_stored_at_once_and_a_bad_one_holds_back_no_other(api):
    features, labels = table(400, 1)
    name = named(api, api.train(as_dataset(table(100, 0)), **MARGIN))
    guard = {"dataset_id": api.add(as_dataset(table(500, 2)))["id"], "max_drop": 0.05}
    assert ok(api.put(f"/v1/models/{name}/guard", json=guard)) == guard | {"metric": "accuracy"}
    parts = [
        (features[:3], labels[:3]),
        (features[9:], 1 - labels[9:]),
        (features[3:9], labels[3:9]),
    ]
    sent = [ok(api.send_feedback(name, *part), 202) for part in parts]
    good, bad, last = map(api.learned, sent)
    assert [(one["outcome"], one["version"]) for one in (good, bad, last)] == [
        ("published", 2),
        ("held", None),
        ("published", 3),
    ]
    assert "worse by more than 0.05" in bad["explanation"]
    assert last_rows(api, last["run_id"], 9) == list(
        zip(features[:9].tolist(), labels[:9], strict=True)
    )
    assert api.pages(f"/v1/models/{name}/feedback", "feedback", outcome="held") == [bad]
    assert (
        ok(api.get(f"/v1/models/{name}"))["cause"],
        bool(api.steps({"id": last["run_id"]})),
    ) == ("feedback", True)
    assert f'novikoff_model_feedback_rows_total{{model="{name}"}} 400' in api.get("/metrics").text


def test_waiting_batches_share_a_version_and_one_can_be_cancelled_or_outdated(
    tmp_path, database_url
):
    with embedded(database_url) as api:
        with Process(tmp_path, database_url, "worker") as worker:
            line, other = api.train(LI_HANG), api.train({"features": [[0], [1]], "labels": [1, -1]})
            worker.stop()
        kept, moved = named(api, line), named(api, line)
        once = {"Idempotency-Key": "batch"}
        sent = [
            ok(api.send_feedback(kept, [[n, n]], [1], None if n != 6 else once), 202)
            for n in (5, 6, 7)
        ]
        assert ok(api.send_feedback(kept, [[6, 6]], [1], once), 202)["id"] == sent[1]["id"]
        assert ok(api.post(f"/v1/feedback/{sent[0]['id']}/cancel"))["status"] == "cancelled"
        outdated = ok(api.send_feedback(moved, [[5, 5]], [1]), 202)
        point(api, moved, other, force=True)
        orphan = ok(api.send_feedback(reused := named(api, line), [[5, 5]], [-1]), 202)
        assert api.delete(f"/v1/models/{reused}").status_code == 204
        point(api, reused, line)
        with Process(tmp_path, database_url, "worker"):
            assert [api.learned(one)["version"] for one in sent] == [None, 2, 2]
            assert "do not fit the model any more" in api.learned(outdated)["error"]
            assert "model was deleted" in api.learned(orphan)["error"]
            assert api.teach(moved, [[2]], [-1])["version"] == 3
        assert last_rows(api, api.learned(sent[2])["run_id"], 3) == [
            ([1, 1], -1),
            ([6, 6], 1),
            ([7, 7], 1),
        ]


@one_database
def test_a_new_category_is_learned_and_a_new_label_refused(api):
    name = named(api, api.train(api.upload(SHIRTS)["id"]))
    rows = [{"colour": "mauve", "size": 1}, {"colour": "RED", "size": None}]
    batch = ok(
        api.post(
            f"/v1/models/{name}/feedback",
            json={"features": rows, "labels": ["YES", "yes"]},
            headers=WAIT,
        )
    )
    assert '"mauve"' in batch["warnings"][0]
    assert last_rows(api, batch["run_id"], 2) == [([1, "mauve"], "yes"), ([None, "red"], "yes")]
    assert ok(api.post(f"/v1/models/{name}/predict", json={"features": rows[:1]}))["labels"] == [
        "yes"
    ]
    problem(api.send_feedback(name, [[1, "red"]], ["maybe"]), 422, '"maybe"', '"no", "yes"')
    problem(api.send_feedback(name, [[1, "red"]], ["no", "no"]), 422, "one label for each row")
    problem(api.send_feedback("nobody", [[1]], [1]), 404)


@one_database
@pytest.mark.parametrize(
    ("content", "options", "params", "row", "label"),
    [
        (
            reviews(),
            {"text": "review"},
            MARGIN | {"validation": {"folds": 2}},
            [3, "a dull film"],
            "neg",
        ),
        (b"1 1:1\n-1 9:1\n", {}, {"algorithm": "adaline"}, {"x3": 50}, -1),
        (
            b"x,w,label\n0,2,a\n1,1,b\n2,1,c\n",
            {"weight_column": "w"},
            {"algorithm": "dual", "kernel": {"type": "rbf"}},
            [5],
            "a",
        ),
    ],
    ids=["text", "sparse", "weights and a kernel"],
)
def test_any_kind_of_run_learns(api, content, options, params, row, label):
    name = named(api, api.train(api.upload(content, **options)["id"], **params))
    batch = api.teach(name, [row], [label])
    assert (batch["error"], batch["outcome"]) == (None, "published")
    assert last_rows(api, batch["run_id"], 1) == [(row, label)]


@one_database
def test_feedback_builds_on_all_the_rows_of_a_continued_run(api):
    first = api.train(as_dataset(table(500, 0)), max_epochs=5)
    features, labels = table(20, 1)
    second, third = (
        api.train(as_dataset((features, labels)), continue_from=first["id"], max_epochs=epochs)
        for epochs in (40, 50)
    )
    name = named(api, second)
    assert api.delete(f"/v1/runs/{first['id']}").status_code == 204
    batch = api.teach(name, features[:1], labels[:1])
    assert len(last_rows(api, batch["run_id"], 1000)) == 521
    problem(api.send_feedback(named(api, third), features[:1], labels[:1]), 409, "has been deleted")


def test_a_guard_refuses_a_worse_switch_unless_forced_and_never_a_rollback(api):
    good, other = api.train(LI_HANG), api.train(XOR | {"feature_names": ["a", "b"]})
    bad, name = api.train(LI_HANG | {"labels": [-1, -1, 1]}), named(api, good)
    path = f"/v1/models/{name}"
    guard = {"dataset_id": api.add(LI_HANG | {"features": [[3, 4], [5, 3], [1, 0]]})["id"]}
    problem(api.put(f"{path}/guard", json=guard | {"metric": "log_loss"}), 422, "validation")
    ok(api.put(f"{path}/guard", json=guard))
    refusal = problem(api.put(path, json={"run_id": bad["id"]}), 409, "accuracy is 0", "force")
    assert (refusal["current"], refusal["new"]) == (1, 0)
    problem(api.put(path, json={"run_id": other["id"]}), 409, "columns")
    problem(api.delete(f"/v1/datasets/{guard['dataset_id']}"), 409, "guards the model")
    assert [point(api, name, bad, force=True)["version"], point(api, name, good)["version"]] == [
        2,
        3,
    ]
    ok(api.post(f"{path}/rollback", json={"version": 2}))
    history = api.pages(f"{path}/history", "versions")
    assert [(one["cause"], one["rollback_to"]) for one in history[:2]] == [
        ("rollback", 2),
        ("switch", None),
    ]
    assert api.delete(f"/v1/runs/{good['id']}").status_code == 204
    problem(
        api.post(f"{path}/rollback"), 409, "version 3 has been deleted", "nothing to roll back to"
    )
    assert api.delete(f"{path}/guard").status_code == 204
    problem(api.get(f"{path}/guard"), 404, "no guard")


@one_database
def test_a_model_s_calls_labels_and_unknown_categories_are_counted(api):
    name = named(api, api.train({"features": [["a"], ["b"]], "labels": ['no "way"', "yes"]}))
    ok(api.post(f"/v1/models/{name}/predict", json={"features": [["a"], ["a"], ["b"]]}))
    tensor = {"name": "features", "shape": [2, 1], "datatype": "BYTES", "data": ["c", "d"]}
    ok(api.post(f"/v2/models/{name}/infer", json={"inputs": [tensor]}))
    lines = api.get("/metrics").text.replace(f'model="{name}"', "").splitlines()
    assert {
        "novikoff_model_calls_total{} 2.0",
        "novikoff_model_duration_seconds_count{} 2.0",
        'novikoff_model_predictions_total{label="no \\"way\\"",} 4.0',
        "novikoff_model_unknown_categories_total{} 2.0",
    } <= set(lines)


@one_database
def test_corrections_that_outnumber_the_first_rows_do_not_turn_the_model_round(api):
    parts, unseen = [table(1000, 0, noise=1.5)], table(2000, 1, noise=1.5)
    name = named(api, api.train(as_dataset(*parts), **MARGIN))
    for seed in range(2, 10):
        features, labels = table(1500, seed, noise=1.5)
        wrong = np.flatnonzero(answers(api, name, features) != labels)[:200]
        parts.append((features[wrong], labels[wrong]))
        api.teach(name, *parts[-1])
    again = named(api, api.train(as_dataset(*parts), **MARGIN))
    ours, theirs = (np.mean(answers(api, one, unseen[0]) == unseen[1]) for one in (name, again))
    assert ours >= max(theirs - 0.01, 0.7)


@one_database
def test_a_file_sorted_by_label_is_forgotten_evenly(api):
    features, labels = table(2000, 0)
    order = np.argsort(labels)
    name = named(api, api.train(as_dataset((features[order], labels[order])), **MARGIN))
    run = api.run({"id": api.teach(name, *table(2000, 1))["run_id"]})
    counts = [one["count"] for one in ok(api.get(f"/v1/datasets/{run['dataset_id']}"))["labels"]]
    assert counts == pytest.approx([1500, 1500], abs=80)


@one_database
@pytest.mark.parametrize(
    ("rows", "params"),
    [
        ({"row_weights": [1000] * 200}, {"cost": 0.001}),
        ({}, {"validation": {"fraction": 0.8, "split": "last"}}),
    ],
    ids=["heavy rows", "the last rows held out"],
)
def test_feedback_counts_as_much_as_the_first_rows(api, rows, params):
    name = named(api, api.train(as_dataset(table(200, 0)) | rows, **MARGIN, **params))
    features, labels = table(800, 1)
    ok(api.put(f"/v1/models/{name}/guard", json={"max_drop": 1}))
    api.teach(name, features, 1 - labels)
    assert np.mean(answers(api, name, features) != labels) > 0.8


@one_database
def test_a_guard_refuses_another_positive_label_and_what_it_cannot_judge(api):
    rows = as_dataset(table(200, 0))
    plain, flipped = (api.train(rows, **MARGIN, positive_label=label) for label in (1, 0))
    measured = api.train(rows, **MARGIN, validation={"folds": 2})
    path = f"/v1/models/{named(api, measured)}"
    trusted = api.add(as_dataset(table(50, 1)))["id"]
    ok(api.put(f"{path}/guard", json={"dataset_id": trusted, "metric": "log_loss"}))
    assert "positive label" in problem(api.put(path, json={"run_id": flipped["id"]}), 409)["detail"]
    ok(api.put(path, json={"run_id": plain["id"], "force": True}))
    refusal = problem(api.put(path, json={"run_id": measured["id"]}), 409)
    assert "current run has no log loss" in refusal["detail"]


@pytest.mark.one_database
def test_a_row_whose_score_overflows_fails_for_that_reason(api):
    name = named(api, api.train(LI_HANG))
    error = api.teach(name, [[1, 1], [1e308, 1e308]], [-1, 1])["error"]
    assert error.startswith("features: the score of row 1 overflows.")
