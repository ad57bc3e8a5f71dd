"""The dual form: score = Σ αⱼyⱼK(xⱼ, x) + b, and on a mistake αᵢ += η and b += η·y.

On whole numbers, the linear kernel takes exactly the perceptron's steps. On others, rounding can
break a tie the other way.
"""

from dataclasses import replace

from novikoff.learning.arrays import Floats
from novikoff.learning.compiled import inlined, inner
from novikoff.learning.matrix import Row, Step
from novikoff.learning.params import LINEAR
from novikoff.learning.rules import perceptron
from novikoff.learning.rules.gram import Gram, admit, entry, fill
from novikoff.learning.rules.rule import Problem, linear_pass_cost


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
def on_alpha(gram: Gram, row: int, step: Step) -> Step:
    """Turn a step that adds a multiple of a row into one that adds as much to that row's α·y."""
    admit(gram, row)
    return Step(Row(gram.one, gram.numbers[row : row + 1], False), step.size, step.bias)


RULE = replace(
    perceptron.RULE,
    name="dual",
    title="Dual",
    description="The same steps, kept as a count for each row. With a kernel, the boundary can "
    "bend.",
    is_dual=True,
    parameters={"learning_rate": 1.0, "kernel": LINEAR},
    is_screened=False,
    pass_cost=lambda n_rows, width: linear_pass_cost(n_rows, width + n_rows),
)
