import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from novikoff.learning.arrays import Rows
from novikoff.learning.margin.certificate import certify
from novikoff.learning.params import LINEAR, Order, Params
from novikoff.learning.rules import RULES
from novikoff.learning.trace.replay import replay
from novikoff.learning.trace.theorem import covers, theorem_at
from tests.learning import cases
from tests.learning.cases import LEARNING_RATES, seeded, small_rows
from tests.learning.runs import sparse, train

FORMS = [("perceptron", LINEAR)] + [
    ("dual", kernel) for kernel in (LINEAR, cases.SQUARED, cases.CUBIC, cases.RBF)
]


def checked_figures(rows, params, max_epochs=60):
    *_, certificate = certify(rows, params.fit_bias, params.kernel)
    ours, figures = train(rows, params, max_epochs), []
    for steps, *_, states in ours.pieces():
        figures += theorem_at(steps, states, params, certificate, ours.source) or []
    if certificate.separator is not None and certificate.margin is not None:
        assert len(figures) == ours.state.position.updates
    for step in figures:
        pairs = (step[1], step[0]), (step[2], step[3]), (step[5], step[4])
        assert all(low <= high for low, high in pairs if None not in (low, high)), step
    return figures


@pytest.mark.parametrize("algorithm", ["perceptron", "dual"])
def test_the_figures_of_the_last_step_in_the_book_are_known(algorithm):
    margin = math.sqrt(2) / 3
    along = 14 / math.sqrt(18)
    expected = along, 7 * margin, 11, 7 * 26, along / math.sqrt(11), math.sqrt(7 / 26) * margin
    last = checked_figures(cases.LI_HANG, Params(algorithm))[-1]
    assert last == pytest.approx(expected, rel=1e-12)


def test_the_figures_of_a_kernel_run_are_in_its_feature_space():
    last = checked_figures(cases.XOR, Params("dual", kernel=cases.SQUARED))[-1]
    shares = np.array([-8, 6, 6, -5])
    gram = (cases.XOR.features @ cases.XOR.features.T + 1) ** 2 + 1
    floor = 25 * math.sqrt(10 / (335 / 3))
    assert last[:4] == pytest.approx([floor, floor, shares @ gram @ shares, 250], rel=1e-9)


@pytest.mark.parametrize(("algorithm", "kernel"), FORMS)
@seeded(60)
@given(small_rows(), LEARNING_RATES, st.booleans(), st.sampled_from(Order), cases.SEEDS)
def test_the_inequalities_hold_at_every_step(algorithm, kernel, rows, rate, fit_bias, order, seed):
    checked_figures(rows, Params(algorithm, rate, fit_bias, order=order, seed=seed, kernel=kernel))


@pytest.mark.parametrize(("algorithm", "kernel"), FORMS)
@seeded(40)
@given(small_rows([cases.EXTREME]), st.sampled_from([5e-324, 1e-160, 1.0, 1e300]), st.booleans())
def test_the_inequalities_hold_at_any_magnitude(algorithm, kernel, rows, rate, fit_bias):
    checked_figures(rows, Params(algorithm, rate, fit_bias, kernel=kernel), 10)


@pytest.mark.parametrize(
    ("algorithm", "kernel"), [form for form in FORMS if form[1] != cases.SQUARED]
)
@pytest.mark.parametrize("width", [1, 2, 3, 7, 30])
@pytest.mark.parametrize("rate", [1.0, 0.1, 1 / 3])
def test_the_inequalities_hold_where_they_are_equalities(algorithm, kernel, width, rate):
    rows = Rows(np.eye(width) * 100.1, np.resize([1.0, -1.0], width))
    last = checked_figures(rows, Params(algorithm, rate, False, kernel=kernel))[-1]
    assert last[::2] == pytest.approx(last[1::2], rel=1e-10)
    assert last.cosine == pytest.approx(1)


def test_sparse_rows_have_the_figures_of_dense_ones():
    dense = checked_figures(cases.AND, Params())
    assert len(dense) == 18
    assert checked_figures(sparse(cases.AND), Params()) == dense


def test_step_0_has_zeros_and_no_cosine():
    ours, (*_, certificate) = train(cases.AND, Params()), certify(cases.AND, True)
    (start,) = replay(ours.chunks[0], np.array([0]), ours.params, ours.source)
    figures = theorem_at(start.steps, start.snapshots, ours.params, certificate, ours.source)
    assert figures == [(0, 0, 0, 0, None, 0)]


def test_the_theorem_covers_mistake_driven_single_steps_of_one_size_from_zero():
    covered = [name for name in RULES if covers(Params(name), weighted=False, zero_start=True)]
    assert covered == ["perceptron", "dual"]
    assert not covers(Params(), weighted=True, zero_start=True)
    assert not covers(Params(), weighted=False, zero_start=False)
