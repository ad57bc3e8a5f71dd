"""Take some of a dataset's rows as a table that can be changed, and give it more labels."""

from dataclasses import replace
from typing import Any, cast

import numpy as np
from scipy.sparse import csr_array

from novikoff.context import Context
from novikoff.datasets import (
    Block,
    Blocks,
    Dataset,
    check_respelled,
    counterparts,
    label_problem,
    label_text,
)
from novikoff.errors import quoted
from novikoff.ingest.optional import OptionalCells, Written
from novikoff.ingest.table import Detected, Table
from novikoff.learning.arrays import Integers
from novikoff.learning.cells import with_texts
from novikoff.learning.params import Label


def head_of(dataset: Dataset) -> Table:
    """Give a table with all that describes the dataset, but with no rows."""
    shape, no_codes = (0, dataset.n_features), np.zeros(0, np.int64)
    texts: dict[int, Any] = {column: np.zeros(0, object) for column in dataset.text_columns}
    return Table(
        csr_array(shape) if dataset.sparse else with_texts(np.zeros(shape), texts),
        dataset.feature_names,
        dataset.label_values,
        no_codes,
        detected=cast(Detected, dict(dataset.detected)),
        categories=dataset.categories_by_column,
        weights=np.zeros(0) if dataset.has_weights else None,
        groups=no_codes if dataset.has_groups else None,
        ids=np.zeros(0, object) if dataset.has_ids else None,
        optional=[
            OptionalCells(one, Written([*(dataset.categories_of(one["name"]) or ()), ""], no_codes))
            for one in dataset.stored_columns
        ],
        other_readings=dataset.optional_columns[len(dataset.stored_columns) :],
        group_names=dataset.group_names,
    )


def table_of(context: Context, dataset: Dataset, start: int, stop: int) -> Table:
    """Give a copy of the rows from `start` up to `stop`."""
    blocks = context.instance(Blocks)
    optional = [
        OptionalCells(one, blocks.optional(dataset, one["name"], start, stop))
        for one in dataset.stored_columns
    ]
    return with_rows(head_of(dataset), blocks.span(dataset, start, stop, with_names=True), optional)


def with_rows(table: Table, rows: Block, optional: list[OptionalCells]) -> Table:
    return replace(table, optional=optional, **vars(rows))


def codes_in(known: list[Label], parent: Dataset, labels: list[Label], field: str) -> Integers:
    """Give the place of each of these among the `known` labels, which gain those that are new."""
    codes, first = {}, known[0]
    for key in dict.fromkeys((label, type(label)) for label in labels):
        label, (code,) = key[0], counterparts(known, [key[0]])
        if code is None:
            if any(isinstance(label, kind) != isinstance(first, kind) for kind in (str, bool)):
                cause = f"{field}: the label {quoted(label)} is of another kind than the dataset's."
                raise label_problem(parent, cause)
            code = len(known)
            known.append(label)
        codes[key] = code
    return np.array([codes[label, type(label)] for label in labels], np.int64)


def codes_of_appended(known: list[Label], parent: Dataset, other: Dataset) -> Integers:
    """Like `codes_in`, but labels that either dataset keeps apart stay apart."""
    labels = other.label_values
    check_respelled(known, other)
    check_respelled(labels, parent)
    if isinstance(known[0], str) and (_has_twins(known) or _has_twins(labels)):
        known.extend([x for x in labels if isinstance(x, str) and x not in known])
    return codes_in(known, parent, labels, "append")


def _has_twins(labels: list[Label]) -> bool:
    """Whether any two differ only by case."""
    return len({label_text(label).casefold() for label in labels}) < len(labels)
