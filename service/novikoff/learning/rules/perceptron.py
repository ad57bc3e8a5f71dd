"""Rosenblatt's rule: on a row with y·score ≤ 0, w += η·y·x and b += η·y."""

from novikoff.learning.compiled import inlined
from novikoff.learning.matrix import Step, row_of
from novikoff.learning.problem import Problem


@inlined
def is_mistake(y: float, score: float) -> bool:
    # A tie is a mistake. Otherwise w = 0, which ties on every row, would never move.
    return not y * score > 0


@inlined
def step(problem: Problem, row: int) -> Step:
    size = problem.rule.learning_rate * problem.multipliers[row] * problem.signs[row]
    return Step(row_of(problem.features, row), size, size if problem.rule.fit_bias else 0.0)
