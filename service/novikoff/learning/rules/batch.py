"""Gradient descent on L: over the rows with y·score ≤ 0, w += η·Σ y·x and b += η·Σ y."""

import math

from novikoff.learning.arrays import Floats
from novikoff.learning.compiled import inlined, inner
from novikoff.learning.matrix import Row, Step, row_of, score, take
from novikoff.learning.problem import Problem
from novikoff.learning.rules.perceptron import is_mistake


@inner
def add_up_mistakes(problem: Problem, vector: Floats) -> int:
    """Leave Σ y·x and Σ y for `step`. Return how many rows they hold, or -1 on overflow."""
    total, live = problem.total, problem.live
    for place in live:
        total[place] = 0.0
    mistakes = 0
    for row in range(len(problem.signs)):
        x, y = row_of(problem.features, row), problem.signs[row]
        scored = score(vector, x)
        if not math.isfinite(scored):
            return -1
        if is_mistake(y, scored):
            weighted = problem.multipliers[row] * y
            take(total, Step(x, weighted, weighted))
            mistakes += 1
    for k in range(len(live)):
        problem.live_total[k] = total[live[k]]
    return mistakes


@inlined
def step(problem: Problem) -> Step:
    rate, total = problem.rule.learning_rate, problem.live_total
    bias = rate * total[-1] if problem.rule.fit_bias else 0.0
    return Step(Row(total[:-1], problem.live[:-1], False), rate, bias)
