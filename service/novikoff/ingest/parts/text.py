"""Reads a text that has a row on each line: CSV, JSON Lines, LIBSVM or ARFF.

The file's layout and decimal marks are settled first. Its lines are then read below a copy of its
first ones, by the reader that predict uses, so a row comes out the same wherever it stands.
"""

import io
import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa

from novikoff.errors import InvalidError, counted
from novikoff.ingest.cell_text import bare
from novikoff.ingest.compression import size_of
from novikoff.ingest.file_format import ReadContext
from novikoff.ingest.formats.csv import delimiter_of
from novikoff.ingest.grid import DecimalMark, Grid, SparseGrid
from novikoff.ingest.layout.lines import WHITESPACE
from novikoff.ingest.line_numbers import renumbered
from novikoff.ingest.long_text import line_complaint, long_lines, name_complaint
from novikoff.ingest.parts.marks import CellsByColumn, cells_by_column, settled_marks
from novikoff.ingest.parts.memo import Memo
from novikoff.ingest.parts.plain_csv import PlainCsv
from novikoff.ingest.parts.records import Records
from novikoff.ingest.parts.rows import FilePosition, Part, PartRows, merged, rows_of_grid
from novikoff.ingest.predict_rows import (
    find_ids,
    find_places,
    read_ids,
    sparse_rows,
)
from novikoff.ingest.reading import read_content
from novikoff.ingest.text import blocks
from novikoff.learning.arrays import Integers
from novikoff.limits import MIB, Limits

LINE_FORMATS = ("csv", "jsonl", "libsvm", "arff")
PART_BYTES = 3 * MIB
# No fewer than the readers look at to find the layout of a whole file.
HEAD_LINES, _LEAST_HEAD_LINES, _HEAD_BYTES = 600, 40, MIB
# A file of very long lines must do with fewer.
_FEWEST_HEAD_LINES, _MOST_HEAD_BYTES = 3, 16 * MIB
_COPIED_ROWS = 10
# A fault that stops the reader has it read these lines again.
_LINES_AT_ONCE = 2000
# Notes may stand below a table, and only the rows above tell them from rows that are broken.
_LAST_LINES = 30
_KEPT_BYTES, _CUT = 200, b"\0(the rest of this line is cut)"
_ARFF_DATA = re.compile(rb"^[ \t]*+@data", re.IGNORECASE | re.MULTILINE)

Lines = list[tuple[int, bytes]]
"""Each with its number in the file."""


class _Read(NamedTuple):
    content: Grid | SparseGrid
    """Its lines are those of the file."""
    errors: dict[int, str]


def text_parts(
    file: IO[bytes], context: ReadContext, start: FilePosition, most_rows: int, memo: Memo
) -> Iterator[Part]:
    """The file is in UTF-8, and the options name its format."""
    spans = memo.get("long lines", lambda: list(long_lines(file, context.limits)))
    with TemporaryFile() as copy:
        cut = _with_lines_cut(file, spans, copy, context.limits)
        yield from _parts(cut, context, start, most_rows, memo)


def _with_lines_cut(
    file: IO[bytes], spans: list[range], copy: IO[bytes], limits: Limits
) -> IO[bytes]:
    """Of a line that is too long, keep only the start, which may hold its id."""
    offset = 0
    if not spans:
        return file
    for span in spans:
        file.seek(offset)
        copy.writelines(blocks(file, span.start - offset))
        copy.write(file.read(min(_KEPT_BYTES, limits.line_bytes)).replace(b'"', b"") + _CUT)
        offset = span.stop
    file.seek(offset)
    shutil.copyfileobj(file, copy)
    return copy


def _parts(
    file: IO[bytes], context: ReadContext, start: FilePosition, most_rows: int, memo: Memo
) -> Iterator[Part]:
    size = size_of(file)
    text = memo.get("layout", lambda: _TextFile(file, size, context))
    if start.offset == 0:
        start = text.head_end
        yield Part(text.head_rows, start, min(1, start.offset / size), text.id_name, text.warnings)
    for records, end in text.records_from(file, start, most_rows):
        read = partial(text.rows, records, is_last=end.offset >= size)
        yield Part(read, end, min(1, end.offset / size), text.id_name)


def _records_at(
    file: IO[bytes],
    size: int,
    start: FilePosition,
    wanted: int,
    delimiter: str | None,
    least: int = 1,
) -> Records:
    while True:
        file.seek(start.offset)
        is_last = start.offset + wanted >= size
        records = Records.of(file.read(wanted), start.line, delimiter, is_last)
        if len(records) >= least or is_last:
            return records
        wanted *= 2


class _TextFile:
    def __init__(self, file: IO[bytes], size: int, context: ReadContext) -> None:
        assert context.trained is not None
        self._size, self._columns = size, context.trained
        self._context = replace(context, with_points=frozenset())
        self.delimiter = self._find_delimiter(file)
        records = self._head_of(file, size)
        self.head_end = FilePosition(len(records.data), records.next_line)
        self.line_bytes = 1 + len(records.data) // len(records)
        lines = records.numbered_lines()
        self._head = self._read_head(lines, is_last=self.head_end.offset >= size)
        self._head_lines, grid = lines, _grid(self._head.content)
        others: Lines = []
        if context.options.format == "jsonl" and grid.layout is None:
            others = self._lines_with_other_keys(grid, self._later_records(file))
        if others:
            self._head = self._read(others, lines, False, len(lines))
            grid = _grid(self._head.content)
        # Records of JSON name their columns as they go, so all of the head is needed there.
        needs_all = context.options.format == "jsonl" or len(grid.lines) <= _COPIED_ROWS
        end = records.next_line if needs_all else grid.lines[_COPIED_ROWS]
        # Every part reads the copy again, so it stops at a row that is very long.
        long = [number for number, text in lines if len(text) > _HEAD_BYTES]
        end = min([end, *np.intersect1d(long, grid.lines[1:])])
        is_copied = records.lines < end
        is_copied[np.searchsorted(records.lines, list(self._head.errors), "right") - 1] = False
        self._copied = others + records.take(is_copied).numbered_lines()
        self.warnings = grid.warnings
        self.id_name: str | None = None
        self._id_column: int | None = None
        self._places: list[int | None] | None = None
        self._plain: PlainCsv | None = None
        self._marks: dict[int, DecimalMark] = {}
        if isinstance(self._head.content, Grid):
            self._settle(grid, self._later_records(file))

    def records_from(
        self, file: IO[bytes], start: FilePosition, most_rows: int
    ) -> Iterator[tuple[Records, FilePosition]]:
        """Give each part's records, and where they end."""
        wanted = min(PART_BYTES, most_rows * self.line_bytes)
        while start.offset < self._size:
            records = _records_at(file, self._size, start, wanted, self.delimiter)
            records = records.between(0, most_rows)
            start = FilePosition(start.offset + len(records.data), records.next_line)
            yield records, start

    def _later_records(self, file: IO[bytes]) -> Iterator[Records]:
        return (records for records, _ in self.records_from(file, self.head_end, PART_BYTES))

    def _find_delimiter(self, file: IO[bytes]) -> str | None:
        """Give the one between cells whose quotes may join lines."""
        if self._context.options.format != "csv":
            return None
        file.seek(0)
        text = io.StringIO(file.read(_HEAD_BYTES).decode("utf-8-sig", "replace"), newline=None)
        delimiter = delimiter_of(text, self._context)
        return None if delimiter == WHITESPACE else delimiter

    def _head_of(self, file: IO[bytes], size: int) -> Records:
        above = self._context.options.skip_lines or 0
        read = partial(_records_at, file, size, FilePosition(), _HEAD_BYTES, self.delimiter)
        records = read(above + _FEWEST_HEAD_LINES)
        wanted = len(records.data)
        while len(records) < above + _LEAST_HEAD_LINES and wanted < min(size, _MOST_HEAD_BYTES):
            wanted = 4 * max(wanted, _HEAD_BYTES)
            records = _records_at(file, size, FilePosition(), wanted, self.delimiter)
        while self._context.options.format == "arff":
            if found := _ARFF_DATA.search(records.data):
                above = records.data.count(b"\n", 0, found.end())
                records = read(above + _LEAST_HEAD_LINES)
                break
            if len(records.data) >= size:
                break
            records = read(2 * len(records))
        count = above + HEAD_LINES
        is_near_end = len(records.data) >= size and len(records) < count + _LAST_LINES
        return records if is_near_end else records.between(0, count)

    def _read_head(self, lines: Lines, is_last: bool) -> _Read:
        """A fault in most lines, or in one that may be the header, is a fault of the file."""
        read = self._read([], lines, is_last, most_faults=max(1, len(lines) // 2))
        grid = _grid(read.content)
        is_nameless = self._context.options.format == "csv" and grid.names is None
        if is_nameless and (first := min(read.errors, default=None)) and first < grid.lines[0]:
            raise InvalidError(read.errors[first], line=first)
        # A header that is one name short is taken for R's, which leaves out its rows' names.
        if (
            grid.layout
            and (header := grid.layout.header)
            and len(header[1]) < grid.layout.min_width
        ):
            as_wide = f"has {counted(len(header[1]), 'cell')} "
            if len(fitting := [one for one in read.errors.values() if as_wide in one]) > 1:
                raise InvalidError(fitting[0])
        return read

    def _settle(self, grid: Grid, later: Iterator[Records]) -> None:
        options, columns = self._context.options, self._columns
        places = find_places(grid, options, columns)
        self._id_column = find_ids(grid, options, columns)
        if self._id_column is not None:
            self.id_name = read_ids(grid, self._id_column).name
        self._context = replace(self._context, layout=grid.layout)
        if "delimiter" in grid.detected:
            self._places = places
            options = replace(options, delimiter=grid.detected["delimiter"])
            self._context = replace(self._context, options=options)
            above = [line for number, line in self._head_lines if number < grid.lines[0]]
            self._plain = PlainCsv.of(grid, places, self._id_column, above, self._context)
        marked = map(self._marked_cells, later if self._places else ())
        self._marks = settled_marks(grid, places, marked, self._context)
        with_points = [at for at, one in self._marks.items() if one.is_point]
        self._context = replace(self._context, with_points=frozenset(with_points))
        if self._plain:
            self._plain = replace(self._plain, head=replace(grid, settled=self._marks))

    def _marked_cells(self, records: Records) -> CellsByColumn:
        may_have_commas = self.delimiter != "," or b'"' in records.data
        if b"." not in records.data and not (may_have_commas and b"," in records.data):
            return {}
        if self._plain and (found := self._plain.marked_cells(records)) is not None:
            return found
        lines = records.take(records.holding(b".") | records.holding(b",")).numbered_lines()
        content = self._read(self._copied, lines, False, len(lines)).content
        return cells_by_column(_grid(content), [at for at in self._places or () if at is not None])

    def _lines_with_other_keys(self, grid: Grid, later: Iterator[Records]) -> Lines:
        """A record of JSON Lines may leave out a gap, so the head may lack some of the columns."""
        names = [*(self._columns.names or ()), self._columns.detected.get("id_column")]
        names.append(self._context.options.id_column)
        keys = {
            json.dumps(one, ensure_ascii=False).encode()
            for one in names
            if one and not grid.search(one)
        }
        found: dict[int, bytes] = {}
        while keys and (records := next(later, None)):
            for key in [key for key in keys if key in records.data]:
                found.update(records.take(records.holding(key)).between(0, 1).numbered_lines())
                keys.remove(key)
        return list(found.items())

    def head_rows(self) -> PartRows:
        return self._rows_of(self._head, self._head_lines)

    def rows(self, records: Records, is_last: bool) -> PartRows:
        pieces: list[PartRows] = []
        is_left = np.ones(len(records), np.bool_)
        if self._plain:
            is_left[: max(0, len(records) - _LAST_LINES) if is_last else None] = False
            pieces, is_left = self._plain.read(records, is_left)
        left = records.take(is_left)
        for stop in range(len(left), 0, -_LINES_AT_ONCE):
            lines = left.between(stop - _LINES_AT_ONCE, stop).numbered_lines()
            read = self._read(self._copied, lines, is_last and stop == len(left), len(lines))
            pieces.append(self._rows_of(read, lines))
        return merged(pieces)

    def _read(self, head: Lines, lines: Lines, is_last: bool, most_faults: int) -> _Read:
        """Read the lines below the head, and again without each that stops the reader."""
        complaint = line_complaint(self._context.limits)
        errors = {n: f"Line {n} {complaint}" for n, text in lines if _CUT in text}
        lines, faults = head + [one for one in lines if one[0] not in errors], []
        while True:
            numbers = np.array([0, *(number for number, _ in lines)])
            ragged: dict[int, str] = {}
            context = replace(self._context, ragged=ragged, is_cut=not is_last)
            try:
                content, _ = read_content(io.BytesIO(b"".join(t for _, t in lines)), None, context)
                break
            except InvalidError as fault:
                line = fault.facts.get("line", 0)
                faults.append(InvalidError(_renumbered(fault.detail, numbers)))
                if not len(head) < line <= len(lines) or len(faults) > most_faults:
                    raise faults[0] from None
                errors[lines.pop(line - 1)[0]] = faults[-1].detail
        assert isinstance(content, Grid | SparseGrid)
        errors |= {int(numbers[at]): _renumbered(error, numbers) for at, error in ragged.items()}
        grid = _grid(content)
        is_wanted = grid.lines > len(head)
        grid = replace(grid, lines=numbers[grid.lines])
        grid = grid.take(is_wanted) if head else grid
        if isinstance(content, Grid):
            return _Read(grid, errors)
        return _Read(replace(content, cells=content.cells[is_wanted], labels=grid), errors)

    def _rows_of(self, read: _Read, lines: Lines) -> PartRows:
        content, context = read.content, self._context
        if isinstance(content, SparseGrid):
            rows = PartRows(
                content.labels.lines, sparse_rows(content, self._columns, context.limits)
            )
        else:
            places = self._places or find_places(content, context.options, self._columns)
            rows = rows_of_grid(
                replace(content, settled=self._marks), places, self._id_column, context
            )
        if not read.errors:
            return rows
        texts, failed = dict(lines), sorted(read.errors)
        ids = pa.array([self._id_in(texts[line]) for line in failed], pa.string())
        return merged([rows, PartRows(np.array(failed), None, ids, read.errors)])

    def _id_in(self, line: bytes) -> str:
        """In a broken line, only the first cell is surely in its place."""
        if self._id_column != 0 or self.delimiter is None:
            return ""
        first, delimiter, _ = line.decode(errors="replace").partition(self.delimiter)
        is_id = delimiter and not name_complaint(first, self._context.limits)
        return bare(first).replace("\0", "") if is_id else ""


def _grid(content: Grid | SparseGrid) -> Grid:
    return content if isinstance(content, Grid) else content.labels


def _renumbered(detail: str, numbers: Integers) -> str:
    return renumbered(detail, lambda line: numbers[line] if line < len(numbers) else line)
