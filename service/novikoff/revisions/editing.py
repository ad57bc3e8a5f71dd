"""Take a dataset's rows as a table that can be changed, and tidy it up afterwards."""

from dataclasses import replace
from typing import cast

import numpy as np

from novikoff.context import Context
from novikoff.datasets import (
    Blocks,
    Dataset,
    check_respelled,
    counterparts,
    label_problem,
    label_text,
)
from novikoff.errors import InvalidError, listed, quoted
from novikoff.ingest.columns.labels import code_labels
from novikoff.ingest.columns.special import check_weights
from novikoff.ingest.optional import OptionalCells
from novikoff.ingest.table import Detected, Table
from novikoff.learning.arrays import Integers
from novikoff.learning.cells import parts_of
from novikoff.learning.params import Label
from novikoff.revisions.optional import tidied_optional


def table_of(context: Context, dataset: Dataset, rows: Integers) -> Table:
    """Give a copy of these rows."""
    blocks = context.instance(Blocks)
    block = blocks.gather(dataset, rows)
    optional = [
        OptionalCells(one, blocks.optional(dataset, one["name"]).take(rows))
        for one in dataset.optional_columns
        if "index" in one
    ]
    return Table(
        block.cells,
        dataset.feature_names,
        dataset.label_values,
        detected=cast(Detected, dict(dataset.detected)),
        categories=dataset.categories_by_column,
        optional=optional,
        other_readings=[one for one in dataset.optional_columns if "index" not in one],
        group_names=dataset.group_names,
        **block.per_row(),
    )


def codes_in(table: Table, parent: Dataset, labels: list[Label], field: str) -> Integers:
    """Give the place of each of these among the table's labels, which gain those that are new."""
    codes, first = {}, table.labels[0]
    for key in dict.fromkeys((label, type(label)) for label in labels):
        label, (code,) = key[0], counterparts(table.labels, [key[0]])
        if code is None:
            if any(isinstance(label, kind) != isinstance(first, kind) for kind in (str, bool)):
                cause = f"{field}: the label {quoted(label)} is of another kind than the dataset's."
                raise label_problem(parent, cause)
            code = len(table.labels)
            table.labels.append(label)
        codes[key] = code
    return np.array([codes[label, type(label)] for label in labels], np.int64)


def codes_of_appended(table: Table, parent: Dataset, other: Dataset) -> Integers:
    """Like `codes_in`, but labels that either dataset keeps apart stay apart."""
    labels = other.label_values
    check_respelled(table.labels, other)
    check_respelled(labels, parent)
    if isinstance(table.labels[0], str) and (_has_twins(table.labels) or _has_twins(labels)):
        table.labels.extend([x for x in labels if isinstance(x, str) and x not in table.labels])
    return codes_in(table, parent, labels, "append")


def _has_twins(labels: list[Label]) -> bool:
    """Whether any two differ only by case."""
    return len({label_text(label).casefold() for label in labels}) < len(labels)


def tidied(context: Context, table: Table, parent: Dataset) -> Table:
    """Keep only the labels and the categories that some row has, in sort order."""
    used, places = np.unique(table.label_codes, return_inverse=True)
    if len(used) < min(2, len(parent.labels)):
        left = f"only the label {quoted(table.labels[used[0]])}" if len(used) else "no row"
        raise InvalidError(f"The revision would leave {left}. Keep rows of at least two labels.")
    labels, codes = code_labels([table.labels[at] for at in used], context.limits, one_will_do=True)
    if new := [table.labels[code] for code in used if code >= len(parent.labels)]:
        table.warnings.append(f"The parent has no row with the label {listed(new)}.")
    numbers, categories = parts_of(table.cells)[0], {}
    for column, values in table.categories.items():
        is_known = ~np.isnan(numbers[:, column])
        present, at = np.unique(numbers[is_known, column].astype(np.int64), return_inverse=True)
        names, numbers[is_known, column] = _sorted([values[code] for code in present], at)
        categories[column] = names
    if isinstance(numbers, np.ndarray) and "missing_cells" in table.detected:
        table.detected["missing_cells"] = int(np.isnan(numbers).sum())
    tidy = replace(table, labels=labels, label_codes=codes[places], categories=categories)
    return check_weights(replace(tidy, optional=list(map(tidied_optional, table.optional))))


def _sorted(values: list[str], codes: Integers) -> tuple[list[str], Integers]:
    order = np.array(sorted(range(len(values)), key=values.__getitem__), np.int64)
    return sorted(values), order.argsort()[codes]
