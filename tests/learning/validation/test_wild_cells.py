import numpy as np
import pytest
from scipy.sparse import csr_array

from novikoff.learning.validation.wild_cells import wild_cells

LABELS = np.arange(3000) % 2


@pytest.mark.parametrize("wild", [99999, -99999, 1.7e308])
@pytest.mark.parametrize("count", [30, 3000])
def test_a_cell_far_beyond_all_others_is_wild(wild, count):
    cells = np.random.default_rng(0).normal(size=(count, 3))
    cells[5::4, 2], cells[[3, 8], [0, 2]] = np.nan, wild
    assert wild_cells(cells, [], LABELS[:count]) == {3: 0, 8: 2}


@pytest.mark.parametrize("seed", range(10))
def test_long_tails_and_rare_amounts_are_not(seed):
    random = np.random.default_rng(seed)
    amounts = random.lognormal(5, 2, (3000, 3)) * (random.random((3000, 3)) < [1, 0.05, 0.005])
    assert wild_cells(np.column_stack([amounts, np.arange(3000) == 7]), [], LABELS) == {}


def test_cells_that_tell_a_rare_label_are_not():
    cells, labels = (
        np.random.default_rng(0).normal(size=(3000, 1)),
        (np.arange(3000) < 20).astype(int),
    )
    cells[:10] = 1e6
    assert wild_cells(cells, [], labels) == {}
    assert len(wild_cells(cells, [], LABELS)) == 10


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_a_placeholder_that_repeats_is_wild_in_sparse_rows_too(form):
    cells = np.random.default_rng(0).uniform(20, 70, (400, 2)) * [1, 1000]
    cells[:12, 0] = 99999
    assert wild_cells(form(cells), [], LABELS[:400]) == dict.fromkeys(range(12), 0)
