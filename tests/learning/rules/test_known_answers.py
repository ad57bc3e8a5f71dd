import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn import datasets
from sklearn.linear_model import Perceptron, SGDClassifier, SGDRegressor

from novikoff.learning.arrays import Rows
from novikoff.learning.loop.checkpoint import Stop
from novikoff.learning.loop.training import steps_per_chunk
from novikoff.learning.loss import loss_of
from novikoff.learning.params import LINEAR, Order, Params, PredictorKind
from novikoff.learning.rules import adaline, rule_of
from novikoff.learning.trace.replay import replay
from tests.learning import cases
from tests.learning.cases import LI_HANG, rows_of, seeded, small_rows
from tests.learning.runs import assert_same_run, bits, run, train

DUAL, BATCH, ADALINE = (Params(name) for name in ("dual", "batch", "adaline"))
AVERAGED = Params(predictor=PredictorKind.AVERAGED)
PLAIN_SGD = {"penalty": None, "learning_rate": "constant", "shuffle": False, "tol": None}


def test_the_dual_form_finds_the_alphas_in_the_book_and_their_weights():
    predictor = train(LI_HANG, DUAL).predictor
    assert [part.tolist() for part in predictor.alphas] == [[0, 2], [2, 5]]
    assert (predictor.vector.tolist(), predictor.weight_norm) == ([1, 1, -3], math.sqrt(2))


def test_a_squared_kernel_learns_xor():
    ours = train(cases.XOR, replace(DUAL, kernel=cases.SQUARED))
    position, predictor = ours.state.position, ours.predictor
    assert (ours.stop, position.updates, position.epochs) == (Stop.CONVERGED, 25, 9)
    assert (predictor.alphas.values.tolist(), predictor.bias) == ([8, 6, 6, 5], -1)
    assert predictor.weights is None
    assert np.sign(predictor.scores(cases.XOR.features)).tolist() == cases.XOR.signs.tolist()


@pytest.mark.parametrize("kernel", [LINEAR, cases.RBF])
def test_step_0_of_a_dual_run_has_no_alphas_and_scores_zero(kernel):
    ours = train(LI_HANG, replace(DUAL, kernel=kernel))
    (start,) = replay(ours.chunks[0], np.array([0]), ours.params, ours.source)
    assert (start.epochs[0], start.rows[0], start.snapshots.alphas()[0].rows.size) == (0, -1, 0)
    assert loss_of(start.snapshots.predictor(0), LI_HANG)[:3] == (0, None, 3)


@seeded(100)
@given(small_rows([cases.WHOLE]), st.sampled_from(Order), cases.SEEDS, st.booleans())
def test_dual_with_the_linear_kernel_equals_primal_on_whole_numbers(rows, order, seed, fit_bias):
    params = Params(fit_bias=fit_bias, order=order, seed=seed)
    primal, dual = train(rows, params, 20), train(rows, replace(params, algorithm="dual"), 20)
    assert (dual.stop, dual.state.position) == (primal.stop, primal.state.position)
    assert [step[:3] for step in dual.trace()] == [step[:3] for step in primal.trace()]
    (ours,), (theirs,) = dual.pieces(), primal.pieces()
    assert bits(ours.snapshots.weights()) == bits(theirs.snapshots.weights())
    assert bits(dual.predictor.vector) == bits(primal.predictor.vector)


@pytest.mark.parametrize("kernel", [LINEAR, cases.CUBIC, cases.RBF])
@pytest.mark.parametrize("kept_rows", [0, 1, 7])
def test_the_gram_budget_changes_no_result(kernel, kept_rows):
    rows, params = cases.planted(np.random.default_rng(2), 30, 3, 6), replace(DUAL, kernel=kernel)
    tight = train(rows, params, 10, pauses=[50], gram_bytes=kept_rows * 30 * 8)
    assert_same_run(tight, train(rows, params, 10))


def test_a_kernel_run_cycles_when_its_scores_repeat():
    ours = train(rows_of([[1], [1]], "+-"), replace(DUAL, kernel=cases.SQUARED))
    assert (ours.stop, ours.state.position.period) == (Stop.CYCLE, 1)
    assert ours.predictor.alphas.values.tolist() == [1, 1]


def test_batch_takes_its_known_steps():
    ours = train(LI_HANG, BATCH)
    vectors = [[*step.weights, step.bias] for step in ours.trace()]
    assert (vectors[:2], vectors[-1], len(vectors)) == ([[6, 5, 1], [5, 4, 0]], [3, 1, -7], 12)
    assert (ours.stop, ours.state.position.epochs) == (Stop.CONVERGED, 13)


def test_one_epoch_of_adaline_gives_its_known_weights():
    ours = train(LI_HANG, replace(ADALINE, learning_rate=0.01), 1)
    assert ours.predictor.vector == pytest.approx([0.049876, 0.042076, 0.006476], abs=1e-12)


def test_adaline_stops_in_the_first_epoch_that_changes_its_error_by_less_than_the_tolerance():
    ours = train(LI_HANG, replace(ADALINE, learning_rate=1 / 52, tolerance=1e-4))
    (piece,) = ours.pieces()
    closings = map(piece.snapshots.predictor, range(2, len(piece.steps), 3))
    errors = [1.0, *(loss_of(closing, LI_HANG).mean_squared_error for closing in closings)]
    changes = np.abs(np.diff(errors))
    assert (ours.stop, ours.state.position.squared_error) == (Stop.TOLERANCE, errors[-1])
    assert changes[-1] < 1e-4 <= changes[:-1].min()


def test_adaline_diverges_at_too_high_a_rate_and_not_at_its_default():
    rows = rows_of([[100], [-100]], "+-")
    assert train(rows, replace(ADALINE, learning_rate=0.01)).stop is Stop.DIVERGED
    rate = adaline.default_rate(rows, True)
    assert rate == 1 / 20_002
    assert train(rows, replace(ADALINE, learning_rate=rate)).stop is Stop.TOLERANCE


@pytest.mark.parametrize("size", [0.0, 5e-324, 1e308])
@pytest.mark.parametrize("form", [np.array, csr_array])
def test_the_default_rate_is_positive_and_finite_at_any_scale(size, form):
    assert 0 < adaline.default_rate(Rows(form([[size]]), np.ones(1)), False) < math.inf


def test_the_average_of_a_converged_run_can_still_err():
    ours = train(LI_HANG, AVERAGED)
    assert ours.predictor.vector.tolist() == [31 / 18, 31 / 18, -23 / 18]
    assert (ours.stop, loss_of(ours.predictor, LI_HANG).mispredicted) == (Stop.CONVERGED, 1)


def test_the_loss_after_the_first_step_is_known():
    (piece,) = run(LI_HANG).pieces()
    assert loss_of(piece.snapshots.predictor(0), LI_HANG)[:3] == (7, 7 / math.sqrt(18), 1)


@pytest.fixture(params=["iris", "wine", "digits", "breast_cancer"])
def bundled(request):
    """Give the data, and the rows of each of its classifiers."""
    features, labels = getattr(datasets, f"load_{request.param}")(return_X_y=True)
    positives = np.unique(labels) if labels.max() > 1 else [1]
    return features, labels, [Rows(features, np.where(labels == p, 1.0, -1.0)) for p in positives]


def test_one_against_the_rest_equals_scikit_learn(bundled):
    features, labels, classifiers = bundled
    peer = Perceptron(shuffle=False, tol=None, max_iter=30).fit(features, labels)
    ours = [run(rows, max_epochs=30).predictor.vector.tolist() for rows in classifiers]
    assert ours == np.column_stack([peer.coef_, peer.intercept_]).tolist()


def test_class_weights_equal_scikit_learn(bundled):
    features, signs, _ = bundled[2][-1]
    ours = run(Rows(features, signs, np.where(signs > 0, 2.5, 0.3)), max_epochs=20)
    peer = Perceptron(shuffle=False, tol=None, max_iter=20, class_weight={1: 2.5, -1: 0.3})
    peer.fit(features, signs)
    assert bits(ours.predictor.vector) == bits(np.append(peer.coef_, peer.intercept_))


def test_averaged_weights_match_scikit_learn(bundled):
    for rows in bundled[2]:
        ours = train(rows, AVERAGED, 20)
        epochs = ours.state.position.epochs
        peer = SGDClassifier("perceptron", eta0=1, average=True, max_iter=epochs, **PLAIN_SGD)
        peer.fit(rows.features, rows.signs)
        expected = np.append(peer.coef_, peer.intercept_)
        assert ours.predictor.vector == pytest.approx(expected, rel=1e-9, abs=1e-9)


def test_adaline_matches_scikit_learn(bundled):
    for rows in bundled[2]:
        rate = adaline.default_rate(rows, True)
        ours = train(rows, replace(ADALINE, learning_rate=rate), 20)
        peer = SGDRegressor(eta0=rate, max_iter=ours.state.position.epochs, **PLAIN_SGD)
        peer.fit(rows.features, rows.signs)
        expected = np.append(peer.coef_, peer.intercept_)
        assert ours.predictor.vector == pytest.approx(expected, rel=1e-9, abs=1e-15)


@pytest.mark.parametrize("algorithm", cases.LOOP_RULES)
def test_empty_columns_take_no_room_in_a_chunk_or_a_state(algorithm):
    features = csr_array(([1.0, 2.0], [5, 999_999], [0, 1, 2]), shape=(2, 1_000_000))
    params = cases.with_rate(replace(AVERAGED, algorithm=algorithm), 0.1)
    ours = train(Rows(features, np.array([1.0, -1.0])), params, 5, chunk_steps=1)
    stored = [part.to_dict() for part in (ours.state, ours.predictor, *ours.chunks)]
    assert max(np.size(value) for part in stored for value in part.values()) < 20


def test_a_chunk_is_longer_for_a_long_vector_and_shorter_for_a_costly_step():
    def steps(params, count, width):
        return steps_per_chunk(
            Rows(np.broadcast_to(0.0, (count, width)), np.ones(count)), rule_of(params)
        )

    assert (steps(Params(), 100_000, 100), steps(DUAL, 100_000, 100)) == (8192, 800_008)
    assert (steps(Params(), 100, 100_000), steps(BATCH, 100_000, 100)) == (500, 5)
