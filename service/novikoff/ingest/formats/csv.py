"""Text with a row on each line and a delimiter between cells."""

import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, takewhile
from typing import IO

from novikoff.errors import InvalidError, counted
from novikoff.ingest.cell_text import bare, is_number, is_word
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
_ROWS_FOR_WIDTH = 5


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
    hashed: set[int] = set()

    def takes(number: int, line: str) -> bool:
        if (is_taken := is_row(number, line)) and not hashed:
            hashed.add(number)
        return is_taken

    def records(may_join: bool = True) -> DelimitedLines:
        return DelimitedLines(lines(), delimiter, skipped, takes, comments, size, joined, may_join)

    top, first = next(iter(records()), (0, []))
    commented = options.header is not False and head and not is_row(skipped + 1, head[0])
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
    if hashed and not trained:
        grid.warnings.append(
            f"Line {min(hashed)} starts with # but fits the table, so it is read as a row, as are "
            "any others like it. Remove it if it is a comment."
        )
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


def _cells(line: str, delimiter: str) -> list[str] | None:
    """Give None if a quote runs on."""
    lines = DelimitedLines(io.StringIO(line), delimiter, is_row=lambda *_: True, may_join=False)
    try:
        return [bare(cell) for _, cells in lines for cell in cells]
    except InvalidError:
        return None


def _hash_rows(
    head: list[str], delimiter: str, skipped: int, trained: Columns | None
) -> Callable[[int, str], bool]:
    """A line that looks like a comment is a row if it fits the table, as `# 12,3,yes` may."""
    filled = [(number, line) for number, line in enumerate(head, skipped + 1) if line.strip()]
    table = [(number, line) for number, line in filled if not is_comment(line, delimiter)]
    top = table[0][0] if table else skipped + 1
    usual = _usual_row([line for _, line in (table or filled)[-_ROWS_FOR_WIDTH:]], delimiter)
    has_numbers = any(map(is_number, usual))
    has_header = bool(table) and not any(map(is_number, _cells(table[0][1], delimiter) or ()))
    has_header = has_header and (has_numbers or len(table) == 1)
    categories = trained.all_categories if trained else ()
    has_such = bool(trained and trained.texts) or any(one.startswith("#") for one in categories)

    def fits(number: int, line: str) -> bool:
        if (row := _cells(line, delimiter)) is None:
            return number > top
        if len(row) != len(usual) and (len(row) < len(usual) or any(row[len(usual) :])):
            return False
        if row[0] == "#" or not any(row[1:]) or (has_header and number < top):
            return False
        has_values = not all(map(is_word, [row[0].lstrip("# "), *row[1 : len(usual)]]))
        return has_values or (number > top and not has_numbers)

    def is_row(number: int, line: str) -> bool:
        if not (trained and trained.has_words):
            return fits(number, line)
        first = (_cells(line, delimiter) or [""])[0]
        if first in categories or (0 in trained.texts and (number > top or not table)):
            return True
        if len(usual) <= 1:
            return not line.startswith(("# ", "##")) and (has_such or number > top or not table)
        return fits(number, line)

    return is_row


def _usual_row(lines: list[str], delimiter: str) -> list[str]:
    """Give the last one of the commonest width, without a cell that a trailing delimiter makes."""
    rows = [_cells(line, delimiter) or [] for line in reversed(lines)]
    widths = Counter(map(len, rows))
    row = max(rows, key=lambda row: (widths[len(row)], len(row)), default=[])
    return row[:-1] if row and not any(one[-1] for one in rows if one) else row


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
