"""The rows of a predict request, by position or by name."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
from scipy.sparse import csr_array

from novikoff.errors import InvalidError, cell_fault, counted, listed, quoted
from novikoff.ingest.bodies.arrays import without_optional
from novikoff.ingest.bodies.json_values import decode, described, finite_number, read_matrix
from novikoff.ingest.categories import UNSEEN
from novikoff.ingest.cell_text import bare, number_text
from novikoff.ingest.columns.ids import is_id_name
from novikoff.ingest.columns.row_ids import Ids, find_id_column
from novikoff.ingest.columns.typed import value_text
from novikoff.ingest.date_text import read_date
from novikoff.ingest.grid import UNSTORABLE
from novikoff.ingest.long_text import (
    cell_complaint,
    check_predicted_text,
    long_cell_fault,
    name_complaint,
)
from novikoff.ingest.sizes import check_size
from novikoff.ingest.table import Columns
from novikoff.learning.cells import Cells, parts_of, with_texts
from novikoff.limits import Limits


def read_rows(features: msgspec.Raw, columns: Columns, limits: Limits) -> Cells:
    """Sparse columns give sparse cells, and dense columns dense ones."""
    return read_rows_and_ids(features, columns, limits)[0]


def read_rows_and_ids(
    features: msgspec.Raw,
    columns: Columns,
    limits: Limits,
    id_column: str | None = None,
    long_rows: dict[int, str] | None = None,
) -> tuple[Cells, Ids | None]:
    """If `long_rows` is given, a row with too long a cell is noted there, and not refused."""
    is_plain = not (columns.has_words or id_column)
    cells = read_matrix(features, columns.count, limits.cells) if is_plain else None
    if cells is not None:
        return csr_array(cells) if columns.sparse else cells, None
    rows = decode(features, "features")
    if not isinstance(rows, list) or not rows:
        raise InvalidError(
            "features must be an array of at least one row, such as [[3, 3]] or "
            '[{"x0": 3, "x1": 3}].',
            field="features",
        )

    def refuse(row: int, column: int | str, complaint: str) -> None:
        fault = long_cell_fault(row, column, complaint)
        if long_rows is None:
            raise fault
        long_rows.setdefault(row, fault.detail)

    if ids := _ids(rows, columns, id_column):
        for row, text in enumerate(ids.values):
            if complaint := name_complaint(text, limits):
                refuse(row, ids.name, complaint)
                ids.values[row] = ""
    if columns.sparse:
        return _sparse_cells(rows, columns, limits, ids and ids.name), ids
    dense = _dense_cells(rows, columns, limits, refuse)
    if columns.texts and long_rows is None:
        check_predicted_text(parts_of(dense)[1].values(), limits)
    return dense, ids


def _ids(rows: list[Any], columns: Columns, id_column: str | None) -> Ids | None:
    first = rows[0]
    if not isinstance(first, dict | list):
        return None
    names = None if isinstance(first, list) else list(first)
    if names and len(rows) > 1:
        names = list(dict.fromkeys(name for row in rows if isinstance(row, dict) for name in row))
    if names and not id_column and len(names) == columns.n_required and not columns.sparse:
        return None
    place = find_id_column(names, len(first), columns, id_column)
    if place is None and id_column:
        raise InvalidError(
            f"id_column names {quoted(id_column)}, but no row has such a column.", field="id_column"
        )
    if place is None:
        return None

    def id_of(row: object) -> str:
        if names:
            return value_text(row.get(names[place])) if isinstance(row, dict) else ""
        return value_text(row[place]) if isinstance(row, list) and len(row) == len(first) else ""

    return Ids(names[place] if names else "id", np.array(list(map(id_of, rows)), object))


def _dense_cells(
    rows: list[Any], columns: Columns, limits: Limits, refuse: Callable[[int, int | str, str], None]
) -> Cells:
    check_size(len(rows) * columns.count, 0, limits)
    cells = np.empty((len(rows), columns.count))
    texts = {at: np.empty(len(rows), object) for at in columns.texts}
    coded = columns.coded
    worded = (*coded, *texts)
    for row, given in enumerate(rows):
        values = cells_in_order(given, row, columns)
        for at in worded:
            if type(values[at]) is str and (complaint := cell_complaint(values[at], limits)):
                refuse(row, columns.key(at), complaint)
                values[at] = ""
        for at, written in texts.items():
            written[row], values[at] = _text(values[at], row, at, columns), 0.0
        cells[row] = [
            value
            if type(value) is float and position not in coded
            else _cell(value, row, position, columns)
            for position, value in enumerate(values)
        ]
    return with_texts(cells, texts)


def with_new_categories(
    features: msgspec.Raw, cells: Cells, columns: Columns
) -> dict[int, list[str]]:
    """Give categories that include the unknown ones of these rows, and code the cells by them."""
    numbers, _ = parts_of(cells)
    categories = {at: list(one) for at, one in columns.categories.items()}
    rows = decode(features, "features") if categories else []
    for at, values in categories.items():
        added: dict[str, int] = {}
        for row in np.flatnonzero(numbers[:, at] == UNSEEN).tolist():
            text = bare(value_text(cells_in_order(rows[row], row, columns)[at]))
            if UNSTORABLE.search(text):
                raise cell_fault(row, columns.key(at), "text with a NUL character", "Remove that.")
            numbers[row, at] = added.setdefault(text, len(values) + len(added))
        values += added
    return categories


def _text(value: object, row: int, position: int, columns: Columns) -> str:
    if isinstance(value, list | dict):
        raise cell_fault(row, columns.key(position), described(value), "Give a string.")
    text = value_text(value)
    return "" if text.strip() in columns.gaps else text


def cells_in_order(given: object, row: int, columns: Columns) -> list[Any]:
    if isinstance(given, list):
        if len(given) == columns.count and not _is_in_order_of_file(given, columns):
            return given
        if len(given) == columns.n_required:
            return given + [None] * len(columns.optional)
        if columns.detected.get("drop_indices"):
            readings = columns.feature_places(len(given))
            if len(readings) > 1 and (
                columns.detected.get("group_is_detected") or columns.optional
            ):
                # Among `features`, one more value is such a column rather than the row's label.
                readings = columns.feature_places(len(given), may_have_label=False)
            if len(readings) == 1:
                return [None if place is None else given[place] for place in readings.pop()]
        raise InvalidError(
            f"Row {row} of features has {counted(len(given), 'value')}, but the run was trained "
            f"on {counted(columns.count, 'feature')}. Give a value for each of {_names(columns)}."
            f"{without_optional(columns)}",
            row=row,
        )
    if not isinstance(given, dict):
        raise InvalidError(
            f"Row {row} of features is {described(given)}. Give each row as an array or an "
            "object, even a single one: [[3, 3]].",
            row=row,
        )
    values = {columns.position(name): value for name, value in given.items()}
    values.pop(None, None)  # As in a file, a column that the run does not use is passed over.
    for position in columns.optional:
        values.setdefault(position, None)
    if len(values) < columns.count:
        absent = [columns.name(at) for at in range(columns.count) if at not in values]
        others = [name for name in given if columns.position(name) is None]
        hint = f" It has {listed(others)}, which the run was not trained on." if others else ""
        raise InvalidError(
            f"Row {row} of features lacks {listed(absent)}. Give a value for every feature.{hint}",
            row=row,
            column=absent[0],
        )
    return [values[position] for position in range(columns.count)]


def _is_in_order_of_file(given: list[Any], columns: Columns) -> bool:
    """A row with every optional column may be as wide as the training file without its label."""
    if not columns.optional:
        return False
    has_words = any(type(one) is str and columns.holds_numbers(at) for at, one in enumerate(given))
    return has_words and len(columns.feature_places(len(given), may_have_label=False)) == 1


def _used(given: dict[str, Any], columns: Columns, id_name: str | None) -> list[tuple[str, Any]]:
    """Pass over ids, and the other columns of the training file that are not features.

    A sparse row leaves out its zeros, so any other name may be a feature that is misspelled.
    """
    dropped, label = columns.detected.get("drop", ()), columns.detected.get("label_column")
    return [
        (name, value)
        for name, value in given.items()
        if columns.position(name) is not None
        or not (name in dropped or name in (label, id_name) or is_id_name(name))
    ]


def _position(name: str, row: int, columns: Columns) -> int:
    position = columns.position(name)
    if position is None:
        raise InvalidError(
            f"Row {row} of features names {quoted(name)}, which the run was not trained on. "
            f"Its features are {_names(columns)}.",
            row=row,
            column=name,
        )
    return position


def _names(columns: Columns) -> str:
    if columns.names is None and columns.count > 2:
        return f'"x0" to "x{columns.count - 1}"'
    return listed(columns.names or [columns.name(at) for at in range(columns.count)])


def _cell(value: object, row: int, position: int, columns: Columns) -> float:
    column = columns.key(position)
    if position in columns.dates:
        if isinstance(value, list | dict):
            raise cell_fault(row, column, described(value), 'Give a date, such as "2024-03-01".')
        text = number_text(value) if isinstance(value, float) else bare(value_text(value))
        return read_date(text, columns.dates[position])
    codes = columns.category_codes.get(position)
    if value is None and (codes is not None or columns.takes_missing):
        return math.nan
    if codes is None:
        return finite_number(value, row, column)
    if isinstance(value, list | dict):
        advice = f"Give a category, such as {listed(columns.categories[position], 3)}."
        raise cell_fault(row, column, described(value), advice)
    return codes.code(str(value))


def _sparse_cells(rows: list[Any], columns: Columns, limits: Limits, id_name: str | None) -> Cells:
    values: list[float] = []
    indices: list[int] = []
    starts = [0]
    is_open = columns.keeps_extra and columns.names is None
    reach = replace(columns, count=max(columns.count, limits.features))
    for row, given in enumerate(rows):
        if isinstance(given, dict):
            named = {
                (reach.position(name) if is_open else None) or _position(name, row, columns): value
                for name, value in _used(given, columns, id_name)
            }
        else:
            named = dict(enumerate(cells_in_order(given, row, columns)))
        for position in sorted(named):
            if number := finite_number(named[position], row, columns.name(position)):
                indices.append(position)
                values.append(number)
        starts.append(len(values))
        check_size(len(values), 0, limits)
    width = max(columns.count, max(indices, default=0) + 1)
    return csr_array((values, indices, starts), (len(rows), width), dtype=np.float64)
