"""A whole range of a trace as one response, written while it is read."""

import csv
import io
import re
import time
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import msgspec
from flask import Response

from novikoff.errors import ConflictError
from novikoff.learning.trace.theorem import Theorem
from novikoff.traces import parquet
from novikoff.traces.ranges import TraceRange

MEDIA_TYPES = {
    "ndjson": "application/x-ndjson",
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
}

_PIECE_BYTES = 1 << 18
_FORMULA_STARTS = "=+-@＝＋－＠"
# A spreadsheet that splits on another mark than the comma does not see our quotes.
_INNER_FORMULA = re.compile(rf"(?<=[;\t|\r\n])(?=[ \u00a0\"]*+[{re.escape(_FORMULA_STARTS)}])")
# The open quote makes it neither JSON nor CSV.
_BROKEN_OFF = b'"This stream is incomplete: the run was deleted, or the database failed.'


def respond(span: TraceRange, form: str, file_name: str) -> Response:
    if form != "ndjson" and not span.has_begun:
        raise ConflictError(
            "The columns are not known until a worker takes the run up. Ask again soon."
        )
    if form == "parquet":
        pieces = parquet.pieces(span)
    elif form == "csv":
        pieces = _pieces(_csv(span))
    else:
        pieces = _pieces(map(msgspec.json.encode, span.stream()))
    response = Response(pieces, mimetype=MEDIA_TYPES[form])
    response.headers.set("Content-Disposition", "attachment", filename=f"{file_name}.{form}")
    return response


def _pieces(lines: Iterable[bytes]) -> Iterator[bytes]:
    piece = bytearray()
    sent = time.monotonic()
    try:
        for line in lines:
            piece += line + b"\n"
            if len(piece) >= _PIECE_BYTES or time.monotonic() - sent > 1:
                yield bytes(piece)
                piece, sent = bytearray(), time.monotonic()
    except Exception:
        # Raising breaks the connection, but behind an HTTP/1.0 proxy that looks like the end.
        yield bytes(piece) + _BROKEN_OFF
        raise
    yield bytes(piece)


def _csv(span: TraceRange) -> Iterator[bytes]:
    spread = {
        "weights": [f"w_{name}" for name in span.weight_names],
        "theorem": list(Theorem._fields),
    }
    columns = {field: spread.get(field, [field]) for field in span.fields}
    yield b",".join(_text(name) for names in columns.values() for name in names)
    filled = [(field, len(names)) for field, names in columns.items() if names]
    for item in span.stream():
        yield b",".join([_cells(field, item[field], count) for field, count in filled])


def _cells(field: str, value: Any, count: int) -> bytes:
    if value is None:
        return b"," * (count - 1)
    if isinstance(value, str):
        return _text(value)
    if field == "alphas":
        return b'"%s"' % msgspec.json.encode(value).replace(b'"', b'""')
    numbers = list(value.values()) if isinstance(value, dict) else value
    return msgspec.json.encode(numbers).strip(b"[]").replace(b"null", b"")


@lru_cache(maxsize=1024)
def _text(value: str) -> bytes:
    """Quote text, and keep a spreadsheet from taking it for a formula.

    >>> print(*(_text(value).decode() for value in ("=1+1", "a,b", "x;=1+1")))
    '=1+1 "a,b" "x;'=1+1"
    """
    if value.lstrip().startswith(tuple(_FORMULA_STARTS)) or value.startswith(("\t", "\r")):
        value = f"'{value}"
    value = _INNER_FORMULA.sub("'", value)
    line, has_mark = io.StringIO(), any(mark in value for mark in ";\t|")
    csv.writer(line, quoting=csv.QUOTE_ALL if has_mark else csv.QUOTE_MINIMAL).writerow([value])
    return line.getvalue().removesuffix("\r\n").encode()
