"""PA-I (Crammer and others, 2006): on a row with y·score < 1, w += τ·y·x and b += τ·y.

τ = min(cost, (1 − y·score)/‖x‖²), where the bias counts as a feature that is always 1.
"""

from novikoff.learning.compiled import inlined
from novikoff.learning.matrix import Step, row_of
from novikoff.learning.rules.rule import Pace, Problem, Rule


@inlined
def has_hinge_loss(problem: Problem, row: int, score: float) -> bool:
    return not problem.signs[row] * score >= 1


@inlined
def step(problem: Problem, row: int, score: float) -> Step:
    x, y, settings = row_of(problem.features, row), problem.signs[row], problem.settings
    square = 0.0
    for value in x.values:
        square += value * value
    # For a row of zeros this divides to infinity, and the step then moves nothing.
    size = min(settings.rate, (1 - y * score) / (square + settings.fit_bias))
    size *= problem.multipliers[row] * y
    return Step(x, size, size if settings.fit_bias else 0.0)


RULE = Rule(
    name="passive_aggressive",
    title="Passive-aggressive",
    description="Takes the smallest step that puts a row right with room to spare, up to a cost.",
    pace=Pace.SOME_ROWS,
    calls_for_step=has_hinge_loss,
    step=step,
    parameters={"cost": 1.0},
    rate_parameter="cost",
)
