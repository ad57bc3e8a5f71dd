"""Text with a row on each line and a delimiter between cells."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile
from typing import IO

from novikoff.formats.collecting import read_records
from novikoff.formats.delimiters import (
    CANDIDATES,
    DelimitedLines,
    detect_delimiter,
    is_comment,
    named_delimiter,
    split_lines,
)
from novikoff.formats.grid import Grid
from novikoff.formats.numerals import is_number
from novikoff.formats.options import ReadOptions
from novikoff.formats.table import Columns
from novikoff.limits import MIB, Limits


def read_delimited(
    text: IO[str], options: ReadOptions, limits: Limits, known: Columns | None
) -> Grid:
    skipped = options.skip_lines or 0

    def lines() -> IO[str]:
        text.seek(0)
        deque(islice(text, skipped), maxlen=0)
        return text

    head = _head(lines())
    if options.delimiter is not None:
        delimiter = named_delimiter(options.delimiter)
    elif known and known.count == 1 and known.detected.get("decimal") == ",":
        # Rows of one number have no delimiter to outvote their decimal commas.
        delimiter = detect_delimiter(head, [known.detected.get("delimiter", ";")])
    else:
        delimiter = detect_delimiter(head, CANDIDATES)

    def records() -> DelimitedLines:
        return DelimitedLines(lines(), delimiter, skipped)

    first = next(iter(records()), (0, []))[1]
    names = None if options.header is False else _commented_names(head, delimiter, len(first))
    if names and options.header and any(map(is_number, first)):
        options = replace(options, header=False)
    grid = read_records(records, {"delimiter": delimiter}, options, limits, known)
    if names and grid.names is None and len(names) == len(grid.columns):
        return replace(grid, names=names, detected=grid.detected | {"header": True})
    return grid


def _head(lines: Iterator[str]) -> list[str]:
    head: list[str] = []
    size = 0
    for line in islice(lines, 1000):
        head.append(line)
        size += len(line)
        if size > MIB // 4 and len(head) >= 10:
            break
    return head


def _commented_names(head: list[str], delimiter: str, width: int) -> list[str] | None:
    """numpy.savetxt writes its header as a comment."""
    comments = list(takewhile(lambda line: is_comment(line, delimiter), head))
    line = comments[-1].lstrip("# ").replace('"', "") if comments else ""
    cells = next(split_lines([(0, line)], delimiter), (0, []))[1] if line else []
    names = [cell.strip() for cell in cells]
    return names if len(names) == width and not any(map(is_number, names)) else None
