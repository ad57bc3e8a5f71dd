"""The soft margin, by dual coordinate descent (Hsieh and others, 2008).

It minimizes the primal, ½(‖w‖² + b²) + Σ cᵢ·max(0, 1 − yᵢ·scoreᵢ), where cᵢ is cost × the row's
weight. Each row has an α from 0 to its c, and (w, b) = Σ αᵢyᵢ(xᵢ, 1). No weights have a primal
below the dual, Σ αᵢ − ½(‖w‖² + b²). A step moves one α to where the dual is highest.

That is α = clip(α + (1 − y·score)/(‖x‖² + 1), 0, c), without the 1 if there is no bias. The default
order is `shuffle`, since one fixed order can take hundreds of times as many epochs.
"""

import math
from dataclasses import replace

from novikoff.learning.arrays import Floats
from novikoff.learning.compiled import inlined, inner
from novikoff.learning.matrix import Step, row_of
from novikoff.learning.params import Order, SolverKind
from novikoff.learning.rules.rule import Pace, Problem, Rule


@inlined
def _ceiling(problem: Problem, row: int) -> float:
    return float(problem.settings.rate * problem.multipliers[row])


@inlined
def best_alpha(alpha: float, ceiling: float, margin: float, square: float) -> float:
    # For a row of zeros this divides to infinity, and α goes to its ceiling.
    return min(max(alpha + (1 - margin) / square, 0.0), ceiling)


@inlined
def can_raise_dual(problem: Problem, row: int, score: float) -> bool:
    alpha, margin = problem.alphas[row], problem.signs[row] * score
    # No `and` or `or`: a CPU could not guess their branches.
    return bool(((margin < 1) & (alpha < _ceiling(problem, row))) | ((margin > 1) & (alpha > 0)))


@inlined
def step(problem: Problem, row: int, score: float) -> Step:
    x, y, alpha = row_of(problem.features, row), problem.signs[row], problem.alphas[row]
    square = problem.squares[row] + problem.settings.fit_bias
    moved = best_alpha(alpha, _ceiling(problem, row), y * score, square)
    if not (square < math.inf and moved < math.inf):
        return Step(x, math.inf, 0.0)
    problem.alphas[row] = moved
    size = (moved - alpha) * y
    return Step(x, size, size if problem.settings.fit_bias else 0.0)


@inner
def primal_and_dual(problem: Problem, vector: Floats, scores: Floats) -> tuple[float, float]:
    square = hinge = alphas = 0.0
    for place in problem.live:
        square += vector[place] * vector[place]
    for row in range(len(scores)):
        hinge += _ceiling(problem, row) * max(0.0, 1 - problem.signs[row] * scores[row])
        alphas += problem.alphas[row]
    return square / 2 + hinge, alphas - square / 2


RULE = Rule(
    name="soft_margin",
    title="Soft margin",
    description="Finds the best boundary even where none separates, and proves how near it is.",
    pace=Pace.SOME_ROWS,
    calls_for_step=can_raise_dual,
    step=step,
    step_reads_score=False,
    duality=primal_and_dual,
    parameters={"cost": 1.0, "tolerance": 0.001, "solver": SolverKind.COORDINATE},
    rate_parameter="cost",
    # In one fixed order it can take hundreds of times as many epochs.
    default_order=Order.SHUFFLE,
)
BY_NEWTON = replace(
    RULE,
    pace=Pace.ONCE_AN_EPOCH,
    is_solved=True,
    duality=None,
    refused_orders={
        order: f"Solver newton takes all rows at once, so order {order} means nothing to it. "
        "Omit order or solver."
        for order in (Order.CYCLIC, Order.RANDOM_MISTAKE)
    },
)
"""The same objective, which `solvers/hinge.py` minimizes."""
