"""Split a dataset's rows as a validation asks, and refuse a split that could judge nothing."""

import numpy as np

from novikoff.context import Context
from novikoff.datasets import Dataset, Selection, counterparts
from novikoff.errors import InvalidError, counted
from novikoff.learning.arrays import Integers
from novikoff.learning.params import Label, Validation
from novikoff.learning.validation.classes import Classes
from novikoff.learning.validation.grouping import Grouping
from novikoff.learning.validation.splits import NEVER, Split, deal, keeping_every_class
from novikoff.runs import Run, grouping_of
from novikoff.validation.checks import class_name, classes_of
from novikoff.validation.wild_rows import WildRows

# In order of time a new label may turn up. If this share of the rows has one, the file is sorted.
_MOST_UNLEARNED = 0.1


def select_rows(context: Context, run: Run, dataset: Dataset) -> None:
    """Give a run that has yet to begin the rows to train on, and those to hold out."""
    has_rows = run.selection_blob is not None
    usable = run.selection.within(dataset) if has_rows else Selection.usable(context, dataset)
    validation = run.params.validation
    if validation is not None:
        usable = WildRows.of(context, dataset).taken_from(usable)
    if validation is None or validation.fraction is None or validation.refit:
        return run.select(usable.as_stored(dataset))
    classes = classes_of(run.labels, run.positive_codes)
    split = split_rows(context, dataset, usable, run.labels, classes, validation, run.params.seed)
    pieces = pieces_of(split, usable)
    run.held_out_blob = (
        _merged(pieces.at(np.flatnonzero(split.folds == 0))).as_stored(dataset).pack()
    )
    return run.select(_merged(pieces.at(np.flatnonzero(split.trains(0)))).as_stored(dataset))


def pieces_of(split: Split, selection: Selection) -> Selection:
    """Give what the split has dealt. A row of a tally stands there once for each of its pieces."""
    if split.places is None:
        return selection
    return Selection(selection.at(split.places).rows, split.weights)


def _merged(pieces: Selection) -> Selection:
    if pieces.rows is None or pieces.weights is None:
        return pieces
    rows, places = np.unique(pieces.rows, return_inverse=True)
    return Selection(rows, np.bincount(places, pieces.weights).astype(np.float64))


def split_rows(
    context: Context,
    dataset: Dataset,
    selection: Selection,
    labels: list[Label],
    classes: Classes,
    validation: Validation,
    seed: int,
) -> Split:
    grouping = grouping_of(context, dataset, validation).at(selection.rows, selection.weights)
    codes = np.array(counterparts(labels, dataset.label_values))
    actual = classes.of_label[codes[selection.label_codes(context, dataset)]]
    split = keeping_every_class(deal(grouping, actual, validation, seed), grouping, actual)
    if fault := _fault(split, split.of_pieces(actual), classes):
        raise InvalidError(f"validation: {fault}. {_advice(dataset, validation, grouping)}")
    return split


def _fault(split: Split, actual: Integers, classes: Classes) -> str | None:
    held_out = actual[split.folds != NEVER]
    if not len(held_out):
        return "no row can be held out while others are left to learn its label from"
    unlearned = np.concatenate(
        [
            own[~np.isin(own, actual[split.trains(fold)])]
            for fold in range(split.n_folds)
            for own in [actual[split.folds == fold]]
        ]
    )
    if len(unlearned) > max(2, _MOST_UNLEARNED * len(held_out)):
        name = class_name(classes, int(np.bincount(unlearned).argmax()))
        return f"rows with {name} are held out with none before them to learn it from"
    if (held_out == held_out[0]).all():
        return f"all held-out rows have {class_name(classes, int(held_out[0]))}"
    return None


def _advice(dataset: Dataset, validation: Validation, grouping: Grouping) -> str:
    sentences, count = [], len(np.unique(grouping.groups))
    rows = f"{len(grouping.groups):,} rows"
    if dataset.has_groups:
        sentences.append(f"The {rows} lie in {counted(count, 'group')}, which stay whole.")
    elif count < len(grouping.groups):
        sentences.append(
            f"Copies stay together, so {rows} count as {count:,}. If identical rows are different "
            "cases, set copies to apart."
        )
    if validation.split == "last":
        sentences.append("If the file is sorted by its label, omit split.")
    elif dataset.has_groups:
        sentences.append("Two of the labels must each stand in two groups.")
    else:
        sentences.append("Add rows that differ.")
    return " ".join(sentences)
