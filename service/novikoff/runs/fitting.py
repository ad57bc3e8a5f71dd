"""Fit an encoding on selected rows of a dataset, within the limit on cells."""

from dataclasses import replace

import numpy as np

from novikoff.context import Context
from novikoff.datasets import Dataset, Selection
from novikoff.errors import InvalidError
from novikoff.learning.arrays import Features, Floats
from novikoff.learning.encoding import Encoding
from novikoff.learning.params import Params
from novikoff.limits import Limits


def fit_encoding(
    context: Context,
    dataset: Dataset,
    selection: Selection,
    params: Params,
    cells: Features | None = None,
) -> Encoding:
    """Learn from the selected rows alone. `cells` are those of a dataset yet to be stored."""
    cells = selection.load(context, dataset).cells if cells is None else cells
    categories = dataset.categories_by_column
    if categories and selection.rows is not None:
        cells, categories = _with_own_categories(cells, categories)
    encoding = replace(
        Encoding.fit(cells, dataset.feature_names, categories),
        detected=dataset.detected,
        # The dataset's other categories are then met just as predict would meet them.
        matches_loosely=categories != dataset.categories_by_column,
    )
    if categories and cells.shape[0] * encoding.width > context.limits.cells:
        raise InvalidError(
            f"One-hot encoding makes {cells.shape[0]:,} rows of {encoding.width:,} features, which "
            f"is over the limit of {context.limits.cells:,} cells (NOVIKOFF_MAX_CELLS). Upload "
            "the dataset again, with the columns that have the most categories in `drop`."
        )
    return encoding.standardizing(cells) if params.standardize else encoding


def check_standardizing(dataset: Dataset, standardize: bool, limits: Limits) -> None:
    if standardize and dataset.sparse and dataset.n_rows * dataset.n_features > limits.cells:
        raise InvalidError(
            "standardize: centring would fill in every zero of this sparse dataset, which makes "
            f"more than the limit of {limits.cells:,} cells. Omit standardize."
        )


def _with_own_categories(
    cells: Floats, categories: dict[int, list[str]]
) -> tuple[Floats, dict[int, list[str]]]:
    """Keep the categories that these rows have, and number them anew."""
    cells, kept = cells.copy(), {}
    for column, values in categories.items():
        known = ~np.isnan(cells[:, column])
        codes, cells[known, column] = np.unique(cells[known, column], return_inverse=True)
        kept[column] = [values[int(code)] for code in codes]
    return cells, kept
