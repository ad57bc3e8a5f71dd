"""The proof of how near a soft margin is to the best one, computed afresh from the rows."""

import math
import sys
from typing import Annotated, TypedDict

import numpy as np

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.predictor import Predictor
from novikoff.learning.scores import norms, row_squares, weighted_sums


class Duality(TypedDict):
    """The least value that the rule's objective can have lies between these."""

    primal: Annotated[float, "The objective at the classifier's weights."]
    dual: Annotated[float, "No weights have a lower objective than this."]


def duality_of(
    predictor: Predictor, alphas: Floats, rows: Rows, cost: float, fit_bias: bool
) -> Duality | None:
    """The dual is rounded down by all that rounding can have added. None on overflow.

    >>> rows = Rows(np.array([[1.0], [-1.0]]), np.array([1.0, -1.0]))
    >>> found = duality_of(Predictor(np.array([1.0, 0.0])), np.full(2, 0.5), rows, 1.0, True)
    >>> found["primal"], round(found["dual"], 12)
    (0.5, 0.5)
    """
    ceilings = cost * (1.0 if rows.multipliers is None else rows.multipliers)
    rounding = (len(alphas) + rows.features.shape[1] + 8) * sys.float_info.epsilon
    with np.errstate(over="ignore", invalid="ignore"):
        losses = ceilings * np.maximum(0, 1 - rows.signs * predictor.scores(rows.features))
        primal = float(np.square(norms(predictor.coefficients[None])[0]) / 2 + losses.sum())
        # Not the run's own vector, into which every step has rounded.
        shares = alphas * rows.signs
        vector = np.append(weighted_sums(shares[None], rows.features), fit_bias * shares.sum())
        drift = rounding * (alphas * np.sqrt(row_squares(rows.features) + fit_bias)).sum()
        length = norms(vector[None])[0] * (1 + rounding) + drift
        dual = float(alphas.sum() * (1 - rounding) - length * length / 2)
    return Duality(primal=primal, dual=dual) if math.isfinite(primal - dual) else None
