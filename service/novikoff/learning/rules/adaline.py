"""Widrow and Hoff's rule: on every row, w += η·(y − score)·x and b += η·(y − score)."""

import sys
from fractions import Fraction

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.compiled import inlined, inner
from novikoff.learning.margin.evidence import radius_squared
from novikoff.learning.matrix import Step, row_of
from novikoff.learning.params import Order
from novikoff.learning.rules.rule import Objective, Pace, Problem, Rule


@inlined
def always(problem: Problem, row: int, score: float) -> bool:
    return True


@inlined
def step(problem: Problem, row: int, score: float) -> Step:
    size = problem.settings.rate * problem.multipliers[row] * (problem.signs[row] - score)
    return Step(row_of(problem.features, row), size, size if problem.settings.fit_bias else 0.0)


@inner
def mean_squared_error(signs: Floats, scores: Floats) -> float:
    total = 0.0
    for row in range(len(signs)):
        error = signs[row] - scores[row]
        total += error * error
    return total / len(signs)


def has_grown(first: float, last: float) -> bool:
    # Zero weights have an error of 1, and no sound rate ends far above that.
    return last > 2 * max(1, first)


def default_rate(rows: Rows, fit_bias: bool) -> float:
    """Give 1/(2R²), at which no step overshoots its row, over the largest weight of a row.

    >>> import numpy as np
    >>> 1 / default_rate(Rows(np.array([[4.0, 3.0]]), np.ones(1)), fit_bias=True)
    52.0
    """
    square, largest = radius_squared(rows.features) + fit_bias, sys.float_info.max
    rate = max(float(min(1 / (2 * square), Fraction(largest))), 5e-324) if square else 1.0
    if rows.multipliers is not None:
        rate = max(rate / float(rows.multipliers.max()), sys.float_info.min)
    return min(rate, largest)


RULE = Rule(
    name="adaline",
    title="ADALINE",
    description="Lowers the squared error on every row. It settles even where no line separates.",
    pace=Pace.EVERY_ROW,
    calls_for_step=always,
    step=step,
    objective=Objective("mean_squared_error", mean_squared_error, has_grown),
    parameters={"learning_rate": None, "tolerance": 1e-6},
    rate_for_rows=default_rate,
    refused_orders={
        Order.RANDOM_MISTAKE: "Algorithm adaline learns from every row, and order random_mistake "
        "visits only mistakes. Use order shuffle."
    },
)
