"""Say which features made each row's score."""

from itertools import pairwise
from typing import Annotated, TypedDict

import numpy as np
from scipy.sparse import csr_array

from novikoff.errors import InvalidError
from novikoff.learning.arrays import Integers
from novikoff.learning.cells import Cells
from novikoff.serving.model import Model

MOST_TERMS = 10


class Contribution(TypedDict):
    feature: str
    value: Annotated[float, "The encoded feature."]
    weight: float
    contribution: Annotated[float, "Their product."]


def check_has_weights(model: Model) -> None:
    if model.predictors[0].weights is None:
        raise InvalidError(
            "include: a dual run with a non-linear kernel has no weights, and so no contributions."
        )


def contributions(model: Model, cells: Cells, chosen: Integers) -> list[list[Contribution]]:
    """Give the largest terms of each row's score, by size, for the classifier that won it."""
    rows, found = csr_array(model.encoding.apply(cells)), []
    for (start, end), index in zip(pairwise(rows.indptr), np.maximum(chosen, 0), strict=True):
        features, values = rows.indices[start:end], rows.data[start:end]
        weights = np.asarray(model.predictors[index].weights)[features]
        terms = weights * values
        largest = np.argsort(-np.abs(terms), kind="stable")[
            : min(MOST_TERMS, np.count_nonzero(terms))
        ]
        columns = (part[largest].tolist() for part in (values, weights, terms))
        named = zip(model.encoding.names_of(features[largest].tolist()), *columns, strict=True)
        found.append(
            [Contribution(feature=f, value=x, weight=w, contribution=c) for f, x, w, c in named]
        )
    return found
