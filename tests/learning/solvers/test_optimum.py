"""The primal and the dual enclose the optimum that scikit-learn finds."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from novikoff.learning.loop.checkpoint import Checkpoint, Stop
from novikoff.learning.rules import params_of
from tests.learning.cases import seeded
from tests.learning.solvers.solutions import (
    KINDS,
    ROUNDING,
    SHAPES,
    Examples,
    begun,
    drawn,
    finished,
    least_objective,
    objective_of,
    solve,
)

every_kind = pytest.mark.parametrize(("name", "n_labels"), KINDS)
narrow_and_wide = pytest.mark.parametrize("shape", ["dense", "wide and sparse"])


def check_every_iteration(name, examples, found, least, cost=1.0):
    assert found.stop == Stop.TOLERANCE
    for vectors, (primal, dual) in zip(found.steps, found.objectives, strict=True):
        assert primal == pytest.approx(objective_of(name, examples, vectors, cost), rel=ROUNDING)
        assert dual <= least <= primal * (1 + ROUNDING)


@every_kind
@pytest.mark.parametrize("shape", SHAPES)
@seeded(8)
@given(
    seed=st.integers(0, 2**32),
    cost=st.sampled_from([1.0, 0.01, 10.0]),
    fit_bias=st.booleans(),
    by_row=st.booleans(),
    by_label=st.booleans(),
)
def test_they_enclose_it_at_every_iteration(
    name, n_labels, shape, seed, cost, fit_bias, by_row, by_label
):
    examples, generator = drawn(shape, n_labels, seed), np.random.default_rng(seed)
    if by_row:
        examples = examples._replace(weights=generator.uniform(0.1, 3, len(examples.labels)))
    if by_label:
        of_label = 10 ** generator.uniform(-1, 1, n_labels)
        examples = examples._replace(weights=examples.row_weights() * of_label[examples.labels])
    if "tall" in shape:
        cost /= 100  # Or LinearSVC would take seconds.
    found = solve(name, examples, cost=cost, fit_bias=fit_bias, tolerance=1e-6)
    least = least_objective(name, examples, cost, fit_bias)
    check_every_iteration(name, examples, found, least, cost)


@every_kind
@narrow_and_wide
def test_a_fit_cut_short_reports_the_gap_of_the_weights_that_it_keeps(name, n_labels, shape):
    examples = drawn(shape, n_labels)
    least, count = least_objective(name, examples), len(solve(name, examples, tolerance=1e-7).steps)
    assert count > 1
    for cap in range(1, count):
        fit = begun(name, examples, tolerance=1e-7, max_epochs=cap)
        assert finished(fit).stop == Stop.MAX_EPOCHS
        vectors = np.column_stack([one.predictor().coefficients for one in fit.learners])
        for found in (one.objective() for one in fit.learners):
            assert found["primal"] == pytest.approx(objective_of(name, examples, vectors))
            assert found["dual"] <= least <= found["primal"] * (1 + ROUNDING)


@every_kind
@narrow_and_wide
@pytest.mark.parametrize("max_epochs", [1, 1000])
def test_they_enclose_it_after_a_warm_start_from_any_fit(name, n_labels, shape, max_epochs):
    examples = drawn(shape, n_labels)
    cheaper, fit = begun(name, examples, cost=0.1, max_epochs=max_epochs), begun(name, examples)
    finished(cheaper)
    fit.go_on_from(cheaper)
    check_every_iteration(name, examples, finished(fit), least_objective(name, examples))


@narrow_and_wide
@pytest.mark.parametrize("n_labels", [2, 4])
@pytest.mark.parametrize("size", [1, 1000])
def test_logistic_reaches_it_from_any_weights(shape, n_labels, size):
    examples, generator = drawn(shape, n_labels), np.random.default_rng(1)
    params, length = params_of({"algorithm": "logistic"}), examples.features.shape[1] + 1
    vectors = size * generator.normal(size=(n_labels, length))
    each = zip(examples.classifiers(), vectors, strict=False)
    start = [Checkpoint.start(rows, params, one[:-1], one[-1]) for rows, one in each]
    found, least = solve("logistic", examples, start), least_objective("logistic", examples)
    check_every_iteration("logistic", examples, found, least)


@narrow_and_wide
@pytest.mark.parametrize("lacking", [0, 2, 4])
def test_with_a_bias_a_label_that_has_no_row_changes_nothing(shape, lacking):
    present = drawn(shape, 4)
    examples = Examples(present.features, present.labels + (present.labels >= lacking), 5)
    found = solve("logistic", examples)
    check_every_iteration("logistic", examples, found, least_objective("logistic", present))


@narrow_and_wide
def test_without_a_bias_a_label_that_has_no_row_is_one_whose_rows_weigh_nothing(shape):
    whole = drawn(shape, 4)
    kept = np.flatnonzero(whole.labels != 2)
    examples = Examples(whole.features[kept], whole.labels[kept], 4)
    weighted = whole._replace(weights=np.where(whole.labels == 2, 1e-30, 1))
    least = least_objective("logistic", weighted, fit_bias=False)
    check_every_iteration("logistic", examples, solve("logistic", examples, fit_bias=False), least)
