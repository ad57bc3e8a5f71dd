"""A dataset given as JSON: `features`, `labels` and perhaps `feature_names`."""

import msgspec

from novikoff.errors import InvalidError, counted
from novikoff.ingest.bodies.json_features import read_features
from novikoff.ingest.bodies.json_values import decode, described
from novikoff.ingest.columns.labels import code_labels, doubts_about
from novikoff.ingest.table import Table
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
    read = read_features(features, feature_names, limits)
    cells, values = read.cells, _read_labels(labels)
    if len(values) != len(cells):
        raise InvalidError(
            f"features has {counted(len(cells), 'row')} but labels has "
            f"{counted(len(values), 'label')}. Give one label for each row."
        )
    distinct, codes = code_labels(values, limits, one_will_do=one_label_will_do)
    warnings = read.warnings + doubts_about(distinct, codes)
    return Table(cells, read.names, distinct, codes, None, read.detected, warnings, read.categories)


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
