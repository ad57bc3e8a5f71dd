"""Hand a score or a step to the rule in force. Training and replay both go through here.

Numba drops the branches on `gram is None`, so the other rules never compile a kernel.
"""

from novikoff.learning.arrays import Floats
from novikoff.learning.compiled import inlined
from novikoff.learning.gram import Gram, admit
from novikoff.learning.matrix import Step, row_of, score
from novikoff.learning.problem import ADALINE, BATCH, Problem
from novikoff.learning.rules import adaline, batch, dual, perceptron


@inlined
def score_of(problem: Problem, gram: Gram | None, vector: Floats, row: int) -> float:
    if gram is None:
        return score(vector, row_of(problem.features, row))
    return dual.score(problem, gram, vector, row)


@inlined
def step_of(problem: Problem, gram: Gram | None, row: int, scored: float) -> Step:
    if gram is not None:
        admit(gram, row)
        return dual.step(problem, gram, row)
    if problem.rule.algorithm == BATCH:
        return batch.step(problem)
    if problem.rule.algorithm == ADALINE:
        return adaline.step(problem, row, scored)
    return perceptron.step(problem, row)
