"""A team changes no bit. Each member is compared with itself alone, on sparse rows."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from novikoff.learning.arrays import PickedRows, Rows
from novikoff.learning.fast.side_by_side import MODELS, all_scores
from novikoff.learning.fits.team import FEWEST, FEWEST_CELLS, Team, team_key
from novikoff.learning.loop.checkpoint import Checkpoint, Stop
from novikoff.learning.loop.training import Training
from novikoff.learning.params import Order, Params, PredictorKind
from novikoff.learning.rules import params_of, with_defaults
from novikoff.learning.scores import scores
from tests.learning.cases import GENERATORS, HARD, planted, seeded, with_rate
from tests.learning.runs import bits, sparse, train

ORDERS = st.sampled_from([Order.CYCLIC, Order.SHUFFLE])


def members(generator, features, order, count):
    for _ in range(count):
        kinds = [PredictorKind.LAST, PredictorKind.AVERAGED, PredictorKind.BEST_EPOCH]
        params = Params(
            order=order,
            predictor=kinds[generator.integers(len(kinds))],
            fit_bias=bool(generator.integers(2)),
            max_epochs=int(generator.integers(3, 9)),
        )
        signs = generator.choice([1.0, -1.0], len(features))
        weights = np.where(signs > 0, 0.3, 2.0) if generator.random() < 0.5 else None
        rate = generator.choice([1, 0.1, 1 / 3, 1e-3, 1e6])
        yield Rows(features, signs, weights), with_defaults(with_rate(params, rate))


def checked_team(fits, picked=None, pauses=False):
    """Give the trainings, and the most that went abreast."""
    states, most = [Checkpoint.start(rows, params) for rows, params in fits], 0

    def resumed():
        trainings = [
            Training(
                rows._replace(features=picked or rows.features),
                params,
                Checkpoint.from_dict(state.to_dict()),
            )
            for (rows, params), state in zip(fits, states, strict=True)
        ]
        return trainings, Team([one for one in trainings if not one.stop])

    trainings, team = resumed()
    while going := [one for one in trainings if not one.stop]:
        most = max(most, len(team.advance(going)))
        if pauses:
            states = [one.checkpoint for one in trainings]
            trainings, team = resumed()
    for ours, (rows, params) in zip(trainings, fits, strict=True):
        alone = train(sparse(rows), params, params.max_epochs)
        assert ours.checkpoint.position == alone.state.position
        for name in ("vector", "lag"):
            assert bits(getattr(ours.checkpoint, name)) == bits(getattr(alone.state, name))
        assert bits(ours.predictor().coefficients) == bits(alone.predictor.coefficients)
    return trainings, most


@pytest.mark.parametrize("values", HARD)
@seeded(10)
@given(GENERATORS, st.integers(1, 21), ORDERS, st.integers(FEWEST, MODELS), st.booleans())
def test_each_member_ends_as_it_would_alone(values, generator, width, order, count, pauses):
    whole, places = values(generator, (70, width)), np.sort(generator.permutation(70)[:50])
    fits = list(members(generator, whole[places], order, count))
    picked = PickedRows(whole, places) if generator.integers(2) else None
    assert checked_team(fits, picked, pauses)[1] == count


@pytest.mark.parametrize("size", [5e-324, 1e-170, 1e-155, 1e-40, 1e30, 1e160])
def test_huge_and_tiny_values_end_as_they_would_alone(size):
    generator = np.random.default_rng(0)
    fits = members(generator, generator.normal(size=(30, 9)) * size, Order.CYCLIC, 6)
    rates = [5e-324, 1e-160, 1e-20, 1.0, 1e20, 1e300]
    checked_team(
        [(rows, with_rate(one, rate)) for (rows, one), rate in zip(fits, rates, strict=True)]
    )


def test_members_stop_for_their_own_reasons():
    features, signs, _ = planted(np.random.default_rng(0), 40, 5)
    twins = np.vstack([features, features])
    right, torn = Rows(twins, np.tile(signs, 2)), Rows(twins, np.append(signs, -signs))
    params = with_defaults(Params(max_epochs=30))
    huge = replace(params, learning_rate=1e308)
    trainings, most = checked_team([(right, params), *[(torn, params)] * 2, (torn, huge)])
    stops = [one.stop for one in trainings]
    assert (stops[0], stops[-1], most) == (Stop.CONVERGED, Stop.DIVERGED, 3)


def test_only_those_that_visit_many_dense_rows_in_one_order_share_a_key():
    features = np.zeros((FEWEST_CELLS // 10, 10))

    def key(rows=features, **fields):
        return team_key(params_of(fields), rows)

    assert key() == key(seed=1, learning_rate=2.0, predictor="averaged") is not None
    others = key(order="shuffle", seed=0), key(order="shuffle", seed=1)
    assert len({key(), *others}) == 3
    assert key(algorithm="soft_margin", order="cyclic") is None
    assert {key(features[1:]), key(predictor="pocket"), key(algorithm="adaline")} == {None}


@pytest.mark.parametrize("values", HARD)
def test_scores_side_by_side_are_the_plain_ones(values):
    generator = np.random.default_rng(0)
    features, vectors = values(generator, (40, 13)), list(values(generator, (5, 14)))
    plain = np.array([scores(vector, features) for vector in vectors])
    assert bits(all_scores(vectors, features)) == bits(plain)
