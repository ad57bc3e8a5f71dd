import numpy as np
import pytest

from novikoff.learning.duality import duality_of
from novikoff.learning.loop.checkpoint import Stop
from novikoff.learning.params import Order, Params
from tests.learning.cases import planted
from tests.learning.runs import sparse, train


def gap(run):
    found = duality_of(run.predictor, run.state.alphas, run.rows, run.params.cost, True)
    return (found["primal"] - found["dual"]) / found["primal"]


@pytest.mark.parametrize("form", [sparse, lambda rows: rows])
@pytest.mark.parametrize("tolerance", [0.3, 0.03, 0.001])
@pytest.mark.parametrize("cost", [0.01, 0.3])
def test_a_soft_margin_stops_on_the_first_epoch_whose_true_gap_is_small(form, tolerance, cost):
    rows = form(planted(np.random.default_rng(0), 301, 10, flips=15))
    params = Params("soft_margin", cost=cost, tolerance=tolerance, order=Order.SHUFFLE)
    run = train(rows, params)
    assert (run.stop, gap(run) <= tolerance) == (Stop.TOLERANCE, True)
    assert all(
        gap(train(rows, params, cap)) > tolerance for cap in range(1, run.state.position.epochs)
    )
