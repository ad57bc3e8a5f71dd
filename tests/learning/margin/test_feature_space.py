import math
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import random_array
from sklearn.datasets import load_iris

from novikoff.learning.arrays import Rows
from novikoff.learning.margin.certificate import certify
from novikoff.learning.margin.feature_space import WORKING_ROWS
from novikoff.learning.params import Kernel, KernelType
from tests.learning import cases
from tests.learning.cases import rows_of, seeded, small_rows
from tests.learning.margin.proofs import dot, solve
from tests.learning.runs import sparse


def entry(kernel, x, other):
    """Give K exactly, or for RBF to 80 digits."""
    if kernel.type == KernelType.POLYNOMIAL:
        return (Fraction(kernel.gamma) * dot(x, other) + Fraction(kernel.coef0)) ** kernel.degree
    power = Fraction(kernel.gamma) * sum((a - b) ** 2 for a, b in zip(x, other, strict=True))
    with localcontext(prec=80):
        return Fraction((-Decimal(power.numerator) / power.denominator).exp()) if power < 900 else 0


def proven(rows, fit_bias, kernel):
    xs = [[Fraction(value) for value in x] for x in rows.features.tolist()]
    gram, signs = [[entry(kernel, a, b) for a in xs] for b in xs], rows.signs.astype(int).tolist()
    square = max(gram[row][row] for row in range(len(xs))) + fit_bias
    *earlier, last = certify(rows, fit_bias, kernel)
    assert last.complete
    assert last.radius == math.inf or Fraction(last.radius) ** 2 >= square
    assert all(each.margin_upper >= (last.margin or 0) for each in [*earlier, last])
    if separator := last.separator:
        shares, bias = [Fraction(c) for c in separator.coefficients], Fraction(separator.bias)
        sums = [dot(shares, [line[row] for row in separator.rows]) for line in gram]
        lowest = min(y * (total + bias) for y, total in zip(signs, sums, strict=True))
        length = dot(shares, [sums[row] for row in separator.rows]) + bias**2
        assert lowest > 0
        assert Fraction(last.margin) ** 2 <= lowest**2 / max(1, length)
        assert last.bound >= square * length / lowest**2
    if witness := last.witness:
        kept = witness.rows
        cancel = [[*(signs[j] * (line[j] + fit_bias) for j in kept), 0] for line in gram]
        mix = solve([*cancel, [1] * (len(kept) + 1)])
        assert min(mix) > 0
        assert witness.coefficients == [float(share) for share in mix]
    return last


def test_xor_under_a_squared_kernel_has_its_known_bound():
    last = proven(cases.XOR, True, cases.SQUARED)
    assert [last.radius**2, last.bound] == pytest.approx([10, 335 / 3], rel=1e-9)
    assert last.separator.weights is None


@seeded(100)
@given(
    small_rows([cases.WHOLE, cases.TENTHS]),
    st.booleans(),
    st.sampled_from([cases.SQUARED, cases.CUBIC, cases.RBF]),
)
def test_small_rows_get_a_verdict_with_evidence(rows, fit_bias, kernel):
    last = proven(rows, fit_bias, kernel)
    assert last.separator or last.witness
    assert last.margin_upper == pytest.approx(last.margin or 0, rel=1e-4, abs=0)


@seeded(100)
@given(
    small_rows([cases.EXTREME, cases.REAL]),
    st.booleans(),
    st.sampled_from([cases.SQUARED, cases.CUBIC, cases.RBF]),
)
def test_evidence_holds_at_any_magnitude(rows, fit_bias, kernel):
    proven(rows, fit_bias, kernel)


@seeded(50)
@given(small_rows([cases.WHOLE]), st.booleans())
def test_a_polynomial_of_degree_one_has_the_linear_verdict_and_margin(rows, fit_bias):
    ours = proven(rows, fit_bias, Kernel(KernelType.POLYNOMIAL, 1.0, 0.0, 1))
    *_, linear = certify(rows, fit_bias)
    assert ours.separable is linear.separable
    assert ours.separable_with_bias is linear.separable_with_bias
    assert (ours.margin or 0) == pytest.approx(linear.margin or 0, rel=1e-8, abs=0)


def test_no_parabola_changes_sign_three_times():
    witness = proven(rows_of([[0], [1], [2], [3]], "+-+-"), True, cases.SQUARED).witness
    assert witness.coefficients == [1 / 8, 3 / 8, 3 / 8, 1 / 8]


def test_rbf_separates_distinct_rows_even_where_no_margin_can_be_measured():
    last = proven(rows_of([[0], [1e-12]], "+-"), True, cases.RBF)
    assert (last.separable, last.separator, last.bound) == (True, None, None)
    assert proven(rows_of([[0.0], [-0.0]], "+-"), True, cases.RBF).separable is False


@pytest.mark.parametrize("kernel", [cases.SQUARED, cases.RBF])
def test_a_kernel_separates_the_iris_that_no_plane_does(kernel):
    features, labels = load_iris(return_X_y=True)
    rows = Rows(features, np.where(labels == 2, 1.0, -1.0))
    last = proven(rows, True, kernel)
    assert last.margin_upper == pytest.approx(last.margin, rel=1e-6)
    assert list(certify(sparse(rows), True, kernel))[-1] == last


def test_a_degree_that_overflows_leaves_the_verdict_open():
    *_, last = certify(cases.XOR, True, Kernel(KernelType.POLYNOMIAL, degree=10**9))
    assert (last.separable, last.radius) == (None, math.inf)


def rings(count, flips=0):
    features = np.random.default_rng(0).normal(size=(count, 2))
    lengths = np.square(features).sum(axis=1)
    signs = np.where(lengths > 1.4, 1.0, -1.0)
    signs[np.argsort(lengths)[:flips]] = 1
    return Rows(features, signs)


def test_rbf_has_its_verdict_on_many_rows_before_any_search():
    rows = rings(3 * WORKING_ROWS)
    assert next(certify(rows, True, cases.RBF)).separable is True
    rows.features[-1], rows.signs[-1] = rows.features[7], -rows.signs[7]
    assert next(certify(rows, True, cases.RBF)).witness.rows == [7, 3 * WORKING_ROWS - 1]


@pytest.mark.parametrize("flips", [0, 1])
def test_a_polynomial_is_decided_on_more_rows_than_it_works_on_at_once(flips):
    rows = rings(2 * WORKING_ROWS, flips)
    *_, last = certify(rows, True, cases.SQUARED)
    assert last.separable is (not flips)
    if flips:
        assert proven(rows.at(np.array(last.witness.rows)), True, cases.SQUARED).separable is False
    else:
        members, kernel = rows.features[last.separator.rows], cases.SQUARED
        values = (kernel.gamma * rows.features @ members.T + kernel.coef0) ** 2
        lowest = (rows.signs * (values @ last.separator.coefficients + last.separator.bias)).min()
        assert last.margin <= lowest <= last.margin_upper <= last.margin * 1.001


@pytest.mark.parametrize("kernel", [cases.SQUARED, cases.RBF])
def test_wide_sparse_rows_stay_sparse_under_a_kernel(kernel):
    features = random_array((150, 20_000), density=0.005, format="csr", rng=0)
    rows = Rows(features, np.resize([1.0, -1.0], 150))
    *_, last = certify(rows, True, kernel)
    *_, dense = certify(rows._replace(features=features.toarray()), True, kernel)
    assert last.margin == pytest.approx(dense.margin, rel=1e-6)
