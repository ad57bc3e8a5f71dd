"""Train perceptrons that keep no trace, side by side for as long as that pays."""

from collections.abc import Hashable

import numpy as np

from novikoff.learning.arrays import Features, Floats, is_dense
from novikoff.learning.fast.side_by_side import Lanes, table_of, visit_all
from novikoff.learning.loop.orders import visited_rows
from novikoff.learning.loop.training import Training
from novikoff.learning.matrix import matrix_of
from novikoff.learning.params import Order, Params, PredictorKind
from novikoff.learning.rules import rate_of, rule_of
from novikoff.learning.scores import kept_squares

# Fewer classifiers are quicker one by one, with the sketch. So are rows that stay in the cache.
FEWEST = 3
FEWEST_CELLS = 500_000
# From numbers below this, no 2⁶³ steps lead to an overflow.
_SAFE_SIZE = 2.0**100


def team_key(params: Params, features: Features) -> Hashable | None:
    """Classifiers with the same key can go side by side. One with None cannot."""
    if not (
        rule_of(params).is_screened
        and params.order != Order.RANDOM_MISTAKE
        and params.predictor != PredictorKind.POCKET
        and is_dense(features)
        and features.size >= FEWEST_CELLS
    ):
        return None
    return params.algorithm, params.seed if params.order == Order.SHUFFLE else None


class Team:
    """Up to `side_by_side.MODELS` classifiers with the same features and the same `team_key`."""

    def __init__(self, trainings: list[Training]) -> None:
        self._abreast: list[Training] = []
        self._models: Lanes | None = None
        if len(trainings) >= FEWEST:
            epochs = trainings[0].checkpoint.position.closed_epochs
            self._abreast = [one for one in trainings if _can_join(one, epochs)]

    def advance(self, going: list[Training]) -> list[Training]:
        """Advance some that are still `going`, by an epoch or a short while, and give those."""
        abreast = [one for one in self._abreast if one in going]
        if abreast != self._abreast:
            self._abreast, self._models = abreast, None
        if len(abreast) >= FEWEST:
            self._take_epoch()
        else:
            self._abreast, abreast = [], going[:1]
            abreast[0].advance()
        return abreast

    def _take_epoch(self) -> None:
        first, models = self._abreast[0], self._models or _models_of(self._abreast)
        features, count = first.rows.features, len(first.rows.signs)
        visits = first.checkpoint.position.closed_epochs * count
        is_cyclic = first.params.order == Order.CYCLIC
        sequence = (
            np.arange(count) if is_cyclic else visited_rows(first.params, count, visits, count)
        )
        updates = visit_all(models, matrix_of(features), kept_squares(features), sequence, visits)
        for lane, one in enumerate(self._abreast):
            state = one.checkpoint
            for own, table in zip((state.vector, state.lag), models, strict=False):
                own[:] = table[: len(own), lane]
            one.close_epoch(updates[lane])
        self._models = None if any(one.stop for one in self._abreast) else models


def _can_join(training: Training, epochs: int) -> bool:
    state, steps = training.checkpoint, _full_steps(training)
    position = state.position
    numbers = steps, kept_squares(training.rows.features), state.vector, state.lag
    return (
        (position.closed_epochs, position.visits) == (epochs, 0)
        and not training.stop
        and bool(steps.all())
        and all(np.abs(some).max(initial=0) < _SAFE_SIZE for some in numbers)
    )


def _models_of(trainings: list[Training]) -> Lanes:
    for one in trainings:
        one.begin()
    states = [one.checkpoint for one in trainings]
    is_averaged = any(len(one.lag) for one in states)
    lags = [np.resize(one.lag, len(one.vector) if is_averaged else 0) for one in states]
    return Lanes(
        table_of([one.vector for one in states]),
        table_of(lags),
        table_of(map(_full_steps, trainings)),
        table_of([np.array([float(one.params.fit_bias)]) for one in trainings])[0],
    )


def _full_steps(training: Training) -> Floats:
    _, signs, weights = training.rows
    return rate_of(training.params) * (1.0 if weights is None else weights) * signs
