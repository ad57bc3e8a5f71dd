"""What holds for every rule, order and predictor of the traced loop alike."""

from dataclasses import replace
from itertools import repeat

import numpy as np
import pytest

from novikoff.learning.loop.checkpoint import Checkpoint, Stop
from novikoff.learning.loop.training import Training
from novikoff.learning.loss import loss_of
from novikoff.learning.params import Params, PredictorKind
from novikoff.learning.rules import rule_of
from tests.learning import cases, plain_family
from tests.learning.runs import assert_same_run, bits, sparse, train

EPOCHS = 8


@pytest.fixture(params=cases.ALL_PARAMS, ids=cases.name)
def drawn(request):
    generator = np.random.default_rng(cases.ALL_PARAMS.index(request.param))
    return [(*cases.varied(generator, request.param), generator) for _ in range(6)]


def test_the_trace_and_the_predictor_equal_the_plain_loop(drawn):
    for rows, params, generator in drawn:
        state = None
        rule = rule_of(params)
        if not (rule.is_dual or rule.duality) and generator.random() < 0.5:
            weights = generator.normal(size=rows.features.shape[1])
            state = Checkpoint.start(rows, params, weights, 0.5 * params.fit_bias)
        ours = train(rows, params, EPOCHS, int(generator.integers(1, 12)), state=state)
        start = state and state.vector.tolist()
        plain = plain_family.train(rows, params, ours.state.position.epochs, start)
        assert bits(ours.trace(int(generator.integers(1, 30)))) == bits(plain.steps)
        predicting = ours.state.predicting_vector(len(rows.signs))
        if params.predictor == PredictorKind.AVERAGED:
            assert predicting == pytest.approx(plain.predictor, abs=1e-13)
        else:
            assert bits(predicting) == bits(plain.predictor)


def test_the_last_step_is_the_final_state(drawn):
    for rows, params, _ in drawn:
        ours = train(rows, params, EPOCHS, chunk_steps=5)
        last = ours.trace()[-1]
        assert bits([*last.weights, last.bias]) == bits(ours.state.vector)
        if params.predictor == PredictorKind.LAST:
            *_, piece = ours.pieces()
            assert loss_of(piece.snapshots.predictor(-1), rows) == loss_of(ours.predictor, rows)
            assert piece.snapshots.weight_norms()[-1] == ours.predictor.weight_norm


def test_pausing_anywhere_and_storing_the_state_changes_nothing(drawn):
    for rows, params, generator in drawn[:3]:
        whole = train(rows, params, EPOCHS)
        for pauses in (repeat(1), generator.integers(1, 15, 20).tolist()):
            paused = train(rows, params, EPOCHS, 4, pauses)
            assert_same_run(paused, whole)
            assert np.array_equal(paused.state.window, whole.state.window)


def test_a_finished_or_cancelled_run_continued_equals_one_longer_run(drawn):
    for rows, params, _ in drawn[:3]:
        whole, finished = train(rows, params, 10), train(rows, params, 5)
        cancelled = Training(rows, replace(params, max_epochs=5), Checkpoint.start(rows, params))
        cancelled.advance(len(rows.signs) + 1)
        for state, chunks in (finished[3:5], (cancelled.checkpoint, cancelled.take_chunks())):
            continued = train(rows, params, 10, state=state)
            assert_same_run(continued._replace(chunks=chunks + continued.chunks), whole)


def test_sparse_rows_give_the_same_bits_as_dense(drawn):
    for rows, params, _ in drawn:
        dense, ours = train(rows, params, EPOCHS), train(sparse(rows), params, EPOCHS, 5, [3])
        assert_same_run(ours, dense)
        assert bits(ours.predictor.weights) == bits(dense.predictor.weights)
        expected = loss_of(dense.predictor, rows)
        assert loss_of(ours.predictor, sparse(rows)) == expected
        assert loss_of(ours.predictor, rows) == loss_of(dense.predictor, sparse(rows)) == expected


@pytest.mark.parametrize("algorithm", cases.LOOP_RULES)
@pytest.mark.parametrize("form", [sparse, lambda rows: rows])
@pytest.mark.parametrize("columns", [[], [3, 1]])
def test_a_replay_of_some_columns_gives_just_their_weights(algorithm, form, columns):
    rows = form(cases.planted(np.random.default_rng(0), 12, 5, flips=2))
    ours, columns = train(rows, cases.with_rate(Params(algorithm), 0.01), 5), np.array(columns, int)
    (whole,), (some,) = ours.pieces(), ours.pieces(columns=columns)
    assert bits(some.snapshots.weights()) == bits(whole.snapshots.weights()[:, columns])
    assert bits(some.snapshots.biases) == bits(whole.snapshots.biases)


@pytest.mark.parametrize("params", cases.ALL_PARAMS[::4], ids=cases.name)
def test_the_pocket_is_never_worse_than_the_best_epoch_nor_that_than_the_last(params):
    generator = np.random.default_rng(1)
    for _ in range(8):
        rows, params = cases.varied(generator, params)
        kinds = PredictorKind.POCKET, PredictorKind.BEST_EPOCH, PredictorKind.LAST
        runs = [train(rows, replace(params, predictor=kind), 12) for kind in kinds]
        errors = [loss_of(ours.predictor, rows).training_errors for ours in runs]
        assert errors == sorted(errors)
        assert errors[0] == runs[0].state.position.pocket_errors


@pytest.mark.parametrize("params", cases.ALL_PARAMS, ids=cases.name)
def test_overflow_never_leaves_a_value_that_is_not_finite(params):
    for size, rate in ((1e200, 1.0), (1.0, 1e308), (1e-3, 1e307)):
        rows = cases.rows_of([[size, 0], [-size, size], [size, size], [size, 0]], "+-+-")
        for form in (rows, sparse(rows)):
            ours = train(form, cases.with_rate(params, rate), 20)
            state = ours.state
            stored = state.vector, state.lag, state.pocket, ours.predictor.coefficients
            assert np.isfinite([*np.concatenate(stored), state.position.squared_error]).all()
            assert all(np.isfinite([*step.weights, step.bias]).all() for step in ours.trace())


@pytest.mark.parametrize(("rows", "stop"), [(cases.AND, Stop.CONVERGED), (cases.XOR, Stop.CYCLE)])
def test_a_run_that_ended_by_itself_has_nothing_left_to_do(rows, stop):
    again = train(rows, Params(), 5000, state=train(rows, Params()).state)
    assert (again.stop, again.chunks) == (stop, [])
