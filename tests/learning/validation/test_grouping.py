import numpy as np
import pytest
from scipy.sparse import csr_array

from novikoff.learning.cells import TextCells
from novikoff.learning.params import Copies
from novikoff.learning.validation.grouping import group_rows


@pytest.fixture(params=range(5))
def random(request):
    return np.random.default_rng(request.param)


def count_groups(cells, labels, categories=(), **more):
    return len(set(group_rows(cells, categories, np.asarray(labels, int), **more).groups))


def measurements(random):
    return random.normal(size=(80, 4)), ()


def one_measurement(random):
    return random.normal(size=(80, 1)), ()


def flags(random):
    return (random.choice(2**10, 80, replace=False)[:, None] >> np.arange(10) & 1).astype(float), ()


def names_and_measurements(random):
    return np.column_stack([np.arange(80), random.normal(size=(80, 2))]), [0]


def sparse(random):
    return csr_array(random.normal(size=(80, 30)) * (random.random((80, 30)) < 0.3)), ()


def texts(random):
    return TextCells(np.zeros((80, 1)), {0: np.array([f"note {n}" for n in range(80)], object)}), ()


@pytest.mark.parametrize("times", [2, 3, 6])
@pytest.mark.parametrize(
    "table", [measurements, one_measurement, flags, names_and_measurements, sparse, texts]
)
def test_the_copies_of_a_record_are_one_group(random, table, times):
    (cells, categories), rows = table(random), random.permutation(np.arange(80).repeat(times))
    grouping = group_rows(cells[rows], categories, random.integers(0, 2, 80)[rows])
    assert len(set(grouping.groups)) == len(set(zip(grouping.groups, rows, strict=True))) == 80
    assert grouping.copies == "together"


@pytest.mark.parametrize(("times", "noise"), [(3, 0.01), (3, 0.15), (5, 0.1)])
def test_a_copy_that_was_relabelled_stays_with_the_others(random, times, noise):
    labels = random.integers(0, 2, 80).repeat(times) ^ (random.random(80 * times) < noise)
    assert count_groups(random.normal(size=(80, 4)).repeat(times, axis=0), labels) == 80


def test_a_category_may_settle_the_other_cells(random):
    few, many = random.integers(0, 30, 600), random.integers(0, 100, 400)
    assert count_groups(np.c_[random.normal(size=30)[few], few], few % 2, [1]) == 600
    assert count_groups(np.c_[many, many // 2, many // 4] * 1.0, many % 2, range(3)) == 400


def test_people_of_one_age_are_different_cases(random):
    ages = random.integers(18, 80, (200, 1)).astype(float)
    assert count_groups(ages, ages[:, 0] > 40) == 200


@pytest.mark.parametrize("noise", [0, 0.05])
@pytest.mark.parametrize("form", ["codes", "numbers", "flags", "sparse", "with its town"])
def test_rows_of_a_few_categories_are_different_cases(random, form, noise):
    shops = random.integers(0, 10, 300)
    cells, categories = {
        "codes": (shops[:, None], [0]),
        "numbers": (shops[:, None], []),
        "flags": (np.eye(10)[shops], []),
        "sparse": (csr_array(np.eye(10)[shops]), []),
        "with its town": (np.column_stack([shops, shops // 2, shops, shops % 7, shops]), range(5)),
    }[form]
    labels = shops % 2 ^ (random.random(300) < noise)
    assert count_groups(cells.astype(float), labels, categories) == 300


def test_labels_that_disagree_show_that_rare_looking_rows_are_no_copies(random):
    shops = random.integers(0, 30, 600)
    labels = shops % 2 ^ (random.random(600) < 0.1)
    assert count_groups(random.normal(size=(30, 5))[shops], labels) == 600


def test_one_table_may_hold_both_kinds(random):
    cells = np.vstack([random.normal(size=(50, 3)).repeat(2, axis=0), np.zeros((60, 3))])
    assert count_groups(cells, np.append(np.arange(50).repeat(2), range(60)) % 2) == 50 + 60


@pytest.mark.parametrize("copies", Copies)
def test_identical_rows_never_join_two_named_groups(random, copies):
    cells, named = random.normal(size=(20, 3)).repeat(2, axis=0), (np.arange(40) + 1) // 2
    assert count_groups(cells, [0] * 40, named=named, copies=copies) == 21


def test_the_caller_may_decide(random):
    copied, shops = random.normal(size=(20, 3)).repeat(2, axis=0), np.arange(40.0)[:, None] % 4
    assert count_groups(copied, [0] * 40, copies=Copies.APART) == 40
    assert count_groups(shops, [0] * 40, [0], copies=Copies.TOGETHER) == 4


def test_only_a_table_with_one_row_for_each_pattern_and_label_is_a_tally(random):
    def is_tally(cells, labels, categories=(0,)):
        weights = random.integers(2, 900, len(labels)).astype(float)
        return group_rows(cells.astype(float), categories, labels, weights).is_tally

    assert is_tally(np.arange(20)[:, None] // 2, np.arange(20) % 2)
    assert is_tally(np.arange(10)[:, None], np.arange(10) % 2)
    assert not is_tally(random.integers(0, 10, (200, 1)), random.integers(0, 2, 200))
    answers = np.unique(random.integers(0, 2, (150, 7)), axis=0)
    assert not is_tally(answers, random.integers(0, 2, len(answers)), range(7))
    assert not is_tally(random.normal(size=(50, 2)).repeat(2, axis=0), np.arange(100) % 2, ())
    assert not is_tally(random.normal(size=(200, 2)), random.integers(0, 2, 200), ())


def ages_and_categories(random, count):
    columns = [random.integers(values, size=count) for values in (60, 2, 3, 4)]
    return np.column_stack(columns).astype(float)


def test_the_copies_of_an_oversampled_label_stay_together(random):
    rare, drawn = ages_and_categories(random, 100), random.integers(100, size=900)
    cells = np.vstack([rare[drawn], ages_and_categories(random, 900)])
    groups = group_rows(cells, [1, 2, 3], np.repeat([1, 0], 900)).groups
    assert len(set(groups[:900])) <= 100


def test_a_label_is_not_oversampled_for_being_common(random):
    cells = ages_and_categories(random, 4000)
    assert count_groups(cells, random.random(4000) < 0.1, [1, 2, 3]) == 4000
