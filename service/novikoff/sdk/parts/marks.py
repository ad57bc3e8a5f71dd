"""Finds the rows that show a file's decimal mark, so that each part to score can have a copy.

Only the server knows which columns the model takes as numbers, so every column gets its rows.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from novikoff.ingest.parts.plain_csv import MAY_SHOW_A_MARK
from novikoff.ingest.parts.records import Records
from novikoff.learning.arrays import Integers
from novikoff.sdk.parts.cutting import CsvCutter, Cutter, FileStretch

# So many that one stray cell does not decide.
_ROWS_A_COLUMN = 5


def marked_rows(cutter: Cutter, head: list[FileStretch]) -> list[FileStretch]:
    """Give the first ones below the head, and no more than half a part of them."""
    rows, size = [], 0
    for row in _of_csv(cutter) if isinstance(cutter, CsvCutter) else _of_parquet(cutter):
        if row.line >= head[-1].next_line:
            rows.append(row)
            if (size := size + row.size) > cutter.part_bytes // 2:
                break
    return rows


def _of_csv(cutter: CsvCutter) -> Iterator[FileStretch]:
    found = Counter[int]()
    for records, _ in cutter.blocks():
        cells, rows, columns = _split(records, cutter.delimiter)
        is_open = ~np.isin(columns, [at for at in found if found[at] >= _ROWS_A_COLUMN])
        places = np.flatnonzero(is_open)[_marked(cells.filter(pa.array(is_open)))]
        rows, columns, chosen = rows[places], columns[places], set()
        for column in np.unique(columns).tolist():
            firsts = rows[columns == column][: _ROWS_A_COLUMN - found[column]].tolist()
            chosen.update(firsts)
            found[column] += len(firsts)
        starts = records.starts
        for row in sorted(chosen):
            text = records.data[starts[row] : records.ends[row]]
            if cutter.is_row(text):
                yield FileStretch(text, int(records.lines[row]), text.count(b"\n"), len(text), 0)


def _split(records: Records, delimiter: str | None) -> tuple[Any, Integers, Integers]:
    """Give all cells with their rows and columns. pyarrow would need rows of one width."""
    text = np.frombuffer(records.data, np.uint8).copy()
    if delimiter:
        is_end = text == delimiter.encode()[-1]
    else:
        is_end = (text <= ord(" ")) & (np.roll(text, 1) > ord(" "))
    if b'"' in records.data:
        is_quoted = np.logical_xor.accumulate(text == ord('"'))
        was_quoted = np.append(False, is_quoted[records.ends[:-1] - 1])
        is_end &= is_quoted == np.repeat(was_quoted, records.ends - records.starts)
    is_end[records.ends - 1] = True
    ends = np.flatnonzero(is_end)
    text[ends] = ord(" ")
    buffers = [None, pa.py_buffer(np.append(0, ends + 1)), pa.py_buffer(text)]
    firsts = np.searchsorted(ends, records.starts)
    rows = np.repeat(np.arange(len(records)), np.diff(firsts, append=len(ends)))
    cells = pa.Array.from_buffers(pa.large_binary(), len(ends), buffers)
    return cells, rows, np.arange(len(ends)) - firsts[rows]


def _of_parquet(cutter: Cutter) -> Iterator[FileStretch]:
    found = Counter[int]()
    for stretch in cutter.stretches():
        batch, chosen = stretch.content, set()
        columns = [
            at
            for at, kind in enumerate(batch.schema.types)
            if kind in (pa.string(), pa.large_string()) and found[at] < _ROWS_A_COLUMN
        ]
        if not columns:
            return
        for column in columns:
            firsts = _marked(batch[column])[: _ROWS_A_COLUMN - found[column]].tolist()
            chosen.update(firsts)
            found[column] += len(firsts)
        for row in sorted(chosen):
            one = FileStretch(
                batch.slice(row, 1), stretch.line + row, 1, stretch.size // len(batch), 0
            )
            yield cutter.kept(one)


def _marked(cells: Any) -> Integers:
    """Give the places of the cells that may show a mark."""
    places = pc.indices_nonzero(pc.match_substring_regex(cells, "[0-9][.,]|[.,][0-9]"))
    is_marked = pc.match_substring_regex(cells.take(places), MAY_SHOW_A_MARK)
    return np.array(places.filter(is_marked), np.int64)
