from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from novikoff.learning.margin import evidence
from novikoff.learning.margin.witness import confirm_witness
from tests.learning import cases
from tests.learning.margin.proofs import dot

KINDS = [cases.TENTHS, cases.EXTREME, st.floats(-1e308, 1e308)]


def fractions(values):
    return [Fraction(value) for value in values]


@cases.seeded(200)
@given(cases.small_rows(KINDS))
def test_every_exact_score_lies_in_its_interval(rows):
    direction, z = rows.features[0], rows.features[1:]
    scores = [dot(fractions(row), fractions(direction)) for row in z]
    lower, upper = evidence.score_intervals(z, direction)
    for low, score, high in zip(lower.tolist(), scores, upper.tolist(), strict=True):
        assert low <= score <= high
    lowest, row = evidence.lowest_score(z, direction)
    assert lowest == scores[row]
    assert lowest == min(scores) or lowest < 0


@cases.seeded(100)
@given(cases.small_rows(KINDS))
def test_the_radius_of_a_few_rows_is_exact(rows):
    squares = [dot(fractions(row), fractions(row)) for row in rows.features]
    assert evidence.radius_squared(rows.features) == max(squares)


def test_where_too_many_rows_tie_the_figures_err_a_little_on_the_safe_side():
    z = np.full((evidence.EXACT_CELLS, 3), 0.1)
    square = 3 * Fraction(0.1) ** 2
    assert 1 - 1e-14 < evidence.lowest_score(z, z[0])[0] / square <= 1
    assert 1 <= evidence.radius_squared(z) / square < 1 + 1e-14


def test_a_near_witness_is_refused():
    assert confirm_witness(np.array([[0.1, 0.3], [-1, -3]]), np.arange(2)) is None


def test_rows_that_cancel_only_with_a_negative_coefficient_are_no_witness():
    assert confirm_witness(np.array([[1.0], [2.0]]), np.arange(2)) is None
