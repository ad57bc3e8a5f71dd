"""A dataset given as JSON: `features`, `labels` and perhaps `feature_names`."""

from collections import Counter

import msgspec
import numpy as np

from novikoff.errors import InvalidError, counted, quoted
from novikoff.ingest.bodies.json_values import ROWS, decode, described, finite_number, read_matrix
from novikoff.ingest.columns.labels import code_labels
from novikoff.ingest.sizes import check_size
from novikoff.ingest.table import Table
from novikoff.learning.arrays import Floats
from novikoff.learning.params import Label
from novikoff.limits import Limits

_KINDS = {str: "text", int: "a number", float: "a number", bool: "a boolean"}


def read_dataset(
    features: msgspec.Raw,
    labels: msgspec.Raw,
    feature_names: list[str] | None,
    limits: Limits,
    one_label_will_do: bool = False,
) -> Table:
    cells = _read_features(features, limits)
    values = _read_labels(labels)
    if len(values) != len(cells):
        raise InvalidError(
            f"features has {counted(len(cells), 'row')} but labels has "
            f"{counted(len(values), 'label')}. Give one label for each row."
        )
    if feature_names is not None:
        _check_names(feature_names, cells.shape[1])
    return Table(cells, feature_names, *code_labels(values, limits, one_will_do=one_label_will_do))


def _read_features(features: msgspec.Raw, limits: Limits) -> Floats:
    try:
        rows = ROWS.decode(features)
    except msgspec.ValidationError:
        raise InvalidError(
            "features must be an array of rows, such as [[3, 3], [1, 1]].", field="features"
        ) from None
    if not rows:
        raise InvalidError("features is empty. Give at least two rows.", field="features")
    width = len(_read_row(rows[0], 0))
    if width == 0:
        raise InvalidError("Row 0 of features is empty. Give at least one number a row.", row=0)
    check_size(len(rows) * width, width, limits)
    if (cells := read_matrix(features, width, limits.cells)) is not None:
        return cells
    cells = np.empty((len(rows), width))
    for row, raw in enumerate(rows):
        numbers = _read_row(raw, row)
        if len(numbers) != width:
            raise InvalidError(
                f"Row {row} of features has {counted(len(numbers), 'value')} but row 0 has "
                f"{width}. Give every row the same number of values.",
                row=row,
            )
        cells[row] = numbers
    return cells


def _read_row(raw: msgspec.Raw, row: int) -> list[float]:
    values = decode(raw, f"features[{row}]")
    if not isinstance(values, list):
        raise InvalidError(
            f"Row {row} of features is {described(values)}. "
            "Give each row as an array of numbers, such as [3, 3].",
            row=row,
        )
    return [finite_number(value, row, column) for column, value in enumerate(values)]


def _read_labels(labels: msgspec.Raw) -> list[Label]:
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
    return values


def _check_names(names: list[str], width: int) -> None:
    if len(names) != width:
        raise InvalidError(
            f"feature_names has {counted(len(names), 'name')} but each row has "
            f"{counted(width, 'value')}. Give one name for each column.",
            field="feature_names",
        )
    counts = Counter(names)
    for column, name in enumerate(names):
        if "\0" in name:
            raise InvalidError(
                f"The name of column {column} in feature_names holds a NUL character. Remove it.",
                column=column,
            )
        if counts[name] > 1:
            raise InvalidError(
                f"feature_names has {quoted(name)} for both column {column} and column "
                f"{names.index(name, column + 1)}. Give each column its own name.",
                column=column,
            )
