"""What holds for every entry of `SOLVERS`, whatever its loss."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from novikoff.learning.arrays import PickedRows
from novikoff.learning.fits.solving import SolvedClassifier, Solving
from novikoff.learning.loop.checkpoint import Checkpoint, Stop
from novikoff.learning.rules import RULES, params_of, rule_of
from novikoff.learning.solvers import SOLVERS, curvature
from novikoff.learning.solvers.products import Products
from tests.learning.solvers.solutions import (
    KINDS,
    ROUNDING,
    SHAPES,
    Examples,
    answers_of,
    begun,
    drawn,
    finished,
    scores_of,
    solve,
)

every_kind = pytest.mark.parametrize(("name", "n_labels"), KINDS)
every_shape = pytest.mark.parametrize("shape", SHAPES)
narrow_and_wide = pytest.mark.parametrize("shape", ["dense", "wide", "wide and sparse"])


def is_within(solution, tolerance):
    is_near = 0 <= solution.primal - solution.dual <= tolerance * solution.primal
    return solution.stop == Stop.TOLERANCE and is_near


def dense(examples):
    return examples._replace(features=csr_array(examples.features).toarray())


def test_the_solvers_are_those_of_the_solved_rules():
    solved = {name for name in RULES if rule_of(params_of({"algorithm": name})).is_solved}
    assert set(SOLVERS) == solved


@every_shape
def test_only_the_wide_shapes_go_without_a_hessian(shape):
    """Or these tests would miss shrinking and conjugate gradients."""
    products = Products(drawn(shape).features, fit_bias=True)
    assert curvature.is_cheap_to_factor(products) == ("wide" not in shape)


@every_kind
@every_shape
@pytest.mark.parametrize("tolerance", [0.1, 1e-6])
def test_it_stops_at_the_first_iteration_within_tolerance(name, n_labels, shape, tolerance):
    found = solve(name, drawn(shape, n_labels), tolerance=tolerance)
    primals, duals = found.objectives.T
    assert is_within(found, tolerance)
    assert (primals - duals > tolerance * primals)[:-1].all()
    assert (np.diff(duals) >= 0).all()
    assert duals.max() <= primals.min()
    assert len(found.steps) == found.checkpoints[0].position.updates <= 100
    assert np.array_equal(found.steps[-1], found.vectors)


@every_kind
@every_shape
def test_it_goes_on_from_its_stored_form_after_every_iteration(name, n_labels, shape):
    examples = drawn(shape, n_labels)
    whole, paused = (solve(name, examples, tolerance=1e-5, max_epochs=cap) for cap in (100, 1))
    for cap in range(2, 2 * len(whole.steps) + 2):
        assert paused.agrees_with(whole)
        if paused.stop != Stop.MAX_EPOCHS:
            break
        before = paused
        paused = solve(name, examples, before.checkpoints, tolerance=1e-5, max_epochs=cap)
        assert (len(paused.steps), paused.checkpoints[0].position.updates) == (1, cap)
        assert paused.dual >= before.dual
    assert is_within(paused, 1e-5)
    assert len(solve(name, examples, paused.checkpoints, tolerance=1e-5).steps) == 0


@every_kind
@every_shape
def test_a_path_of_warm_starts_reaches_the_optimum_of_each_cost(name, n_labels, shape):
    examples, cheaper = drawn(shape, n_labels), None
    for cost in (0.001, 0.1, 0.1, 1.0, 30.0):
        fit = begun(name, examples, cost=cost, tolerance=1e-5)
        if cheaper:
            fit.go_on_from(cheaper)
        warm, cheaper = finished(fit), fit
        assert is_within(warm, 1e-5)
        assert warm.agrees_with(solve(name, examples, cost=cost, tolerance=1e-5))
        assert pytest.approx(scores_of(examples, warm.vectors), abs=1e-9) == fit.scores.T


@every_kind
@pytest.mark.parametrize("shape", ["sparse", "wide and sparse"])
def test_sparse_rows_have_the_optimum_of_dense_ones(name, n_labels, shape):
    examples = drawn(shape, n_labels)
    ours, theirs = (solve(name, one, tolerance=1e-8) for one in (examples, dense(examples)))
    assert ours.agrees_with(theirs)
    assert ours.vectors == pytest.approx(theirs.vectors, abs=2e-3)


@every_kind
@narrow_and_wide
def test_a_weight_counts_as_so_many_copies_of_its_row(name, n_labels, shape):
    examples = drawn(shape, n_labels)
    counts = np.resize([1, 3, 2, 1, 0], len(examples.labels))
    copies = np.repeat(np.arange(len(counts)), counts)
    copied = Examples(examples.features[copies], examples.labels[copies], n_labels)
    weighted = examples._replace(weights=counts.astype(float))
    ours, theirs = (solve(name, one, tolerance=1e-7) for one in (weighted, copied))
    assert is_within(ours, 1e-7)
    assert ours.agrees_with(theirs)


@every_kind
@pytest.mark.parametrize("shape", ["dense", "wide"])
def test_rows_picked_in_place_have_the_optimum_of_their_copy(name, n_labels, shape):
    whole = drawn(shape, n_labels)
    places = np.flatnonzero(np.arange(len(whole.labels)) % 5 != 4)
    copied = Examples(whole.features[places], whole.labels[places], n_labels)
    picked = copied._replace(features=PickedRows(whole.features, places))
    ours, theirs = (solve(name, one, tolerance=1e-7) for one in (picked, copied))
    assert is_within(ours, 1e-7)
    assert ours.agrees_with(theirs)


@every_kind
def test_threads_find_the_optimum_that_one_does(name, n_labels):
    features = np.random.default_rng(0).normal(size=(20_001, 30))
    examples = Examples(features, np.argmax(features[:, :n_labels] + features[:, -n_labels:], 1))
    rows, params = (
        examples._replace(n_labels=n_labels).classifiers(),
        params_of({"algorithm": name}),
    )

    def with_threads(count):
        learners = [SolvedClassifier(one, Checkpoint.start(one, params), None) for one in rows]
        return finished(Solving(learners, params, count))

    shared = with_threads(3)
    assert is_within(shared, params.tolerance)
    assert shared.agrees_with(with_threads(1))


@every_kind
@every_shape
def test_without_fit_bias_the_bias_stays_zero(name, n_labels, shape):
    found = solve(name, drawn(shape, n_labels), fit_bias=False)
    assert found.stop == Stop.TOLERANCE
    assert not found.steps[:, -1].any()


@every_kind
@narrow_and_wide
def test_a_tolerance_that_rounding_forbids_stalls_near_the_optimum(name, n_labels, shape):
    found = solve(name, drawn(shape, n_labels), tolerance=0.0)
    assert found.stop == Stop.STALLED
    assert 0 < found.primal - found.dual < 1e-7 * found.primal


@every_kind
@narrow_and_wide
@pytest.mark.parametrize("cost", [1e4, 1e9])
def test_separable_rows_are_separated_at_a_high_cost(name, n_labels, shape, cost):
    examples = drawn(shape, n_labels, noise=0)
    found = solve(name, examples, cost=cost, tolerance=1e-3)
    assert is_within(found, 1e-3)
    assert np.array_equal(answers_of(examples, found.vectors), examples.labels)


@every_kind
@pytest.mark.parametrize("shape", ["dense", "wide"])
def test_a_column_of_zeros_gets_no_weight_and_copies_share_theirs(name, n_labels, shape):
    examples = drawn(shape, n_labels)
    features, first = examples.features, examples.features[:, :1]
    padded = examples._replace(features=np.hstack([0 * first, first, features]))
    merged = examples._replace(features=np.hstack([np.sqrt(2) * first, features[:, 1:]]))
    found = solve(name, padded, tolerance=1e-8)
    assert found.agrees_with(solve(name, merged, tolerance=1e-8))
    assert not found.vectors[0].any()
    assert found.vectors[1] == pytest.approx(found.vectors[2], abs=1e-6)


@every_kind
@pytest.mark.parametrize("shape", ["dense", "wide"])
@pytest.mark.parametrize("value", [1.0, 1e6])
def test_a_constant_column_does_no_harm(name, n_labels, shape, value):
    examples = drawn(shape, n_labels)
    features = np.insert(examples.features, 0, value, axis=1)
    found = solve(name, examples._replace(features=features), tolerance=1e-3)
    assert is_within(found, 1e-3)
    assert found.dual <= solve(name, examples).primal


@every_kind
@pytest.mark.parametrize("shape", ["dense", "wide"])
@pytest.mark.parametrize("sizes", [(1e-6, 1e6), (1, 1e12), (1e-12, 1)])
def test_columns_that_differ_in_size_by_1e12_get_the_best_weights(name, n_labels, shape, sizes):
    """Past some size a column's weight costs nothing, and below some it is of no use."""
    examples = drawn(shape, n_labels)

    def resized(small, large):
        scales = np.append([small, large], np.ones(examples.features.shape[1] - 2))
        return examples._replace(features=examples.features * scales)

    found = solve(name, resized(*sizes), tolerance=1e-4)
    mild = solve(name, resized(*np.clip(sizes, 1e-4, 1e3)), tolerance=1e-4)
    assert is_within(mild, 1e-4)
    assert found.stop in (Stop.TOLERANCE, Stop.STALLED)
    assert found.primal == pytest.approx(mild.primal, rel=1e-3)
    assert found.dual <= mild.primal * (1 + 1e-6)


@every_kind
@narrow_and_wide
@pytest.mark.parametrize(("size", "cost"), [(1e160, 1), (1e307, 1), (1, 1e308), (1e-200, 1e-200)])
def test_overflow_ends_the_fit_and_leaves_only_finite_values(name, n_labels, shape, size, cost):
    examples = drawn(shape, n_labels)
    found = solve(name, examples._replace(features=examples.features * size), cost=cost)
    assert found.stop in (Stop.DIVERGED, Stop.STALLED, Stop.TOLERANCE)
    assert all(np.isfinite(one).all() for one in (found.vectors, found.steps, found.objectives))
    assert all(0 <= dual <= primal * (1 + ROUNDING) for primal, dual in found.objectives)


@pytest.mark.parametrize("name", SOLVERS)
def test_empty_columns_take_no_room_in_a_chunk_or_a_state(name):
    features = csr_array(([1.0, 2.0], [5, 999_999], [0, 1, 2]), shape=(2, 1_000_000))
    fit = begun(name, Examples(features, np.array([1, 0])), max_epochs=2)
    while not fit.advance():
        pass
    (learner,) = fit.learners
    parts = learner.checkpoint, learner.predictor(), *learner.take_chunks()
    assert max(np.size(value) for part in parts for value in part.to_dict().values()) < 20


@every_kind
@pytest.mark.parametrize("fit_bias", [True, False])
def test_rows_of_zeros_get_no_weights(name, n_labels, fit_bias):
    examples = Examples(np.zeros((9, 2)), np.arange(9) % n_labels, n_labels)
    found = solve(name, examples, fit_bias=fit_bias)
    assert found.stop == Stop.TOLERANCE
    assert not found.vectors[:-1].any()


@every_kind
@narrow_and_wide
@pytest.mark.parametrize("label", [0, 1])
def test_rows_of_one_label_all_get_that_label(name, n_labels, shape, label):
    """A fold may hold out all rows of a rare label."""
    examples = drawn(shape, n_labels)
    examples = examples._replace(labels=np.full_like(examples.labels, label))
    found = solve(name, examples)
    assert found.stop in (Stop.TOLERANCE, Stop.STALLED)
    assert len(found.steps) <= 60
    assert (answers_of(examples, found.vectors) == label).all()
