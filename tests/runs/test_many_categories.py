"""Tables whose one-hot features would take much room."""

from functools import partial

import numpy as np
import pytest

from tests.exports.test_exports import check_documented_predict
from tests.support.client import WAIT, ok
from tests.support.embedded import embedded, embedded_with_worker
from tests.support.forking import change
from tests.support.service import Process

pytestmark = pytest.mark.one_database

ROWS = [[1_700_000_100, "shop3", 4.0], [1_700_000_900, "never seen", -1.0]]


def upload(api, n_rows, n_shops):
    """Give a separable table with a timestamp, which a search for a verdict has to centre."""
    random = np.random.default_rng(0)
    lines = ["seconds,shop,size,label"]
    for row in range(n_rows):
        shop, late, size = row % n_shops, random.normal(), random.normal()
        score = late + size + shop % 3 - 1
        size += np.sign(score) / 4
        lines.append(f"{1.7e9 + 1000 * late:.2f},shop{shop},{size:.4f},{int(score > 0)}")
    return api.upload("\n".join(lines).encode(), categorical="shop", keep="seconds")["id"]


def centred(api, run):
    features = ok(api.get(f"/v1/runs/{run['id']}/rows?limit=1", headers=WAIT))["features"]
    return [one["name"] for one in features if (one["centre"], one["scale"]) != (0, 1)]


def test_a_separable_table_with_sparse_categories_is_proved_so(api):
    assert api.train(upload(api, 8000, 310), max_epochs=2)["separable"] is True


def test_in_a_large_table_the_soft_margin_standardizes_only_numbers(api):
    dataset_id = upload(api, 17_000, 300)
    plain, soft = (
        api.train(dataset_id, algorithm=name, standardize=True, max_epochs=3)
        for name in ("perceptron", "soft_margin")
    )
    assert len(centred(api, plain)) == 302
    assert centred(api, soft) == ["seconds", "size"]
    assert api.bound(soft)["radius"] < 10 < api.bound(plain)["radius"]
    check_documented_predict(api, soft, ROWS)


def test_past_the_limit_on_cells_every_rule_does(tmp_path, database_url):
    with embedded_with_worker(tmp_path, database_url, max_cells=10_000) as api:
        dataset_id = upload(api, 600, 30)
        run = api.train(dataset_id, standardize=True, validation={"folds": 3})
        assert centred(api, run) == ["seconds", "size"]
        asked = api.post(
            f"/v1/datasets/{dataset_id}/bound", json={"standardize": True}, headers=WAIT
        )
        assert ok(asked)["radius"] == api.bound(run)["radius"]


@pytest.mark.parametrize(
    "params",
    [
        {"predictor": "averaged"},
        {"algorithm": "adaline"},
        {"algorithm": "batch"},
        {"algorithm": "passive_aggressive"},
        {"kernel": {"type": "rbf", "gamma": 1e-6}, "landmarks": 20},
        {"algorithm": "dual", "kernel": {"type": "rbf", "gamma": 1e-6}},
    ],
)
def test_sparse_categories_give_the_run_of_dense_ones(tmp_path, database_url, api, params):
    always_sparse = partial(change, "novikoff.learning.encoding.term._ALWAYS_DENSE_CELLS", 0)
    with (
        embedded(database_url) as other,
        Process(tmp_path, database_url, "worker", prepare=always_sparse),
    ):
        answers = []
        for one in (api, other):
            run = one.train(upload(one, 300, 30), max_epochs=3, validation={"folds": 3}, **params)
            answers.append((run["classifiers"][0]["updates"], one.predict(run, ROWS)))
    assert answers[0] == answers[1]
