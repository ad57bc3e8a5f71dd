"""What holds for every rule, order and predictor alike."""

from dataclasses import replace
from itertools import repeat

import numpy as np
import pytest

from novikoff.learning.loss import loss_of
from novikoff.learning.recipe import Algorithm, PredictorKind, Recipe
from novikoff.learning.state import State, Stop
from novikoff.learning.training import Training
from tests.learning import cases, plain_family
from tests.learning.runs import assert_same_run, bits, sparse, train

EPOCHS = 8


@pytest.fixture(params=cases.RECIPES, ids=cases.name)
def drawn(request):
    generator = np.random.default_rng(cases.RECIPES.index(request.param))
    return [(*cases.varied(generator, request.param), generator) for _ in range(6)]


def test_the_trace_and_the_predictor_equal_the_plain_loop(drawn):
    for rows, recipe, generator in drawn:
        state = None
        if not recipe.is_dual and generator.random() < 0.5:
            weights = generator.normal(size=rows.features.shape[1])
            state = State.start(rows, recipe, weights, 0.5 * recipe.fit_bias)
        ours = train(rows, recipe, EPOCHS, int(generator.integers(1, 12)), state=state)
        start = state and state.vector.tolist()
        plain = plain_family.train(rows, recipe, ours.state.position.epochs, start)
        assert bits(ours.trace(int(generator.integers(1, 30)))) == bits(plain.steps)
        predicting = ours.state.predicting_vector(len(rows.signs))
        if recipe.predictor == PredictorKind.AVERAGED:
            assert predicting == pytest.approx(plain.predictor, abs=1e-13)
        else:
            assert bits(predicting) == bits(plain.predictor)


def test_the_last_step_is_the_final_state(drawn):
    for rows, recipe, _ in drawn:
        ours = train(rows, recipe, EPOCHS, chunk_steps=5)
        last = ours.trace()[-1]
        assert bits([*last.weights, last.bias]) == bits(ours.state.vector)
        if recipe.predictor == PredictorKind.LAST:
            *_, piece = ours.pieces()
            assert loss_of(piece.states.predictor(-1), rows) == loss_of(ours.predictor, rows)
            assert piece.states.weight_norms()[-1] == ours.predictor.weight_norm


def test_pausing_anywhere_and_storing_the_state_changes_nothing(drawn):
    for rows, recipe, generator in drawn[:3]:
        whole = train(rows, recipe, EPOCHS)
        for pauses in (repeat(1), generator.integers(1, 15, 20).tolist()):
            paused = train(rows, recipe, EPOCHS, 4, pauses)
            assert_same_run(paused, whole)
            assert np.array_equal(paused.state.window, whole.state.window)


def test_a_finished_or_cancelled_run_continued_equals_one_longer_run(drawn):
    for rows, recipe, _ in drawn[:3]:
        whole, finished = train(rows, recipe, 10), train(rows, recipe, 5)
        cancelled = Training(rows, recipe, 5, State.start(rows, recipe))
        cancelled.advance(len(rows.signs) + 1)
        for state, chunks in (finished[3:5], (cancelled.state, cancelled.take_chunks())):
            continued = train(rows, recipe, 10, state=state)
            assert_same_run(continued._replace(chunks=chunks + continued.chunks), whole)


def test_sparse_rows_give_the_same_bits_as_dense(drawn):
    for rows, recipe, _ in drawn:
        dense, ours = train(rows, recipe, EPOCHS), train(sparse(rows), recipe, EPOCHS, 5, [3])
        assert_same_run(ours, dense)
        assert bits(ours.predictor.weights) == bits(dense.predictor.weights)
        expected = loss_of(dense.predictor, rows)
        assert loss_of(ours.predictor, sparse(rows)) == expected
        assert loss_of(ours.predictor, rows) == loss_of(dense.predictor, sparse(rows)) == expected


@pytest.mark.parametrize("algorithm", Algorithm)
@pytest.mark.parametrize("form", [sparse, lambda rows: rows])
@pytest.mark.parametrize("columns", [[], [3, 1]])
def test_a_replay_of_some_columns_gives_just_their_weights(algorithm, form, columns):
    rows = form(cases.planted(np.random.default_rng(0), 12, 5, flips=2))
    ours, columns = train(rows, Recipe(algorithm, 0.01), 5), np.array(columns, int)
    (whole,), (some,) = ours.pieces(), ours.pieces(columns=columns)
    assert bits(some.states.weights()) == bits(whole.states.weights()[:, columns])
    assert bits(some.states.biases) == bits(whole.states.biases)


@pytest.mark.parametrize("recipe", cases.RECIPES[::4], ids=cases.name)
def test_the_pocket_is_never_worse_than_the_best_epoch_nor_that_than_the_last(recipe):
    generator = np.random.default_rng(1)
    for _ in range(8):
        rows, recipe = cases.varied(generator, recipe)
        kinds = PredictorKind.POCKET, PredictorKind.BEST_EPOCH, PredictorKind.LAST
        runs = [train(rows, replace(recipe, predictor=kind), 12) for kind in kinds]
        errors = [loss_of(ours.predictor, rows).training_errors for ours in runs]
        assert errors == sorted(errors)
        assert errors[0] == runs[0].state.position.pocket_errors


@pytest.mark.parametrize("recipe", cases.RECIPES, ids=cases.name)
def test_overflow_never_leaves_a_value_that_is_not_finite(recipe):
    for size, rate in ((1e200, 1.0), (1.0, 1e308), (1e-3, 1e307)):
        rows = cases.rows_of([[size, 0], [-size, size], [size, size], [size, 0]], "+-+-")
        for form in (rows, sparse(rows)):
            ours = train(form, replace(recipe, learning_rate=rate), 20)
            state = ours.state
            stored = state.vector, state.lag, state.pocket, ours.predictor.coefficients
            assert np.isfinite([*np.concatenate(stored), state.position.squared_error]).all()
            assert all(np.isfinite([*step.weights, step.bias]).all() for step in ours.trace())


@pytest.mark.parametrize(("rows", "stop"), [(cases.AND, Stop.CONVERGED), (cases.XOR, Stop.CYCLE)])
def test_a_run_that_ended_by_itself_has_nothing_left_to_do(rows, stop):
    again = train(rows, Recipe(), 5000, state=train(rows, Recipe()).state)
    assert (again.stop, again.chunks) == (stop, [])
