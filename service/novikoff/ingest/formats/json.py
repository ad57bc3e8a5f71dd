"""JSON files that hold a table, or the body of a request."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np

from novikoff.errors import InvalidError, NovikoffError, quoted
from novikoff.ingest.bodies.json_values import decode_object, described
from novikoff.ingest.columns.typed import column_of_values, value_text
from novikoff.ingest.file_format import ReadContext, RequestFields, TextFormat
from novikoff.ingest.grid import UNSTORABLE, Grid, Record
from novikoff.ingest.layout.records import read_records
from novikoff.ingest.long_text import TooLongError, name_complaint
from novikoff.ingest.sizes import check_size
from novikoff.limits import Limits

# A comment above JSON is a fault, but one to report: as CSV the file would be misread.
_START = re.compile(r'(?:\s*+(?://|#|```).*+)*+\s*+(?:\{\s*+["}]|\[\s*+[\[{\]])')


def is_json(head: str) -> bool:
    return _START.match(head) is not None


def read_json(text: IO[str], context: ReadContext) -> Grid | RequestFields:
    """A file that holds the body of a request gives that body's fields."""
    source = text.read()
    required = {"features"} if context.trained else {"features", "labels"}
    if source.lstrip().startswith("{") and all(f'"{field}"' in source for field in required):
        try:
            fields = decode_object(source.encode())
        except NovikoffError:
            # Records may hold NaN, which a request may not.
            if required <= parse(source, 1).keys():
                raise
        else:
            if required <= fields.keys():
                return fields
    return records_grid(enumerate(_records(parse(source, 1)), 1), "Record", context)


def parse(source: str, first_line: int) -> Any:
    # Unlike msgspec, json reads the NaN that Python programs write for a missing value.
    try:
        return json.loads(source)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InvalidError(
            f"The JSON is not valid at line {line}, column {error.colno}: {error.msg}. "
            "Correct it there, or set `format`.",
            line=line,
            column=error.colno,
        ) from None
    except (RecursionError, ValueError):
        raise InvalidError(
            f"The JSON from line {first_line} is nested too deeply, or has a number of thousands "
            "of digits. Send flat records of 64-bit numbers. The limit on nesting is "
            "NOVIKOFF_MAX_JSON_DEPTH.",
            line=first_line,
        ) from None


def _records(document: Any) -> list[Any]:
    """Besides an array of records, the shapes that pandas and web services write."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        raise InvalidError(f"The JSON is {described(document)}. Send an array of records.")
    names, rows = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(rows, list):
        if all(isinstance(row, list) and len(row) == len(names) for row in rows):
            names = [value_text(name) for name in names]
            if len(set(names)) == len(names):
                return [dict(zip(names, row, strict=True)) for row in rows]
        raise InvalidError('Give each row of "data" one value for each distinct name in "columns".')
    parts = list(document.values())
    arrays = [part for part in parts if isinstance(part, list) and part]
    wrapped = [array for array in arrays if isinstance(array[0], dict)]
    if len(wrapped) == 1:
        return wrapped[0]
    if parts and len(arrays) == len(parts):
        if len(set(map(len, arrays))) > 1:
            raise InvalidError("The JSON's arrays differ in length. Give each one value a row.")
        return [dict(zip(document, row, strict=True)) for row in zip(*arrays, strict=True)]
    if parts and all(isinstance(part, dict) for part in parts):
        if all(map(str.isdigit, document)) and not all(map(str.isdigit, parts[0])):
            return parts
        if all(part.keys() == parts[0].keys() for part in parts):
            return [{name: part[key] for name, part in document.items()} for key in parts[0]]
    return [document]


def records_grid(records: Iterable[tuple[int, Any]], unit: str, context: ReadContext) -> Grid:
    """`records` are all objects or all arrays, each with its number in `unit`."""
    limits, expansion = context.limits, context.expansion
    columns: dict[str, list[Any]] = {}
    lines: list[int] = []
    arrays: list[Record] = []
    for line, record in records:
        cells = _flat(record, "", line, unit, limits, limits.json_depth)
        if isinstance(record, list) and not lines:
            arrays.append((line, [value_text(value) for _, value in cells]))
            check_size((len(arrays) - 1) * (len(record) - 1), 0, limits)
            continue
        if not isinstance(record, dict) or arrays:
            raise InvalidError(
                f"{unit} {line} is {described(record)}. Give every row as an object, such as "
                '{"x": 1, "label": "a"}, or every row as an array.',
                line=line,
            )
        for name, value in cells:
            if name not in columns:
                expansion.check_table(0, len(columns) + 1)
                expansion.check_cells(len(lines) * len(columns))
                check_size((len(lines) + 1) * len(columns), 0, limits)
                columns[name] = []
            column = columns[name]
            if len(column) > len(lines) or UNSTORABLE.search(name if not column else ""):
                raise InvalidError(
                    f"{unit} {line} has the field {quoted(ascii(name)[1:-1])} twice, or a broken "
                    "character in its name. Rename it.",
                    line=line,
                )
            column.extend([None] * (len(lines) - len(column)))
            column.append(value)
        lines.append(line)
        check_size(len(lines) * (len(columns) - 1), 0, limits)
        expansion.check_cells(len(lines) * len(columns))
    if arrays:
        return read_records(lambda: arrays, {}, context)
    if not columns:
        raise InvalidError('The JSON has no records. Send rows such as {"x": 1, "label": "a"}.')
    filled = (column + [None] * (len(lines) - len(column)) for column in columns.values())
    return Grid(list(map(column_of_values, filled)), list(columns), np.array(lines), unit)


def _flat(
    record: dict[str, Any] | list[Any],
    prefix: str,
    line: int,
    unit: str,
    limits: Limits,
    levels_left: int,
) -> Iterator[tuple[str, Any]]:
    """
    >>> list(_flat({"a": [1, 2], "b": {"c": 3}}, "", 1, "Line", Limits(), 1))
    [('a.0', 1), ('a.1', 2), ('b.c', 3)]
    """
    if levels_left < 0:
        raise InvalidError(
            f"{unit} {line} is nested too deeply. Send flat records, or raise "
            "NOVIKOFF_MAX_JSON_DEPTH.",
            line=line,
        )
    # Each value within repeats the names around it.
    if complaint := name_complaint(prefix, limits):
        raise TooLongError(f"{unit} {line}, field {quoted(prefix)} {complaint}", line=line)
    for key, value in record.items() if isinstance(record, dict) else enumerate(record):
        if isinstance(value, dict | list):
            yield from _flat(value, f"{prefix}{key}.", line, unit, limits, levels_left - 1)
        else:
            yield prefix + str(key), value


FORMAT = TextFormat(read_json, is_json)
