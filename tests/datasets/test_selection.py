"""A run on some rows equals a run on a dataset of just those, but names the dataset's own rows."""

import numpy as np
import pytest
from sklearn.datasets import load_iris

from novikoff.datasets import Dataset, Selection
from novikoff.evaluations.measuring import Measurement
from novikoff.training.starting import start_run
from tests.support.client import bundled, ok
from tests.support.embedded import embedded

IRIS = bundled(load_iris)
ROWS = [row for row in range(150) if row % 3]
SUBSET = {name: [values[row] for row in ROWS] for name, values in IRIS.items()}
pytestmark = pytest.mark.one_database


@pytest.fixture
def context(server):
    with embedded(server.database_url) as api:
        yield api.context


def renumbered(value, key=None):
    """Turn the subset's row numbers into those of the whole dataset."""
    if isinstance(value, dict):
        return {name: renumbered(inner, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [renumbered(inner, key) for inner in value]
    return ROWS[value] if key in ("row", "rows", "support_rows") and value is not None else value


def on_selection(api, context, selection, **params):
    run_id = start_run(context, api.add(IRIS)["id"], None, params, selection=selection)
    return api.run({"id": run_id}, wait=True)


@pytest.mark.parametrize(
    "params",
    [
        {"standardize": True, "order": "shuffle", "class_weight": "balanced"},
        {"algorithm": "dual"},
        {"algorithm": "adaline", "standardize": True},
    ],
)
def test_training_encoding_and_the_bound_see_only_the_selected_rows(api, context, params):
    params = params | {"positive_label": 1, "max_epochs": 5}
    ours = on_selection(api, context, Selection(np.array(ROWS)), **params)
    alike = api.train(SUBSET, **params)
    assert ours["classifiers"] == renumbered(alike["classifiers"])
    assert ours["training_accuracy"] == alike["training_accuracy"]
    assert api.steps(ours, include="loss") == renumbered(api.steps(alike, include="loss"))
    rows = [api.pages(f"/v1/runs/{run['id']}/rows", "rows", limit=30) for run in (ours, alike)]
    assert rows[0] == renumbered(rows[1])
    for part in ("witness", "radius", "support_rows"):
        assert api.bound(ours)[part] == renumbered(api.bound(alike)[part], part)
    assert str(api.bound(ours)["witness"]["rows"][0]) in ours["explanation"]


def test_the_bound_of_all_rows_is_not_that_of_some(api, context):
    some = on_selection(api, context, Selection(np.arange(100)), positive_label=1)
    every = api.train(some["dataset_id"], positive_label=1, max_epochs=5)
    assert (api.bound(some)["separable"], api.bound(every)["separable"]) == (True, False)


def test_a_weight_on_each_row_multiplies_its_steps(api, context):
    weights = np.where(np.array(IRIS["labels"]) == 1, 3.0, 1.0)
    ours = on_selection(api, context, Selection(weights=weights), positive_label=1, max_epochs=5)
    alike = api.train(IRIS, positive_label=1, max_epochs=5, class_weight={"1": 3})
    assert api.steps(ours) == api.steps(alike)


def test_an_evaluation_sees_only_the_selected_rows(api, context):
    run = api.train(IRIS, max_epochs=3)
    dataset = context.database.load(Dataset, run["dataset_id"])
    measurement = Measurement(context, run["id"], dataset, Selection(np.array(ROWS)))
    measurement.add_batch(counts := measurement.start())
    ours = measurement.figures(counts)
    body = {"dataset_id": api.add(SUBSET)["id"]}
    alike = ok(api.post(f"/v1/runs/{run['id']}/evaluate", json=body))
    assert ours["confusion"] == alike["confusion"]
    assert ours["wrong_rows"] == renumbered(alike["wrong_rows"], "rows") != []
