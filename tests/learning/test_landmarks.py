import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel

from novikoff.learning.landmarks import Landmarks
from tests.learning.cases import RBF, SQUARED
from tests.learning.runs import bits

ROWS = np.random.default_rng(0).normal(size=(60, 3)).round(1) * (np.arange(180) % 4 > 0).reshape(
    60, 3
)


def test_with_every_row_a_landmark_the_features_give_the_kernel():
    features = Landmarks.fit(ROWS, RBF, 60, seed=0).apply(ROWS)
    np.testing.assert_allclose(features @ features.T, rbf_kernel(ROWS, gamma=RBF.gamma), atol=1e-7)


def test_no_more_are_taken_than_the_kernel_s_space_has_dimensions():
    features = Landmarks.fit(ROWS, SQUARED, 50, seed=0).apply(ROWS)
    assert features.shape[1] == 10
    expected = polynomial_kernel(ROWS, degree=2, gamma=1)
    np.testing.assert_allclose(features @ features.T, expected, atol=1e-7)


@pytest.mark.parametrize("kernel", [RBF, SQUARED])
def test_a_row_has_the_same_bits_dense_or_sparse_alone_or_stored(kernel):
    dense, sparse = (Landmarks.fit(rows, kernel, 8, seed=3) for rows in (ROWS, csr_array(ROWS)))
    expected = bits(dense.apply(ROWS))
    assert bits(Landmarks.from_dict(sparse.to_dict()).apply(csr_array(ROWS))) == expected
    assert bits(np.vstack([sparse.apply(row[None]) for row in ROWS])) == expected
    assert bits(Landmarks.fit(ROWS, kernel, 8, seed=4).apply(ROWS)) != expected
