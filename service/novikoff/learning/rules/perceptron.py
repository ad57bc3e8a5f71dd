"""Rosenblatt's rule: on a row with y·score ≤ 0, w += η·y·x and b += η·y."""

from novikoff.learning.compiled import inlined
from novikoff.learning.matrix import Step, row_of
from novikoff.learning.rules.rule import Pace, Problem, Rule


@inlined
def is_mistake(y: float, score: float) -> bool:
    # A tie is a mistake. Otherwise w = 0, which ties on every row, would never move.
    return not y * score > 0


@inlined
def has_wrong(problem: Problem, row: int, score: float) -> bool:
    return is_mistake(problem.signs[row], score)


@inlined
def step(problem: Problem, row: int, score: float) -> Step:
    size = problem.settings.rate * problem.multipliers[row] * problem.signs[row]
    return Step(row_of(problem.features, row), size, size if problem.settings.fit_bias else 0.0)


RULE = Rule(
    name="perceptron",
    title="Perceptron",
    description="Moves the boundary towards each row that it gets wrong.",
    pace=Pace.SOME_ROWS,
    calls_for_step=has_wrong,
    step=step,
    step_reads_score=False,
    parameters={"learning_rate": 1.0},
    corrects_only_mistakes=True,
    has_theorem=True,
    is_screened=True,
)
