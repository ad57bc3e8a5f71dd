"""Text with a row on each line and a delimiter between cells."""

import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, takewhile
from typing import IO

from novikoff.errors import InvalidError, counted
from novikoff.ingest.cell_text import bare, is_number
from novikoff.ingest.columns.roles import ColumnRole, role_of_words
from novikoff.ingest.file_format import ReadContext, TextFormat
from novikoff.ingest.grid import Grid, Texts
from novikoff.ingest.layout.delimiters import choose_delimiter
from novikoff.ingest.layout.header_numbers import Quoting
from novikoff.ingest.layout.lines import WHITESPACE, DelimitedLines, is_comment
from novikoff.ingest.layout.records import read_records
from novikoff.ingest.layout.stray_quotes import first_stray_quote, stray_quote_fault
from novikoff.ingest.table import Columns
from novikoff.limits import MIB

FINAL_PERIODS = "Left out the period that ends every line."


def read_csv(text: IO[str], context: ReadContext) -> Grid:
    options, trained = context.options, context.trained
    skipped = options.skip_lines or 0

    def lines() -> IO[str]:
        text.seek(0)
        deque(islice(iter(text.readline, ""), skipped), maxlen=0)
        return text

    size = text.seek(0, io.SEEK_END)
    head = _head(lines())
    delimiter = choose_delimiter(head, context)
    is_row = _hash_rows(head, delimiter, skipped, trained)
    comments: dict[int, int] = {}
    joined: dict[int, list[str]] = {}

    def records(may_join: bool = True) -> DelimitedLines:
        return DelimitedLines(lines(), delimiter, skipped, is_row, comments, size, joined, may_join)

    top, first = next(iter(records()), (0, []))
    commented = options.header is not False and head and not is_row(0, head[0])
    names = _commented_names(head, delimiter, len(first)) if commented else None
    if names and options.header and any(map(is_number, first)):
        context = replace(context, options=replace(options, header=False))
    quoting = _quoting(head, delimiter, skipped)
    grid = read_records(records, {"delimiter": delimiter}, context, quoting)
    if (stray := first_stray_quote(grid, joined, delimiter)) is not None:
        if delimiter != "\t":
            raise stray_quote_fault(stray, joined[stray])
        grid = read_records(lambda: records(False), {"delimiter": delimiter}, context, quoting)
        grid.warnings.append(
            f"Line {stray} opens a quote that it does not close. Each line is read as a row, and "
            "such a quote as part of its cell."
        )
    if len(head) == 1 and not (trained or options.one_label):
        raise InvalidError(
            "The file has only one line. If it should have more, its line ends were lost: curl's "
            "-d drops them, where --data-binary and -F do not. To store one row for evaluating or "
            "continuing a run, upload with one_label=true."
        )
    _warn_of_comments(grid, comments, top if names else 0)
    if names and grid.names is None and len(names) == len(grid.columns):
        return replace(grid, names=names, detected=grid.detected | {"header": True})
    return _without_final_periods(grid, trained) if grid.names is None else grid


def delimiter_of(text: IO[str], context: ReadContext) -> str:
    return choose_delimiter(_head(islice(text, context.options.skip_lines, None)), context)


def _quoting(head: list[str], delimiter: str, skipped: int) -> Quoting:
    below = [line for line in head[1:] if line.strip() and not is_comment(line, delimiter)]
    mark = r"\s" if delimiter == WHITESPACE else re.escape(delimiter)
    # A cell that holds the delimiter needs its quotes, so those say nothing.
    needless = rf'"[^"{mark}]*+"'
    whole = re.compile(rf"{needless}(?:{mark}++{needless})++\s*+")
    top = list(enumerate(head[:50], skipped + 1))
    return Quoting(
        all(line.startswith('"') for line in below),
        {number for number, line in top if whole.fullmatch(line)},
        {number for number, line in top if re.search(r"\d", "".join(line.split('"')[::2]))},
    )


def _warn_of_comments(grid: Grid, widths: dict[int, int], below: int) -> None:
    """Some of the comments may have been meant as rows."""
    if lines := [n for n, width in widths.items() if n > below and width == len(grid.columns) > 1]:
        grid.warnings.append(
            f"Skipped {counted(len(lines), 'comment')} with as many cells as a row, from line "
            f"{min(lines)}. To keep a row that starts with #, put its first cell in quotes."
        )


def _rough_cells(line: str, delimiter: str) -> list[str]:
    return list(map(bare, line.split(None if delimiter == WHITESPACE else delimiter))) or [""]


def _hash_rows(
    head: list[str], delimiter: str, skipped: int, trained: Columns | None
) -> Callable[[int, str], bool]:
    """In a file for predict, a line that starts with # may start with a category or a text."""
    if not (trained and trained.has_words):
        return lambda number, line: False
    numbered = enumerate(head, skipped + 1)
    table = [(n, line) for n, line in numbered if line.strip() and not is_comment(line, delimiter)]
    top, last = (table[0][0], _rough_cells(table[-1][1], delimiter)) if table else (0, [])
    starts_with_word = bool(last) and not is_number(last[0])
    has_such = bool(trained.texts) or any(
        category.startswith("#") for category in trained.all_categories
    )

    def is_row(number: int, line: str) -> bool:
        row = _rough_cells(line, delimiter)
        if row[0] in trained.all_categories or (0 in trained.texts and number > top):
            return True
        if len(last) <= 1:
            return not line.startswith(("# ", "##")) and (has_such or number > top)
        return starts_with_word and number > top and len(row) == len(last) and row[0] != "#"

    return is_row


def _without_final_periods(grid: Grid, trained: Columns | None) -> Grid:
    """C4.5's format ends each line with a period."""
    last = grid.columns[-1]
    if not isinstance(last, Texts) or grid.detected["delimiter"] != ",":
        return grid
    if not all(cell.endswith(".") for cell in last.distinct) or "." in last.distinct:
        return grid
    if role_of_words(last.counts(), last.distinct) is ColumnRole.TEXT or (
        trained and trained.texts
    ):
        return grid  # Sentences end that way too.
    kept = trained.all_categories if trained else ()
    last = last.respelled([cell if cell in kept else cell[:-1] for cell in last.distinct])
    grid.warnings.append(FINAL_PERIODS)
    return replace(grid, columns=[*grid.columns[:-1], last])


def _head(lines: Iterator[str]) -> list[str]:
    head: list[str] = []
    size = 0
    for line in islice(lines, 1000):
        head.append(line)
        size += len(line)
        if (size > MIB // 4 and len(head) >= 10) or (size > 4 * MIB and len(head) >= 3):
            break
    return head


def _commented_names(head: list[str], delimiter: str, width: int) -> list[str] | None:
    """numpy.savetxt writes its header as a comment."""
    comments = list(takewhile(lambda line: is_comment(line, delimiter), head))
    line = comments[-1].lstrip("# ").replace('"', "") if comments else ""
    _, cells = next(iter(DelimitedLines(io.StringIO(line), delimiter)), (0, []))
    names = [cell.strip() for cell in cells]
    return names if len(names) == width and not any(map(is_number, names)) else None


FORMAT = TextFormat(read_csv, matches=lambda head: True)
