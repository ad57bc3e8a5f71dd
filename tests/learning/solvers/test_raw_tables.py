"""Tables as people have them, with no column standardized."""

import numpy as np
import pytest
from scipy import sparse

from novikoff.learning.arrays import Rows
from novikoff.learning.fits.fit import start_fit
from novikoff.learning.loop.checkpoint import Checkpoint, Stop
from novikoff.learning.rules import params_of
from novikoff.learning.solvers import SOLVERS


def solved(name, features, logits, bias=0.0):
    noise = np.random.default_rng(1).logistic(size=len(logits))
    rows, params = Rows(features, np.sign(logits + noise)), params_of({"algorithm": name})
    fit = start_fit([rows], params, [Checkpoint.start(rows, params, bias=bias)])
    while not fit.advance():
        pass
    return fit


@pytest.mark.parametrize("name", SOLVERS)
@pytest.mark.parametrize(("count", "mean", "spread"), [(300_000, 4.5e5, 1e5), (3000, 1.7e9, 1e7)])
def test_a_column_of_prices_or_timestamps_does_not_hide_the_gap(name, count, mean, spread):
    causes = np.random.default_rng(0).normal(size=(count, 3))
    features = causes * [1, 1, spread] + [0, 0, mean]
    assert solved(name, features, causes.sum(axis=1)).stop == Stop.TOLERANCE


@pytest.mark.parametrize("name", SOLVERS)
def test_thousands_of_categories_beside_raw_numbers_are_solved(name):
    random, count = np.random.default_rng(0), 12_000
    causes, shops = random.normal(size=(count, 3)), random.integers(3000, size=count)
    numbers = sparse.csr_array(causes * [12, 2e4, 5] + [45, 5e4, 2010])
    one_hot = sparse.csr_array((np.ones(count), (np.arange(count), shops)))
    logits = causes.sum(axis=1) + random.normal(size=3000)[shops]
    assert solved(name, sparse.hstack([numbers, one_hot], "csr"), logits).stop == Stop.TOLERANCE


def test_logistic_comes_back_from_a_bias_that_leaves_it_no_curvature():
    features = np.random.default_rng(0).normal(size=(2000, 2))
    fit = solved("logistic", features, features.sum(axis=1) + 5, bias=45.0)
    assert fit.stop == Stop.TOLERANCE
