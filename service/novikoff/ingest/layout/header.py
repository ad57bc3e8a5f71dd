"""Finds the table in the first rows of a text file or a sheet: its title, header and width."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from novikoff.errors import InvalidError, quoted
from novikoff.ingest.columns.numerals import is_number
from novikoff.ingest.columns.spelling import LABEL_NAMES, MISSING_MARKS, NAN_MARKS, bare
from novikoff.ingest.layout.delimiters import Record
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.table import Columns

_MOST_TITLE_ROWS = 30
_ROWS_COMPARED = 50


@dataclass(frozen=True)
class Layout:
    titles: list[Record]
    header: Record | None
    names: list[str] | None
    width: int
    least: int
    """The fewest cells that a row may have: the rest are trailing delimiters."""


def find_layout(
    head: list[Record], options: ReadOptions, known: Columns | None, quoted_start: bool
) -> Layout:
    """`head` holds no blank rows."""
    rows = [[bare(cell) for cell in cells] for _, cells in head]
    spans = Counter(map(_span, rows[len(rows) // 2 :]))
    span = max(spans, key=lambda span: (spans[span] > 1 or len(rows) < 20, span))
    start = 0 if options.skip_lines is not None else _count_titles(rows, span, options, known)
    first, body = rows[start], rows[start + 1 :]
    lengths = Counter(map(len, body or [first]))
    width = max(lengths, key=lambda length: (lengths[length], length == len(first)))
    least = max(_span(row) for row in body or [first] if len(row) == width)

    # R's write.table gives the row names no header cell, and some UCI files give the label none.
    if len(first) == least - 1 and _omits_first_name(first, body, options, quoted_start):
        first = ["", *first]
    header = options.header
    if header is None:
        header = _is_header(head[start][0], first, body, options, known)
    if not header:
        return Layout(head[:start], None, None, width, max(least, min(_span(first), width)))
    if len(first) < least:
        raise InvalidError(
            f"The header on line {head[start][0]} has {len(first)} cells but the rows below it "
            f"have {least}. Name every column, or set `delimiter`, `decimal` or `skip_lines`.",
            line=head[start][0],
        )
    least = max(least, _span(first))
    width = max(width, least)
    return Layout(head[:start], head[start], (first + [""] * width)[:width], width, least)


def _span(row: list[str]) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)


def _is_word(cell: str) -> bool:
    return cell not in MISSING_MARKS and not is_number(cell)


def _omits_first_name(
    first: list[str], body: list[list[str]], options: ReadOptions, quoted_start: bool
) -> bool:
    if not body or not all(map(_is_word, first)):
        return False
    starts = [row[0] for row in body]
    if any(map(is_number, body[0][1:])) and (
        options.label_index == 0 or all(map(_is_word, starts))
    ):
        return True
    counted = all(cell == str(number) for number, cell in enumerate(starts, 1))
    # A few bare numbers may as well be the halves of numbers with a decimal comma.
    named = all(_is_word(cell) or (cell.isdigit() and len(body) >= 20) for cell in starts)
    return len(set(starts)) == len(body) and (counted or named or quoted_start)


def _count_titles(
    rows: list[list[str]], span: int, options: ReadOptions, known: Columns | None
) -> int:
    """A title starts with a word and fills little of the table's width."""
    count = 0
    for row, below in pairwise(rows[:_MOST_TITLE_ROWS]):
        filled = [cell for cell in row if cell]
        if not filled or (known and any(known.position(cell) is not None for cell in filled)):
            break
        above_header = all(_is_word(cell) for cell in below if cell) and _span(below) >= span
        if len(filled) == 1:
            is_title = span > 1 and (_is_word(filled[0]) or above_header)
            is_title = is_title and (span > 2 or len(row) == 1 or bool(row[0]))
        else:
            short = len(filled) < span and _header_follows(rows[count + 1 :], span)
            # A title in a file of spaced columns falls into any number of words.
            odd = len(row) != len(below) and _span(row) != span and above_header
            is_title = _is_word(filled[0]) and (
                short or (odd and _header_follows(rows[count + 1 :], span))
            )
        # Predict owes an answer to each row, however little of it is filled.
        if not is_title or (known and len(row) >= span and not _names_any(rows, known)):
            break
        count += 1
    return count


def _names_any(rows: list[list[str]], known: Columns) -> bool:
    return any(known.position(cell) is not None for row in rows[:_MOST_TITLE_ROWS] for cell in row)


def _header_follows(rows: list[list[str]], span: int) -> bool:
    """Whether the first full row is of words that the rows below it do not repeat."""
    for at, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        filled = [cell for cell in row if cell]
        if len(filled) >= max(span - 1, 2) and _span(row) == span:
            below = rows[at + 1 : at + _ROWS_COMPARED]
            return (
                bool(below)
                and all(map(_is_word, filled))
                and not any(
                    a and a == b for other in below for a, b in zip(row, other, strict=False)
                )
            )
    return False


def _is_header(
    line: int, first: list[str], body: list[list[str]], options: ReadOptions, known: Columns | None
) -> bool:
    if known and (verdict := _names_known_columns(first, known)) is not None:
        return verdict
    words: list[int] = []
    numbers = repeating = repeated = 0
    for column, cell in enumerate(first[:1000]):
        below = [row[column] for row in body if column < len(row)]
        recurs = cell in below
        if not recurs and (cell == options.label_column or cell.casefold() in LABEL_NAMES):
            names_label = cell == options.label_column or cell.casefold() != "y" or len(below) > 20
            if names_label and (below or not known):
                return True
        values = [
            v for v in below[:_ROWS_COMPARED] if v not in MISSING_MARKS and v not in NAN_MARKS
        ]
        if values and 2 * sum(map(is_number, values)) >= len(values):
            if _is_word(cell):
                words.append(column)
            numbers += is_number(cell)
        elif (recurs and _is_word(cell)) or len(set(values)) < len(values):
            repeating += 1
            repeated += recurs
    if words and (numbers or (len(words) == 1 and repeated == repeating > 0)):
        raise InvalidError(
            f"Line {line}, column {words[0]} is {quoted(first[words[0]])}, in a row that otherwise "
            "looks like data. If it is the header, give header=true. If not, correct the cell.",
            line=line,
            column=words[0],
        )
    if numbers:
        return _counts_columns(first, body)
    if words:
        return True
    if (any(map(is_number, first)) and not body) or (known and known.categories):
        return False
    if 0 < 2 * repeated < repeating and len(body) < 20:
        raise InvalidError(
            f"Line {line} may be a header or a row: the rows below repeat only some of its cells. "
            "Give header=true or header=false.",
            line=line,
        )
    return any(map(_is_word, first)) and (2 * repeated < repeating or not repeating)


def _names_known_columns(first: list[str], known: Columns) -> bool | None:
    names = {name.casefold() for name in known.names or ()}
    if len(first) >= known.count and names and names <= {cell.casefold() for cell in first}:
        return True
    if any(cell in known.all_categories for cell in first):
        return False
    return any(_is_word(cell) and known.position(cell) is not None for cell in first) or None


def _counts_columns(first: list[str], body: list[list[str]]) -> bool:
    """pandas names unnamed columns 0, 1, 2, and so on."""
    cells = first[1:] if not first[0] else first
    if len(cells) < 3 or cells != [str(column) for column in range(len(cells))]:
        return False
    is_no_label = len(body) >= 10 and all(row[-1] != first[-1] for row in body)
    return len(cells) >= 5 or not first[0] or is_no_label
