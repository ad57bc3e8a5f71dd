"""Fit an encoding on selected rows of a dataset, within the limit on cells."""

import hashlib
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from novikoff.context import Context
from novikoff.datasets import Blocks, Dataset, Selection
from novikoff.errors import InvalidError
from novikoff.learning.arrays import Floats
from novikoff.learning.cells import Cells, parts_of, with_texts
from novikoff.learning.encoding import Encoding
from novikoff.learning.landmarks import Landmarks
from novikoff.learning.params import Params
from novikoff.limits import Limits


def fit_encoding(
    context: Context,
    dataset: Dataset,
    selection: Selection,
    params: Params,
    cells: Cells | None = None,
) -> Encoding:
    """Learn from the selected rows alone. `cells` are those of a dataset yet to be stored."""
    cells = selection.load(context, dataset).cells if cells is None else cells
    categories = dataset.categories_by_column
    if categories and selection.rows is not None:
        numbers, texts = parts_of(cells)
        numbers, categories = _with_own_categories(numbers, categories)
        cells = with_texts(numbers, texts)
    encoding = replace(
        Encoding.fit(cells, dataset.feature_names, categories),
        detected=dataset.detected,
        # The dataset's other categories are then met just as predict would meet them.
        matches_loosely=categories != dataset.categories_by_column,
    )
    if categories and cells.shape[0] * encoding.table_width > context.limits.cells:
        raise InvalidError(
            f"One-hot encoding makes {cells.shape[0]:,} rows of {encoding.table_width:,} features, "
            f"which is over the limit of {context.limits.cells:,} cells (NOVIKOFF_MAX_CELLS). "
            "Upload the dataset again, with the columns that have the most categories in `drop`."
        )
    if not encoding.width:
        raise InvalidError("The training rows hold no word and no category to learn from.")
    if params.standardize and encoding.table_width:
        encoding = encoding.standardizing(cells)
    if params.landmarks:
        found = Landmarks.fit(encoding.apply(cells), params.kernel, params.landmarks, params.seed)
        encoding = replace(encoding, landmarks=found)
    return encoding


def shared_encoding(
    context: Context, dataset: Dataset, selection: Selection, params: Params
) -> Encoding:
    """Like `fit_encoding`, for rows that other parameters will be tried on too."""
    key = dataset.id, hashlib.sha256(selection.pack() or b"").digest(), encoding_key(params)
    return context.instance(Blocks).cached(
        key, lambda: fit_encoding(context, dataset, selection, params)
    )


def encoding_key(params: Params) -> Hashable:
    """Parameters with the same key give the same encoding."""
    return params.standardize, params.landmarks and (params.landmarks, params.kernel, params.seed)


def check_encoding_size(dataset: Dataset, params: Params, limits: Limits) -> None:
    if dataset.n_rows * min(params.landmarks or 0, dataset.n_rows) > limits.cells:
        raise InvalidError(
            f"landmarks: for {dataset.n_rows:,} rows they make more than the limit of "
            f"{limits.cells:,} cells (NOVIKOFF_MAX_CELLS). Take at most "
            f"{limits.cells // dataset.n_rows:,}."
        )
    if params.standardize and dataset.sparse and dataset.n_rows * dataset.n_features > limits.cells:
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
