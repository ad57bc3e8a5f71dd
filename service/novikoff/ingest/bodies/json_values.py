"""Decodes JSON with msgspec, and puts its faults in words."""

import codecs
import re
import struct
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np

from novikoff.errors import InvalidError, MalformedError, NovikoffError, cell_fault, quoted
from novikoff.learning.arrays import Floats
from novikoff.limits import MIB, Limits

try:
    from simdjson import Parser
except ImportError:  # It has no wheel for the newest Python.
    Parser = None  # type: ignore[assignment, misc]

_FAULTS = (msgspec.DecodeError, UnicodeError, RecursionError)

ROWS = msgspec.json.Decoder(list[msgspec.Raw])

_NUMBERS = msgspec.json.Decoder(list[float])
_MATRIX = msgspec.json.Decoder(list[list[float]])
_ANY = msgspec.json.Decoder()
_FIELDS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_CHILDREN = msgspec.json.Decoder(dict[str, msgspec.Raw] | list[msgspec.Raw])
_STARTS_PLAIN = re.compile(rb'\s*{\s*"features"\s*:\s*\[\s*\[')
_NOT_FINITE = re.compile(rb"NaN|Infinity")
# msgspec takes "\ud800" for JSON that was cut off: test_a_fault_in_a_body_is_named_with_its_place.
_LONE_SURROGATE = re.compile(rb"(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f][0-9a-f]{2})|\\.")


def decode_object(body: bytes) -> dict[str, msgspec.Raw]:
    """Split a request body into its fields, each still undecoded."""
    body = body.removeprefix(codecs.BOM_UTF8)
    try:
        with suppress(msgspec.ValidationError):
            return _FIELDS.decode(body)
        msgspec.json.decode(body, type=msgspec.Raw)
    except _FAULTS as error:
        raise _fault(error, body, "") from None
    raise InvalidError(
        f'The JSON must be an object, {{"field": value, ...}}, but it starts with '
        f"{quoted(body[:200].decode(errors='replace').strip(), 20)}."
    )


def decode(raw: msgspec.Raw, field: str) -> Any:
    try:
        return _ANY.decode(raw)
    except _FAULTS as error:
        raise _fault(error, bytes(raw), field) from None


def decode_value(raw: msgspec.Raw, field: str, depth: int = Limits.json_depth) -> Any:
    """Decode a field that may be nested no more than `depth` levels."""
    value = decode(raw, field)
    level = [value]
    for _ in range(depth + 1):
        level = [
            child
            for parent in level
            if isinstance(parent, list | dict)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
        if not level:
            return value
    raise _too_deep(field)


def read_matrix(features: msgspec.Raw, width: int, most_cells: int) -> Floats | None:
    """None for anything but rows of `width` finite numbers."""
    try:
        # Many rows go one by one, as a Python float takes four times the room of one in the matrix.
        is_small = len(features) <= 4 * MIB
        rows: list[Any] = (_MATRIX if is_small else ROWS).decode(features)
        if not 0 < len(rows) * width <= min(most_cells, len(features)):
            return None
        cells = np.empty((len(rows), width))
        memory, row_format = cells.data, f"{width}d"
        # struct copies them in half of NumPy's time, and refuses a row of another width.
        for row, numbers in enumerate(rows if is_small else map(_NUMBERS.decode, rows)):
            struct.pack_into(row_format, memory, 8 * width * row, *numbers)
    except (*_FAULTS, struct.error):
        return None
    return cells


def plain_features(body: bytes, width: int, most_cells: int) -> Floats | None:
    """Read a whole body that is just `{"features": rows of numbers}`. None for any other.

    simdjson makes no Python floats, and takes a third of the time of `decode_object` and
    `read_matrix`. But it gains nothing on a few rows, and needs several times the body's room.
    """
    if Parser is None or not 4096 < len(body) <= 8 * MIB or not _STARTS_PLAIN.match(body):
        return None
    try:
        fields: Any = Parser().parse(body)
        rows = fields["features"]
        # The buffer is flat, whatever the nesting. Counting the brackets shows that there is none.
        brackets = np.count_nonzero(np.frombuffer(body, np.uint8) == ord("["))
        if len(fields) > 1 or brackets != len(rows) + 1 or set(map(len, rows)) != {width}:
            return None
        cells = np.frombuffer(rows.as_buffer(of_type="d"))
    except (ValueError, TypeError, RuntimeError):
        return None
    return cells.reshape(-1, width) if 0 < cells.size <= most_cells else None


def finite_number(value: object, row: int, column: int | str) -> float:
    if isinstance(value, bool) or not isinstance(value, float | int):
        raise cell_fault(row, column, described(value))
    try:
        return float(value)
    except OverflowError:
        raise cell_fault(row, column, "a number too large for a 64-bit float") from None


def described(value: object) -> str:
    """
    >>> [described(value) for value in ("1.5", True, None, [1], {}, 2)]
    ['the text "1.5"', 'true', 'null', 'an array', 'an object', '2']
    """
    if isinstance(value, list | dict):
        return "an array" if isinstance(value, list) else "an object"
    return f"the text {quoted(value)}" if isinstance(value, str) else quoted(value)[:60]


def _fault(error: Exception, source: bytes, field: str) -> NovikoffError:
    """`field` is empty if `source` is a whole document."""
    if isinstance(error, RecursionError):
        return _too_deep(field)
    if isinstance(error, msgspec.ValidationError):
        return _not_finite("a number too large for a 64-bit float", _path(source, field))
    try:
        source.decode()
    except UnicodeDecodeError as bad:
        return _malformed("a byte is not UTF-8. Send it as UTF-8.", source, bad.start, field)
    if not source or source.isspace():
        return MalformedError("The body is empty. Send a JSON object.")
    at = re.fullmatch(r"(?:JSON is malformed: )?(.*) \(byte (\d+)\)", str(error))
    if at and (literal := _NOT_FINITE.match(source, offset := int(at[2]))):
        # As overflows, such values are valid JSON, in which msgspec can find its way.
        if path := _path(source[:offset] + _NOT_FINITE.sub(b"1e999", source[offset:]), field):
            return _not_finite(literal[0].decode(), path)
        complaint = f"it has {literal[0].decode()}. Send a finite number."
        return _malformed(complaint, source, offset, field)
    if half := next((match for match in _LONE_SURROGATE.finditer(source) if match[1]), None):
        complaint = f"{half[1].decode()} is half of a surrogate pair. Send the whole character."
        return _malformed(complaint, source, half.start(), field)
    if at:
        return _malformed(f"{at[1]}. Correct it there.", source, int(at[2]), field)
    return _malformed("it ends too early. Send all of it.", source, len(source), field)


def _too_deep(field: str) -> InvalidError:
    return InvalidError(
        f"{field or 'The JSON'} is nested too deeply. Use fewer levels, or raise "
        "NOVIKOFF_MAX_JSON_DEPTH."
    )


def _not_finite(what: str, path: str) -> InvalidError:
    return InvalidError(f"{path} is {what}. Send a finite number.", field=path)


def _malformed(complaint: str, source: bytes, offset: int, field: str) -> MalformedError:
    if field:
        path = _path(source, field)
        return MalformedError(f"The JSON is not valid in {path}: {complaint}", field=path)
    line = source.count(b"\n", 0, offset) + 1
    column = offset - source.rfind(b"\n", 0, offset)
    detail = f"The JSON is not valid at line {line}, column {column}: {complaint}"
    return MalformedError(detail, line=line, column=column)


def _path(source: bytes | msgspec.Raw, path: str) -> str:
    """Name the first value that msgspec cannot decode.

    Its own paths leave out the keys: test_a_fault_in_a_body_is_named_with_its_place.

    >>> _path(b'{"a": {"b,": [[1, 2], [3, 1e999]]}}', "")
    'a.b,[1][1]'
    """
    with suppress(*_FAULTS, StopIteration):
        for _ in range(Limits.json_depth):
            children = _CHILDREN.decode(source)
            steps = children.items() if isinstance(children, dict) else enumerate(children)
            step, source = next((step, child) for step, child in steps if not _decodes(child))
            path += f"[{step}]" if isinstance(step, int) else f".{quoted(step)[1:-1]}"
    return path.removeprefix(".")


def _decodes(raw: msgspec.Raw) -> bool:
    with suppress(*_FAULTS):
        _ANY.decode(raw)
        return True
    return False
