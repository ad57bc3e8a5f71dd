"""What a run's parameters must fit: each other, and the dataset."""

from typing import Any

import numpy as np

from novikoff.context import Context
from novikoff.datasets import Dataset
from novikoff.errors import InvalidError
from novikoff.learning.arrays import Floats
from novikoff.learning.params import Params
from novikoff.learning.rules.clashes import clashes
from novikoff.runs import check_standardizing


def check_params(
    context: Context, params: Params, dataset: Dataset, continues_on_other_rows: bool = False
) -> None:
    if found := list(clashes(params, continues_on_other_rows)):
        raise InvalidError(
            " ".join(f"{' and '.join(clash.fields)} clash. {clash.message}" for clash in found),
            fields=sorted({field for clash in found for field in clash.fields}),
        )
    check_standardizing(dataset, params.standardize, context.limits)


def initial_vectors(
    params: Params, classifiers: int, width: int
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
        if one is not None and len(one) != width:
            raise InvalidError(
                f"initial_weights: there must be one per encoded feature, so {width}, "
                f"not {len(one)}."
            )
    return [
        (None if one is None else np.array(one, np.float64), bias)
        for one, bias in zip(weights, biases, strict=True)
    ]
