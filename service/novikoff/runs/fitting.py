"""Fit an encoding on selected rows of a dataset."""

from collections.abc import Hashable
from dataclasses import replace
from itertools import compress

import numpy as np

from novikoff.context import Context
from novikoff.datasets import Blocks, Dataset, Selection
from novikoff.errors import InvalidError
from novikoff.learning.arrays import Floats
from novikoff.learning.cells import Cells, parts_of, with_texts
from novikoff.learning.encoding import Encoding
from novikoff.learning.encoding.text import weigh_pairs
from novikoff.learning.params import Params
from novikoff.learning.rules import rule_of
from novikoff.limits import Limits
from novikoff.runs.loading import load_for_encoding, selection_digest
from novikoff.runs.shaping import check_curves, shaped_encoding, shaping_key

# A rule that minimizes an objective centres one-hot features only in a table of up to this size.
_MOST_CENTRED_CELLS = 5_000_000


def fit_encoding(
    context: Context,
    dataset: Dataset,
    selection: Selection,
    params: Params,
    cells: Cells | None = None,
    is_shared: bool = False,
) -> Encoding:
    """Learn from the selected rows alone. `cells` are those of a dataset yet to be stored."""
    dataset = dataset.using(params.use)
    if params.curves:
        return _with_features(shaped_encoding(context, dataset, selection, params))
    cells = load_for_encoding(context, dataset, selection).cells if cells is None else cells
    categories, limits = dataset.categories_by_column, context.limits
    if categories and selection.rows is not None:
        numbers, texts = parts_of(cells)
        numbers, categories = _with_own_categories(numbers, categories)
        cells = with_texts(numbers, texts)
    encoding = replace(
        Encoding.fit(cells, dataset.feature_names, categories, dataset.date_columns),
        detected=dataset.detected,
        # The dataset's other categories are then met just as predict would meet them.
        matches_loosely=categories != dataset.categories_by_column,
    )
    _with_features(encoding)
    if params.word_pair_weight != 1:
        encoding = replace(encoding, terms=weigh_pairs(encoding.terms, params.word_pair_weight))
    if params.standardize:
        centres = cells.shape[0] * encoding.table.width <= limits.cells
        # A fold must do as its run does. With weights, that may have only some of the rows.
        if rule_of(params).has_gap or (is_shared and not dataset.has_weights):
            centres = centres and centres_categories(dataset, params, limits)
        encoding = encoding.standardizing(cells, numbers_only=not centres)
    return encoding.on_landmarks(cells, params, limits.cells) if params.landmarks else encoding


def _with_features(encoding: Encoding) -> Encoding:
    if not encoding.width:
        raise InvalidError(
            "The training rows hold no word, no category and no number that varies to learn from."
        )
    return encoding


def shared_encoding(
    context: Context, dataset: Dataset, selection: Selection, params: Params
) -> Encoding:
    """Like `fit_encoding`, for rows that other parameters will be tried on too."""
    key = dataset.id, selection_digest(selection), encoding_key(params)
    return context.instance(Blocks).cached(
        key, lambda: fit_encoding(context, dataset, selection, params, is_shared=True)
    )


def encoding_key(params: Params) -> Hashable:
    """Parameters with the same key give the same encoding."""
    used = frozenset(params.use or ()), params.word_pair_weight
    if params.curves:
        return used, shaping_key(params)
    scaling = params.standardize, params.standardize and rule_of(params).has_gap
    return used, scaling, params.landmarks and (params.landmarks, params.kernel, params.seed)


def centres_categories(dataset: Dataset, params: Params, limits: Limits) -> bool:
    """Say whether the dataset is small enough for `standardize` to fill its one-hot features in."""
    dataset = dataset.using(params.use)
    numbers = dataset.n_features - len(dataset.categories) - len(dataset.text_columns)
    width = numbers + sum(map(len, dataset.categories.values()))
    most = min(limits.cells, _MOST_CENTRED_CELLS) if rule_of(params).has_gap else limits.cells
    return not dataset.categories or dataset.n_rows * width <= most


def check_encoding_size(dataset: Dataset, params: Params, limits: Limits) -> None:
    view = dataset.using(params.use)  # It refuses a column that cannot be used.
    if params.curves:
        check_curves(view, params, limits)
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
    renumbered, kept = cells, {}
    for column, values in categories.items():
        # A gap counts as one more category here.
        codes = np.fmin(cells[:, column], len(values)).astype(np.int64)
        is_used = np.bincount(codes, minlength=len(values))[: len(values)] > 0
        if not is_used.all():
            renumbered = cells.copy() if renumbered is cells else renumbered
            renumbered[:, column] = np.append(np.cumsum(is_used) - 1, np.nan)[codes]
        kept[column] = list(compress(values, is_used))
    return renumbered, kept
