"""Each iteration of a solver is one step and one epoch, by every way of reading a trace."""

import csv
import json

import numpy as np
import pytest

from tests.learning.solvers.solutions import KINDS, drawn, objective_of
from tests.support.client import WAIT, ok
from tests.support.solving import as_request
from tests.traces.test_materializations import post, stored, traced
from tests.traces.test_parquet import fetch, spread

one_database = pytest.mark.one_database
# Every run has a classifier for this label.
ONE = {"classifier": 1}


@pytest.fixture(scope="module", params=KINDS, ids=str)
def solved(server, request):
    """Give a run and its rows. It is a continued one, so its trace has several chunks."""
    name, n_labels = request.param
    examples = drawn(n_labels=n_labels)
    first = server.api.train(as_request(examples), algorithm=name, tolerance=1e-6, max_epochs=2)
    run = server.api.train(first["dataset_id"], continue_from=first["id"], max_epochs=100)
    assert run["progress"]["epoch"] > 3
    return run, examples


def vectors_by_step(api, run):
    each = (api.steps(run, classifier=one["positive_label"]) for one in run["classifiers"])
    vectors = [[[*step["weights"], step["bias"]] for step in steps] for steps in each]
    return np.moveaxis(vectors, 0, -1)


def test_a_step_has_no_row_and_has_the_objective_of_its_weights(api, solved):
    run, examples = solved
    start, *steps = api.steps(run, from_step=0, **ONE)
    nothing = dict.fromkeys(["row", "label", "score", "primal", "dual"])
    assert start == nothing | {"step": 0, "epoch": 0, "weights": [0] * 6, "bias": 0}
    assert len(steps) == run["progress"]["epoch"]
    for number, (step, vectors) in enumerate(zip(steps, vectors_by_step(api, run), strict=True), 1):
        primal = objective_of(run["params"]["algorithm"], examples, vectors)
        assert (step["step"], step["epoch"]) == (number, number)
        assert (step["row"], step["label"], step["score"]) == (None, None, None)
        assert step["dual"] <= step["primal"] == pytest.approx(primal)


@one_database
def test_filters_and_pages_select_the_same_steps(api, solved):
    run, steps = solved[0], api.steps(solved[0], **ONE)
    assert api.steps(run, limit=1, **ONE) == steps
    assert api.steps(run, from_step=2, every=2, **ONE) == steps[1::2]
    assert api.steps(run, epoch=3, **ONE) == steps[2:3]
    assert api.steps(run, row=0, **ONE) == []


@one_database
def test_the_losses_are_those_of_each_step_s_weights(api, solved):
    run, examples = solved
    steps = api.steps(run, include="loss", **ONE)
    assert steps
    for step, epoch in zip(steps, api.epochs(run, include="loss", **ONE), strict=True):
        scores = examples.features @ step["weights"] + step["bias"]
        errors = np.count_nonzero(np.where(examples.labels == 1, scores, -scores) <= 0)
        assert step["training_errors"] == epoch["training_errors"] == errors


@one_database
def test_an_epoch_is_one_step(api, solved):
    run = solved[0]
    expected = [
        {"updates": 1, "weight_norm": pytest.approx(np.linalg.norm(step["weights"]))}
        | {name: step[name] for name in ("epoch", "primal", "dual")}
        for step in api.steps(run, **ONE)
    ]
    assert api.epochs(run, **ONE) == api.epochs(run, limit=1, **ONE) == expected
    assert api.epochs(run, from_epoch=2, every=2, **ONE) == expected[1::2]


@one_database
@pytest.mark.parametrize("things", ["trace", "epochs"])
def test_every_format_holds_what_the_pages_hold(api, solved, things):
    run, query = solved[0], ONE | ({"from_step": 0} if things == "trace" else {})
    path = f"/v1/runs/{run['id']}/{things}"
    records = api.steps(run, **query) if things == "trace" else api.epochs(run, **query)

    def lines(form):
        return api.get(path, params=query | {"format": form}).text.splitlines()

    assert list(map(json.loads, lines("ndjson"))) == records
    flat = list(map(spread, records)) if things == "trace" else records
    assert fetch(api, run, things, **query).read().to_pylist() == flat
    table = csv.DictReader(lines("csv"))
    assert [{name: float(x) if x else None for name, x in row.items()} for row in table] == flat


@one_database
def test_the_weights_and_the_predictions_at_a_step_are_that_step_s(api, solved):
    run, rows = solved[0], solved[1].features[:5]
    path, steps = f"/v1/runs/{run['id']}/weights", api.steps(run, **ONE)
    assert api.pages(path, "weights", step=0, **ONE) == []
    assert steps
    for step in steps[:5]:
        weights = api.pages(path, "weights", step=step["step"], **ONE)
        assert [one["weight"] for one in weights] == step["weights"]
        answer = api.predict(run, rows.tolist(), step=step["step"], **ONE)
        assert np.ravel(answer["scores"]) == pytest.approx(rows @ step["weights"] + step["bias"])


@one_database
def test_a_row_s_updates_are_the_steps_before_which_it_was_wrong(api, solved):
    run, examples = solved
    signs, steps = np.where(examples.labels == 1, 1, -1), api.steps(run, from_step=0, **ONE)[:-1]
    counts = sum(signs * (examples.features @ one["weights"] + one["bias"]) <= 0 for one in steps)
    path = f"/v1/runs/{run['id']}/updates"
    ok(api.get(path, params=ONE, headers=WAIT))
    found = {one["row"]: one["updates"] for one in api.pages(path, "rows", **ONE)}
    assert found == dict(enumerate(counts))


@one_database
def test_the_theorem_does_not_apply(api, solved):
    assert api.bound(solved[0], **ONE)["applies"] is False


def test_the_steps_are_rows_in_sql(api, sql, solved):
    run = solved[0]
    labels = [one["positive_label"] for one in run["classifiers"]]
    assert stored(sql, run) == [step for one in labels for step in traced(api, run, classifier=one)]
    assert ok(post(api, run, from_step=0))["status"] == "succeeded"
    each = (traced(api, run, classifier=one, from_step=0) for one in labels)
    assert stored(sql, run) == [step for steps in each for step in steps]


@one_database
@pytest.mark.parametrize("name", dict(KINDS))
def test_the_weights_of_a_very_wide_step_come_by_page(api, name):
    run = api.train(api.upload(b"1 1:3 20000:2\n-1 2:1\n")["id"], algorithm=name)
    path, last = f"/v1/runs/{run['id']}/weights", api.steps(run)[-1]
    weights = api.pages(path, "weights", step=last["step"])
    assert (last["weights"], last["bias"]) == (None, run["classifiers"][0]["bias"])
    assert [one["index"] for one in weights] == [0, 1, 19_999]
    assert weights == api.pages(path, "weights")
