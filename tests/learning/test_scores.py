import math

import numpy as np
import pytest

from novikoff.learning.loss import loss_of
from novikoff.learning.predictor import Predictor
from novikoff.learning.scores import scores
from tests.learning import cases


def score(vector, x):
    return scores(vector, x[None])[0]


def test_products_are_summed_left_to_right_and_the_bias_last():
    assert score(np.array([1.0, 1e16, -1e16, 0.0]), np.ones(3)) == 0
    assert score(np.array([1e16, -1e16, 1.0]), np.ones(2)) == 1


def test_a_product_is_rounded_before_it_is_added():
    # A fused multiply-add would keep the 2**-60 that rounding the square drops.
    near_one = 1 + 2.0**-30
    assert score(np.array([-1.0, near_one, 0.0]), np.array([near_one**2, near_one])) == 0


@pytest.mark.parametrize("scale", [0.0, 5e-324, 2.0**-600, 1.0, 2.0**600, 2.0**1021])
def test_the_norm_leaves_out_the_bias_and_holds_at_any_scale(scale):
    assert Predictor(np.array([3 * scale, -4 * scale, 9.0])).weight_norm == 5 * scale


def test_a_norm_past_the_largest_float_is_infinite():
    assert Predictor(np.array([1.5e308, 1.5e308, 0.0])).weight_norm == math.inf


def test_a_tie_is_a_training_error_but_predicts_the_negative_label():
    loss = loss_of(Predictor(np.zeros(3)), cases.AND)
    assert (loss.training_errors, loss.mispredicted) == (4, 1)
    assert (loss.loss, loss.distance_loss) == (0, None)


def test_rows_of_another_width_are_refused():
    with pytest.raises(ValueError, match="3 features met 2"):
        scores(np.zeros(3), np.zeros((1, 3)))
