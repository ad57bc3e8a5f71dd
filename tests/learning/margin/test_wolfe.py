from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from novikoff.learning.margin.signed import SignedRows
from novikoff.learning.margin.wolfe import nearest_point
from tests.learning import cases
from tests.learning.margin.proofs import dot


@cases.seeded(150)
@given(cases.small_rows([cases.WHOLE, cases.TENTHS, cases.EXTREME]), st.integers(1, 8))
def test_from_any_start_the_search_ends_on_the_nearest_point_of_the_hull(rows, count):
    signed = SignedRows(rows.features, np.ones(len(rows.signs)), fit_bias=False)
    *_, last = nearest_point(signed, np.arange(len(rows.signs))[:count])
    z = [[Fraction(value) for value in row] for row in rows.features]
    columns = zip(*(z[row] for row in last.rows), strict=True)
    point = [dot(column, last.coefficients) for column in columns]
    assert min(last.coefficients) > 0
    assert sum(last.coefficients) == 1
    assert min(dot(row, point) for row in z) == dot(point, point)
    assert (last.direction is None) == (not any(point))
