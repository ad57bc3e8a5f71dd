"""What a sweep tries on text, and on other rows that are wide and sparse."""

from novikoff.datasets import Dataset
from novikoff.learning.rules import BEST_MARGIN
from novikoff.sweeps.tables import Fields

_COSTS = (2.0, 0.5, 8.0)


def wide_candidates(dataset: Dataset, weight: float) -> list[Fields]:
    """Give the fields of each, the likeliest first. `weight` is the mean weight of a row."""
    has_numbers = dataset.n_features > len(dataset.categories) + len(dataset.text_columns)
    standardize = has_numbers and bool(dataset.text_columns)
    margin = {"algorithm": BEST_MARGIN.name, "tolerance": 0.01, "standardize": standardize}
    return [margin | {"cost": float(f"{cost / weight:.2g}")} for cost in _COSTS]
