"""Read a file to score in parts, so that memory does not grow with the file."""

import codecs
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from tempfile import TemporaryFile
from typing import IO

import numpy as np
import pyarrow as pa

from novikoff.errors import InvalidError
from novikoff.ingest.compression import peek, size_of, unpacked
from novikoff.ingest.detection import detect_format
from novikoff.ingest.file_format import ReadContext
from novikoff.ingest.grid import Grid
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.parts.memo import Memo
from novikoff.ingest.parts.parquet import parquet_parts
from novikoff.ingest.parts.rows import FilePosition, Part, PartRows, rows_of_grid
from novikoff.ingest.parts.text import LINE_FORMATS, text_parts
from novikoff.ingest.predict_rows import find_ids, find_places, read_ids
from novikoff.ingest.reading import options_for_run, read_content, rows_and_ids
from novikoff.ingest.table import Columns
from novikoff.ingest.text import decoded
from novikoff.learning.cells import parts_of
from novikoff.learning.text_length import row_lengths, text_batches
from novikoff.limits import MIB, Limits

MOST_ROWS = 50_000
_START = FilePosition()


def read_parts(
    file: IO[bytes],
    name: str | None,
    options: ReadOptions,
    columns: Columns,
    limits: Limits,
    most_rows: int = MOST_ROWS,
    start: FilePosition = _START,
    memo: Memo | None = None,
) -> Iterator[Part]:
    """`file` must be seekable. A fault that is not one row's raises InvalidError."""
    context = ReadContext(
        options_for_run(options, columns), limits, columns, sent_bytes=size_of(file)
    )
    with ExitStack() as stack:
        file = stack.enter_context(unpacked(file, limits))
        if not peek(file, 1):
            raise InvalidError("The file is empty. Send a table with rows.")
        kind = options.format or detect_format(file, name, context)
        context = replace(context, options=replace(context.options, format=kind))
        if kind == "parquet":
            yield from parquet_parts(file, context, start, most_rows, memo or Memo())
        elif kind in LINE_FORMATS:
            if not _is_utf8(options.encoding):
                file = _recoded(file, options.encoding, stack.enter_context(TemporaryFile()))
                context = replace(context, options=replace(context.options, encoding=None))
            # Only a few megabytes of it are held at a time, however well it was packed.
            context = replace(context, sent_bytes=0)
            yield from text_parts(file, context, start, most_rows, memo or Memo())
        else:
            yield from _parts_of_whole(file, context, start, most_rows)


def _is_utf8(encoding: str | None) -> bool:
    try:
        return codecs.lookup(encoding or "utf-8").name == "utf-8"
    except (LookupError, ValueError):
        return False


def _recoded(file: IO[bytes], encoding: str | None, copy: IO[bytes]) -> IO[bytes]:
    with decoded(file, encoding) as text:
        copy.writelines(piece.encode() for piece in iter(partial(text.read, MIB), ""))
    return copy


def _parts_of_whole(
    file: IO[bytes], context: ReadContext, start: FilePosition, most_rows: int
) -> Iterator[Part]:
    """A workbook, a JSON document and NumPy's arrays can only be read at once."""
    options, columns = context.options, context.trained
    assert columns is not None
    content, _ = read_content(file, None, context)
    if isinstance(content, Grid):
        places, column = find_places(content, options, columns), find_ids(content, options, columns)
        rows = rows_of_grid(content, places, column, context)
        id_name = None if column is None else read_ids(content, column).name
        warnings = content.warnings
    else:
        long_rows: dict[int, str] = {}
        cells, ids = rows_and_ids(content, options, columns, context.limits, long_rows)
        rows = PartRows(np.arange(cells.shape[0]), cells, ids and pa.array(ids.values, pa.string()))
        rows = rows.refusing(long_rows) if long_rows else rows
        id_name, warnings = ids and ids.name, []
    count = len(rows.lines)
    lengths = np.zeros(count, np.int64)
    if rows.cells is not None:
        lengths[rows.is_good] = row_lengths(parts_of(rows.cells)[1].values(), rows.cells.shape[0])
    for batch in text_batches(lengths[start.offset :], most_rows):
        first, end = start.offset + batch.start, start.offset + batch.stop
        yield Part(
            partial(rows.between, first, end), FilePosition(end), end / count, id_name, warnings
        )
