"""Finds the table in the first rows of a text file or a sheet: where it starts, and its width."""

from collections import Counter

from novikoff.errors import InvalidError
from novikoff.ingest.cell_text import LABEL_NAMES, bare, is_number, is_word
from novikoff.ingest.file_format import ReadContext
from novikoff.ingest.grid import Layout, Record
from novikoff.ingest.layout.header import ROWS_COMPARED, is_header, omits_first_name
from novikoff.ingest.layout.header_numbers import (
    Quoting,
    Row,
    are_quoted_names,
    counts_columns,
    seems_to_number_columns,
)
from novikoff.ingest.table import Columns

_MOST_TITLE_ROWS = 30


def find_layout(head: list[Record], context: ReadContext, quoting: Quoting) -> Layout:
    """`head` holds the file's first rows, without the blank ones."""
    options = context.options
    rows = [[bare(cell) for cell in cells] for _, cells in head]
    start = _count_titles(rows, context.trained) if options.skip_lines is None else 0
    titles, line = head[:start], head[start][0]
    first, body = rows[start], rows[start + 1 :]

    lengths = Counter(map(len, body or [first]))
    width = max(lengths, key=lambda length: (lengths[length], length == len(first)))
    min_width = max(_span(row) for row in body or [first] if len(row) == width)
    is_quoted = quoting.sets_apart(line, [below for below, _ in head[start + 1 :]])
    is_quoted = is_quoted and are_quoted_names(first, body, context)
    is_named = is_quoted or all(map(is_word, first))
    if len(first) == min_width - 1 and is_named and omits_first_name(body, options, quoting):
        first = ["", *first]

    has_header, is_guess = options.header, False
    if has_header is None:
        # The columns of a row that is too long say nothing about a first row that has numbers.
        has_numbers = any(map(is_number, first))
        aligned = [row for row in body if _span(row) <= len(first) or not has_numbers]
        if not (is_quoted or context.trained or counts_columns(first, aligned)):
            is_guess = seems_to_number_columns(first, aligned)
        has_header = is_quoted or is_guess or is_header(line, first, aligned, context)
        is_guess = is_guess and first[-1].casefold() not in LABEL_NAMES
    if not has_header:
        if lengths[len(first)] + 1 >= lengths[width] and _span(first) != min_width:
            # The first row has a vote too, and wins a tie.
            width = len(first)
            min_width = max(_span(row) for row in (first, *body) if len(row) == width)
        return Layout(titles, None, None, width, max(min_width, min(_span(first), width)))
    if len(first) < min_width:
        raise InvalidError(
            f"The header on line {line} has {len(first)} cells but the rows below it have "
            f"{min_width}. Name every column, or set `delimiter`, `decimal` or `skip_lines`.",
            line=line,
        )
    min_width = max(min_width, _span(first))
    width = max(width, min_width)
    return Layout(titles, head[start], (first + [""] * width)[:width], width, min_width, is_guess)


def _span(row: Row) -> int:
    """How many cells a row has, up to its last filled one.

    >>> _span(["", "a", "", "b", ""])
    4
    """
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)


def _count_titles(rows: list[Row], trained: Columns | None) -> int:
    # The later rows are surely the table's own. In a long table, one wider row is a fault.
    spans = Counter(map(_span, rows[len(rows) // 2 :]))
    table_span = max(spans, key=lambda span: (spans[span] > 1 or len(rows) < 20, span))
    top = rows[:_MOST_TITLE_ROWS]
    for count, row in enumerate(top[:-1]):
        if trained and _is_for_predict(row, top, table_span, trained):
            return count
        if not _is_title(row, rows[count + 1 :], table_span):
            return count
    return len(top) - 1


def _is_for_predict(row: Row, top: list[Row], table_span: int, trained: Columns) -> bool:
    """Whether a row names features, or is owed an answer however little of it is filled."""

    def names_feature(cells: Row) -> bool:
        return any(trained.position(cell) is not None for cell in cells)

    is_full_row = len(row) >= table_span and not any(map(names_feature, top))
    return is_full_row or names_feature([cell for cell in row if cell])


def _is_title(row: Row, below: list[Row], table_span: int) -> bool:
    """A title starts with a word, and does not fill the table's columns."""
    filled = [cell for cell in row if cell]
    if not filled:
        return False
    is_above_words = _span(below[0]) >= table_span and all(map(is_word, filter(None, below[0])))
    if len(filled) == 1:
        # Over two columns, `,name` is a header that leaves its first column unnamed.
        stands_alone = table_span > 2 or (table_span == 2 and bool(row[0]))
        return stands_alone and (is_word(filled[0]) or is_above_words)
    # A title in a file of spaced columns falls into any number of words.
    has_odd_length = is_above_words and len(row) != len(below[0]) and _span(row) != table_span
    misfits = len(filled) < table_span or has_odd_length
    return misfits and is_word(filled[0]) and _header_follows(below, table_span)


def _header_follows(rows: list[Row], table_span: int) -> bool:
    """Whether the first full row is of words that the rows below it do not repeat."""
    for at, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        filled = [cell for cell in row if cell]
        if len(filled) >= max(table_span - 1, 2) and _span(row) == table_span:
            below = rows[at + 1 : at + ROWS_COMPARED]
            recurs = any(a and a == b for other in below for a, b in zip(row, other, strict=False))
            return bool(below) and all(map(is_word, filled)) and not recurs
    return False
