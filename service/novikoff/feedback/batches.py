"""Read a batch as rows for a model, keep it, and count what the model gets wrong of it."""

from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from novikoff.datasets import Block, NewTable, counterparts, describe_table, table_cells
from novikoff.db import blobs
from novikoff.errors import InvalidError, counted, listed, quoted
from novikoff.ingest.bodies.json_dataset import read_labels
from novikoff.ingest.bodies.json_rows import read_rows, with_new_categories
from novikoff.ingest.cell_text import bare
from novikoff.ingest.columns.optional import storable
from novikoff.ingest.date_text import date_text
from novikoff.ingest.optional import OptionalCells, OptionalColumn, Written, used_columns
from novikoff.ingest.table import Columns, Table
from novikoff.learning.arrays import Integers
from novikoff.learning.cells import parts_of, with_texts
from novikoff.learning.params import Label
from novikoff.limits import Limits
from novikoff.predicting.model import Model
from novikoff.revisions import without_features
from novikoff.runs import Alignment, view_for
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
    table = Table(cells, columns.names, model.labels, label_codes, None, {}, warnings, categories)
    return _as_dataset(table, columns)


def _as_dataset(table: Table, columns: Columns) -> Table:
    """Hold the optional columns as the model's dataset does, and not as the model reads them."""
    used = used_columns(columns.detected)
    if not used:
        return table
    (numbers, texts), categories, optional = parts_of(table.cells), dict(table.categories), []
    for one in used:
        at, column = one["column"], OptionalColumn(name=one["name"], kind=one["kind"])
        if one["kind"] == "date":
            written = Written.of(list(map(date_text, numbers[:, at].tolist())))
            column["date_style"] = "plain"
        else:
            written = storable(Written.of_feature(table.cells, at, categories.get(at)))
        if at in columns.optional:
            cells = written.as_categories() if one["kind"] == "category" else written.compacted()
            optional.append(OptionalCells(column, cells))
            continue
        written = Written(list(map(bare, written.values)), written.codes).as_categories()
        categories[at], numbers[:, at] = written.values[:-1], written.category_cells()
        texts = {place: cells for place, cells in texts.items() if place != at}
    _warn_of_absent(optional, table.warnings)
    table = replace(table, cells=with_texts(numbers, texts), categories=categories)
    table = without_features(table, {one.column["name"] for one in optional})
    return replace(table, optional=optional)


def _warn_of_absent(optional: list[OptionalCells], warnings: list[str]) -> None:
    for one in optional:
        if count := int(np.count_nonzero(one.cells.texts() == "")):
            warnings.append(
                f"Column {quoted(one.column['name'])} has no {one.column['kind']} in "
                f"{counted(count, 'row')}. The model will learn those cells as missing."
            )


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
    if table.optional:
        about["optional"] = [
            (one.column, one.cells.values, one.cells.codes) for one in table.optional
        ]
    return blobs.pack(
        about | {"block": Block(table.cells, table.label_codes).pack()}, compress=True
    )


def unpack_batch(blob: bytes) -> Table:
    about: dict[str, Any] = blobs.unpack(blob)
    block = Block.unpack(about.pop("block"))
    stored = about.pop("optional", ())
    optional = [OptionalCells(column, Written(values, codes)) for column, values, codes in stored]
    return Table(cells=block.cells, label_codes=block.label_codes, optional=optional, **about)


def count_errors(batch: Table, model: Model) -> int:
    """Raises InvalidError if the model has other columns or labels by now, or a score overflows."""
    dataset = describe_table(NewTable(batch, None, ""))
    encoding = replace(model.encoding, matches_loosely=True)
    try:
        alignment = Alignment.of(dataset, encoding, model.labels)
    except InvalidError as fault:
        raise InvalidError(f"The rows do not fit the model any more. {fault.detail}") from None
    cells = table_cells(view_for(dataset, encoding), batch)
    block = alignment.apply(Block(cells, batch.label_codes))
    classes = classes_of(model.labels, list(map(model.labels.index, model.positives)))
    answers = classes.of_choice[model.choose(model.scores(block.cells))]
    return int(np.count_nonzero(answers != classes.of_label[block.label_codes]))


def count_labels(batch: Table, labels: list[Label]) -> Integers:
    """Count the rows that have each of these labels."""
    codes = np.array(counterparts(labels, batch.labels))
    return np.bincount(codes[batch.label_codes], minlength=len(labels))
