"""A whole selection as one response, written while it is read."""

import csv
import io
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import msgspec
from flask import Response

from novikoff.operations.trace_reads import Selection

MEDIA_TYPES = {"ndjson": "application/x-ndjson", "csv": "text/csv"}

_PIECE_BYTES = 1 << 18
_COLUMNS = {
    "step": ["step", "epoch", "row", "label", "score", "weights", "bias"],
    "epoch": ["epoch", "updates", "weight_norm"],
}


def respond(selection: Selection, form: str, file_name: str) -> Response:
    lines = _csv(selection) if form == "csv" else map(msgspec.json.encode, selection.stream())
    response = Response(_pieces(lines), mimetype=MEDIA_TYPES[form])
    response.headers.set("Content-Disposition", "attachment", filename=f"{file_name}.{form}")
    return response


def _pieces(lines: Iterable[bytes]) -> Iterator[bytes]:
    piece = bytearray()
    for line in lines:
        piece += line + b"\n"
        if len(piece) >= _PIECE_BYTES:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece)


def _csv(selection: Selection) -> Iterator[bytes]:
    names = [f"w_{name}" for name in selection.weight_names]
    columns = [column for column in _COLUMNS[selection.key] if names or column != "weights"]
    header = (name for column in columns for name in (names if column == "weights" else [column]))
    yield b",".join(map(_text, header))
    for item in selection.stream():
        yield b",".join([_cell(item[column]) for column in columns])


def _cell(value: Any) -> bytes:
    if isinstance(value, str):
        return _text(value)
    return msgspec.json.encode(value).strip(b"[]").replace(b"null", b"")


@lru_cache(maxsize=1024)
def _text(value: str) -> bytes:
    """Quote text, and keep a spreadsheet from taking it for a formula.

    >>> _text("=1+1"), _text("a,b")
    (b"'=1+1", b'"a,b"')
    """
    if value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r")):
        value = f"'{value}"
    line = io.StringIO()
    csv.writer(line).writerow([value])
    return line.getvalue().removesuffix("\r\n").encode()
