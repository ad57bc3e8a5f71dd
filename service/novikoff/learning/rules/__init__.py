"""The update rules, one to a file. No code outside this folder tests a rule's name."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from novikoff.learning.arrays import Rows
from novikoff.learning.params import Params, PredictorKind, SolverKind
from novikoff.learning.rules import (
    adaline,
    batch,
    dual,
    logistic,
    passive_aggressive,
    perceptron,
    soft_margin,
)
from novikoff.learning.rules.rule import Rule

RULES = {
    rule.name: rule
    for rule in (
        perceptron.RULE,
        dual.RULE,
        batch.RULE,
        adaline.RULE,
        passive_aggressive.RULE,
        soft_margin.RULE,
        logistic.RULE,
    )
}
BEST_MARGIN = soft_margin.RULE
"""The rule that a sweep tries unasked."""


def rule_of(params: Params) -> Rule:
    is_solved = params.solver in (SolverKind.NEWTON, SolverKind.STREAMING)
    if params.algorithm == soft_margin.RULE.name and is_solved:
        return soft_margin.BY_NEWTON
    return RULES[params.algorithm]


def works_in_tables(params: Params) -> bool:
    """Say whether the rule trains on curves without having their features written out."""
    return params.curves and rule_of(params).gives_probabilities


def with_defaults(params: Params) -> Params:
    """Fill in what the rule has a default for.

    >>> with_defaults(Params()).learning_rate
    1.0
    """
    defaults = rule_of(params).parameters.items()
    lacking = {name: value for name, value in defaults if getattr(params, name) is None}
    return replace(params, **lacking) if lacking else params


def params_of(given: Mapping[str, Any]) -> Params:
    """Read a request's parameters, which are in their stored form, and fill in the others."""
    rule = RULES[given.get("algorithm", Params.algorithm)]
    params = Params.from_json({"order": rule.default_order, **given})
    if "solver" in rule.parameters and params.solver in (None, SolverKind.AUTO):
        names_rows = "order" in given or needs_row_steps(params)
        by_rows = names_rows and not rule.is_solved
        params = replace(params, solver=SolverKind.COORDINATE if by_rows else SolverKind.NEWTON)
    return with_defaults(params)


def needs_row_steps(params: Params) -> list[str]:
    """Name the parameters that choose among the weights on the way, which no solver does."""
    is_set = {"predictor": params.predictor != PredictorKind.LAST, "patience": params.patience}
    return [name for name, value in is_set.items() if value]


def with_rate_for(rows: Rows, params: Params) -> Params:
    """Fill in a default rate that depends on the rows."""
    rule = rule_of(params)
    if rule.rate_for_rows is None or getattr(params, rule.rate_parameter) is not None:
        return params
    rate: Any = rule.rate_for_rows(rows, params.fit_bias)
    return replace(params, **{rule.rate_parameter: rate})


def rate_of(params: Params) -> float:
    """Give the value of the parameter that scales the rule's steps."""
    return float(getattr(with_defaults(params), rule_of(params).rate_parameter))
