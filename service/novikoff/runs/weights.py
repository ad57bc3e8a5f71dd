"""The weights that a run starts from, and those that count most in the end."""

from typing import Any

import numpy as np

from novikoff.errors import InvalidError
from novikoff.learning.arrays import Floats
from novikoff.learning.encoding import Encoding
from novikoff.learning.params import Params
from novikoff.learning.predictor import Predictor
from novikoff.learning.rules import rule_of

HEAVIEST = 10


def heaviest_weights(predictor: Predictor, encoding: Encoding) -> list[tuple[str, float]]:
    """Name the features with the largest weights. A curved boundary has none to name."""
    weights = predictor.weights
    if weights is None or encoding.landmarks:
        return []
    used = np.flatnonzero(weights)
    features = used[np.argsort(-np.abs(weights[used]), kind="stable")[:HEAVIEST]].tolist()
    return list(zip(encoding.names_of(features), weights[features].tolist(), strict=True))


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
