"""The dual form: score = Σ αⱼyⱼK(xⱼ, x) + b, and on a mistake αᵢ += η and b += η·y."""

from novikoff.learning.arrays import Floats
from novikoff.learning.compiled import inlined, inner
from novikoff.learning.gram import Gram, entry, fill
from novikoff.learning.matrix import Row, Step
from novikoff.learning.problem import Problem


@inner
def score(problem: Problem, gram: Gram, vector: Floats, row: int) -> float:
    """Sum in the order of the rows, then add the bias, just as a predictor does."""
    fill(gram, problem.features, row)
    total = 0.0
    for j in gram.support[: gram.size[0]]:
        if vector[j]:
            total += vector[j] * entry(gram, problem.features, j, row)
    return float(total + vector[-1])


@inlined
def step(problem: Problem, gram: Gram, row: int) -> Step:
    size = problem.rule.learning_rate * problem.multipliers[row] * problem.signs[row]
    this_row_only = Row(gram.one, gram.numbers[row : row + 1], False)
    return Step(this_row_only, size, size if problem.rule.fit_bias else 0.0)
