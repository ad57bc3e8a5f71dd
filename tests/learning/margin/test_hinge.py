import numpy as np
import pytest

from novikoff.learning.margin import hinge
from novikoff.learning.margin.signed import SignedRows
from tests.learning.cases import planted


@pytest.mark.parametrize("outlier", [1, 1e7])
def test_each_fit_on_a_path_of_ridges_has_no_slope(outlier):
    """A far row soon stops falling short, and its squares must leave no trace in the sums."""
    rows = planted(np.random.default_rng(0), 2000, 10, flips=40)
    rows.features[-1] *= outlier
    z, fit = SignedRows(rows.features, rows.signs, fit_bias=True), None
    for ridge in (100, 1, 1e-6):
        *_, fit = hinge.descend(z, ridge, fit, settled=0)
        assert 0 < np.count_nonzero(fit.shortfalls) < 2000
        assert fit.shortfalls @ z[:] == pytest.approx(ridge * fit.direction, abs=1e-8)
