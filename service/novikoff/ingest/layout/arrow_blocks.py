"""The fast way through delimited text: pyarrow reads a block of lines that are mostly numbers.

A block with anything unusual in it is declined, and is read line by line to the same result.
"""

import re
from itertools import compress
from typing import Any

import numpy as np

from novikoff.ingest.layout.column_builder import ColumnBuilder
from novikoff.ingest.layout.delimiters import CANDIDATES
from novikoff.ingest.layout.lines import WHITESPACE

# A NUL, a comment, an escaped quote, and a spelling of NaN that only pyarrow reads.
_ODD = ("\0", "\n#", '\\"', "nan(")
# Any other quote may belong to a cell that pyarrow has split, or has run into the next line.
_WHOLE_CELL = re.compile(r""" *+(?:"[^"\n]*+"|'[^"\n]*'|(?!')[^"\n]*+)""")


def add_block(block: str, delimiter: str, builders: list[ColumnBuilder]) -> int:
    """Add every line as a row, or else none, and say how many."""
    if 2 * sum(builder.is_plain for builder in builders) < len(builders):
        return 0
    if delimiter not in (*CANDIDATES, WHITESPACE) or delimiter == builders[0].decimal:
        return 0
    # One character is found far quicker than several, and most blocks lack even that.
    if any(mark[-1] in block and mark in f"\n{block.lower()}" for mark in _ODD):
        return 0
    if (table := _parse(block, delimiter, builders, [b.is_plain for b in builders])) is None:
        return 0
    columns = [column.to_numpy() for column in table.columns]
    has_number = np.zeros(table.num_rows, np.bool_)
    for builder, cells in zip(builders, columns, strict=True):
        if builder.is_plain:
            has_number |= ~np.isnan(cells)
        elif not all(map(_WHOLE_CELL.fullmatch, set(cells))):
            return 0
    # A line without a number may be blank, or a repeat of the header.
    if not has_number.all():
        return 0
    for builder, cells, column in zip(builders, columns, table.columns, strict=True):
        if builder.is_plain:
            gaps = np.flatnonzero(column.is_null().to_numpy()).tolist() if column.null_count else []
            builder.add_numbers(cells, gaps)
        else:
            builder.add(cells.tolist())
    _note_spellings(block, delimiter, builders)
    return len(has_number)


def _note_spellings(block: str, delimiter: str, builders: list[ColumnBuilder]) -> None:
    """Read columns of few numbers again as text, but only where 01 may meet 1."""
    watched = [builder.is_plain and builder.written is not None for builder in builders]
    was_padded = any(builder.has_zero_padding for builder in compress(builders, watched))
    if was_padded or (any(watched) and _has_zero_padding(block, delimiter)):
        as_numbers = [b.is_plain and not one for b, one in zip(builders, watched, strict=True)]
        columns = _parse(block, delimiter, builders, as_numbers).columns
        for builder, column in compress(zip(builders, columns, strict=True), watched):
            builder.note_spellings(column.unique().to_pylist())


def _has_zero_padding(block: str, delimiter: str) -> bool:
    """
    >>> [_has_zero_padding(block, ",") for block in ("01,5", "5,007", "0.01,100,1e-05")]
    [True, True, False]
    """
    text = np.frombuffer(f"\n{block}".encode(errors="surrogatepass"), np.uint8)
    starts = (text <= ord('"')) | (text == ord(delimiter[0]))  # Also spaces and line ends.
    return bool((starts[:-2] & (text[1:-1] == ord("0")) & (text[2:] - ord("0") < 10)).any())


def _parse(
    block: str, delimiter: str, builders: list[ColumnBuilder], as_numbers: list[bool]
) -> Any:
    """A pyarrow table, or None if a line has another width, or a word among numbers."""
    import pyarrow as pa
    from pyarrow import csv

    types = {str(at): pa.float64() if one else pa.string() for at, one in enumerate(as_numbers)}
    # pyarrow trims a number, but not the ` ?` of `1, ?, 3`.
    gaps = [padding + mark for mark in builders[0].gaps.spellings for padding in ("", " ")]
    quote: str | bool = '"'
    data = block.encode(errors="surrogatepass")
    if delimiter == WHITESPACE:
        data = b"\n".join(b" ".join(line.split()) for line in data.split(b"\n"))
        delimiter, quote = " ", False
    try:
        return csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=list(types), use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=delimiter, quote_char=quote, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=types, null_values=gaps, decimal_point=builders[0].decimal
            ),
        )
    except pa.ArrowInvalid:
        return None
