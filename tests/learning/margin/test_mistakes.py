from itertools import permutations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from tests.learning.cases import GENERATORS, planted, seeded
from tests.learning.margin.proofs import proven


def updates_by_epoch(z, orders):
    weights, updates = np.zeros(z.shape[1]), 0
    for order in orders:
        for row in z[list(order)]:
            if row @ weights <= 0:
                weights, updates = weights + row, updates + 1
        yield updates


def clustered(generator, count, width, flips):
    """Two tight clusters, so that the bound is well below the number of rows."""
    rows = planted(generator, count, width)
    rows.features[:] = 0.1 * rows.features + rows.signs[:, None]
    rows.features[:flips] = rows.features[-flips:]
    rows.signs[:flips] = -rows.signs[-flips:]
    return rows, np.column_stack([rows.features, np.ones(count)]) * rows.signs[:, None]


@seeded(15)
@given(GENERATORS, st.integers(1, 3))
def test_the_bound_holds_for_every_order_of_a_few_rows(generator, width):
    rows, z = clustered(generator, 6, width, flips=1)
    found = proven(rows).mistake_bound
    assert (
        max(next(updates_by_epoch(z, [one])) for one in permutations(range(6))) <= found.per_epoch
    )


@seeded(15)
@given(GENERATORS, st.integers(1, 4), st.integers(1, 3))
def test_the_bound_holds_over_epochs_in_random_and_in_hostile_orders(generator, width, flips):
    rows, z = clustered(generator, 200, width, flips)
    found = proven(rows).mistake_bound
    assert found.per_epoch < 60
    for draw in (generator.permutation, lambda _: np.argsort(z.sum(axis=1)), np.arange):
        counts = updates_by_epoch(z, [draw(200) for _ in range(10)])
        assert all(count <= found.after(epochs) for epochs, count in enumerate(counts, 1))


def test_no_separator_and_margin_give_a_much_smaller_bound():
    rows, z = clustered(np.random.default_rng(0), 200, 3, flips=3)
    found = proven(rows).mistake_bound

    def root(w):
        return found.radius * np.linalg.norm(w) + np.linalg.norm(np.maximum(0, 1 - z @ w))

    assert found.per_epoch <= 1.001 * minimize(root, np.ones(4), method="Nelder-Mead").fun ** 2
