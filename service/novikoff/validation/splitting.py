"""Split a dataset's rows as a validation asks, and refuse a split that could judge nothing."""

import numpy as np

from novikoff.context import Context
from novikoff.datasets import Dataset, Selection, counterparts
from novikoff.errors import InvalidError
from novikoff.learning.arrays import Integers
from novikoff.learning.params import Label, Validation
from novikoff.learning.validation.classes import Classes
from novikoff.learning.validation.splits import group_rows, parts_in_order, stratified_parts
from novikoff.runs import Run
from novikoff.validation.checks import class_name, classes_of


def training_rows(context: Context, run: Run, dataset: Dataset) -> Selection:
    """Give the rows that a run which has yet to begin is to train on."""
    usable = run.selection if run.selection_blob else Selection.usable(context, dataset)
    validation = run.params.validation
    if validation is None or validation.fraction is None:
        return usable
    classes = classes_of(run.labels, run.positive_codes)
    parts = assign_parts(context, dataset, usable, run.labels, classes, validation, run.params.seed)
    return usable.at(np.flatnonzero(parts == 0))


def assign_parts(
    context: Context,
    dataset: Dataset,
    selection: Selection,
    labels: list[Label],
    classes: Classes,
    validation: Validation,
    seed: int,
) -> Integers:
    """Give each selected row's fold or, for a fraction, 1 if it is held out."""
    block, folds = selection.load(context, dataset), validation.folds or 0
    actual = classes.of_label[np.array(counterparts(labels, dataset.label_values))][
        block.label_codes
    ]
    fraction = validation.fraction or 0
    shares = np.ones(folds) / folds if folds else np.array([1 - fraction, fraction])
    groups = group_rows(block.cells, block.groups)
    if validation.split == "last":
        parts = parts_in_order(groups, shares)
    else:
        parts = stratified_parts(groups, actual, shares, seed)
    counts = np.zeros((len(shares), len(classes.names)), np.int64)
    np.add.at(counts, (parts, actual), 1)
    if fault := _fault(counts, classes, has_folds=bool(folds)):
        raise InvalidError(f"validation: {fault}. {_advice(dataset, validation, groups)}")
    return parts


def _fault(counts: Integers, classes: Classes, has_folds: bool) -> str | None:
    """`counts` are parts × classes."""
    judging = counts if has_folds else counts[1:]
    if not judging.sum(axis=1).all():
        return "a fold is empty" if has_folds else "no row is held out"
    unlearned = (judging == counts.sum(axis=0)).any(axis=0)
    if unlearned.any():
        name = class_name(classes, int(unlearned.argmax()))
        return f"all rows with {name} are held out together, which leaves none to learn it from"
    if np.count_nonzero(judging.sum(axis=0)) < 2:
        return f"all held-out rows have {class_name(classes, int(judging.argmax()))}"
    return None


def _advice(dataset: Dataset, validation: Validation, groups: Integers) -> str:
    sentences = []
    if (count := int(groups.max()) + 1) < len(groups):
        kinds = "Identical rows" + " and rows of one group" * dataset.has_groups
        sentences.append(f"{kinds} stay together, so {len(groups):,} rows count as {count:,}.")
    if validation.split == "last":
        sentences.append("If the file is sorted by its label, omit split.")
    else:
        fewer = "Use fewer folds, or add" if (validation.folds or 0) > 2 else "Add"
        sentences.append(f"{fewer} rows that differ.")
    return " ".join(sentences)
