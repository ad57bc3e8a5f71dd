"""Say which parameters make no sense together."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from novikoff.learning.params import DECLARATIONS, Params
from novikoff.learning.rules import RULES, rule_of


class Clash(NamedTuple):
    fields: tuple[str, str]
    message: str


def clashes(params: Params, continues_on_other_rows: bool = False) -> Iterator[Clash]:
    """Yield each clash, with the request's fields that cause it.

    >>> [clash.fields for clash in clashes(Params(tolerance=0.1))]
    [('tolerance', 'algorithm')]
    """
    rule = rule_of(params)
    for name, declared in DECLARATIONS.items():
        is_given = getattr(params, name) != getattr(Params, name)
        if declared.refusal and is_given and name not in rule.parameters:
            takers = " or ".join(one.name for one in RULES.values() if name in one.parameters)
            message = declared.refusal.format(algorithm=rule.name, takers=takers)
            yield Clash((name, "algorithm"), message)
    if params.order in rule.refused_orders:
        yield Clash(("order", "algorithm"), rule.refused_orders[params.order])
    if rule.is_dual and params.initial_weights is not None:
        yield Clash(
            ("initial_weights", "algorithm"),
            f"Algorithm {rule.name} starts from α = 0 and has no weights to set. Omit "
            "initial_weights or use algorithm perceptron.",
        )
    if rule.is_dual and continues_on_other_rows:
        yield Clash(
            ("continue_from", "dataset_id"),
            "The run in continue_from is dual, and its α belong to its own rows. Omit dataset_id "
            "or start a new run.",
        )
    if np.any(params.initial_bias or 0) and not params.fit_bias:
        yield Clash(
            ("initial_bias", "fit_bias"),
            "With fit_bias false the bias stays 0. Omit initial_bias or set fit_bias to true.",
        )
