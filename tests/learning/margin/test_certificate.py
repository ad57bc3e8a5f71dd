import math
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from sklearn.datasets import load_breast_cancer, load_iris

from novikoff.learning.arrays import Rows
from novikoff.learning.loop.checkpoint import Stop
from novikoff.learning.margin.certificate import DoesNotSeparateError, certify, measure, separates
from tests.learning import cases
from tests.learning.cases import GENERATORS, planted, rescaled, rows_of, seeded, small_rows
from tests.learning.margin.proofs import check, proven, signed
from tests.learning.runs import run


def linear_program_separates(rows, fit_bias):
    z = np.array(signed(rows, fit_bias), float)
    solved = linprog(np.zeros(z.shape[1]), A_ub=-z, b_ub=-np.ones(len(z)), bounds=(None, None))
    return {0: True, 2: False}[solved.status]


def bundled(load, positive):
    features, labels = load(return_X_y=True)
    return Rows(features, np.where(labels == positive, 1.0, -1.0))


@pytest.mark.parametrize(
    ("rows", "fit_bias", "radius_squared", "margin", "bound"),
    [
        (cases.TWO_POINTS, False, 2, math.sqrt(2), 1),
        (cases.TWO_POINTS, True, 3, math.sqrt(2), 1.5),
        (rows_of([[2, 1], [-2, -1]], "+-"), True, 6, math.sqrt(5), 1.2),
        (cases.LI_HANG, True, 26, 0.471404521, 117),
        (cases.AND, True, 3, 0.242535625, 51),
        (cases.THREE_FOUR, True, 17, 0.137360564, 901),
        (bundled(load_iris, 0), True, 124.46, 0.749117332, 221.783946),
        (bundled(load_breast_cancer, 0), True, 24_747_613.9, 4.13707301e-5, 1.44592898e16),
    ],
)
def test_known_cases_get_their_known_figures(rows, fit_bias, radius_squared, margin, bound):
    last = proven(rows, fit_bias)
    assert [last.radius**2, last.margin, last.margin_upper, last.bound] == pytest.approx(
        [radius_squared, margin, margin, bound], rel=1e-8, abs=0
    )


@seeded(100)
@given(small_rows([cases.WHOLE]), cases.LEARNING_RATES, st.booleans())
def test_updates_stay_within_the_bound_on_small_whole_numbers(rows, rate, fit_bias):
    last = proven(rows, fit_bias)
    if last.separable:
        ours = run(rows, rate, fit_bias, max_epochs=int(last.bound) + 1)
        assert ours.stop is Stop.CONVERGED
        assert ours.state.position.updates <= last.bound


@seeded(40)
@given(GENERATORS, st.integers(2, 30), st.integers(1, 6), cases.LEARNING_RATES, st.booleans())
def test_updates_stay_within_the_bound_on_real_numbers(generator, count, width, rate, fit_bias):
    rows = planted(generator, count, width)
    assert run(rows, rate, fit_bias).state.position.updates <= proven(rows, fit_bias).bound


@pytest.mark.parametrize("width", [1, 2, 3, 7, 10])
@pytest.mark.parametrize("scale", [1.0, 0.1, 3e100])
def test_the_bound_is_met_and_not_undercut_by_orthogonal_rows(width, scale):
    rows = Rows(np.eye(width) * scale, np.resize([1.0, -1.0], width))
    assert run(rows, fit_bias=False).state.position.updates == width
    assert width <= proven(rows, fit_bias=False).bound <= width * (1 + 1e-14)


def test_the_bound_of_two_opposite_points_is_not_rounded_below_their_one_update():
    assert 1 <= proven(cases.TWO_POINTS, fit_bias=False).bound <= 1 + 1e-15


@seeded(150)
@given(small_rows([cases.WHOLE]), st.booleans())
def test_the_verdict_on_a_grid_agrees_with_a_linear_program(rows, fit_bias):
    last = proven(rows, fit_bias)
    assert last.separable is linear_program_separates(rows, fit_bias)
    if not last.separable and not fit_bias:
        assert last.separable_with_bias is linear_program_separates(rows, True)


@seeded(60)
@given(GENERATORS, st.integers(2, 120), st.integers(1, 7), st.integers(0, 2), st.booleans())
def test_the_verdict_on_normal_rows_agrees_with_a_linear_program(
    generator, count, width, flips, fit_bias
):
    rows = planted(generator, count, width, flips)
    last = proven(rows, fit_bias)
    assert last.separable is linear_program_separates(rows, fit_bias)
    assert last.margin_upper == pytest.approx(last.margin or 0, rel=1e-9, abs=0)


@seeded(50)
@given(GENERATORS, st.integers(2, 50), st.integers(1, 6), st.integers(0, 2), st.booleans())
def test_the_scale_of_a_column_does_not_change_the_verdict(
    generator, count, width, flips, fit_bias
):
    rows = planted(generator, count, width, flips)
    last = proven(rescaled(generator, rows), fit_bias)
    assert last.separable is linear_program_separates(rows, fit_bias)


@pytest.mark.parametrize(("count", "width"), [(200, 30), (300, 45), (500, 60)])
def test_the_best_margin_of_wide_ill_scaled_rows_takes_few_rounds(count, width):
    generator = np.random.default_rng(width)
    rows = rescaled(generator, planted(generator, count, width))
    *_, last = islice(certify(rows, fit_bias=True), 40)
    assert last.complete
    assert last.margin_upper == pytest.approx(last.margin, rel=1e-9, abs=0)
    check(last, rows, fit_bias=True)


@seeded(60)
@given(GENERATORS, st.integers(1, 4), st.integers(4, 18), st.booleans(), st.booleans())
def test_evidence_holds_when_the_classes_nearly_touch(generator, width, digits, rescale, fit_bias):
    normal = generator.normal(size=width)
    features, signs = generator.normal(size=(20, width)), np.resize([1.0, -1.0], 20)
    features -= np.outer(features @ normal / (normal @ normal), normal)
    rows = Rows(features + np.outer(signs * 10.0**-digits, normal), signs)
    last = proven(rescaled(generator, rows) if rescale else rows, fit_bias)
    assert last.separable or digits > 12


@seeded(200)
@given(small_rows([cases.EXTREME, cases.TENTHS, st.floats(-1e308, 1e308)]), st.booleans())
def test_evidence_holds_at_any_magnitude(rows, fit_bias):
    proven(rows, fit_bias)


def test_the_witness_of_xor_is_all_four_rows():
    witness = proven(cases.XOR).witness
    assert (witness.rows, witness.coefficients) == ([0, 1, 2, 3], [0.25] * 4)


@pytest.mark.parametrize("positive", [1, 2])
def test_two_of_the_irises_are_not_separable_from_the_rest(positive):
    assert proven(bundled(load_iris, positive)).separable is False


def test_rows_that_only_lack_a_bias_are_said_to_be_separable_with_one():
    last = proven(rows_of([[1], [2]], "-+"), fit_bias=False)
    assert (last.separable, last.separable_with_bias) == (False, True)
    assert proven(cases.XOR, fit_bias=False).separable_with_bias is False


@pytest.mark.parametrize("far", [1e14, 1e17, 1e100, 1e308])
def test_one_far_row_does_not_fake_a_witness(far):
    assert proven(rows_of([[0], [1], [2], [far]], "--++")).separable is True


def test_a_timestamp_does_not_hide_a_small_column_that_separates():
    generator = np.random.default_rng(0)
    signs = generator.choice([-1.0, 1.0], 200)
    columns = 1.7e12 + 1000 * np.arange(200), signs * generator.uniform(0.0005, 0.0015, 200)
    assert proven(Rows(np.column_stack(columns), signs)).separable is True


@pytest.mark.parametrize("size", [5e-324, 1e-308, 1e308, np.finfo(float).max])
@pytest.mark.parametrize("fit_bias", [True, False])
def test_opposite_rows_are_separable_at_any_magnitude(size, fit_bias):
    last = proven(rows_of([[size], [-size]], "+-"), fit_bias)
    assert last.separable is True
    assert math.nextafter(size, 0) <= last.margin <= size <= last.margin_upper


def test_a_figure_that_overflows_is_infinite():
    last = proven(rows_of([[1.5e308, 1.5e308], [-1e-300, 0]], "+-"), fit_bias=False)
    assert (last.separable, last.radius, last.bound) == (True, math.inf, math.inf)


def test_a_gap_that_no_float_separator_fits_is_left_undecided():
    last = proven(rows_of([[0], [5e-324]], "-+"))
    assert (last.separable, last.margin_upper, last.support_rows) == (None, 5e-324, [0, 1])


@pytest.mark.parametrize("fit_bias", [True, False])
def test_all_zero_rows_are_not_separable(fit_bias):
    assert proven(rows_of([[0, 0]] * 3, "+-+"), fit_bias).separable is False


def test_a_zero_row_is_a_witness_by_itself_without_a_bias():
    assert proven(rows_of([[1, 2], [0, 0]], "+-"), fit_bias=False).witness.rows == [1]


@pytest.mark.parametrize("value", [5e-324, 0.1, 1e308])
@pytest.mark.parametrize("fit_bias", [True, False])
def test_a_row_with_both_labels_is_a_witness(value, fit_bias):
    witness = proven(rows_of([[value, 1], [5, -7], [value, 1]], "++-"), fit_bias).witness
    assert (witness.rows, witness.coefficients) == ([0, 2], [0.5, 0.5])


@pytest.mark.parametrize("scale", [1.0, 5e-324, 2.0**1020])
def test_a_reference_gets_its_own_margin_and_bound_whatever_its_length(scale):
    measured = measure(cases.LI_HANG, True, np.array([1.0, 1, -3]) * scale)
    assert (measured.bound, measured.support_rows) == (286, [2])
    assert 1 - 1e-15 < Fraction(measured.margin) ** 2 * 11 <= 1


@pytest.mark.parametrize(("vector", "row"), [([1, 1, -2], 2), ([1, 1, -6.5], 0), ([0, 0, 0], 0)])
def test_a_reference_that_ties_or_errs_is_refused_with_the_row(vector, row):
    with pytest.raises(DoesNotSeparateError) as raised:
        measure(cases.LI_HANG, True, np.array(vector, float))
    assert raised.value.row == row


def test_separation_is_judged_exactly_and_not_as_floats_round():
    rows = rows_of([[1, 1e16, -1e16], [-1, 0, 0]], "+-")
    assert separates(rows, False, np.array([1.0, 1, 1, 0]))
    rows = rows_of([[1e16, -1, -1e16, 0.5], [-1, 0, 0, 0]], "+-")
    assert not separates(rows, False, np.array([1.0, 1, 1, 1, 0]))


def test_scores_that_underflow_can_carry_a_run_past_the_bound():
    rows = rows_of([[1e-200], [-1e-200]], "+-")
    assert proven(rows, fit_bias=False).bound == 1
    assert run(rows, fit_bias=False).stop is Stop.MAX_EPOCHS
