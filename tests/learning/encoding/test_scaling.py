import numpy as np
import pytest

from novikoff.learning.encoding.scaling import moments
from tests.learning.runs import bits


@pytest.mark.parametrize("shape", [(3, 2), (600_000, 1), (200_001, 3), (9000, 130)])
@pytest.mark.parametrize("order", "CF")
def test_moments_taken_in_pieces_are_numpy_s_to_the_bit(shape, order):
    features = np.random.default_rng(0).normal(3, 7, shape).copy(order)
    centre, scale, _ = moments(features)
    assert (bits(centre), bits(scale)) == (bits(features.mean(axis=0)), bits(features.std(axis=0)))
