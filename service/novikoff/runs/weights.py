"""The weights that a run starts from, and those that count most in the end."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from novikoff.errors import InvalidError
from novikoff.learning.arrays import Floats
from novikoff.learning.encoding import Encoding, Inputs
from novikoff.learning.encoding.curve import Curve
from novikoff.learning.encoding.landmarks import OnLandmarks
from novikoff.learning.encoding.pair import Pair
from novikoff.learning.encoding.shaped import Shaped
from novikoff.learning.encoding.table_term import TableTerm
from novikoff.learning.encoding.term import Term
from novikoff.learning.params import Params
from novikoff.learning.predictor import Predictor
from novikoff.learning.rules import rule_of

HEAVIEST = 10


def heaviest_weights(predictor: Predictor, encoding: Encoding) -> list[tuple[str, float]]:
    """Name the features with the largest weights. A kernel has none to name."""
    weights = predictor.weights
    if weights is None or encoding.landmarks:
        return []
    if encoding.shaped:
        found = _heaviest_of_shapes(weights, encoding.shaped, encoding)
        return sorted((one for one in found if one[1]), key=lambda one: -abs(one[1]))[:HEAVIEST]
    features = _heaviest(weights)
    return list(zip(encoding.names_of(features), weights[features].tolist(), strict=True))


def _heaviest(weights: Floats) -> list[int]:
    used = np.flatnonzero(weights)
    return list(used[np.argsort(-np.abs(weights[used]), kind="stable")[:HEAVIEST]].tolist())


def _heaviest_of_shapes(
    weights: Floats, shaped: Shaped, inputs: Inputs
) -> Iterator[tuple[str, float]]:
    """A single step of a curve tells a reader nothing, so a curve or a pair has one figure."""
    scaled = weights * shaped.scales
    terms: list[TableTerm | Term] = [*shaped.table_terms, *shaped.others]
    for term in terms:
        own, scaled = scaled[: term.width], scaled[term.width :]
        if isinstance(term, Curve):
            yield inputs.column_name(term.axis.column), _signed_deviation(term, own)
        elif isinstance(term, Pair):
            names = (inputs.column_name(axis.column) for axis in term.table.axes)
            yield " × ".join(names), _pair_deviation(term, own)
        elif not isinstance(term, OnLandmarks):
            every_name = term.names(inputs)
            yield from ((every_name[at], float(own[at])) for at in _heaviest(own))


def _signed_deviation(curve: Curve, weights: Floats) -> float:
    """Give what a standardized weight would be: below 0 if the curve mostly falls."""
    if not len(curve.line):
        return 0.0
    if len(curve.step_centres):  # Each is the share of the training rows beyond a knot.
        shares = -np.diff(curve.step_centres, prepend=1, append=0)
    else:
        shares = _shares(curve.line[:, None])
    entries = curve.table.basis[:-1] @ weights
    trend = shares @ (entries * np.arange(len(entries)))
    return math.copysign(math.sqrt(shares @ entries**2), trend)


def _pair_deviation(pair: Pair, weights: Floats) -> float:
    """As if its columns were independent."""
    shares = np.kron(_shares(pair.first.basis), _shares(pair.second.basis))
    return math.sqrt(shares @ (pair.table.basis @ weights) ** 2)


def _shares(basis: Floats) -> Floats:
    """Give the shares of the slots under which each feature has the mean 0.

    >>> _shares(np.array([[-0.25], [0.75], [0]])).round(9)
    array([0.75, 0.25, 0.  ])
    """
    equations = np.vstack([basis.T, np.where(basis.any(axis=1), 1.0, 0.0)])
    sums = np.append(np.zeros(basis.shape[1]), 1)
    shares: Floats = np.linalg.lstsq(equations, sums, rcond=None)[0]
    return shares.clip(0)


def starting_vectors(
    params: Params, classifiers: int, encoding: Encoding
) -> list[tuple[Floats | None, float]]:
    """Like `initial_vectors`, but logistic regression goes on from the fit that shaped curves."""
    start = encoding.shaped.start if encoding.shaped else None
    is_like_shaping = rule_of(params).gives_probabilities and params.fit_bias
    if start is None or not is_like_shaping or params.initial_bias is not None:
        return initial_vectors(params, classifiers, encoding.width)
    return [(vector[:-1].copy(), float(vector[-1])) for vector in start.T]


def initial_vectors(
    params: Params, classifiers: int, width: int | None
) -> list[tuple[Floats | None, float]]:
    """Give each classifier's first weights and bias. One value given serves them all."""
    weights: Any = params.initial_weights
    biases = params.initial_bias
    if weights is None or not (weights and isinstance(weights[0], list)):
        weights = [weights] * classifiers
    if not isinstance(biases, list):
        biases = [biases or 0.0] * classifiers
    for name, values in (("initial_weights", weights), ("initial_bias", biases)):
        if len(values) != classifiers:
            raise InvalidError(
                f"{name}: there must be one for all classifiers or one for each, so "
                f"{classifiers}, not {len(values)}."
            )
    for one in weights:
        if one is not None and width not in (None, len(one)):
            raise InvalidError(
                f"initial_weights: there must be one per encoded feature, so {width}, "
                f"not {len(one)}."
            )
    return [
        (None if one is None else np.array(one, np.float64), bias)
        for one, bias in zip(weights, biases, strict=True)
    ]
