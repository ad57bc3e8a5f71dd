"""The update rules, one to a file. No code outside this folder tests a rule's name."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from novikoff.learning.arrays import Rows
from novikoff.learning.params import Params
from novikoff.learning.rules import (
    adaline,
    batch,
    dual,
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
    )
}
BEST_MARGIN = soft_margin.RULE
"""The rule that a sweep tries unasked."""


def rule_of(params: Params) -> Rule:
    return RULES[params.algorithm]


def with_defaults(params: Params) -> Params:
    """Fill in what the rule has a default for.

    >>> with_defaults(Params()).learning_rate
    1.0
    """
    defaults = rule_of(params).parameters.items()
    return replace(params, **{n: value for n, value in defaults if getattr(params, n) is None})


def params_of(given: Mapping[str, Any]) -> Params:
    """Read a request's parameters, which are in their stored form, and fill in the others."""
    order = RULES[given.get("algorithm", Params.algorithm)].default_order
    return with_defaults(Params.from_json({"order": order, **given}))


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
