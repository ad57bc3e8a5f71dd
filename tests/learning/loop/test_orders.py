from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from novikoff.learning.loop.checkpoint import Checkpoint, Stop
from novikoff.learning.loop.orders import visited_rows
from novikoff.learning.loop.training import Training
from novikoff.learning.params import Order, Params
from tests.learning import cases, plain_family
from tests.learning.runs import run, train

RANDOM_ORDERS = [Order.SHUFFLE, Order.RANDOM_MISTAKE]


@cases.seeded(50)
@given(cases.SEEDS, st.integers(1, 20), st.integers(1, 10**7))
def test_a_shuffle_follows_its_definition_for_any_seed_and_epoch(seed, count, epoch):
    ours = visited_rows(Params(order=Order.SHUFFLE, seed=seed), count, (epoch - 1) * count, count)
    assert ours.tolist() == plain_family.shuffled(count, seed, epoch)


def test_every_shuffle_is_as_likely_as_another():
    shuffles = visited_rows(Params(order=Order.SHUFFLE), 4, 0, 4 * 2400).reshape(-1, 4)
    counts = Counter(map(tuple, shuffles.tolist()))
    assert len(counts) == 24
    assert chisquare(list(counts.values())).pvalue > 0.01


def test_a_random_mistake_is_uniform_over_the_mistakes():
    rows, picks = cases.rows_of([[1]] * 12, "+-++++++-+++"), Counter()
    for seed in range(600):
        params = Params(order=Order.RANDOM_MISTAKE, seed=seed, max_epochs=1)
        training = Training(rows, params, Checkpoint.start(rows, params, np.ones(1)), chunk_steps=1)
        training.advance(1)
        picks.update(training.take_chunks()[0].rows.tolist())
    assert set(picks) == {1, 8}
    assert chisquare(list(picks.values())).pvalue > 0.01


@pytest.mark.parametrize("order", RANDOM_ORDERS)
def test_the_same_seed_gives_the_same_trace_and_another_seed_another(order):
    rows = cases.planted(np.random.default_rng(0), 20, 3, flips=3)
    one, again, other = (train(rows, Params(order=order, seed=s), 5).trace() for s in (7, 7, 8))
    assert one == again != other


@pytest.mark.parametrize("order", RANDOM_ORDERS)
def test_only_the_cyclic_order_stops_on_a_repeat(order):
    assert run(cases.XOR).stop is Stop.CYCLE
    assert train(cases.XOR, Params(order=order), 50).stop is Stop.MAX_EPOCHS
