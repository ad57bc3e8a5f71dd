"""The fast way through delimited text, for blocks of lines that are mostly plain numbers.

A block with anything unusual in it is declined, and takes the general way to the same result.
"""

import numpy as np

from novikoff.ingest.layout.column_builder import ColumnBuilder
from novikoff.ingest.layout.delimiters import CANDIDATES, WHITESPACE
from novikoff.ingest.layout.scanning import NEWLINE, scan
from novikoff.learning.arrays import Integers


def add_plain_lines(block: str, delimiter: str, builders: list[ColumnBuilder]) -> int:
    """Add every line as a row, or else none, and say how many."""
    width, decimal = len(builders), builders[0].decimal
    plain = sum(builder.is_plain for builder in builders)
    if 2 * plain < width or delimiter not in (*CANDIDATES, WHITESPACE) or delimiter == decimal:
        return 0
    if not block.endswith("\n") or "\0" in block:
        return 0
    data = block.encode(errors="surrogatepass")
    codes = np.frombuffer(data, np.uint8)
    rows = int(np.count_nonzero(codes == NEWLINE))
    if rows * width > len(data):
        return 0
    numbers, ends = np.empty((rows, width)), np.empty((rows, width), np.int64)
    if not scan(
        codes, ord(" " if delimiter == WHITESPACE else delimiter), ord(decimal), numbers, ends
    ):
        return 0

    def cells(column: int, chosen: Integers) -> list[str]:
        places = chosen * width + column
        starts = np.where(places > 0, ends.ravel()[places - 1] + 1, 0)
        spans = zip(starts.tolist(), ends.ravel()[places].tolist(), strict=True)
        texts = [data[start:end].decode(errors="surrogatepass") for start, end in spans]
        if delimiter == WHITESPACE:
            return list(map(str.strip, texts))
        return [text.lstrip(" ")[1:-1] if text.endswith('"') else text for text in texts]

    has_text = np.isnan(numbers.min(axis=0)).tolist()
    for column, builder in enumerate(builders):
        if builder.is_plain and not has_text[column]:
            builder.numbers.frombytes(numbers[:, column].tobytes())
            continue
        if builder.is_plain:
            unread = np.flatnonzero(np.isnan(numbers[:, column]))
            if builder.complete(numbers[:, column], unread, cells(column, unread)):
                continue
        builder.add(cells(column, np.arange(rows)))
    return rows
