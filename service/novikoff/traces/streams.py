"""A whole range of a trace as one response, written while it is read."""

from collections.abc import Iterator
from typing import Any

import msgspec
from flask import Response

from novikoff.errors import ConflictError
from novikoff.ingest.csv_text import csv_text
from novikoff.learning.trace.theorem import Theorem
from novikoff.traces import parquet
from novikoff.traces.ranges import TraceRange
from novikoff.web.downloads import PARQUET, download, in_pieces

MEDIA_TYPES = {
    "ndjson": "application/x-ndjson",
    "csv": "text/csv",
    "parquet": PARQUET,
}


def respond(span: TraceRange, form: str, file_name: str) -> Response:
    if form != "ndjson" and not span.has_begun:
        raise ConflictError(
            "The columns are not known until a worker takes the run up. Ask again soon."
        )
    if form == "parquet":
        pieces = parquet.pieces(span)
    elif form == "csv":
        pieces = in_pieces(_csv(span))
    else:
        pieces = in_pieces(map(msgspec.json.encode, span.stream()))
    return download(pieces, MEDIA_TYPES[form], f"{file_name}.{form}")


def _csv(span: TraceRange) -> Iterator[bytes]:
    spread = {
        "weights": [f"w_{name}" for name in span.weight_names],
        "theorem": list(Theorem._fields),
    }
    columns = {field: spread.get(field, [field]) for field in span.fields}
    yield b",".join(csv_text(name) for names in columns.values() for name in names)
    filled = [(field, len(names)) for field, names in columns.items() if names]
    for item in span.stream():
        yield b",".join([_cells(field, item[field], count) for field, count in filled])


def _cells(field: str, value: Any, count: int) -> bytes:
    if value is None:
        return b"," * (count - 1)
    if isinstance(value, str):
        return csv_text(value)
    if field == "alphas":
        return b'"%s"' % msgspec.json.encode(value).replace(b'"', b'""')
    numbers = list(value.values()) if isinstance(value, dict) else value
    return msgspec.json.encode(numbers).strip(b"[]").replace(b"null", b"")
