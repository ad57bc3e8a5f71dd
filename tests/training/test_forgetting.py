"""A run that continues another on other rows says how much it has lost on the old ones."""

import numpy as np
import pytest

from tests.feedback.tables import as_dataset, inverted, table

pytestmark = pytest.mark.one_database
OLD = table(300, 0, noise=0.2)


def on_old_rows(api, run):
    return np.mean(api.predict(run, OLD[0].tolist())["labels"] == OLD[1])


@pytest.mark.parametrize("count", [20, 300, 2000])
def test_the_loss_is_told_however_many_the_new_rows_are(api, count):
    first = api.train(as_dataset(OLD), max_epochs=5)
    second = api.train(as_dataset(inverted(count, 1)), continue_from=first["id"], max_epochs=50)
    after, before = (np.floor(1000 * on_old_rows(api, one) + 1e-9) / 10 for one in (second, first))
    assert first["warnings"] == []
    assert f"{after}% of them right, where that run got {before}%" in second["warnings"][0]


def test_a_few_rows_that_change_a_poor_run_for_the_better_bring_no_warning(api):
    start = {"initial_weights": [0, 0, 0, 1], "learning_rate": 0.001, "max_epochs": 1}
    first = api.train(as_dataset(OLD), **start)
    few = as_dataset(table(60, 1, noise=0.2))
    second = api.train(few, continue_from=first["id"], max_epochs=500)
    assert on_old_rows(api, second) > on_old_rows(api, first) + 0.1
    assert second["warnings"] == []


def test_what_was_lost_along_a_chain_of_runs_is_told(api):
    first = api.train(as_dataset(OLD), max_epochs=5)
    run = first
    for seed in (1, 2):
        run = api.train(as_dataset(inverted(300, seed, noise=0)), continue_from=run["id"])
    assert first["id"] in run["warnings"][0]
