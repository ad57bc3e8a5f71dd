"""Files that are written while they are sent, and CSV that no spreadsheet takes for formulas."""

import time
from collections.abc import Iterable, Iterator

import msgspec
from flask import Response

from novikoff.ingest.csv_text import csv_text

PARQUET = "application/vnd.apache.parquet"
_PIECE_BYTES = 1 << 18
# The open quote makes it neither JSON nor CSV.
_BROKEN_OFF = b'"This stream is incomplete: what it reads was deleted, or the database failed.'
# When a stream raises, the server drops what it has yet to send.
_FLUSH_SECONDS = 0.2


def download(pieces: Iterable[bytes], media_type: str, file_name: str) -> Response:
    response = Response(pieces, mimetype=media_type)
    response.headers.set("Content-Disposition", "attachment", filename=file_name)
    return response


def csv_download(rows: Iterable[Iterable[object]], name: str) -> Response:
    """The first row is the header. None and NaN are empty cells."""
    lines = (b",".join(map(_cell, row)) for row in rows)
    return download(in_pieces(lines), "text/csv", f"{name}.csv")


def in_pieces(lines: Iterable[bytes], end: bytes = b"\n") -> Iterator[bytes]:
    piece = bytearray()
    sent = time.monotonic()
    try:
        for line in lines:
            piece += line + end
            if len(piece) >= _PIECE_BYTES or time.monotonic() - sent > 1:
                yield bytes(piece)
                piece, sent = bytearray(), time.monotonic()
    except Exception:
        # Raising breaks the connection, but behind an HTTP/1.0 proxy that looks like the end.
        yield bytes(piece) + _BROKEN_OFF
        time.sleep(_FLUSH_SECONDS)
        raise
    yield bytes(piece)


def _cell(value: object) -> bytes:
    if isinstance(value, str):
        return csv_text(value) if value else b""
    return msgspec.json.encode(value).replace(b"null", b"")
