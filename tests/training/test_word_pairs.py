import numpy as np
import pytest

from tests.support.models import reviews

pytestmark = pytest.mark.one_database


def least_margin(api, run, separator):
    rows = list(api.pages(f"/v1/runs/{run['id']}/rows", "rows"))
    scores = np.array([row["features"] for row in rows]) @ separator["weights"] + separator["bias"]
    return min(scores * [1 if row["label"] == "pos" else -1 for row in rows])


def test_runs_that_weigh_pairs_differently_each_have_the_bound_of_their_own_features(api):
    dataset = api.upload(reviews(60), text="review")["id"]
    plain, lighter = api.train(dataset), api.train(dataset, word_pair_weight=0.5)
    assert api.bound(lighter)["margin"] < 0.9 * api.bound(plain)["margin"]
    for run in (plain, lighter):
        bound = api.bound(run)
        assert least_margin(api, run, bound["separator"]) == pytest.approx(bound["margin"])


def test_each_candidate_of_a_sweep_is_judged_with_its_own_weight_of_pairs(api):
    dataset = api.upload(reviews(300), text="review")["id"]
    fields = {"base": {"algorithm": "soft_margin"}, "grid": {"word_pair_weight": [1e-6, 1]}}
    sweep = api.sweep(dataset, metric="accuracy", **fields)
    means = {one["params"]["word_pair_weight"]: one["mean"] for one in sweep["candidates"]}
    assert means[1e-6] < 0.7 < 0.9 < means[1]
