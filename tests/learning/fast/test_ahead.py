import numpy as np
import pytest
from scipy.sparse import csr_array

from novikoff.learning.fast.ahead import CACHED_WEIGHTS, ROWS_AHEAD
from novikoff.learning.recipe import Algorithm, Order, Recipe
from tests.learning import plain_family
from tests.learning.cases import planted
from tests.learning.runs import bits, train


@pytest.mark.parametrize("algorithm", [Algorithm.PERCEPTRON, Algorithm.ADALINE])
@pytest.mark.parametrize("order", [Order.CYCLIC, Order.SHUFFLE])
def test_rows_wide_enough_to_look_ahead_take_the_plain_steps(algorithm, order):
    generator = np.random.default_rng(0)
    rows = planted(generator, 4 * ROWS_AHEAD, 6, flips=3)
    rows.features[generator.random(rows.features.shape) < 0.4] = 0
    rows.features[-1] = 0
    narrow, spread = csr_array(rows.features), CACHED_WEIGHTS // 5
    parts = narrow.data, narrow.indices * spread, narrow.indptr
    wide = rows._replace(features=csr_array(parts, (len(rows.signs), CACHED_WEIGHTS + 1)))
    recipe = Recipe(algorithm, 0.1, order=order)
    ours = train(wide, recipe, 5, pauses=[3, 30, 7])
    last = plain_family.train(rows, recipe, ours.state.position.epochs).steps[-1]
    assert bits(ours.state.vector[:-1:spread]) == bits(last.weights)
    assert ours.predictor.bias == last.bias
