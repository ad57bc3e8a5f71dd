"""How well a predictor fits some rows. Computed when read, so that training does not pay for it."""

import math
from typing import NamedTuple

import numpy as np

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.predictor import Predictor


class Loss(NamedTuple):
    """A figure that overflows is None. Class weights count in none of them."""

    loss: float | None
    distance_loss: float | None
    """None where w = 0."""
    training_errors: int
    """The rows that training would correct."""
    mispredicted: int
    """One fewer for each negative row with score 0: a mistake to the rule, yet predicted right."""
    mean_squared_error: float | None


def loss_of(predictor: Predictor, rows: Rows) -> Loss:
    """Give L = −Σ y·score over the rows with y·score ≤ 0, L₀ = L/‖w‖, and the counts.

    >>> rows = Rows(np.array([[3.0, 4.0], [1.0, 1.0]]), np.array([1.0, -1.0]))
    >>> loss_of(Predictor(np.array([3.0, 4.0, 1.0])), rows)[:3]
    (8.0, 1.6, 1)
    """
    return loss_of_scores(predictor.scores(rows.features), rows.signs, predictor.weight_norm)


def loss_of_scores(scores: Floats, signs: Floats, norm: float) -> Loss:
    with np.errstate(over="ignore", invalid="ignore"):
        agreements = signs * scores
        mistakes = ~(agreements > 0)
        loss = _sum(np.abs(agreements[mistakes]))
        squared = _sum(np.square(signs - scores)) / len(scores)
    return Loss(
        figure(loss),
        figure(loss / norm) if 0 < norm < math.inf else None,
        int(mistakes.sum()),
        int(((scores > 0) != (signs > 0)).sum()),
        figure(squared),
    )


def figure(value: float) -> float | None:
    """JSON has no infinity and no NaN."""
    return float(value) if math.isfinite(value) else None


def _sum(values: Floats) -> float:
    """Sum left to right, as the loops do."""
    return float(values.cumsum()[-1:].sum())
