import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.linear_model import SGDClassifier

from novikoff.learning.arrays import Rows
from novikoff.learning.params import Params
from tests.learning import cases
from tests.learning.runs import bits, train


@pytest.mark.parametrize("loader", [load_breast_cancer, load_digits])
@pytest.mark.parametrize("cost", [1e-7, 1e-3, 1.0])
@pytest.mark.parametrize("weight", [1.0, 1.5])
def test_without_a_bias_it_is_scikit_learns_pa1(loader, cost, weight):
    features, labels = loader(return_X_y=True)
    signs = np.where(labels == 1, 1.0, -1.0)
    rows = Rows(features, signs, np.where(signs > 0, weight, 1.0))
    ours = train(rows, Params("passive_aggressive", cost=cost, fit_bias=False), 10)
    peer = SGDClassifier(
        penalty=None,
        learning_rate="pa1",
        eta0=cost,
        fit_intercept=False,
        class_weight={1: weight},
        shuffle=False,
        max_iter=10,
        tol=None,
    ).fit(features, signs)
    np.testing.assert_allclose(ours.predictor.weights, peer.coef_[0], rtol=1e-12)


def test_the_bias_is_a_constant_feature():
    rows = cases.planted(np.random.default_rng(0), 40, 3, flips=4)
    padded = rows._replace(features=np.column_stack([rows.features, np.ones(40)]))
    ours = train(rows, Params("passive_aggressive"), 10)
    alike = train(padded, Params("passive_aggressive", fit_bias=False), 10)
    assert bits(ours.predictor.vector) == bits(alike.predictor.weights)


@pytest.mark.parametrize(("cost", "size"), [(1.0, 1 / 26), (0.01, 0.01)])
def test_a_step_gives_its_row_a_margin_of_one_unless_that_costs_too_much(cost, size):
    first = train(cases.rows_of([[3, 4]], "+"), Params("passive_aggressive", cost=cost)).trace()[0]
    assert (first.weights, first.bias) == ([3 * size, 4 * size], size)
