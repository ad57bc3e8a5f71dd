"""The fast way through delimited text: a block of lines is read at once.

A compiled loop takes the plainest blocks, and pyarrow the others. A block with anything unusual
in it is declined, and is read line by line to the same result.
"""

import csv
import re
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from novikoff.ingest.layout.column_builder import ColumnBuilder
from novikoff.ingest.layout.delimiters import CANDIDATES
from novikoff.ingest.layout.lines import WHITESPACE
from novikoff.learning.arrays import Floats, Integers

# A NUL, a comment, an escaped quote, and a spelling of NaN that only pyarrow reads.
_ODD = ("\0", "\n#", '\\"', "nan(")
# Any other quote may belong to a cell that pyarrow has split, or has run into the next line.
_WHOLE_CELL = re.compile(r""" *+(?:"[^"\n]*+"|'[^"\n]*'|(?!')[^"\n]*+)""")
_WORD = re.compile(r"\w")
_CACHED_BYTES = 1 << 17


@dataclass(frozen=True)
class ParsedBlock:
    text: str
    numbers: Floats
    """A row for each column that was read as numbers."""
    missing: dict[int, Integers]
    """The gaps in those rows of `numbers` that have any."""
    words: list[tuple[list[str], Integers]]
    """For each other column, its distinct cells and each cell's place among them."""
    has_zero_padding: bool


class BlockReader:
    """Any thread may `parse`. A reader is out of date once lines have gone the general way."""

    def __init__(
        self, delimiter: str, builders: list[ColumnBuilder], header: list[str] | None = None
    ) -> None:
        self._delimiter, self._builders, self._header = delimiter, builders, header
        self._decimal, self._gaps = builders[0].decimal, builders[0].gaps.spellings
        self._has_numbers_as_gaps = bool(builders[0].gaps.numbers)
        self.is_worded = 2 * sum(builder.is_plain for builder in builders) < len(builders)
        """Among many words a few numbers must tell their decimal mark, so their text is kept."""
        self._as_numbers = [one.is_settled if self.is_worded else one.is_plain for one in builders]
        self._numeric = list(compress(builders, self._as_numbers))
        self._worded = list(compress(builders, (not one for one in self._as_numbers)))
        self._watches_padding = any(builder.written is not None for builder in self._numeric)

    def parse(self, text: str) -> ParsedBlock | None:
        if self._is_odd(text):
            return None
        try:
            data = text.encode()
        except UnicodeEncodeError:
            return None
        block = self._parse_plain(text, data) or self._parse_by_arrow(text, data)
        if block is None:
            return None
        words = block.words
        if ('"' in text or "'" in text) and not all(self._are_whole(cells) for cells, _ in words):
            return None
        # A line without a number may be blank, or a repeat of the header.
        lacks_numbers = len(block.missing) == len(block.numbers)
        if lacks_numbers and np.isnan(block.numbers).all(axis=0).any():
            return block if self.is_worded and self._are_rows(words) else None
        return block

    def _parse_plain(self, text: str, data: bytes) -> ParsedBlock | None:
        # Numba is slow to import, and a small file does not come here.
        from novikoff.learning.plain_cells import split_plain

        if '"' in text or self._delimiter == WHITESPACE or self._has_numbers_as_gaps:
            return None
        if not (cells := split_plain(data, self._delimiter, self._decimal, self._as_numbers)):
            return None
        missing = {
            at: np.flatnonzero(np.isnan(cells.numbers[at])) for at in _with_nan(cells.numbers)
        }
        return ParsedBlock(text, cells.numbers, missing, cells.words, has_zero_padding=False)

    def _parse_by_arrow(self, text: str, data: bytes) -> ParsedBlock | None:
        if (table := self._table(data, self._as_numbers)) is None:
            return None
        numeric = table.select(list(compress(table.column_names, self._as_numbers)))
        numbers = _matrix(numeric)
        missing = {
            at: np.flatnonzero(numeric[at].is_null().to_numpy()) for at in _with_nan(numbers)
        }
        words = [_coded(table[at]) for at, one in enumerate(self._as_numbers) if not one]
        is_padded = self._watches_padding and _has_zero_padding(data, self._delimiter)
        return ParsedBlock(text, numbers, missing, words, is_padded)

    def add(self, block: ParsedBlock) -> int:
        """Add every line as a row, and say how many."""
        for at, builder in enumerate(self._numeric):
            builder.add_numbers(block.numbers[at], block.missing.get(at))
        for builder, (distinct, places) in zip(self._worded, block.words, strict=True):
            builder.add_coded(distinct, places)
        if self._watches_padding:
            self._note_spellings(block)
        return int(block.numbers.shape[1])

    def _is_odd(self, text: str) -> bool:
        delimiter = self._delimiter
        if delimiter not in (*CANDIDATES, WHITESPACE) or delimiter == self._decimal:
            return True
        # One character is found far quicker than several, and most blocks lack even that.
        if any(mark[-1] in text and mark in f"\n{text.lower()}" for mark in _ODD):
            return True
        if not self.is_worded:
            return False
        if delimiter == WHITESPACE or text.startswith("\ufeff"):
            return True
        # The general way drops the spaces before the cells of a line with quotes.
        quotes = text.count('"') if '"' in text else 0
        return quotes > 0 and (quotes % 2 == 1 or f"{delimiter} " in text or "\n " in f"\n{text}")

    def _are_whole(self, cells: list[str]) -> bool:
        if self.is_worded and max(map(len, cells)) > csv.field_size_limit():
            return False
        return all(map(_WHOLE_CELL.fullmatch, cells))

    def _are_rows(self, words: list[tuple[list[str], Integers]]) -> bool:
        """Whether some column has, on every line, a word that is not in the header."""
        names = set(self._header or ())
        columns = sorted((cells for cells, _ in words), key=len)
        return any(names.isdisjoint(cells) and all(map(_WORD.search, cells)) for cells in columns)

    def _note_spellings(self, block: ParsedBlock) -> None:
        """Read columns of few numbers again as text, but only where 01 may meet 1."""
        builders = self._builders
        watched = [builder.is_plain and builder.written is not None for builder in builders]
        was_padded = any(builder.has_zero_padding for builder in compress(builders, watched))
        if was_padded or (any(watched) and block.has_zero_padding):
            as_numbers = [b.is_plain and not one for b, one in zip(builders, watched, strict=True)]
            columns = self._table(block.text.encode(), as_numbers).columns
            for builder, column in compress(zip(builders, columns, strict=True), watched):
                builder.note_spellings(column.unique().to_pylist())

    def _table(self, data: bytes, as_numbers: list[bool]) -> Any:
        """A pyarrow table, or None if a line has another width, or a word among numbers."""
        import pyarrow as pa
        from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

        number, word = pa.float64(), pa.string()
        types = {str(at): number if one else word for at, one in enumerate(as_numbers)}
        # Each column builds its own index of the marks, so those that cannot occur are left out.
        starts = {mark[:1] for mark in self._gaps}
        found = {start for start in starts if start.encode() in data}
        marks = [mark for mark in self._gaps if mark[:1] in found]
        # pyarrow trims a number, but not the ` ?` of `1, ?, 3`.
        gaps = [padding + mark for mark in marks for padding in ("", " ")]
        delimiter = self._delimiter
        quote: str | bool = '"'
        if delimiter == WHITESPACE:
            data = b"\n".join(b" ".join(line.split()) for line in data.split(b"\n"))
            delimiter, quote = " ", False
        try:
            return read_csv(
                pa.BufferReader(data),
                ReadOptions(column_names=list(types), use_threads=False, block_size=len(data) + 1),
                ParseOptions(delimiter=delimiter, quote_char=quote, ignore_empty_lines=False),
                ConvertOptions(column_types=types, null_values=gaps, decimal_point=self._decimal),
            )
        except pa.ArrowInvalid:
            return None


def _matrix(table: Any) -> Floats:
    if not table.num_columns:
        return np.empty((0, table.num_rows))
    (batch,) = table.combine_chunks().to_batches()
    numbers: Floats = batch.to_tensor(null_to_nan=True, row_major=False).to_numpy().T
    return numbers


def _with_nan(numbers: Floats) -> list[int]:
    rows: list[int] = np.flatnonzero(np.isnan(numbers).any(axis=1)).tolist()
    return rows


def _coded(column: Any) -> tuple[list[str], Integers]:
    coded = column.combine_chunks().dictionary_encode()
    return coded.dictionary.to_pylist(), coded.indices.to_numpy()


def _has_zero_padding(data: bytes, delimiter: str) -> bool:
    """
    >>> [_has_zero_padding(data, ",") for data in (b"01,5", b"5,007", b"0.01,100,1e-05")]
    [True, True, False]
    """
    whole = np.frombuffer(b"\n" + data, np.uint8)
    for start in range(0, len(whole), _CACHED_BYTES):
        text = whole[start : start + _CACHED_BYTES + 2]
        starts = (text <= ord('"')) | (text == ord(delimiter[0]))  # Also spaces and line ends.
        if (starts[:-2] & (text[1:-1] == ord("0")) & (text[2:] - ord("0") < 10)).any():
            return True
    return False
