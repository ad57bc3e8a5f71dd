"""The screen changes no bit. Sparse rows never meet it, so they show what the loop does alone."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Perceptron

from novikoff.learning.arrays import Rows
from novikoff.learning.fast.screen import CACHED_CELLS, MIN_EPOCHS, QUEUE
from novikoff.learning.fast.sketch import LARGE, TOP
from novikoff.learning.loop.checkpoint import Checkpoint, Stop
from novikoff.learning.params import Order, Params, PredictorKind
from tests.learning import cases, plain_family
from tests.learning.cases import GENERATORS, HARD, LEARNING_RATES, planted, seeded, with_rate
from tests.learning.runs import assert_same_run, bits, sparse, train

EPOCHS = 6
WIDTHS = st.sampled_from([8, 15, 16, 17, 40])
ALL_PARAMS = st.builds(
    Params,
    learning_rate=LEARNING_RATES,
    fit_bias=st.booleans(),
    order=st.sampled_from([Order.CYCLIC, Order.SHUFFLE]),
    predictor=st.sampled_from(sorted(set(PredictorKind) - {PredictorKind.POCKET})),
)


def labelled(generator, features):
    signs = generator.choice([1.0, -1.0], len(features))
    return Rows(
        features, signs, np.where(signs > 0, 0.3, 2.0) if generator.random() < 0.3 else None
    )


def checked_run(rows, params, start=None, chunk_steps=None, pauses=()):
    """Train with the screen and without it, and give the first run if they are the same."""
    one, other = (Checkpoint.start(rows, params, *start or ()) for _ in range(2))
    ours = train(rows, params, EPOCHS, chunk_steps, pauses, one)
    plain = train(sparse(rows), params, EPOCHS, chunk_steps, state=other)
    assert plain.screened == 0
    assert_same_run(ours, plain)
    assert bits(ours.state.lag) == bits(plain.state.lag)
    return ours


@pytest.mark.parametrize("values", HARD)
@seeded(25)
@given(GENERATORS, WIDTHS, ALL_PARAMS, st.integers(1, 3 * QUEUE), st.lists(st.integers(1, 150)))
def test_hard_rows_take_the_plain_steps_wherever_the_run_pauses(
    values, generator, width, params, chunk_steps, pauses
):
    rows = labelled(generator, values(generator, (90, width)))
    ours = checked_run(rows, params, None, chunk_steps, pauses)
    assert ours.screened > 0
    plain = plain_family.train(rows, params, ours.state.position.epochs)
    assert bits(ours.trace()) == bits(plain.steps)


@seeded(100)
@given(GENERATORS, WIDTHS, st.sampled_from([1.0, -1.0]), st.floats(-1e-3, 1e-3))
def test_a_row_whose_roundings_all_mislead_is_summed_plainly(generator, width, y, true_score):
    weights = generator.normal(size=width) * (np.arange(width) > 0)
    x = generator.integers(-TOP + 1, TOP, width) + generator.choice([-1, 1]) * 0.4999 * np.sign(
        weights
    )
    x[0] = TOP
    rows = Rows(np.array([x, 2 * x]), np.array([y, y]))
    assert checked_run(rows, Params(), (weights, true_score - weights @ x)).screened > 0


@pytest.mark.parametrize("y", [1.0, -1.0])
def test_what_queued_steps_lose_to_rounding_is_allowed_for(y):
    # The sketch rounds all of the first row but its peak to zero. The second row meets the rest.
    first, second = np.full(40, 0.4999), np.full(40, float(TOP))
    first[0], second[0] = TOP, -19
    rows = Rows(np.array([first, second]), np.array([y, y]))
    ours = checked_run(rows, Params(fit_bias=False))
    assert (ours.state.position.updates, ours.screened > 0) == (1, True)


@pytest.mark.parametrize("size", [5e-324, 1e-160, 1e-45, 1e-38, 1e-24, 1e-12, 1e11, LARGE / 8])
@pytest.mark.parametrize("rate", [5e-324, 1e-40, 1e-20, 1.0, 1e22, 1e290, 1e308])
def test_huge_and_tiny_values_end_on_the_plain_step(size, rate):
    generator = np.random.default_rng(0)
    rows = labelled(generator, generator.normal(size=(40, 9)) * size)
    for predictor in (PredictorKind.LAST, PredictorKind.AVERAGED):
        for fit_bias in (True, False):
            checked_run(rows, Params(learning_rate=rate, fit_bias=fit_bias, predictor=predictor))


@seeded(30)
@given(GENERATORS, ALL_PARAMS, st.integers(20, 39))
def test_a_run_that_was_screened_diverges_on_the_plain_step(generator, params, place):
    features, signs, _ = planted(generator, 40, 12, flips=8)
    features[place] *= 1e10
    multipliers = np.ones(40)
    # One of these is a mistake, unless an earlier step has made both right.
    features[place - 1], signs[place - 1] = features[place], -signs[place]
    multipliers[place - 1 : place + 1] = 1e295
    ours = checked_run(Rows(features, signs, multipliers), replace(params, order=Order.CYCLIC))
    assert (ours.stop, ours.screened > 0) == (Stop.DIVERGED, True)


@pytest.mark.parametrize("bias", [np.finfo(float).max, -1e300])
def test_a_huge_bias_is_no_obstacle(bias):
    rows = planted(np.random.default_rng(0), 30, 10)
    assert checked_run(rows, Params(learning_rate=1e15), (np.ones(10), bias)).screened > 0


@pytest.mark.parametrize("value", [LARGE, -1e200])
def test_rows_with_a_huge_value_are_left_to_the_plain_loop(value):
    rows = planted(np.random.default_rng(0), 30, 10)
    rows.features[20, 3] = value
    assert checked_run(rows, Params()).screened == 0


def test_nearly_all_visits_to_many_ordinary_rows_need_no_plain_sum():
    count = CACHED_CELLS // 50
    rows = planted(np.random.default_rng(0), count, 100, flips=count // 20)
    ours = train(rows, Params(), EPOCHS)
    peer = Perceptron(shuffle=False, tol=None, max_iter=EPOCHS).fit(*rows[:2])
    assert bits(ours.state.vector) == bits(np.append(peer.coef_, peer.intercept_))
    assert 0.99 * count * EPOCHS < ours.screened < count * EPOCHS


def test_a_short_run_builds_no_sketch_but_uses_one_that_is_there():
    rows = planted(np.random.default_rng(0), 30, 10)
    caps = MIN_EPOCHS - 1, MIN_EPOCHS, 1
    assert [train(rows, Params(), cap).screened > 0 for cap in caps] == [False, True, True]


@pytest.mark.parametrize(
    "params", [r for r in cases.ALL_PARAMS if r.kernel.is_linear], ids=cases.name
)
def test_every_rule_gives_the_same_on_rows_wide_enough_for_the_screen(params):
    rows = planted(np.random.default_rng(0), 20, 10, flips=4)
    checked_run(rows, replace(params, learning_rate=0.01))


@pytest.mark.parametrize("algorithm", ["soft_margin", "passive_aggressive"])
@pytest.mark.parametrize("values", HARD)
@seeded(15)
@given(GENERATORS, WIDTHS, ALL_PARAMS, st.lists(st.integers(1, 150)))
def test_rules_that_need_the_very_score_skip_no_row_that_calls_for_a_step(
    algorithm, values, generator, width, like, pauses
):
    params = Params(algorithm, order=like.order, fit_bias=like.fit_bias)
    rows = labelled(generator, values(generator, (90, width)))
    checked_run(rows, with_rate(params, like.learning_rate), pauses=pauses)


def test_most_visits_of_a_soft_margin_to_many_ordinary_rows_are_skipped():
    count = CACHED_CELLS // 50
    rows = planted(np.random.default_rng(0), count, 60, flips=count // 50)
    params = Params("soft_margin", cost=0.001, order=Order.SHUFFLE)
    ours = checked_run(rows, params)
    assert ours.screened > 0.9 * (count * ours.state.position.epochs - ours.state.position.updates)
