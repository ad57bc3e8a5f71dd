"""What a sweep tries on text, and on other rows that are wide and sparse.

On such rows a calibrated soft margin has about the log loss of logistic regression or less, and
is quicker to fit, since most rows soon play no part in it.
"""

from novikoff.datasets import Dataset
from novikoff.learning.params import Params
from novikoff.learning.repeatable import two_digits
from novikoff.learning.rules import BEST_MARGIN, logistic
from novikoff.sweeps.tables import Fields

# A text's features have length 1, so its best cost varies little. Other columns lengthen the rows.
_TEXT_COSTS, _MIXED_COSTS, _SPARSE_COSTS = (2, 0.7), (0.7, 2, 0.2, 0.05), (0.1, 1, 0.01, 10)
# Pairs are rare, so their idf is high, and at full weight they drown the words of a short text.
_TEXT = {"word_pair_weight": 0.5}
# Logistic regression does best at about this many times the soft margin's cost.
_LOGISTIC_COST = 8
# It is often as good as the best margin, and it does not mind how the features are scaled.
_AVERAGED = {"order": "shuffle", "predictor": "averaged", "max_epochs": 20}


def wide_candidates(dataset: Dataset, weight: float) -> list[Fields]:
    """Give the fields of each, the likeliest first. `weight` is the mean weight of a row."""
    margins = _in_memory(dataset, weight)
    if not dataset.sampled:
        return margins
    # Streamed, the soft margin takes five times as many passes over such rows.
    return [
        one | {"algorithm": logistic.RULE.name, "cost": two_digits(_LOGISTIC_COST * one["cost"])}
        for one in margins
        if "cost" in one
    ]


def _in_memory(dataset: Dataset, weight: float) -> list[Fields]:
    if not dataset.text_columns:
        return [*_margins(_SPARSE_COSTS, weight), {"algorithm": Params.algorithm, **_AVERAGED}]
    others = dataset.n_features - len(dataset.text_columns)
    if not others:
        return [one | _TEXT for one in _margins(_TEXT_COSTS, weight, tolerance=0.03)]
    scaling = {"standardize": others > len(dataset.categories)}
    return [one | _TEXT | scaling for one in _margins(_MIXED_COSTS, weight)]


def _margins(costs: tuple[float, ...], weight: float, tolerance: float = 0.01) -> list[Fields]:
    """A rough fit predicts as well as a close one."""
    margin = {"algorithm": BEST_MARGIN.name, "tolerance": tolerance, "max_epochs": 300}
    return [margin | {"cost": two_digits(cost / weight)} for cost in costs]
