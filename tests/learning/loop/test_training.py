from itertools import repeat

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.linear_model import Perceptron

from novikoff.learning.arrays import Rows
from novikoff.learning.loop.checkpoint import Checkpoint, Stop
from novikoff.learning.loop.training import Training
from novikoff.learning.params import Params
from tests.learning import cases, plain_loop, runs
from tests.learning.cases import LEARNING_RATES, rows_of, seeded, small_rows
from tests.learning.runs import bits, run


def scikit_learn_vector(ours):
    peer = Perceptron(
        eta0=ours.params.learning_rate,
        fit_intercept=ours.params.fit_bias,
        max_iter=ours.state.position.epochs,
        shuffle=False,
        tol=None,
    ).fit(*ours.rows[:2])
    return np.append(peer.coef_, peer.intercept_)


def assert_same_run(one, other):
    runs.assert_same_run(one, other)
    assert np.array_equal(one.state.window, other.state.window)


@pytest.mark.parametrize(
    ("rows", "fit_bias", "updates", "epochs", "vector"),
    [
        (cases.TWO_POINTS, False, 1, 2, [1, 1, 0]),
        (cases.TWO_POINTS, True, 1, 2, [1, 1, 1]),
        (cases.LI_HANG, True, 7, 6, [1, 1, -3]),
        (cases.AND, True, 18, 9, [3, 2, -4]),
        (cases.THREE_FOUR, True, 53, 31, [2, -7]),
    ],
)
def test_textbook_cases_converge_to_their_known_weights(rows, fit_bias, updates, epochs, vector):
    ours = run(rows, fit_bias=fit_bias)
    assert ours.stop is Stop.CONVERGED
    assert (ours.state.position.updates, ours.state.position.epochs) == (updates, epochs)
    assert ours.state.vector.tolist() == vector


@seeded(200)
@given(small_rows(), LEARNING_RATES, st.booleans(), st.integers(1, 30))
def test_weights_equal_the_plain_loop_and_scikit_learn(rows, rate, fit_bias, max_epochs):
    ours = run(rows, rate, fit_bias, max_epochs)
    plain = plain_loop.train(*rows[:2], rate, fit_bias, ours.state.position.epochs)
    assert bits(ours.state.vector) == bits([*plain.weights, plain.bias])
    assert bits(ours.state.vector) == bits(scikit_learn_vector(ours))
    assert ours.state.position.updates == len(plain.steps)


@pytest.mark.parametrize("load", [load_iris, load_breast_cancer])
@pytest.mark.parametrize("rate", [1.0, 0.1, 7.0])
@pytest.mark.parametrize("fit_bias", [True, False])
def test_weights_equal_scikit_learn_on_real_data(load, rate, fit_bias):
    features, labels = load(return_X_y=True)
    ours = run(Rows(features, np.where(labels == 1, 1.0, -1.0)), rate, fit_bias, 200)
    assert bits(ours.state.vector) == bits(scikit_learn_vector(ours))


@seeded(200)
@given(small_rows(), LEARNING_RATES, st.booleans(), st.integers(1, 30))
def test_a_run_stops_at_the_first_clean_epoch_repeat_or_cap(rows, rate, fit_bias, max_epochs):
    plain = plain_loop.train(*rows[:2], rate, fit_bias, max_epochs)
    closings = {0: ([0.0] * len(plain.weights), 0.0)}
    closings |= {step.epoch: (step.weights, step.bias) for step in plain.steps}
    repeats = [
        (Stop.CYCLE, epoch, epoch - earlier)
        for epoch in closings
        for earlier in range(epoch)
        if closings[earlier] == closings[epoch]
    ]
    otherwise = (Stop.CONVERGED if plain.converged else Stop.MAX_EPOCHS, plain.epochs, 0)
    ours = run(rows, rate, fit_bias, max_epochs)
    position = ours.state.position
    assert (ours.stop, position.epochs, position.period) == [*repeats, otherwise][0]


def test_a_clean_epoch_at_the_cap_counts_as_converged():
    assert run(cases.LI_HANG, max_epochs=6).stop is Stop.CONVERGED
    assert run(cases.LI_HANG, max_epochs=5).stop is Stop.MAX_EPOCHS


def test_the_bias_moves_once_per_step_however_wide_the_row():
    assert run(rows_of([[1, 1, 1], [-1, -1, -1]], "+-")).trace()[0].bias == 1


def test_xor_is_back_at_the_start_after_one_epoch():
    ours = run(cases.XOR)
    position = ours.state.position
    assert (ours.stop, position.epochs, position.period, position.updates) == (Stop.CYCLE, 1, 1, 4)


@seeded(100)
@given(small_rows(), LEARNING_RATES, st.booleans(), st.lists(st.integers(1, 12)), st.integers(1, 9))
def test_pausing_changes_nothing(rows, rate, fit_bias, pauses, chunk_steps):
    paused = run(rows, rate, fit_bias, 20, chunk_steps, pauses)
    assert_same_run(paused, run(rows, rate, fit_bias, 20))


@pytest.mark.parametrize("rows", [cases.LI_HANG, cases.AND, cases.XOR, cases.LATE_CYCLE])
def test_pausing_after_every_row_changes_nothing(rows):
    assert_same_run(run(rows, pauses=repeat(1)), run(rows))


@pytest.mark.parametrize("visits", range(7 * 5, 8 * 5 + 1))
def test_a_cycle_at_epoch_11_is_found_there_when_interrupted_in_epoch_8(visits):
    ours = run(cases.LATE_CYCLE, pauses=[visits])
    assert (ours.stop, ours.state.position.epochs) == (Stop.CYCLE, 11)
    assert ours.state.vector[:-1].tolist() == [1, 0]


def test_an_open_epoch_counts_once_it_has_a_step():
    training = Training(cases.LI_HANG, Params(), Checkpoint.start(cases.LI_HANG, Params()))
    epochs = []
    for _ in range(6):
        training.advance(1)
        epochs.append(training.checkpoint.position.epochs)
    assert epochs == [1, 1, 1, 1, 1, 2]


@pytest.mark.parametrize(
    ("rows", "rate", "updates"),
    [
        pytest.param(rows_of([[1e200], [-1e200]], "+-"), 1.0, 1, id="score"),
        pytest.param(rows_of([[1e200, 1e200], [1e200, -1e200]], "+-"), 1.0, 1, id="inf - inf"),
        pytest.param(rows_of([[1e200], [-1e200]], "+-"), 1e200, 0, id="weight"),
        pytest.param(rows_of([[1], [-1], [5]], "++-"), 1e308, 1, id="bias"),
    ],
)
def test_overflow_diverges_and_leaves_finite_weights(rows, rate, updates):
    ours = run(rows, rate)
    assert (ours.stop, ours.state.position.updates) == (Stop.DIVERGED, updates)
    assert np.isfinite(ours.state.vector).all()


@seeded(100)
@given(small_rows([cases.EXTREME]), st.sampled_from([5e-324, 1.0, 1e308]), st.booleans())
def test_extreme_values_follow_the_plain_loop_while_it_is_finite(rows, rate, fit_bias):
    ours = run(rows, rate, fit_bias, 10)
    trace = ours.trace()
    assert bits(trace) == bits(plain_loop.train(*rows[:2], rate, fit_bias, 10).steps[: len(trace)])
    assert all(np.isfinite([step.score, *step.weights, step.bias]).all() for step in trace)
    assert np.isfinite(ours.state.vector).all()


@pytest.mark.parametrize(("rate", "updates"), [(1.0, 18), (10.0, 18), (0.1, 8)])
def test_the_learning_rate_changes_the_steps_only_where_rounding_breaks_a_tie(rate, updates):
    assert run(cases.AND, rate).state.position.updates == updates


def test_a_checkpoint_reads_a_field_that_it_lacks_as_the_default():
    stored = run(cases.XOR).state.to_dict()
    older = {k: v for k, v in stored.items() if k not in ("lag", "pocket", "pocket_step")}
    assert bits(Checkpoint.from_dict(older).to_dict()) == bits(stored)
