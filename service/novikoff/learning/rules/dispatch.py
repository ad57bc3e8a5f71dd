"""Hand a compiled loop's calls to the rule in force. Training and replay both go through here.

All rules share one compiled loop, so a new rule adds little to the time that compiling takes.
Numba drops the branches on `gram is None`, so only the dual form compiles a kernel.
"""

from collections.abc import Callable
from typing import Any

from novikoff.learning.arrays import Floats
from novikoff.learning.compiled import inlined
from novikoff.learning.matrix import Step, row_of, score
from novikoff.learning.rules import RULES, adaline, batch, dual, perceptron, soft_margin
from novikoff.learning.rules.gram import Gram
from novikoff.learning.rules.rule import Problem, Rule


def _by_rule(function_of: Callable[[Rule], Any], otherwise: Any) -> Any:
    """Give a compiled function that takes a rule's place, and then its function's arguments."""
    chain = _branch(-1, otherwise, None)
    for place, rule in enumerate(RULES.values()):
        if function_of(rule) not in (None, otherwise):
            chain = _branch(place, function_of(rule), chain)
    return chain


def _branch(place: int, function: Any, rest: Any) -> Any:
    def last(rule: int, arguments: Any) -> Any:
        return function(*arguments)

    def choose(rule: int, arguments: Any) -> Any:
        return function(*arguments) if rule == place else rest(rule, arguments)

    branch = last if rest is None else choose
    # Machine code is linked by name, so each branch needs its own.
    branch.__qualname__ += f"_{function.__name__}_{place + 1}"
    return inlined(branch)


_calls_for_step = _by_rule(lambda rule: rule.calls_for_step, perceptron.has_wrong)
_step = _by_rule(lambda rule: rule.step, perceptron.step)
_sum_epoch = _by_rule(lambda rule: rule.sum_epoch, batch.add_up_mistakes)
_objective = _by_rule(
    lambda rule: rule.objective and rule.objective.measure, adaline.mean_squared_error
)
_duality = _by_rule(lambda rule: rule.duality, soft_margin.primal_and_dual)


@inlined
def score_of(problem: Problem, gram: Gram | None, vector: Floats, row: int) -> float:
    if gram is None:
        return score(vector, row_of(problem.features, row))
    return dual.score(problem, gram, vector, row)


@inlined
def calls_for_step(problem: Problem, row: int, scored: float) -> bool:
    return bool(_calls_for_step(problem.settings.rule, (problem, row, scored)))


@inlined
def step_of(problem: Problem, gram: Gram | None, row: int, scored: float) -> Step:
    step: Step = _step(problem.settings.rule, (problem, row, scored))
    if gram is None:
        return step
    return dual.on_alpha(gram, row, step)


@inlined
def sum_epoch(problem: Problem, vector: Floats) -> int:
    return int(_sum_epoch(problem.settings.rule, (problem, vector)))


@inlined
def objective(problem: Problem, scores: Floats) -> float:
    return float(_objective(problem.settings.rule, (problem.signs, scores)))


@inlined
def relative_gap(problem: Problem, vector: Floats, scores: Floats) -> float:
    primal, dual = _duality(problem.settings.rule, (problem, vector, scores))
    return float((primal - dual) / primal)
