"""Say which parameters make no sense together."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from novikoff.learning.params import DECLARATIONS, Params, SolverKind
from novikoff.learning.rules import RULES, needs_row_steps, rule_of


class Clash(NamedTuple):
    fields: tuple[str, str]
    message: str


def clashes(params: Params, continues_on_other_rows: bool = False) -> Iterator[Clash]:
    """Yield each clash, with the request's fields that cause it.

    >>> [clash.fields for clash in clashes(Params(tolerance=0.1))]
    [('tolerance', 'algorithm')]
    """
    rule = rule_of(params)
    for_rule = replace(params, kernel=params.rule_kernel)
    for name, declared in DECLARATIONS.items():
        is_given = getattr(for_rule, name) != getattr(Params, name)
        if declared.refusal and is_given and name not in rule.parameters:
            takers = " or ".join(one.name for one in RULES.values() if name in one.parameters)
            message = declared.refusal.format(algorithm=rule.name, takers=takers)
            yield Clash((name, "algorithm"), message)
    if params.order in rule.refused_orders:
        yield Clash(("order", "algorithm"), rule.refused_orders[params.order])
    yield from _of_solver(params)
    yield from _of_start(params, continues_on_other_rows)
    yield from _of_landmarks(params)
    yield from _of_curves(params)
    yield from _of_validation(params, continues_on_other_rows)


def _of_solver(params: Params) -> Iterator[Clash]:
    if not rule_of(params).is_solved:
        return
    if params.solver == SolverKind.COORDINATE:
        yield Clash(
            ("solver", "algorithm"),
            f"Algorithm {params.algorithm} has only the solver newton. Omit solver.",
        )
    for name in needs_row_steps(params):
        yield Clash(
            (name, "solver"),
            f"Solver newton ends at the best weights, and keeps no earlier ones. Omit {name}.",
        )


def _of_start(params: Params, continues_on_other_rows: bool) -> Iterator[Clash]:
    rule = rule_of(params)
    has_duality = RULES[params.algorithm].duality is not None
    has_alphas = rule.is_dual or has_duality
    starts = {
        "initial_weights": has_alphas and params.initial_weights is not None,
        "initial_bias": has_duality and np.any(params.initial_bias or 0),
    }
    for name in filter(starts.get, starts):
        yield Clash(
            (name, "algorithm"),
            f"Algorithm {rule.name} starts from α = 0 and has no weights to set. Omit "
            f"{name} or use algorithm perceptron.",
        )
    if has_alphas and continues_on_other_rows:
        yield Clash(
            ("continue_from", "dataset_id"),
            f"The run in continue_from is {rule.name}, and its α belong to its own rows. Omit "
            "dataset_id or start a new run.",
        )
    if np.any(params.initial_bias or 0) and not params.fit_bias:
        yield Clash(
            ("initial_bias", "fit_bias"),
            "With fit_bias false the bias stays 0. Omit initial_bias or set fit_bias to true.",
        )


def _of_landmarks(params: Params) -> Iterator[Clash]:
    if params.landmarks is None:
        return
    if params.kernel.is_linear:
        yield Clash(
            ("landmarks", "kernel"),
            'Landmarks need a kernel that bends, such as {"type": "rbf"}. Add one or omit them.',
        )
    if rule_of(params).is_dual:
        yield Clash(
            ("landmarks", "algorithm"),
            f"Algorithm {params.algorithm} has its kernel exactly. Omit landmarks, or use "
            "algorithm soft_margin.",
        )
    if params.initial_weights is not None:
        yield Clash(
            ("landmarks", "initial_weights"),
            "The run chooses its landmarks itself, so no weights fit them. Omit initial_weights.",
        )


def _of_curves(params: Params) -> Iterator[Clash]:
    for name in ("pairs", "monotone"):
        if getattr(params, name) and not params.curves:
            yield Clash(
                (name, "curves"), f"Only a run with curves takes {name}. Set curves to true."
            )
    if not params.curves:
        return
    if params.initial_weights is not None:
        yield Clash(
            ("curves", "initial_weights"),
            "The run chooses its knots itself, so no weights fit them. Omit initial_weights.",
        )
    if rule_of(params).is_dual and not params.kernel.is_linear:
        yield Clash(
            ("curves", "kernel"),
            "A kernel goes beside curves only on landmarks. Omit one of them, or use algorithm "
            "logistic with landmarks.",
        )
    if params.monotone and not rule_of(params).gives_probabilities:
        yield Clash(
            ("monotone", "algorithm"),
            f"Algorithm {params.algorithm} cannot keep a curve to one direction. Use logistic.",
        )
    if params.monotone and params.landmarks:
        yield Clash(
            ("monotone", "landmarks"),
            "A kernel could turn the score round along any column. Omit landmarks.",
        )


def _of_validation(params: Params, continues_on_other_rows: bool) -> Iterator[Clash]:
    validation = params.validation
    if params.patience is not None and not (validation and validation.holds_rows_out):
        yield Clash(
            ("patience", "validation"),
            "Patience watches rows that the run does not train on. Give validation a fraction or "
            "a dataset_id, or omit patience.",
        )
    if params.threshold is not None and validation is None:
        yield Clash(
            ("threshold", "validation"),
            'A threshold is chosen on held-out scores. Add validation, such as {"folds": 5}.',
        )
    if continues_on_other_rows and validation and not validation.holds_rows_out:
        yield Clash(
            ("continue_from", "validation"),
            "Folds train from the start, so they cannot judge a run that goes on with other rows. "
            "Give validation a fraction or a dataset_id, or set it to null.",
        )
