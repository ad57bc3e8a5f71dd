"""Rows that are too wide for fractions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, random_array, vstack
from sklearn.datasets import make_classification

from novikoff.learning.arrays import Rows, as_dense
from novikoff.learning.margin import exact, wide
from novikoff.learning.margin.certificate import certify
from novikoff.learning.margin.signed import SignedRows
from novikoff.learning.margin.witness import confirm_witness
from tests.learning import cases
from tests.learning.cases import GENERATORS, planted, rescaled, seeded


def decided(rows):
    return next(one for one in certify(rows, fit_bias=True) if one.separable is not None)


def check_exactly(witness, rows):
    """Solve for λ in fractions, as the search itself does not at this size."""
    z = as_dense(SignedRows(rows.features, rows.signs, True)[witness.rows])
    system = np.vstack([z.T, np.ones(len(z))])
    pivots = exact.eliminate(np.column_stack([system, np.eye(len(system))[-1]]))
    assert [pivot for pivot, _ in pivots] == list(range(len(z)))
    assert min(share for _, share in pivots) > 0
    assert witness.coefficients == pytest.approx([float(share) for _, share in pivots], rel=1e-4)


def with_flips(features, generator, flips):
    scores = features @ generator.normal(size=features.shape[1])
    signs = np.where(scores > np.median(scores), 1.0, -1.0)
    signs[:flips] *= -1
    return Rows(features, signs)


@pytest.mark.parametrize(("count", "width"), [(1000, 140), (140, 1000)])
@pytest.mark.parametrize("change", [lambda _, rows: rows, rescaled])
def test_wide_rows_get_their_best_margin(count, width, change):
    generator = np.random.default_rng(0)
    rows = change(generator, planted(generator, count, width))
    for last in certify(rows, fit_bias=True):
        if last.margin and last.margin_upper <= last.margin * (1 + 1e-6):
            break
    scores = rows.signs * (rows.features @ last.separator.weights + last.separator.bias)
    assert last.margin <= scores.min() * (1 + 1e-9)
    assert last.margin <= last.margin_upper <= last.margin * (1 + 1e-6)


def wide_tables():
    generator = np.random.default_rng(0)
    plain = generator.normal(size=(1500, 130))
    yield "plain", plain
    yield "a constant and a copy", np.column_stack([plain, np.full(1500, 0.3), plain[:, 5]])
    yield "categories", np.hstack([plain[:, :100], np.eye(30)[generator.integers(30, size=1500)]])
    yield "columns computed from others", make_classification(1500, 130, random_state=0)[0]
    yield "a timestamp", np.column_stack([plain, 1.7e12 + 1000 * np.arange(1500)])
    yield "sparse", random_array((9000, 130), density=0.05, format="csr", rng=generator)


@pytest.mark.parametrize("features", [pytest.param(x, id=name) for name, x in wide_tables()])
def test_a_wide_witness_is_one_in_exact_arithmetic(features):
    rows = with_flips(features, np.random.default_rng(1), flips=features.shape[0] // 10)
    check_exactly(decided(rows).witness, rows)


def only_by_balancing(monkeypatch):
    monkeypatch.setattr(wide, "_WORTH_BALANCING", 0)
    monkeypatch.setattr(wide, "nearest_mix", lambda rows: pytest.fail("Balancing found nothing."))


@pytest.mark.parametrize("features", [pytest.param(x, id=name) for name, x in wide_tables()])
def test_so_is_one_that_balancing_proposes(features, monkeypatch):
    only_by_balancing(monkeypatch)
    rows = with_flips(features, np.random.default_rng(1), flips=features.shape[0] // 10)
    check_exactly(decided(rows).witness, rows)


def test_balancing_finds_a_witness_of_few_rows_among_rows_that_are_separable(monkeypatch):
    only_by_balancing(monkeypatch)
    rows = planted(np.random.default_rng(0), 1000, 130)
    rows.features[:3] = np.outer([0, 1, 2], np.eye(130)[0])
    rows.signs[:3] = 1, -1, 1
    rows.features[3:, 1] = 5 * rows.signs[3:]
    assert decided(rows).witness.rows == [0, 1, 2]


def test_least_squares_has_the_last_word_where_balancing_errs(monkeypatch):
    monkeypatch.setattr(wide, "_WORTH_BALANCING", 0)
    monkeypatch.setattr(wide.balancing, "balanced_shares", lambda rows: np.eye(len(rows))[0])
    rows = planted(np.random.default_rng(0), 800, 301, flips=300)
    assert len(decided(rows).witness.rows) == 303


def test_a_few_rows_that_clash_are_found_in_a_wide_sparse_matrix():
    features = random_array((3000, 50_000), density=0.0004, format="csr", rng=0)
    rows = Rows(csr_array(vstack([features, features[[0]] * 2, features[[0]] * 4])), np.ones(3002))
    rows.signs[1:3001:2] = rows.signs[3000] = -1
    assert decided(rows).witness.rows == [0, 3000, 3001]


@seeded(150)
@given(GENERATORS, st.integers(1, 6), st.integers(0, 17))
def test_the_proof_in_floats_never_passes_what_fractions_refuse(generator, width, digits):
    """One λ is about 10^-digits, and of either sign."""
    z, shares = generator.normal(size=(width, width)), generator.random(width)
    shares[0] = generator.choice([-1, 1]) * 10.0**-digits
    z, rows = np.vstack([z, -shares @ z]), np.arange(width + 1)
    in_floats, in_fractions = confirm_witness(z, rows, exact_rows=0), confirm_witness(z, rows)
    assert (in_floats and in_floats.rows) == (in_fractions and in_fractions.rows)


@seeded(100)
@given(cases.small_rows([cases.EXTREME, cases.TENTHS, cases.WHOLE]))
def test_nor_at_any_magnitude(rows):
    z, every = rows.features * rows.signs[:, None], np.arange(len(rows.signs))
    in_floats, in_fractions = confirm_witness(z, every, exact_rows=0), confirm_witness(z, every)
    assert (in_floats and in_floats.rows) == (in_fractions and in_fractions.rows)
