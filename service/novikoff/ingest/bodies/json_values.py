"""Decodes JSON, and says where it is at fault."""

import codecs
import math
import re
from typing import Any, TypeVar

import msgspec

from novikoff.errors import InvalidError, MalformedError, NovikoffError, quoted
from novikoff.limits import Limits

T = TypeVar("T")

_FIELDS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_ANY = msgspec.json.Decoder()
_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_STRUCTURE = re.compile(rb"(" + _STRING + rb")(\s*:)?|[\[\]{}]")
_LONG_NUMBER = re.compile(_STRING + rb"|(?<![\d.])(\d[\d.]*+[eE][+-]?\d++|\d{309,}+)")
_NOT_FINITE = re.compile(rb"NaN|Infinity")
_LONE_SURROGATE = re.compile(
    rb"\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f][0-9a-f]{2})|\\.", re.IGNORECASE
)


def decode_object(body: bytes) -> dict[str, msgspec.Raw]:
    """Split a request body into its fields, each still undecoded."""
    body = body.removeprefix(codecs.BOM_UTF8)
    try:
        return _FIELDS.decode(body)
    except msgspec.ValidationError:
        decode(body, msgspec.json.Decoder(msgspec.Raw), "")
        raise InvalidError(
            f'The JSON must be an object, {{"field": value, ...}}, but it starts with '
            f"{quoted(body[:200].decode(errors='replace').strip(), 20)}."
        ) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise _fault(error, body, "") from None


def decode_value(raw: msgspec.Raw, field: str, depth: int = Limits.json_depth) -> Any:
    value = decode(raw, _ANY, field)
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


def decode(source: bytes | msgspec.Raw, decoder: msgspec.json.Decoder[T], field: str) -> T:
    """Decode with a decoder that takes any JSON value. `field` is empty for a whole document."""
    try:
        return decoder.decode(source)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise _fault(error, bytes(source), field) from None


def described(value: object) -> str:
    """
    >>> [described(value) for value in ("1.5", True, None, [1], {}, 2)]
    ['the text "1.5"', 'true', 'null', 'an array', 'an object', '2']
    """
    if isinstance(value, list | dict):
        return "an array" if isinstance(value, list) else "an object"
    return f"the text {quoted(value)}" if isinstance(value, str) else quoted(value)[:60]


def _fault(error: Exception, source: bytes, field: str) -> NovikoffError:
    if isinstance(error, RecursionError):
        return _too_deep(field)
    if isinstance(error, msgspec.ValidationError):
        overflows = (m for m in _LONG_NUMBER.finditer(source) if m[1] and math.isinf(float(m[1])))
        offset = next((match.start() for match in overflows), 0)
        return _not_finite("a number too large for a 64-bit float", source, offset, field)
    try:
        source.decode()
    except UnicodeDecodeError as bad:
        return _malformed("a byte is not UTF-8", source, bad.start, field, "Send it as UTF-8.")
    if not source or source.isspace():
        return MalformedError("The body is empty. Send a JSON object.")
    at = re.search(r"\(byte (\d+)\)", str(error))
    if at and (literal := _NOT_FINITE.match(source, int(at[1]))):
        return _not_finite(literal[0].decode(), source, int(at[1]), field)
    if half := next((match for match in _LONE_SURROGATE.finditer(source) if match[1]), None):
        cause = f"{half[1].decode()} is half of a surrogate pair"
        return _malformed(cause, source, half.start(), field, "Send the whole character.")
    if at:
        cause = str(error)[: at.start()].removeprefix("JSON is malformed:").strip()
        return _malformed(cause, source, int(at[1]), field, "Correct it there.")
    return _malformed("it ends too early", source, len(source), field, "Send all of it.")


def _too_deep(field: str) -> InvalidError:
    return InvalidError(
        f"{field or 'The JSON'} is nested too deeply. Use fewer levels, or raise "
        "NOVIKOFF_MAX_JSON_DEPTH."
    )


def _not_finite(what: str, source: bytes, offset: int, field: str) -> InvalidError:
    path = _path(source, offset, field) or "The JSON"
    return InvalidError(f"{path} is {what}. Send a finite number.", field=path)


def _malformed(cause: str, source: bytes, offset: int, field: str, way: str) -> MalformedError:
    if field:
        path = _path(source, offset, field)
        return MalformedError(f"The JSON is not valid in {path}: {cause}. {way}", field=path)
    line = source.count(b"\n", 0, offset) + 1
    column = offset - source.rfind(b"\n", 0, offset)
    return MalformedError(
        f"The JSON is not valid at line {line}, column {column}: {cause}. {way}",
        line=line,
        column=column,
    )


def _path(source: bytes, offset: int, field: str) -> str:
    """Name the value at a byte offset of JSON that is valid up to there.

    >>> _path(b'{"a": {"b,": [[1, 2], [3, NaN]]}}', 26, "")
    'a.b,[1][1]'
    """
    steps: list[int | str] = []
    end = 0

    def count_items(until: int) -> None:
        if steps and isinstance(steps[-1], int):
            steps[-1] += source.count(b",", end, until)

    for token in _STRUCTURE.finditer(source, 0, offset):
        count_items(token.start())
        end = token.end()
        if token[2] and steps:
            steps[-1] = token[1][1:-1][:60].decode(errors="replace")
        elif token[0] in (b"[", b"{"):
            steps.append(0 if token[0] == b"[" else "")
        elif token[0] in (b"]", b"}") and steps:
            steps.pop()
    count_items(offset)
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    return (field + path).removeprefix(".")
