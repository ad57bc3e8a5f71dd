"""Refuse a validation that cannot work, as far as that shows without reading any rows."""

import numpy as np

from novikoff.context import Context
from novikoff.datasets import Blocks, Dataset, counterparts, sample_size
from novikoff.errors import InvalidError, counted, listed, quoted
from novikoff.learning.encoding import Inputs
from novikoff.learning.params import Label, Params, Validation
from novikoff.learning.validation.classes import Classes
from novikoff.runs import Alignment, lacking_columns


def classes_of(labels: list[Label], positives: list[int]) -> Classes:
    return Classes.of(labels, positives)


def class_name(classes: Classes, one: int) -> str:
    name = classes.names[one]
    return "the rest of the labels" if name is None else f"the label {quoted(name)}"


def class_counts(dataset: Dataset, labels: list[Label], classes: Classes) -> list[int]:
    counts = [0] * len(classes.names)
    for code, entry in zip(counterparts(labels, dataset.label_values), dataset.labels, strict=True):
        counts[classes.of_label[code]] += entry["count"]
    return counts


def check_validation(
    context: Context, params: Params, dataset: Dataset, labels: list[Label], positives: list[int]
) -> None:
    validation = params.validation
    if validation is None:
        return
    if params.threshold and len(positives) > 1:
        raise InvalidError(
            f"threshold: it is for two labels, and the dataset has {len(labels):,}. Name one as "
            "positive_label, or omit threshold.",
            fields=["threshold"],
        )
    classes, count = classes_of(labels, positives), float(dataset.n_rows)
    if params.is_streamed:
        count = sample_size(context, dataset)
    if validation.dataset_id is None:
        _check_counts(dataset, labels, classes, validation)
    else:
        other = context.database.load(Dataset, validation.dataset_id)
        context.instance(Blocks).check_can_hold(
            other, "validation.dataset_id: measuring a run on it"
        )
        _check_other(dataset, other, labels, classes)
        _check_has_used(dataset.using(params.use), other)
        count = other.n_rows
    limit = context.limits.validated_scores
    share = validation.fraction if validation.holds_rows_out else 1
    if count * (share or 1) * (len(labels) if len(labels) > 2 else 1) > limit:
        raise InvalidError(
            f"validation: it would keep more than {limit:,} scores, one for each held-out row and "
            "label. Hold out a smaller fraction, or raise NOVIKOFF_MAX_VALIDATED_SCORES.",
            limit=limit,
        )


def most_folds(dataset: Dataset, labels: list[Label], classes: Classes) -> int:
    """Each fold is to have rows of two labels. Rarer labels go into as many folds as they can."""
    return sorted(class_counts(dataset, labels, classes))[-2]


def _check_counts(
    dataset: Dataset, labels: list[Label], classes: Classes, validation: Validation
) -> None:
    count, needed = most_folds(dataset, labels, classes), validation.folds or 2
    # With weights, a row may stand for many.
    if count < needed and not dataset.has_weights:
        name = class_name(classes, class_counts(dataset, labels, classes).index(count))
        parts = f"each of the {needed} folds" if validation.folds else "each side"
        fewer = f"Use at most {count} folds, or add" if count > 1 else "Add"
        raise InvalidError(
            f"validation: {name} has only {counted(count, 'row')}, and {parts} needs rows of two "
            f"labels. {fewer} rows with it.",
            labels=dataset.labels,
        )


def _check_other(dataset: Dataset, other: Dataset, labels: list[Label], classes: Classes) -> None:
    if other.id == dataset.id:
        raise InvalidError(
            "validation.dataset_id: the run trains on that dataset, so it would prove nothing. "
            "Name another one, or use fraction or folds."
        )
    try:
        Alignment.of(other, unfitted_encoding(dataset), labels)
    except InvalidError as error:
        raise InvalidError(f"validation.dataset_id: {error.detail}") from None
    if np.count_nonzero(class_counts(other, labels, classes)) < 2:
        raise InvalidError(
            "validation.dataset_id: all its rows are on one side, which can neither judge a run "
            "nor calibrate it. Give rows of at least two labels."
        )


def _check_has_used(dataset: Dataset, other: Dataset) -> None:
    if lacking := lacking_columns(other, unfitted_encoding(dataset)):
        raise InvalidError(
            f"validation.dataset_id: it lacks {listed(lacking)}, which `use` names. Upload it with "
            "those columns, and name them in `keep` if they are left out."
        )


def unfitted_encoding(dataset: Dataset) -> Inputs:
    """Enough of an encoding to line another dataset's columns up with this one's."""
    return Inputs(
        dataset.n_features,
        dataset.feature_names,
        dataset.categories_by_column,
        sorted(dataset.text_columns),
        means=None if dataset.sparse else np.zeros(0),
        detected=dataset.detected,
        matches_loosely=True,
        date_columns=dataset.date_columns,
    )
