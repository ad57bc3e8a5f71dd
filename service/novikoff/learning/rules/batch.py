"""Gradient descent on L: over the rows with y·score ≤ 0, w += η·Σ y·x and b += η·Σ y."""

import math

from novikoff.learning.arrays import Floats
from novikoff.learning.compiled import inlined, inner
from novikoff.learning.matrix import Row, Step, row_of, score, take
from novikoff.learning.params import Order
from novikoff.learning.rules.perceptron import has_wrong, is_mistake
from novikoff.learning.rules.rule import Pace, Problem, Rule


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
def step(problem: Problem, row: int, score: float) -> Step:
    rate, total = problem.settings.rate, problem.live_total
    bias = rate * total[-1] if problem.settings.fit_bias else 0.0
    return Step(Row(total[:-1], problem.live[:-1], False), rate, bias)


RULE = Rule(
    name="batch",
    title="Batch",
    description="One step an epoch, on all the mistakes together.",
    pace=Pace.ONCE_AN_EPOCH,
    calls_for_step=has_wrong,
    sum_epoch=add_up_mistakes,
    step=step,
    step_reads_score=False,
    parameters={"learning_rate": 1.0},
    refused_orders={
        order: f"Algorithm batch takes all rows at once, so order {order} means nothing to it. "
        "Omit order."
        for order in (Order.SHUFFLE, Order.RANDOM_MISTAKE)
    },
    corrects_only_mistakes=True,
)
