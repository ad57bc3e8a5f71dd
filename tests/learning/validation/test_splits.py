import numpy as np
import pytest
from scipy.sparse import csr_array

from novikoff.learning.cells import TextCells
from novikoff.learning.params import Validation
from novikoff.learning.validation.grouping import Grouping
from novikoff.learning.validation.identical_rows import identical_rows
from novikoff.learning.validation.splits import deal, stratified_parts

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


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("asked", [{"folds": 4}, {"fraction": 0.25}])
def test_in_order_no_fold_trains_on_its_future_or_on_its_groups(seed, asked):
    generator = np.random.default_rng(seed)
    # Groups last for anything from a moment to the whole table.
    groups = (np.arange(400) + generator.integers(0, 1 + 20 * seed, 400)) // 8
    split = deal(
        Grouping(groups, np.ones(400)), np.arange(400) % 2, Validation(**asked, split="last"), 0
    )
    assert split.n_folds == asked.get("folds", 1)
    for fold in range(split.n_folds):
        trained, held_out = np.flatnonzero(split.trains(fold)), np.flatnonzero(split.folds == fold)
        assert trained.max() < held_out.min()
        assert not set(groups[trained]) & set(groups[held_out])


@pytest.mark.parametrize("n_groups", [2, 3, 4])
def test_few_groups_make_as_many_folds(n_groups):
    grouping = Grouping(np.arange(60) % n_groups * 7, np.ones(60))
    assert deal(grouping, np.arange(60) // 30, Validation(folds=5), 0).n_folds == n_groups


def test_the_pieces_of_a_tally_add_up_to_its_rows():
    weights = np.array([1, 2, 900, 37.5])
    split = deal(
        Grouping(np.arange(4), weights, case_weight=1), np.arange(4) % 2, Validation(folds=5), 0
    )
    assert np.bincount(split.places, split.weights) == pytest.approx(weights)
    assert split.weights[split.places == 2] == pytest.approx(np.full(5, 180), abs=40)
