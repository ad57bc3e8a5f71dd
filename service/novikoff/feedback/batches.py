"""Read a batch as rows for a model, keep it, and count what the model gets wrong of it."""

from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from novikoff.datasets import Block, NewTable, counterparts, describe_table
from novikoff.db import blobs
from novikoff.errors import InvalidError, listed, quoted
from novikoff.ingest.bodies.json_dataset import read_labels
from novikoff.ingest.bodies.json_rows import read_rows, with_new_categories
from novikoff.ingest.table import Table
from novikoff.learning.arrays import Integers
from novikoff.learning.params import Label
from novikoff.limits import Limits
from novikoff.runs import Alignment
from novikoff.serving import Model
from novikoff.validation import classes_of


def read_batch(features: msgspec.Raw, labels: msgspec.Raw, model: Model, limits: Limits) -> Table:
    columns = model.columns
    cells = read_rows(features, columns, limits)
    given = read_labels(labels, cells.shape[0])
    codes = {label: _code(label, given, model) for label in dict.fromkeys(given)}
    categories = with_new_categories(features, cells, columns)
    warnings = [
        f"Column {quoted(columns.name(at))} has categories that the model does not know: "
        f"{listed(new)}. It will learn them."
        for at, values in categories.items()
        if (new := values[len(columns.categories[at]) :])
    ]
    label_codes = np.array([codes[label] for label in given])
    return Table(cells, columns.names, model.labels, label_codes, None, {}, warnings, categories)


def _code(label: Label, given: list[Label], model: Model) -> int:
    (code,) = counterparts(model.labels, [label])
    if code is None:
        raise InvalidError(
            f"The label of row {given.index(label)} is {quoted(label)}, but the model knows only "
            f"{listed(model.labels)}. To add a label, append its rows to the model's dataset in a "
            "revision, and train on that.",
            row=given.index(label),
        )
    return code


def pack_batch(table: Table) -> bytes:
    about = {name: vars(table)[name] for name in ("feature_names", "labels", "categories")}
    return blobs.pack(
        about | {"block": Block(table.cells, table.label_codes).pack()}, compress=True
    )


def unpack_batch(blob: bytes) -> Table:
    about: dict[str, Any] = blobs.unpack(blob)
    block = Block.unpack(about.pop("block"))
    return Table(cells=block.cells, label_codes=block.label_codes, **about)


def count_errors(batch: Table, model: Model) -> int:
    """Raises InvalidError if the model has other columns or labels by now, or a score overflows."""
    dataset = describe_table(NewTable(batch, None, ""))
    encoding = replace(model.encoding, matches_loosely=True)
    try:
        alignment = Alignment.of(dataset, encoding, model.labels)
    except InvalidError as fault:
        raise InvalidError(f"The rows do not fit the model any more. {fault.detail}") from None
    block = alignment.apply(Block(batch.cells, batch.label_codes))
    classes = classes_of(model.labels, list(map(model.labels.index, model.positives)))
    answers = classes.of_choice[model.choose(model.scores(block.cells))]
    return int(np.count_nonzero(answers != classes.of_label[block.label_codes]))


def count_labels(batch: Table, labels: list[Label]) -> Integers:
    """Count the rows that have each of these labels."""
    codes = np.array(counterparts(labels, batch.labels))
    return np.bincount(codes[batch.label_codes], minlength=len(labels))
