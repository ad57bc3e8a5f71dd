"""Widrow and Hoff's rule: on every row, w += η·(y − score)·x and b += η·(y − score)."""

from novikoff.learning.arrays import Floats
from novikoff.learning.compiled import inlined, inner
from novikoff.learning.matrix import Step, row_of
from novikoff.learning.problem import Problem


@inlined
def step(problem: Problem, row: int, score: float) -> Step:
    size = problem.rule.learning_rate * problem.multipliers[row] * (problem.signs[row] - score)
    return Step(row_of(problem.features, row), size, size if problem.rule.fit_bias else 0.0)


@inner
def mean_squared_error(signs: Floats, scores: Floats) -> float:
    total = 0.0
    for row in range(len(signs)):
        error = signs[row] - scores[row]
        total += error * error
    return total / len(signs)
