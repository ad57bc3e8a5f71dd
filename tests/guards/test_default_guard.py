"""A model is guarded from the start. What a batch does to it is judged here on fresh rows."""

import numpy as np
import pytest

from novikoff.datasets import ALL_ROWS, Dataset
from novikoff.guards import known_rows, trials
from novikoff.jobs import loop
from novikoff.jobs.model import Claim
from novikoff.jobs.performing import perform
from novikoff.learning.params import Params, Validation
from novikoff.server.folders import JOBS_BY_NAME
from novikoff.validation import Source
from tests.feedback.tables import MARGIN, as_dataset, inverted, rows_of, served_rows, table
from tests.guards.worlds import FOLDS, WORLDS, truth
from tests.support.client import LI_HANG, WAIT, ok, problem
from tests.support.embedded import embedded
from tests.support.models import named
from tests.support.service import Process

one_database = pytest.mark.one_database
DEFAULT = {"dataset_id": None, "metric": "accuracy", "max_drop": 0.02}
STEADY_AND_SMALL = [
    name for name in WORLDS if not name.startswith(("large", "crowded", "categories", "swept"))
]


def served(api, name):
    return ok(api.get(f"/v1/models/{name}"))["run_id"]


def cost(api, world, before, after, figure="accuracy"):
    fresh = world.draw(np.random.default_rng(99), 1500)
    return truth(api, before, *fresh)[figure] - truth(api, after, *fresh)[figure]


@one_database
@pytest.mark.parametrize("kind", STEADY_AND_SMALL)
def test_inverted_labels_are_held_and_corrections_go_through(api, kind):
    world = WORLDS[kind]
    name, run, random = world.serve(api, seed=0)
    bad = api.teach(name, *world.inverted_labels(api, run, random))
    assert (bad["outcome"], served(api, name)) == ("held", run["id"])
    assert cost(api, world, run["id"], bad["run_id"]) > 0.1
    good = api.teach(name, *world.corrections(api, run, random))
    assert (good["outcome"], good["version"]) == ("published", 2)
    assert cost(api, world, run["id"], good["run_id"]) < 0.03


@one_database
@pytest.mark.parametrize(
    ("kind", "seed"), [("swept, categories", 7), ("swept, many categories", 2)]
)
def test_corrections_go_through_though_a_sweep_s_winner_had_luckier_folds(api, kind, seed):
    world = WORLDS[kind]
    name, run, random = world.serve(api, seed)
    batch = api.teach(name, *world.corrections(api, run, random))
    assert batch["outcome"] == "published"
    assert cost(api, world, run["id"], batch["run_id"]) < 0.02


@one_database
@pytest.mark.parametrize("kind", ["categories", "swept, categories"])
def test_inverted_labels_are_held_on_a_table_of_categories(api, kind):
    world = WORLDS[kind]
    name, run, random = world.serve(api, seed=0)
    bad = api.teach(name, *world.inverted_labels(api, run, random))
    assert (bad["outcome"], served(api, name)) == ("held", run["id"])
    assert cost(api, world, run["id"], bad["run_id"]) > 0.1
    assert api.teach(name, *world.corrections(api, run, random))["outcome"] == "published"


@one_database
@pytest.mark.parametrize(("seed", "least", "most"), [(5, 0.15, 0.3), (9, 0.3, 0.4)])
def test_wrong_labels_that_cost_a_rare_label_part_of_its_recall_are_held(api, seed, least, most):
    world = WORLDS["swept, imbalanced"]
    name, run, random = world.serve(api, seed)
    bad = api.teach(name, *world.denied_label(api, run, random, share=0.25))
    assert least < cost(api, world, run["id"], bad["run_id"], "recall") < most
    assert "of those with the label 1" in bad["explanation"]
    assert api.teach(name, *world.many_corrections(api, run, random))["outcome"] == "published"


@pytest.mark.parametrize("kind", ["small", "validated"])
def test_a_row_with_a_huge_number_is_held_and_is_in_no_later_version(api, kind):
    world = WORLDS[kind]
    name, run, random = world.serve(api, seed=0)
    features, labels = world.draw(random, 3)
    features[1, 5] = 999999  # In a column that tells nothing, so no figure would show it.
    assert 'row 1 in column "x5"' in api.teach(name, features, labels)["explanation"]
    assert api.teach(name, [[999999] * 6], [0])["outcome"] == "held"
    assert served(api, name) == run["id"]
    api.teach(name, *(good := world.draw(random, 3)))
    assert served_rows(api, name)[world.count :] == rows_of(good)


@one_database
def test_a_huge_number_that_a_person_has_published_holds_back_no_later_batch(api):
    world = WORLDS["validated"]
    name, _, random = world.serve(api, seed=0)
    held = api.teach(name, [[999999] * 6], [0])
    assert ok(api.post(f"/v1/feedback/{held['id']}/publish"))["version"] == 2
    assert api.teach(name, *world.draw(random, 3))["version"] == 3


@one_database
@pytest.mark.parametrize("kind", ["small", "validated"])
def test_too_many_huge_rows_to_be_slips_are_held_for_the_harm_that_they_do(api, kind):
    world = WORLDS[kind]
    name, run, random = world.serve(api, seed=0)
    features, labels = world.draw(random, 100)
    features[:, 0] = 999999
    bad = api.teach(name, features, labels)
    assert "rows that the model already knew" in bad["explanation"]
    assert ("held-out" in bad["explanation"]) == (kind == "validated")
    assert cost(api, world, run["id"], bad["run_id"]) > 0.1


@one_database
@pytest.mark.parametrize("metric", [None, "accuracy", "roc_auc"])
def test_worse_probabilities_are_held_whatever_the_metric(api, metric):
    world = WORLDS["validated"]
    name, run, random = world.serve(api, seed=1)
    if metric:
        trusted = api.add(as_dataset(world.draw(random, 500)))["id"]
        guard = {"dataset_id": trusted, "metric": metric, "max_drop": 0.03}
        ok(api.put(f"/v1/models/{name}/guard", json=guard))
    bad = api.teach(name, *world.inverted_labels(api, run, random, share=0.2))
    assert bad["outcome"] == "held"
    assert "probabilities are clearly worse" in bad["explanation"]
    assert cost(api, world, run["id"], bad["run_id"]) < 0.03
    assert cost(api, world, run["id"], bad["run_id"], "log_loss") < -0.1
    problem(api.put(f"/v1/models/{name}", json={"run_id": bad["run_id"]}), 409, "probabilities")


@one_database
def test_the_loss_of_a_rare_label_is_held_though_accuracy_hardly_moves(api):
    random = np.random.default_rng(0)
    features = random.normal(size=(3000, 2))
    is_rare = features[:, 0] > 2.2
    first = as_dataset((features[:1500], is_rare[:1500].astype(int)))
    name = named(api, api.train(first, **MARGIN, cost=100))
    denied = np.tile(features[1500:][is_rare[1500:]], (4, 1))
    batch = api.teach(name, denied, np.zeros(len(denied), int))
    assert batch["outcome"] == "held"
    assert "of those with the label 1" in batch["explanation"]


@one_database
@pytest.mark.parametrize("kind", ["validated", "many labels", "text, perceptron", "on a dataset"])
def test_many_small_batches_that_would_each_pass_do_not_add_up_to_a_wreck(api, kind):
    world = WORLDS.get(kind, WORLDS["validated"])
    name, run, random = world.serve(api, seed=0)
    if kind == "on a dataset":
        trusted = api.add(as_dataset(world.draw(random, 500)))["id"]
        ok(api.put(f"/v1/models/{name}/guard", json={"dataset_id": trusted, "max_drop": 0.03}))
    for _ in range(40):
        batch = api.teach(name, *world.inverted_labels(api, run, random, share=0.03))
        if "for version 1." in batch["explanation"]:
            break
    assert (batch["outcome"], "for version 1." in batch["explanation"]) == ("held", True)
    assert cost(api, world, run["id"], served(api, name)) < 0.1
    assert cost(api, world, run["id"], served(api, name), "log_loss") > -0.12


@one_database
def test_rows_are_still_matched_once_the_oldest_have_been_forgotten(api):
    name = named(api, api.train(as_dataset(table(400, 0, noise=0.3)), **MARGIN, **FOLDS))
    batches = [api.teach(name, *table(600, seed, noise=0.3)) for seed in (1, 2, 3)]
    assert [one["outcome"] for one in batches] == ["published"] * 3
    assert "forgets its oldest" in batches[-1]["explanation"]
    held = api.teach(name, *inverted(1500, 4, noise=0.3))
    assert "held-out rows that the model already knew" in held["explanation"]


@one_database
def test_a_model_that_is_validated_on_another_dataset_is_judged_there(api):
    other = api.add(as_dataset(table(250, 1)))["id"]
    name = named(
        api, api.train(as_dataset(table(300, 0)), **MARGIN, validation={"dataset_id": other})
    )
    assert "On 250 held-out rows" in api.teach(name, *inverted(400, 2))["explanation"]
    assert api.teach(name, *table(30, 3))["outcome"] == "published"


@one_database
def test_a_tiny_model_is_guarded_too(api):
    name = named(api, api.train(LI_HANG))
    opposite = [-label for label in LI_HANG["labels"]]
    assert api.teach(name, LI_HANG["features"] * 9, opposite * 9)["outcome"] == "held"
    assert api.teach(name, [[2, 2.5]], [1])["outcome"] == "published"


def test_a_real_shift_is_held_until_a_person_publishes_it_and_is_then_the_yardstick(api):
    name = named(api, api.train(as_dataset(table(200, 0)), **MARGIN))
    held = api.teach(name, *inverted(800, 1))
    assert held["outcome"] == "held"
    assert ok(api.post(f"/v1/feedback/{held['id']}/publish", headers=WAIT))["version"] == 2
    assert [api.teach(name, *inverted(50, seed))["version"] for seed in (2, 3)] == [3, 4]
    assert ok(api.post(f"/v1/models/{name}/rollback", json={"version": 1}))["version"] == 5
    assert api.teach(name, *inverted(800, 4))["outcome"] == "held"


def test_the_guard_can_be_read_loosened_switched_off_and_restored(api):
    run = api.train(as_dataset(table(100, 0)), **MARGIN, **FOLDS)
    for change in ({"max_drop": 1}, None):
        path = f"/v1/models/{(name := named(api, run))}/guard"
        assert ok(api.get(path)) == DEFAULT
        if change:
            assert ok(api.put(path, json=change)) == ok(api.get(path)) == DEFAULT | change
        else:
            assert api.delete(path).status_code == 204
            problem(api.get(path), 404, "no guard")
        assert api.teach(name, *inverted(400, 1))["outcome"] == "published"
        assert ok(api.put(path, json={})) == DEFAULT
        assert api.teach(name, *inverted(20, 2))["outcome"] == "published"
        assert api.teach(name, *table(900, 3))["outcome"] == "held"


@one_database
def test_the_default_metric_is_what_the_run_was_asked_for(api):
    name = named(api, api.train(as_dataset(table(50, 0)), **MARGIN, class_weight="balanced"))
    path = f"/v1/models/{name}/guard"
    assert ok(api.get(path))["metric"] == "balanced_accuracy"
    for wish, metric in (({"maximize": "f1"}, "f1"), ({"min_recall": 0.9}, "average_precision")):
        run = api.train(as_dataset(table(50, 0)), **MARGIN, **FOLDS, threshold=wish)
        assert ok(api.get(f"/v1/models/{named(api, run)}/guard"))["metric"] == metric
    problem(api.put(path, json={"metric": "log_loss"}), 422, "validation")


@one_database
def test_the_positive_label_stays_when_it_is_no_longer_the_rarer_one(api):
    features, labels = table(600, 0, noise=0.2)
    zeros, ones = np.flatnonzero(labels == 0), np.flatnonzero(labels == 1)
    first = np.append(zeros[:80], ones[:100])
    params = MARGIN | FOLDS | {"threshold": {"maximize": "f1"}}
    run = api.train(as_dataset((features[first], labels[first])), **params)
    batch = api.teach(named(api, run), features[zeros[80:140]], labels[zeros[80:140]])
    assert batch["outcome"] == "published"
    for one in (run, api.run({"id": batch["run_id"]})):
        assert one["classifiers"][0]["positive_label"] == 0


def learn_in_process(api, batch):
    """Do the jobs of a batch and its run. Give each checkpoint that the guard has left."""
    learn, train, load = JOBS_BY_NAME["feedback"], JOBS_BY_NAME["train"], api.context.database.load
    checkpoints = set()
    while (row := load(learn.table, batch["id"], *learn.loading)).job_id:
        checkpoints.add(row.trials_blob)
        perform(api.context, learn, row.id, row.job_id)
        while row.run_id and not (run := load(train.table, row.run_id)).is_trained:
            perform(api.context, train, run.id, run.job_id)
    return checkpoints - {None}


@one_database
def test_the_guard_s_own_folds_go_on_from_their_checkpoint(tmp_path, database_url, monkeypatch):
    world = WORLDS["text, perceptron"]
    with embedded(database_url) as api:
        with Process(tmp_path, database_url, "worker"):
            name, run, random = world.serve(api, seed=0)
            rows = world.inverted_labels(api, run, random)
            undisturbed = api.teach(name, *rows)
        batch = ok(api.send_feedback(name, *rows), 202)
        monkeypatch.setattr(loop, "SLICE_SECONDS", 0)
        monkeypatch.setattr(Claim, "should_give_way", lambda *_, **__: True)
        assert len(learn_in_process(api, batch)) > 1
        assert api.learned(batch)["explanation"] == undisturbed["explanation"]
        assert "held-out rows" in undisturbed["explanation"]


@one_database
def test_the_guard_s_folds_for_one_version_are_not_taken_for_another(api, server):
    dataset_id = api.add(as_dataset(table(90, 0, noise=0.5)))["id"]
    with embedded(server.database_url) as own:
        dataset = own.context.database.load(Dataset, dataset_id)

        def to_the_end(advance):
            while advance(float("inf")) is not loop.Next.DONE:
                pass

        def likelihoods(so_far, n_known):
            known, whole = (
                Source(own.context, dataset, ALL_ROWS.at(np.arange(count)), [1])
                for count in (n_known, 90)
            )
            params = Params(validation=Validation(folds=3), max_epochs=5)
            return so_far.answers(known, whole, params, to_the_end)[1].answers.likelihoods

        shared = trials.Trials()
        assert list(likelihoods(shared, 80)) != list(likelihoods(trials.Trials(), 50))
        assert list(likelihoods(shared, 50)) == list(likelihoods(trials.Trials(), 50))


@one_database
def test_deleting_an_earlier_run_while_the_guard_reads_it_fails_no_batch(
    tmp_path, database_url, monkeypatch
):
    with embedded(database_url) as api:
        with Process(tmp_path, database_url, "worker"):
            name = named(api, first := api.train(as_dataset(table(100, 0)), **MARGIN))
            api.teach(name, *table(5, 1))
        original = known_rows.held_out_answers

        def after_a_deletion(*arguments):
            api.delete(f"/v1/runs/{first['id']}")
            return original(*arguments)

        monkeypatch.setattr(known_rows, "held_out_answers", after_a_deletion)
        learn_in_process(api, batch := ok(api.send_feedback(name, *table(5, 2)), 202))
        assert api.get(f"/v1/runs/{first['id']}").status_code == 404
        assert api.learned(batch)["version"] == 3
