"""Files that are written while they are sent, and CSV that no spreadsheet takes for formulas."""

import csv
import io
import re
import time
from collections.abc import Iterable, Iterator
from functools import lru_cache

import msgspec
from flask import Response

_PIECE_BYTES = 1 << 18
_FORMULA_STARTS = "=+-@＝＋－＠"
# A spreadsheet that splits on another mark than the comma does not see our quotes.
_INNER_FORMULA = re.compile(rf"(?<=[;\t|\r\n])(?=[ \u00a0\"]*+[{re.escape(_FORMULA_STARTS)}])")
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


def in_pieces(lines: Iterable[bytes]) -> Iterator[bytes]:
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
        time.sleep(_FLUSH_SECONDS)
        raise
    yield bytes(piece)


def _cell(value: object) -> bytes:
    if isinstance(value, str):
        return csv_text(value) if value else b""
    return msgspec.json.encode(value).replace(b"null", b"")


@lru_cache(maxsize=1024)
def csv_text(value: str) -> bytes:
    """Quote text, and keep a spreadsheet from taking it for a formula.

    >>> print(*(csv_text(value).decode() for value in ("=1+1", "a,b", "x;=1+1")))
    '=1+1 "a,b" "x;'=1+1"
    """
    if value.lstrip().startswith(tuple(_FORMULA_STARTS)) or value.startswith(("\t", "\r")):
        value = f"'{value}"
    value = _INNER_FORMULA.sub("'", value)
    line, has_mark = io.StringIO(), any(mark in value for mark in ";\t|")
    csv.writer(line, quoting=csv.QUOTE_ALL if has_mark else csv.QUOTE_MINIMAL).writerow([value])
    return line.getvalue().removesuffix("\r\n").encode()
