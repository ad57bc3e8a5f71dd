"""A dataset given as JSON: `features`, `labels` and perhaps `feature_names`."""

import sys
from dataclasses import replace

import msgspec
import numpy as np

from novikoff.errors import InvalidError, counted
from novikoff.ingest.bodies.json_features import read_columns, read_features
from novikoff.ingest.bodies.json_values import decode, described
from novikoff.ingest.columns.labels import code_labels, doubts_about
from novikoff.ingest.columns.optional import other_readings
from novikoff.ingest.columns.special import check_weights, with_groups
from novikoff.ingest.columns.typed import column_of_values
from novikoff.ingest.grid import Grid
from novikoff.ingest.long_text import check_names, count_characters
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.sizes import check_size, check_unpacked
from novikoff.ingest.table import Table
from novikoff.learning.arrays import Floats
from novikoff.learning.cells import with_texts
from novikoff.learning.params import Label
from novikoff.limits import Limits

_KINDS = {str: "text", int: "a number", float: "a number", bool: "a boolean"}
_NO_OPTIONS = ReadOptions()


def read_dataset(
    features: msgspec.Raw,
    labels: msgspec.Raw,
    feature_names: list[str] | None,
    limits: Limits,
    options: ReadOptions = _NO_OPTIONS,
    row_weights: msgspec.Raw | None = None,
) -> Table:
    read, values = read_features(
        features, feature_names, limits, options, lambda count: read_labels(labels, count)
    )
    cells = read.cells
    distinct, codes = code_labels(values, limits, one_will_do=bool(options.one_label))
    check_names(distinct, "label", limits)
    check_names(() if read.ids is None else read.ids, "id", limits)
    warnings = read.warnings + doubts_about(distinct, codes)
    weights = read.weights
    if row_weights is not None and (given := decode(row_weights, "row_weights")) is not None:
        if weights is not None:
            raise InvalidError("Give row_weights or weight_column, not both.", field="row_weights")
        weights = _read_weights(given, len(cells))
    whole = with_texts(cells, read.texts)
    check_size(whole.size, 0, limits)
    check_unpacked(count_characters(read.texts.values(), limits.body_bytes), limits)
    table = Table(
        whole, read.names, distinct, codes, None, read.detected, warnings, read.categories
    )
    table.other_readings.extend(other_readings(read.names, read.categories))
    return check_weights(with_groups(replace(table, weights=weights, ids=read.ids), read.groups))


def dataset_grid(
    features: msgspec.Raw,
    labels: msgspec.Raw,
    feature_names: list[str] | None,
    row_weights: msgspec.Raw | None,
    limits: Limits,
) -> Grid:
    """Give the rows as a file's columns, of which the label is the last."""
    columns, names = read_columns(features, feature_names, limits)
    count = len(columns[0].missing)
    values = read_labels(labels, count)
    check_names(values, "label", limits)
    weights = None if row_weights is None else decode(row_weights, "row_weights")
    return Grid(
        [*columns, column_of_values(values)],
        names and [*names, "label"],
        np.arange(count),
        "Row",
        label=len(columns),
        weights=None if weights is None else _read_weights(weights, count),
    )


def _read_weights(given: object, count: int) -> Floats:
    if not isinstance(given, list) or len(given) != count:
        detail = f"row_weights must be an array of {counted(count, 'number')}, one for each row."
        raise InvalidError(detail, field="row_weights")
    for row, weight in enumerate(given):
        if type(weight) not in (int, float) or not 0 <= weight <= sys.float_info.max:
            detail = f"The weight of row {row} is {described(weight)}. Give a number from 0 up."
            raise InvalidError(detail, row=row)
    return np.array(given, np.float64)


def read_labels(labels: msgspec.Raw, count: int) -> list[Label]:
    values = decode(labels, "labels")
    if not isinstance(values, list):
        raise InvalidError("labels must be an array, such as [1, -1].", field="labels")
    kinds = {_KINDS.get(kind) for kind in set(map(type, values))}
    if len(kinds) > 1 or None in kinds:
        first = _KINDS.get(type(values[0]))
        row = next(r for r, v in enumerate(values) if not first or _KINDS.get(type(v)) != first)
        contrast = f", but that of row 0 is {first}" if row else ""
        raise InvalidError(
            f"The label of row {row} is {described(values[row])}{contrast}. "
            "Give labels that are all strings, all numbers or all booleans.",
            row=row,
        )
    if kinds == {"text"} and "\0" in "".join(values):
        row = next(row for row, value in enumerate(values) if "\0" in value)
        raise InvalidError(f"The label of row {row} holds a NUL character. Remove it.", row=row)
    if len(values) != count:
        raise InvalidError(
            f"features has {counted(count, 'row')} but labels has "
            f"{counted(len(values), 'label')}. Give one label for each row."
        )
    return values
