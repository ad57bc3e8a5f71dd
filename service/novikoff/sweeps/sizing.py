"""How many rows a sweep searches on, and how it holds some out."""

import math
from dataclasses import replace

import numpy as np

from novikoff.datasets import Dataset, Selection, positive_codes
from novikoff.learning.encoding.shaping import enough_rows
from novikoff.learning.params import Params, Validation
from novikoff.learning.repeatable import uniform_draws
from novikoff.sweeps.tables import ONE_PART, Fields, Sweep
from novikoff.validation import classes_of, most_folds

USUAL_FOLDS = 5
# From so many rows on, one held-out part tells candidates apart, if it has enough of two labels.
_MANY_ROWS, _VERY_MANY_ROWS, _ENOUGH_OF_A_LABEL = 10_000, 100_000, 1500
# The best run of a large table holds out about so many rows, for an interval of a point or so.
_HELD_OUT_ROWS = 20_000


def usual_folds(dataset: Dataset, base: Fields, has_grid: bool) -> int:
    """One fold is a single held-out part."""
    rarer, many = _rarer_rows(dataset, base), _VERY_MANY_ROWS if dataset.has_groups else _MANY_ROWS
    enough = _ENOUGH_OF_A_LABEL if len(dataset.labels) < 10 else _ENOUGH_OF_A_LABEL // 10
    is_large = dataset.n_rows >= many and (rarer >= enough or dataset.n_rows >= _VERY_MANY_ROWS)
    if is_large and not has_grid and rarer >= USUAL_FOLDS:
        return 1
    if dataset.has_weights:  # A row may stand for many.
        return USUAL_FOLDS
    return max(2, min(USUAL_FOLDS, rarer))


def searched_rows(dataset: Dataset, sweep: Sweep, usable: Selection) -> Selection:
    """Take a sample of very many rows, unless they are wide: there the best cost would differ."""
    if sweep.folds > 1 or dataset.sparse or dataset.text_columns:
        return usable
    count, optional = usable.count(dataset), dataset.usable_columns
    view = dataset.using([one["name"] for one in optional if one["kind"] == "category"])
    trained = enough_rows(view.categories.values())
    share = max(
        trained / (1 - ONE_PART) / count, _ENOUGH_OF_A_LABEL / _rarer_rows(dataset, sweep.base)
    )
    if share > 0.6:
        return usable
    draws = uniform_draws(np.random.PCG64(sweep.seed + 1), count)
    return usable.at(np.flatnonzero(draws < share))


def own_validation(dataset: Dataset, sweep: Sweep) -> Validation:
    """Give that of a best run which was chosen on a sample, and so is measured anew."""
    rare_share = ONE_PART * _ENOUGH_OF_A_LABEL / _rarer_rows(dataset, sweep.base)
    share = max(_HELD_OUT_ROWS / dataset.n_rows, rare_share)
    if dataset.has_groups or sweep.split == "last":
        share = ONE_PART
    validation = sweep.validation_of(part := min(ONE_PART, math.ceil(100 * share) / 100))
    if not dataset.sampled:
        return validation
    # A part of a sample is too little to be missed, unless it takes more out of the whole table.
    is_dear = dataset.has_groups or sweep.split == "last" or _has_most_of_a_label(dataset)
    return replace(validation, folds=None, fraction=part, refit=is_dear or None)


def _has_most_of_a_label(sample: Dataset) -> bool:
    counts = zip(sample.labels, sample.stored.labels, strict=True)
    return any(2 * own["count"] > of_all["count"] for own, of_all in counts)


def _rarer_rows(dataset: Dataset, base: Fields) -> int:
    """Count the rows of the second commonest class."""
    labels = dataset.label_values
    classes = classes_of(labels, positive_codes(dataset, Params.from_json(base).positive_label))
    return most_folds(dataset, labels, classes)
