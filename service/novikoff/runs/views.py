"""What an answer shows of a predictor."""

from typing import TypedDict

from novikoff.datasets import Selection
from novikoff.learning.arrays import Floats
from novikoff.learning.predictor import Alphas

# Past this many features, weights are only given by name or page by page.
LISTED_WEIGHTS = 10_000


class ShownAlphas(TypedDict):
    rows: list[int]
    values: list[float]


def shown_alphas(alphas: Alphas, selection: Selection) -> ShownAlphas:
    return {"rows": selection.numbers(alphas.rows.tolist()), "values": alphas.values.tolist()}


def shown_weights(weights: Floats | None) -> list[float] | None:
    return None if weights is None or len(weights) > LISTED_WEIGHTS else list(weights.tolist())
