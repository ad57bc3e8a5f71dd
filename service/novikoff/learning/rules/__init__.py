"""The update rules, one to a file. No code outside this folder tests a rule's name."""

from dataclasses import replace

from novikoff.learning.params import Params
from novikoff.learning.rules import adaline, batch, dual, passive_aggressive, perceptron
from novikoff.learning.rules.rule import Rule

RULES = {
    rule.name: rule
    for rule in (
        perceptron.RULE,
        dual.RULE,
        batch.RULE,
        adaline.RULE,
        passive_aggressive.RULE,
    )
}


def rule_of(params: Params) -> Rule:
    return RULES[params.algorithm]


def with_defaults(params: Params) -> Params:
    """Fill in what the rule has a default for.

    >>> with_defaults(Params()).learning_rate
    1.0
    """
    defaults = rule_of(params).parameters.items()
    return replace(params, **{n: value for n, value in defaults if getattr(params, n) is None})


def rate_of(params: Params) -> float:
    """Give the value of the parameter that scales the rule's steps."""
    return float(getattr(with_defaults(params), rule_of(params).rate_parameter))
