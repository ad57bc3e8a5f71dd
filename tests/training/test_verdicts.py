"""A run has one budget for the verdicts of all its classifiers."""

import numpy as np
import pytest

from tests.support.embedded import embedded_with_worker

pytestmark = pytest.mark.one_database


def random_rows(labels, rows, width):
    features = np.random.default_rng(0).normal(size=(rows, width))
    return {"features": features.tolist(), "labels": [row % labels for row in range(rows)]}


def test_labels_past_the_budget_are_undecided_and_can_be_asked_for(tmp_path, database_url):
    # Rows this wide are searched in a process of their own, so 400 searches cannot fit.
    with embedded_with_worker(tmp_path, database_url, verdict_seconds=1) as api:
        run = api.train(random_rows(labels=400, rows=400, width=65), max_epochs=1)
        undecided = [one for one in run["classifiers"] if one["separable"] is None]
        assert (run["status"], len(undecided) > 200) == ("succeeded", True)
    with embedded_with_worker(tmp_path, database_url, verdict_seconds=3000) as api:
        assert api.bound(run, classifier=undecided[-1]["positive_label"])["separable"] is True


def test_every_one_of_many_small_labels_gets_its_verdict_and_its_bound(api):
    run = api.train(random_rows(labels=300, rows=300, width=2), max_epochs=1)
    verdicts = [one["separable"] for one in run["classifiers"]]
    assert set(verdicts) == {True, False}
    assert [api.bound(run, classifier=n)["separable"] for n in (0, 299)] == verdicts[::299]
