"""When a run looks for its verdicts, and how its classifiers share one budget."""

import io

import numpy as np
import pytest

from tests.learning.cases import planted
from tests.support.client import WAIT, ok
from tests.support.embedded import embedded_with_worker

pytestmark = pytest.mark.one_database


def random_rows(labels, rows, width):
    features = np.random.default_rng(0).normal(size=(rows, width))
    return {"features": features.tolist(), "labels": [row % labels for row in range(rows)]}


def test_labels_past_the_budget_are_undecided_and_can_be_asked_for(tmp_path, database_url):
    # Rows this wide are searched in a process of their own, so 400 searches cannot fit.
    with embedded_with_worker(tmp_path, database_url, verdict_seconds=1) as api:
        run = api.train(random_rows(labels=400, rows=400, width=128), max_epochs=1)
        undecided = [one for one in run["classifiers"] if one["separable"] is None]
        assert (run["status"], len(undecided) > 200) == ("succeeded", True)
    with embedded_with_worker(tmp_path, database_url, verdict_seconds=3000) as api:
        assert api.bound(run, classifier=undecided[-1]["positive_label"])["separable"] is True


def test_every_one_of_many_small_labels_gets_its_verdict_and_its_bound(api):
    run = api.train(random_rows(labels=300, rows=300, width=2), max_epochs=1)
    verdicts = [one["separable"] for one in run["classifiers"]]
    assert set(verdicts) == {True, False}
    assert [api.bound(run, classifier=n)["separable"] for n in (0, 299)] == verdicts[::299]


def upload(api, rows):
    file = io.BytesIO()
    np.savez(file, X=rows.features, y=rows.signs)
    return api.upload(file.getvalue())["id"]


@pytest.mark.parametrize("flips", [0, 100])
def test_a_first_run_on_rows_of_medium_size_leaves_their_whole_bound(api, flips):
    rows = planted(np.random.default_rng(0), 3000, 80, flips)
    run = api.train(upload(api, rows), max_epochs=2)
    bound, alone = api.bound(run), api.post(f"/v1/datasets/{upload(api, rows)}/bound", headers=WAIT)
    assert (run["separable"], bound["separable"]) == (not flips, not flips)
    for field in ("margin", "separator", "witness", "support_rows"):
        assert bound[field] == ok(alone)[field]
    assert (bound["mistake_bound"] is None) == (not flips)


def test_a_run_that_converges_takes_no_bound_from_the_search_beside_it(api):
    rows = planted(np.random.default_rng(0), 3000, 80)
    rows.features[:, 0] = 10 * rows.signs
    run = api.train(upload(api, rows))
    assert (run["converged"], run["separable"]) == (True, True)
    assert api.get(f"/v1/runs/{run['id']}/bound").status_code == 202


def test_the_search_beside_a_run_keeps_to_the_time_for_verdicts(tmp_path, database_url):
    with embedded_with_worker(tmp_path, database_url, verdict_seconds=0) as api:
        dataset_id = upload(api, planted(np.random.default_rng(0), 3000, 80, flips=100))
        assert api.train(dataset_id, max_epochs=2)["separable"] is None
