"""A model with curves, a pair and `monotone`, from serving it to teaching it."""

import numpy as np
import pytest
from sklearn.metrics import log_loss

from novikoff.datasets import Dataset
from novikoff.errors import percent
from novikoff.evaluations import answers_of
from novikoff.learning.tables.tables import TableRows
from novikoff.runs import WITH_EVERYTHING, Run
from novikoff.training.forgetting import forgetting_warnings
from tests.support.client import ok, problem
from tests.support.curved import CURVED_RUNS, curved_run
from tests.support.embedded import embedded
from tests.support.models import named, point
from tests.support.planted import CURVES, as_csv, planted

SHAPED = CURVES | {"pairs": 2, "monotone": {"income": "down"}}
ROWS, LABELS, _ = planted(1200)
FRESH, FRESH_LABELS, _ = planted(400, seed=1)


def inverted(labels):
    return ["no" if label == "yes" else "yes" for label in labels]


@pytest.fixture
def dataset(api):
    return api.upload(as_csv(ROWS, LABELS))["id"]


@pytest.fixture
def run(api, dataset):
    return api.train(dataset, **SHAPED)


def test_v2_answers_as_predict_does(api, run):
    rows = [*FRESH[:20], [30, 1e9, "gold", 0, 0, 0], [30, 1, None, 0, 0, 0]]
    data = [[None if cell is None else str(cell) for cell in row] for row in rows]
    tensor = {"name": "features", "shape": [len(rows), 6], "datatype": "BYTES", "data": data}
    answer = ok(api.post(f"/v2/models/{named(api, run)}/infer", json={"inputs": [tensor]}))
    expected = api.predict(run, rows)
    assert {one["name"]: one["data"] for one in answer["outputs"]} == {
        name: np.ravel(expected[name]).tolist() for name in ("labels", "scores", "probabilities")
    }


def test_an_evaluation_has_the_figures_of_its_predictions(api, run):
    rows = [[*row[:2], "gold" if at % 9 == 0 else row[2], *row[3:]] for at, row in enumerate(FRESH)]
    names = ["noise", "b", "a", "plan", "income", "age"]
    test = api.upload(as_csv([row[::-1] for row in rows], FRESH_LABELS, names))["id"]
    found = ok(api.post(f"/v1/runs/{run['id']}/evaluate", json={"dataset_id": test}))
    expected = api.predict(run, rows)
    assert found["accuracy"] == np.equal(expected["labels"], FRESH_LABELS).mean() > 0.7
    assert found["log_loss"] == pytest.approx(log_loss(FRESH_LABELS, expected["probabilities"]))


@pytest.mark.one_database
@pytest.mark.parametrize("rule", ["logistic", "perceptron", "dual"])
def test_measuring_spells_out_no_features(server, api, dataset, monkeypatch, rule):
    first = api.train(dataset, algorithm=rule, curves=True, pairs=1, max_epochs=5)
    right = np.equal(api.predict(first, ROWS)["labels"], LABELS)
    monkeypatch.delattr(TableRows, "spelled_out")
    with embedded(server.database_url) as own:
        stored = own.context.database.load(Dataset, dataset)
        assert answers_of(own.context, first["id"], stored).is_right.tolist() == right.tolist()
        if rule != "dual":
            wrong = api.upload(as_csv(FRESH, inverted(FRESH_LABELS)))["id"]
            later = api.train(wrong, continue_from=first["id"])
            stored = own.context.database.load(Run, later["id"], *WITH_EVERYTHING)
            (warning,) = forgetting_warnings(own.context, stored)
            assert f"where that run got {percent(right.mean())}" in warning


def test_a_guard_lets_curves_replace_a_plain_run_and_not_the_reverse(api, dataset, run):
    plain = api.train(dataset, algorithm="logistic", standardize=True)
    name, trusted = named(api, plain), api.upload(as_csv(FRESH, FRESH_LABELS))["id"]
    ok(api.put(f"/v1/models/{name}/guard", json={"dataset_id": trusted, "metric": "log_loss"}))
    assert point(api, name, run)["version"] == 2
    problem(api.put(f"/v1/models/{name}", json={"run_id": plain["id"]}), 409, "log")


@pytest.mark.parametrize("validation", [None, {"fraction": 0.3}])
def test_the_next_version_keeps_its_shapes_and_learns_a_new_category(api, dataset, validation):
    name = named(api, api.train(dataset, **SHAPED, validation=validation))
    gold = [[*row[:2], "gold", *row[3:]] for row in FRESH[:40]]
    batch = api.teach(name, gold + FRESH[40:], ["yes"] * 40 + FRESH_LABELS[40:])
    assert batch["outcome"] == "published", batch["explanation"]
    assert '"gold"' in batch["warnings"][0]
    later = api.run({"id": batch["run_id"]})
    assert {key: later["params"][key] for key in SHAPED} == SHAPED
    tables = ok(api.get(f"/v1/runs/{later['id']}/export"))["tables"]
    assert ["a", "b"] in [[axis["name"] for axis in one["axes"]] for one in tables]

    def scores(rows):
        answer = ok(api.post(f"/v1/models/{name}/predict", json={"features": rows}))
        return np.ravel(answer["scores"])

    along = scores([[40, income, "gold", 0, 0, 0] for income in np.geomspace(1, 1e7, 200)])
    assert np.diff(along).max() <= 0 < along[0] - along[-1]
    new, unseen = scores([[40, 3e4, plan, 0, 0, 0] for plan in ("gold", "iron")])
    assert new > unseen + 1


def test_a_batch_that_contradicts_it_is_held_until_it_is_published(api, run):
    name = named(api, run)
    batch = api.teach(name, ROWS, inverted(LABELS))
    assert batch["outcome"] == "held"
    assert "already knew" in batch["explanation"]
    published = api.learned(api.post(f"/v1/feedback/{batch['id']}/publish").json())
    assert (published["outcome"], published["version"]) == ("published", 2)


@pytest.mark.one_database
@pytest.mark.parametrize("kind", CURVED_RUNS)
def test_every_kind_of_run_with_curves_learns_feedback(api, kind):
    run, rows = curved_run(api, kind)
    labels = [label or run["labels"][0] for label in api.predict(run, rows[:3])["labels"]]
    batch = api.teach(named(api, run), rows[:3], labels)
    assert batch["outcome"] == "published", batch
    later = api.run({"id": batch["run_id"]})["params"]
    for key in ("curves", "pairs", "monotone", "landmarks"):
        assert later[key] == run["params"][key]
