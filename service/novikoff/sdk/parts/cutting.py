"""Cuts a CSV or Parquet file into stretches of whole rows, and makes small files of those."""

import codecs
import gzip
import io
import os
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from novikoff.errors import NovikoffError
from novikoff.ingest.compression import damaged
from novikoff.ingest.detection import detect_format
from novikoff.ingest.file_format import ReadContext
from novikoff.ingest.formats.csv import delimiter_of
from novikoff.ingest.formats.parquet_batches import parquet_faults
from novikoff.ingest.layout.lines import WHITESPACE
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.parts.records import Records
from novikoff.ingest.text import decoded, undecodable
from novikoff.limits import MIB, Limits
from novikoff.sdk.failures import RefusedError, refusing
from novikoff.sdk.files import PARQUET, Sendable, parquet_size, starts_with, unpacking
from novikoff.sdk.packing import parquet_file

_BLOCK_BYTES = 4 * MIB
# A server finds a text's layout by no more lines than these, and bytes than those.
_HEAD_LINES, _HEAD_BYTES = 1000, 4 * MIB
_STRETCHES_IN_A_PART, _LEAST_STRETCH_BYTES = 2000, 100


class FileStretch(NamedTuple):
    content: Any
    """Bytes in UTF-8, or an Arrow batch."""
    line: int
    """The first one's number, from 1. In Parquet, a line is a row."""
    n_lines: int
    size: int
    progress: float
    may_end: bool = True
    """Whether its last line is a row even at the end of a file, where it could pass for a note."""

    @property
    def next_line(self) -> int:
        return self.line + self.n_lines


class Cutter(ABC):
    format: str

    def __init__(self, source: Sendable, part_bytes: int) -> None:
        self.source, self.part_bytes = source, part_bytes
        self.skipped_lines = int(source.options.get("skip_lines") or 0)
        self.stretch_bytes = max(_LEAST_STRETCH_BYTES, part_bytes // _STRETCHES_IN_A_PART)

    @abstractmethod
    def stretches(self) -> Iterator[FileStretch]:
        """Go through the file from its start."""

    @abstractmethod
    def packed(self, stretches: list[FileStretch]) -> IO[bytes]:
        """Make a file in the format of the whole one."""

    def kept(self, stretch: FileStretch) -> FileStretch:
        """Give one that holds no more of the file in memory than itself."""
        return stretch

    def is_head(self, stretches: list[FileStretch]) -> bool:
        """Say whether these first ones are enough to show how the file is laid out."""
        return True

    def parts(self, stretches: Iterable[FileStretch]) -> Iterator[list[FileStretch]]:
        """None is so short that it could be nothing but the notes below a table."""
        part: list[FileStretch] = []
        size = end = 0
        for stretch in stretches:
            part.append(stretch)
            size += stretch.size
            if not end and size >= self.part_bytes and stretch.may_end:
                end, size = len(part), 0
            elif end and size >= self.part_bytes // 8:
                yield part[:end]
                part, end = part[end:], 0
        if part:
            yield part


def line_numbers(stretches: list[FileStretch]) -> str:
    """Give the upload option for a file of these."""
    pairs, own, expected = [], 1, 1
    for stretch in stretches:
        if stretch.line != expected:
            pairs.append(f"{own}:{stretch.line}")
        own, expected = own + stretch.n_lines, stretch.next_line
    return ",".join(pairs) or "1:1"


class ParquetCutter(Cutter):
    format = "parquet"

    def stretches(self) -> Iterator[FileStretch]:
        with refusing(), parquet_faults():
            file = pq.ParquetFile(self.source.file, buffer_size=MIB, pre_buffer=False)
            count, line = file.metadata.num_rows, 1
            most_rows = 1 + _BLOCK_BYTES * count // (1 + parquet_size(self.source.file))
            # A dictionary would be copied into every stretch.
            plain = pa.schema(
                one.with_type(one.type.value_type) if pa.types.is_dictionary(one.type) else one
                for one in file.schema_arrow
            )
            for group in range(file.num_row_groups):
                for batch in file.iter_batches(most_rows, [group], use_threads=False):
                    batch = batch if batch.schema == plain else batch.cast(plain)
                    each = max(8 * len(plain), batch.nbytes // max(1, len(batch)))
                    step = 1 + self.stretch_bytes // each
                    for start in range(0, len(batch), step):
                        rows = batch.slice(start, step)
                        yield FileStretch(rows, line, len(rows), each * len(rows), line / count)
                        line += len(rows)

    def packed(self, stretches: list[FileStretch]) -> IO[bytes]:
        table = pa.Table.from_batches([one.content for one in stretches]).combine_chunks()
        repeating = [one.name for one in table.schema if not pa.types.is_floating(one.type)]
        return parquet_file(table, use_dictionary=repeating)

    def kept(self, stretch: FileStretch) -> FileStretch:
        rows = stretch.content
        return stretch._replace(content=pa.ipc.read_record_batch(rows.serialize(), rows.schema))


class CsvCutter(Cutter):
    format = "csv"

    def __init__(self, source: Sendable, part_bytes: int, delimiter: str) -> None:
        super().__init__(source, part_bytes)
        self.delimiter = None if delimiter == WHITESPACE else delimiter
        self.left_out = range(0)
        """The lines that are packed as empty ones."""
        self._encoding = codecs.lookup(source.options.get("encoding") or "utf-8").name

    def blocks(self) -> Iterator[tuple[Records, float]]:
        """Go through the file from its start, and give the progress too."""
        file, line, rest = self.source.file, 1, b""
        size = file.seek(0, os.SEEK_END)
        plain, decoder = unpacking(file), codecs.getincrementaldecoder(self._encoding)()
        is_last = False
        while not is_last:
            with refusing():
                try:
                    block = plain.read(_BLOCK_BYTES)
                    is_last = not block
                    if self._encoding != "utf-8":
                        block = decoder.decode(block, is_last).encode()
                except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                    raise damaged("gzip", error) from None
                except UnicodeError as error:
                    before = line + rest.count(b"\n") + _lines_before(error)
                    raise undecodable(error, self._encoding, before) from None
            if not (data := rest + block):
                return
            records = Records.of(data, line, self.delimiter, is_last)
            if len(rest := data[len(records.data) :]) > Limits.body_bytes:
                raise RefusedError(f"Line {line} is longer than a request may be. Check the file.")
            if len(records):
                line = records.next_line
                yield records, file.tell() / size

    def stretches(self) -> Iterator[FileStretch]:
        for records, progress in self.blocks():
            ends, starts = records.ends, records.starts
            lines = np.append(records.lines, records.next_line)
            firsts = np.flatnonzero(np.diff(starts // self.stretch_bytes, prepend=-1)).tolist()
            for first, stop in zip(firsts, [*firsts[1:], len(ends)], strict=True):
                text = records.data[starts[first] : ends[stop - 1]]
                is_row = self.is_row(records.data[starts[stop - 1] : ends[stop - 1]])
                count = int(lines[stop] - lines[first])
                yield FileStretch(text, int(lines[first]), count, len(text), progress, is_row)

    def is_row(self, record: bytes) -> bool:
        """Say whether it is one even at the end of a file, where it could pass for a note."""
        text = record.strip()
        return bool(text) and ((self.delimiter or " ").encode() in text or b" " not in text)

    def packed(self, stretches: list[FileStretch]) -> IO[bytes]:
        text = b"".join(map(self._text_of, stretches))
        is_recoded = self._encoding != "utf-8"
        return io.BytesIO(text.decode().encode(self._encoding) if is_recoded else text)

    def _text_of(self, stretch: FileStretch) -> bytes:
        text: bytes = stretch.content
        if stretch.next_line <= self.left_out.start or stretch.line >= self.left_out.stop:
            return text
        lines = enumerate(text.splitlines(keepends=True), stretch.line)
        return b"".join(b"\n" if number in self.left_out else line for number, line in lines)

    def is_head(self, stretches: list[FileStretch]) -> bool:
        lines = stretches[-1].next_line - self.skipped_lines
        is_long = sum(one.size for one in stretches) > min(_HEAD_BYTES, self.part_bytes // 2)
        return stretches[-1].may_end and (lines > _HEAD_LINES or (lines > 40 and is_long))


def _lines_before(error: UnicodeError) -> int:
    if not isinstance(error, UnicodeDecodeError):
        return 0
    return error.object[: error.start].decode(error.encoding, "replace").count("\n")


def context_of(given: dict[str, Any]) -> ReadContext:
    """Take those of the options that say how a text becomes cells."""
    known = ("encoding", "delimiter", "decimal", "skip_lines", "header")
    options: dict[str, Any] = {one: given.get(one) for one in known}
    for name in ("missing_values", "drop"):
        if (listed := given.get(name)) is not None:
            items = listed if isinstance(listed, list | tuple) else str(listed).split(",")
            options[name] = list(map(str, items))
    return ReadContext(ReadOptions(**options), Limits())


def cutter_for(source: Sendable, part_bytes: int) -> Cutter | None:
    """None for another format, or a file whose start the server will refuse in its own words."""
    file, name, given = source
    if starts_with(file, PARQUET) and given.get("format") in (None, "parquet"):
        return ParquetCutter(source, part_bytes)
    context = context_of(given)
    with suppress(NovikoffError, gzip.BadGzipFile, EOFError, zlib.error, TypeError, ValueError):
        head = io.BytesIO(unpacking(file).read(_HEAD_BYTES))
        if (given.get("format") or detect_format(head, name, context)) == "csv":
            with decoded(head, context.options.encoding, "replace") as text:
                return CsvCutter(source, part_bytes, delimiter_of(text, context))
    return None
