"""The `features` of a dataset given as JSON: rows by position or by name.

The JSON types say what a cell is. Strings and booleans are categories, and null is a gap.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
import numpy as np

from novikoff.errors import InvalidError, cell_fault, counted, listed, quoted
from novikoff.ingest.bodies.json_values import ROWS, decode, described, finite_number, read_matrix
from novikoff.ingest.cell_text import any_zero_padded, bare, is_number
from novikoff.ingest.columns import values
from novikoff.ingest.columns.ids import IdKind, choose_group, id_kind, is_id_name, may_name_ids
from novikoff.ingest.columns.missing import GAPS_ARE_FILLED
from novikoff.ingest.columns.roles import ColumnRole, role_of_words
from novikoff.ingest.columns.special import SpecialColumns, read_text, read_weights
from novikoff.ingest.columns.typed import column_of_values, value_text
from novikoff.ingest.grid import EXACT_INTEGERS, UNSTORABLE, Column, Grid, Numbers, Texts
from novikoff.ingest.label.copies import copies_of_labels, has_label_name
from novikoff.ingest.long_text import cell_complaint, check_names, long_cell_fault
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.sizes import check_size
from novikoff.ingest.table import Detected
from novikoff.learning.arrays import Floats
from novikoff.learning.cells import Texts as Written
from novikoff.learning.params import Label
from novikoff.limits import Limits


@dataclass
class JsonFeatures:
    cells: Floats
    names: list[str] | None
    categories: dict[int, list[str]] = field(default_factory=dict)
    detected: Detected = field(default_factory=Detected)
    warnings: list[str] = field(default_factory=list)
    texts: dict[int, Written] = field(default_factory=dict)
    weights: Floats | None = None
    groups: Column | None = None
    ids: Written | None = None
    places: list[int] = field(init=False)
    """Where each column stood in the rows as they were sent."""

    def __post_init__(self) -> None:
        self.places = list(range(self.cells.shape[1]))

    def key(self, column: int) -> str | int:
        return column if self.names is None else self.names[column]

    def column(self, column: int) -> Column:
        cells, words = self.cells[:, column], self.categories.get(column)
        if words is None:
            return Numbers(cells, np.isnan(cells))
        return Texts([*words, ""], np.nan_to_num(cells, nan=len(words)).astype(np.int64))

    def leave_out(self, columns: set[int]) -> None:
        kept = [column for column in range(self.cells.shape[1]) if column not in columns]
        self.detected["drop"] = self.detected.get("drop", []) + [
            str(self.key(column)) for column in sorted(columns)
        ]
        self.places = [self.places[column] for column in kept]
        self.cells = self.cells.take(kept, axis=1)
        self.names = self.names and [self.names[column] for column in kept]
        self.categories = {
            at: self.categories[c] for at, c in enumerate(kept) if c in self.categories
        }
        self.texts = {at: self.texts[c] for at, c in enumerate(kept) if c in self.texts}


def _rows_and_names(
    features: msgspec.Raw, names: list[str] | None, limits: Limits
) -> tuple[list[msgspec.Raw], list[str] | None, int]:
    """Also give the width of a row."""
    try:
        rows = ROWS.decode(features)
    except msgspec.ValidationError:
        raise InvalidError(
            "features must be an array of rows, such as [[3, 3], [1, 1]].", field="features"
        ) from None
    if not rows:
        raise InvalidError("features is empty. Give at least two rows.", field="features")
    first = decode(rows[0], "features[0]")
    names = list(first) if names is None and isinstance(first, dict) else names
    width = len(_in_order(first, 0, names))
    if width == 0:
        raise InvalidError("Row 0 of features is empty. Give at least one value a row.", row=0)
    check_size(len(rows) * width, width, limits)
    if names is not None:
        check_names(names, "column name", limits)
        _check_names(names, width)
    return rows, names, width


def read_columns(
    features: msgspec.Raw, names: list[str] | None, limits: Limits
) -> tuple[list[Column], list[str] | None]:
    """Give the columns as a file's would be, before any has a meaning, and their names."""
    rows, names, width = _rows_and_names(features, names, limits)
    cells = read_matrix(features, width, limits.cells)
    read = _read_cells(rows, names, width, limits) if cells is None else JsonFeatures(cells, names)
    columns = list(map(read.column, range(width)))
    # A float does not hold all the digits of a long id.
    if len(long := np.flatnonzero((np.abs(read.cells) >= EXACT_INTEGERS).any(axis=0))):
        given = [_in_order(decode(raw, ""), row, names) for row, raw in enumerate(rows)]
        for column in long.tolist():
            columns[column] = column_of_values([values[column] for values in given])
    return columns, names


def read_features(
    features: msgspec.Raw,
    given_names: list[str] | None,
    limits: Limits,
    options: ReadOptions,
    read_labels: Callable[[int], list[Label]],
) -> tuple[JsonFeatures, list[Label]]:
    """`read_labels` takes the number of rows."""
    rows, names, width = _rows_and_names(features, given_names, limits)
    names_itself = given_names is None and names is not None
    cells = read_matrix(features, width, limits.cells)
    read = _read_cells(rows, names, width, limits) if cells is None else JsonFeatures(cells, names)
    read = _with_special_uses(read, options)
    # Whoever lists the names of objects has chosen the features. Arrays have no other way to names.
    if names_itself or (names and isinstance(decode(rows[0], ""), list)):
        _settle_ids(read, options, keeps_row_ids=not names_itself)
    labels = read_labels(len(rows))
    if names_itself:
        _leave_out_labels(read, labels)
    if read.detected.get("group_is_detected"):
        read.detected["drop_indices"] = sorted(set(range(width)) - set(read.places))
    if cells is None or read.categories:
        _describe(read)
    return _with_exact_ids(read, rows, names), labels


def _leave_out_labels(read: JsonFeatures, labels: list[Label]) -> None:
    names = read.names or []
    copies = copies_of_labels(read.cells, names, read.categories, labels) - read.texts.keys()
    if 0 < len(copies) < len(names):
        read.warnings.append(
            f"Left out {listed([names[at] for at in sorted(copies)])}: the same as `labels` in "
            "every row, so a run would only learn to copy the answer. To keep such a column, list "
            "all columns in `feature_names`."
        )
        read.leave_out(copies)
    read.warnings += [
        f"Column {quoted(name)} is a feature. If it is the label, take it out of the rows."
        for name in filter(has_label_name, read.names or ())
    ]


def _with_exact_ids(
    read: JsonFeatures, rows: list[msgspec.Raw], names: list[str] | None
) -> JsonFeatures:
    """A float does not hold all the digits of a long number, so those are read again."""

    def sent(row: int, key: str) -> object:
        column = names.index(key) if names and key in names else int(key)
        return _in_order(decode(rows[row], ""), row, names)[column]

    if isinstance(read.groups, Numbers) and (np.abs(read.groups.values) >= EXACT_INTEGERS).any():
        key = read.detected["group_column"]
        read.groups = column_of_values([sent(row, key) for row in range(len(rows))])
    if read.ids is not None:
        for row in (row for row, text in enumerate(read.ids) if len(text) > 15 or "e+" in text):
            if type(value := sent(row, read.detected["id_column"])) is int:
                read.ids[row] = str(value)
    return read


def _in_order(given: object, row: int, names: list[str] | None) -> list[Any]:
    if isinstance(given, list):
        return given
    if not isinstance(given, dict) or names is None:
        raise InvalidError(
            f"Row {row} of features is {described(given)}. Give every row as an array, such as "
            '[3, 3], or every row as an object, such as {"width": 3, "height": 3}.',
            row=row,
        )
    if lacking := [name for name in names if name not in given]:
        detail = f"Row {row} of features lacks {listed(lacking)}. Give null for a missing cell."
        raise InvalidError(detail, row=row, column=lacking[0])
    if len(given) > len(names):
        for name in sorted(given.keys() - names):
            if not is_id_name(name):
                raise InvalidError(
                    f"Row {row} of features names {quoted(name)}, but the columns are "
                    f"{listed(names)}. Give every row the same names.",
                    row=row,
                    column=name,
                )
    return [given[name] for name in names]


def _read_cells(
    rows: list[msgspec.Raw], names: list[str] | None, width: int, limits: Limits
) -> JsonFeatures:
    read = JsonFeatures(np.empty((len(rows), width)), names)
    is_word = np.zeros(read.cells.shape, np.bool_)
    words: dict[int, dict[str, int]] = defaultdict(dict)

    def cell(value: object, row: int, column: int) -> float:
        if not isinstance(value, str | bool):
            return math.nan if value is None else finite_number(value, row, read.key(column))
        if isinstance(value, str) and (complaint := cell_complaint(value, limits)):
            raise long_cell_fault(row, read.key(column), complaint)
        if not (text := bare(value_text(value))):
            return math.nan
        if UNSTORABLE.search(text):
            raise cell_fault(row, read.key(column), "text with a NUL character", "Remove that.")
        is_word[row, column] = True
        return words[column].setdefault(text, len(words[column]))

    for row, raw in enumerate(rows):
        given = _in_order(decode(raw, f"features[{row}]"), row, names)
        if len(given) != width:
            raise InvalidError(
                f"Row {row} of features has {counted(len(given), 'value')} but row 0 has "
                f"{width}. Give every row the same number of values.",
                row=row,
            )
        read.cells[row] = [cell(value, row, column) for column, value in enumerate(given)]
    for column, codes in sorted(words.items()):
        worded, cells = is_word[:, column], read.cells[:, column]
        if (numeric := ~worded & ~np.isnan(cells)).any():
            row = int((worded if worded.sum() <= numeric.sum() else numeric).argmax())
            value = _in_order(decode(rows[row], ""), row, names)[column]
            advice = "Give a column only numbers, or only strings for categories. Null is a gap."
            raise cell_fault(row, read.key(column), described(value), advice)
        texts = Texts([*codes, ""], np.where(worded, cells, len(codes)).astype(np.int64))
        read.categories[column], cells[:] = values.categories(texts)
    return read


def _with_special_uses(read: JsonFeatures, options: ReadOptions) -> JsonFeatures:
    if not options.naming_columns():
        return read
    count, width = read.cells.shape
    grid = Grid(list(map(read.column, range(width))), read.names, np.arange(count), "Row")
    grid = replace(grid, warnings=read.warnings)
    special = SpecialColumns.find(grid, options)
    special.check_apart(grid, options, label=None)
    special = special.or_detected_groups(grid, [], options)
    if len(special.beside_features) == width:
        raise InvalidError("No column is left as a feature. Give at least one more.")
    read.weights = None if special.weights is None else read_weights(grid, special.weights, options)
    read.groups = special.groups_in(grid)
    read.ids = None if special.ids is None else read_text(grid, special.ids)
    for column in special.text:
        read.texts[column], read.cells[:, column] = read_text(grid, column), 0
        read.categories.pop(column, None)
    read.detected |= special.decisions(grid)
    read.leave_out(special.beside_features)
    return read


def _settle_ids(read: JsonFeatures, options: ReadOptions, keeps_row_ids: bool) -> None:
    """Leave out ids, or make groups or categories of those that repeat."""
    names = read.names or []
    named = [at for at, name in enumerate(names) if may_name_ids(name)]
    if not named:
        return
    columns = list(map(read.column, range(len(names))))
    grid = Grid(columns, names, np.arange(len(read.cells)), "Row", warnings=read.warnings)
    kinds = {at: id_kind(grid, at) for at in named if at not in read.texts}
    ids = [at for at, kind in kinds.items() if kind in (IdKind.ROW, IdKind.MANY)]
    if keeps_row_ids:
        ids = [at for at in ids if kinds[at] is IdKind.MANY or choose_group(grid, [at]) == at]
    # With nothing else to learn from, many ids are categories too.
    worded = (IdKind.FEW, IdKind.MANY) if len(ids) == len(names) else (IdKind.FEW,)
    for at in (at for at, kind in kinds.items() if kind in worded):
        written = values.texts(grid, at, options)
        read.categories[at], read.cells[:, at] = values.categories(written)
    if not 0 < len(ids) < len(names):
        return
    special = SpecialColumns(set(), None, None, None)
    if read.groups is None:
        special = special.or_detected_groups(grid, ids, options)
    if read.ids is None:
        special = special.or_detected_ids(grid, [at for at in ids if kinds[at] is IdKind.ROW])
    if special.groups is not None:
        read.groups = special.groups_in(grid)
    if special.ids is not None:
        read.ids = read_text(grid, special.ids)
    if others := [names[at] for at in ids if at != special.groups]:
        read.warnings.append(
            f"Left out {listed(others)}: ids. To keep such a column, send the rows as objects and "
            "list all columns in `feature_names`."
        )
    read.detected |= special.decisions(grid)
    read.leave_out(set(ids))


def _describe(read: JsonFeatures) -> None:
    gaps = np.isnan(read.cells).sum(axis=0)
    if gaps.any() or read.categories:
        read.detected["categorical"] = [str(read.key(column)) for column in read.categories]
        read.detected.update({"missing": "mean", "missing_cells": int(gaps.sum())})
    if keys := list(map(read.key, np.flatnonzero(gaps).tolist())):
        read.warnings.append(
            f"Found {counted(int(gaps.sum()), 'missing cell')} in "
            f"{counted(len(keys), 'column')} ({listed(keys)}). {GAPS_ARE_FILLED}"
        )
    for column, categories in read.categories.items():
        codes = read.cells[:, column]
        counts = np.bincount(codes[~np.isnan(codes)].astype(np.int64)).tolist()
        role = role_of_words(dict(zip(categories, counts, strict=True)), categories)
        title = f"Column {quoted(read.key(column))}"
        if all(map(is_number, categories)):
            if is_id_name(str(read.key(column))) or any_zero_padded(categories):
                continue
            read.warnings.append(
                f"{title} holds numbers as strings, so each is a category of its own. If they are "
                "amounts, send them without quotes."
            )
        elif role is not ColumnRole.CATEGORIES:
            read.warnings.append(
                f"{title} seems to hold {role.value}, and each becomes a category of its own. That "
                "says nothing about new rows, so leave it out"
                + (", or name it in `text`." if role is ColumnRole.TEXT else ".")
            )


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
