import numpy as np
import pytest
from scipy.sparse import csr_array

from novikoff.learning.cells import TextCells
from novikoff.learning.validation.identical_rows import identical_rows
from novikoff.learning.validation.splits import stratified_parts

FIVE = np.full(5, 0.2)


@pytest.mark.parametrize("seed", range(20))
def test_each_fold_has_its_share_of_each_class_to_within_a_row(seed):
    counts = np.random.default_rng(seed).integers(5, 60, 4)
    classes = np.repeat(np.arange(4), counts)
    parts = stratified_parts(np.arange(len(classes)), classes, FIVE, seed)
    found = np.array([np.bincount(classes[parts == fold], minlength=4) for fold in range(5)])
    assert (np.abs(found - counts / 5) < 1).all()


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("shares", [FIVE, np.array([0.8, 0.2])])
def test_groups_stay_whole_and_the_parts_near_their_shares(seed, shares):
    generator = np.random.default_rng(seed)
    groups = np.unique(generator.integers(0, 300, 1500), return_inverse=True)[1]
    classes = (generator.random(1500) < 0.15).astype(int)
    parts = stratified_parts(groups, classes, shares, seed)
    assert len(set(zip(groups, parts, strict=True))) == groups.max() + 1
    for one in (0, 1):
        assert np.bincount(parts[classes == one]) / (classes == one).sum() == pytest.approx(
            shares, abs=0.04
        )


@pytest.mark.parametrize("fraction", [0.01, 0.99])
def test_a_class_of_two_rows_is_on_both_sides_whatever_the_fraction(fraction):
    classes = np.array([0] * 20 + [1, 1])
    parts = stratified_parts(np.arange(22), classes, np.array([1 - fraction, fraction]), 0)
    assert sorted(parts[-2:]) == [0, 1]


def test_rows_are_identical_despite_signed_zeros_gaps_and_spacing():
    cells = np.array([[0.0, np.nan], [-0.0, -np.nan], [0.0, 1.0]])
    assert identical_rows(cells).tolist() == [0, 0, 1]
    assert identical_rows(csr_array([[1.0, 0], [0, 1], [1, 0]])).tolist() == [0, 1, 0]
    texts = TextCells(np.zeros((3, 1)), {0: np.array(["a b", "b a", "A  b "], object)})
    assert identical_rows(texts).tolist() == [0, 1, 0]


def test_rows_that_merely_score_alike_are_not_identical():
    # The second column is lost when it is added to the first, and the last rows overflow.
    cells = np.array([[1e30, 1], [1e30, 2], [1e30, 1], [1.7e308, 1.7e308], [1.7e308, 1.6e308]])
    assert identical_rows(cells).tolist() == [0, 1, 0, 2, 3]
