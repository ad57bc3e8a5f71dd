"""What is said of the weights of runs with curves, whose single steps tell a reader nothing."""

import numpy as np
import pytest

from tests.support.client import ok
from tests.support.planted import CURVES, as_csv, planted

pytestmark = pytest.mark.one_database


def test_a_sweep_s_heaviest_features_are_whole_curves_and_pairs(api):
    table = api.upload(as_csv(*planted(4000)[:2]))["id"]
    sweep = api.sweep(table, base=CURVES, grid={"pairs": [2]}, folds=2)
    weights = {one["feature"]: one["weight"] for one in sweep["heaviest_features"]}
    assert set(list(weights)[:5]) == {"age", "a × b", "income", "plan=basic", "plan=pro"}
    assert weights["plan=basic"] > 0 > weights["income"]
    terms = ok(api.get(f"/v1/runs/{sweep['best_run_id']}/terms"))["terms"]
    terms = [term for term in terms[:4] if term["kind"] != "categories"]
    assert len(terms) == 3
    for term in terms:
        sizes, counts = ([p[key] for p in term["points"]] for key in ("contribution", "n_rows"))
        deviation = np.sqrt(np.cov(sizes, fweights=counts))
        assert abs(weights[" × ".join(term["columns"])]) == pytest.approx(deviation, rel=0.05)


def test_weights_are_compared_only_where_the_curves_have_the_same_knots_and_scales(api):
    first, second = (api.upload(as_csv(*planted(300, seed)[:2]))["id"] for seed in (0, 1))
    run = api.train(first, **CURVES)

    def compared(other):
        return ok(api.get(f"/v1/runs/{run['id']}/compare", params={"with": other["id"]}))

    alike = compared(api.train(first, **CURVES, cost=5))
    assert (bool(alike["weights"]), alike["warnings"]) == (True, [])
    for other in (api.train(second, **CURVES), api.train(first, algorithm="logistic")):
        found = compared(other)
        assert (found["weights"], "knots" in found["warnings"][-1]) == ([], True)
