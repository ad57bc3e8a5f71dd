import numpy as np
import pytest
from scipy.sparse import csr_array

from novikoff.learning.fast.ahead import CACHED_VALUES, ROWS_AHEAD
from novikoff.learning.params import Order, Params
from tests.learning import plain_family
from tests.learning.cases import planted
from tests.learning.runs import bits, train


@pytest.mark.parametrize("algorithm", ["perceptron", "adaline"])
@pytest.mark.parametrize("order", [Order.CYCLIC, Order.SHUFFLE])
def test_enough_sparse_rows_to_look_ahead_take_the_plain_steps(algorithm, order):
    generator = np.random.default_rng(0)
    rows = planted(generator, 4 * ROWS_AHEAD, CACHED_VALUES // (2 * ROWS_AHEAD), flips=3)
    rows.features[generator.random(rows.features.shape) < 0.4] = 0
    rows.features[-1] = 0
    sparse = rows._replace(features=csr_array(rows.features))
    assert sparse.features.nnz > CACHED_VALUES
    params = Params(algorithm, 1e-5, order=order)
    ours = train(sparse, params, 3, pauses=[3, 30, 7])
    last = plain_family.train(rows, params, ours.state.position.epochs).steps[-1]
    assert bits(ours.state.vector[:-1]) == bits(last.weights)
    assert ours.predictor.bias == last.bias
