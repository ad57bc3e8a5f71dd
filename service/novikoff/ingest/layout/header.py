"""Tells whether a table's first row names its columns, by comparing it with the rows below."""

from collections.abc import Collection
from itertools import pairwise, takewhile
from typing import NamedTuple

from novikoff.errors import InvalidError, quoted
from novikoff.ingest.cell_text import LABEL_NAMES, is_nan, is_number, is_word, read_number
from novikoff.ingest.file_format import ReadContext
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.table import Columns

Row = list[str]
"""A row's cells, without padding or quotes."""

ROWS_COMPARED = 50


class Quoting(NamedTuple):
    """R puts names in quotes, and numbers not."""

    first_column: bool = False
    """Whether every row starts with a quote."""
    whole_lines: Collection[int] = ()
    """The lines on which every cell is in quotes."""
    number_lines: Collection[int] = ()
    """The lines that have a digit outside quotes."""

    def sets_apart(self, line: int, below: list[int]) -> bool:
        """Whether a line is quoted like a header, and those below it are not."""
        below = below[:5]
        return line in self.whole_lines and bool(below) and {*below} <= {*self.number_lines}


UNQUOTED = Quoting()


def is_header(line: int, first: Row, body: list[Row], context: ReadContext) -> bool:
    """A header has words above the numbers, and above categories words that do not recur."""
    trained, gaps = context.trained, context.options.gaps
    if trained and (verdict := _names_features(first, body, trained)) is not None:
        return verdict
    if _counts_columns(first, body) or (not trained and _numbers_columns(first, body)):
        return True
    above_numbers: list[int] = []
    recurs: list[bool] = []  # For each column of categories, whether its first cell is one of them.
    for column, cell in enumerate(first[:1000]):
        below = [row[column] for row in body if column < len(row)]
        if _names_label(cell, below, context):
            return True
        values = [v for v in below[:ROWS_COMPARED] if v not in gaps and not is_nan(v)]
        if values and 2 * sum(map(is_number, values)) >= len(values):
            above_numbers.append(column)
        elif (cell in below and is_word(cell)) or len(set(values)) < len(values):
            recurs.append(cell in below)

    words = [
        column
        for column in above_numbers
        if not (first[column] in gaps or is_number(first[column]))
    ]
    has_numbers = any(is_number(first[column]) for column in above_numbers)
    if words and (has_numbers or (len(words) == 1 and recurs and all(recurs))):
        raise InvalidError(
            f"Line {line}, column {words[0]} is {quoted(first[words[0]])}, in a row that otherwise "
            "looks like data. If it is the header, give header=true. If not, correct the cell.",
            line=line,
            column=words[0],
        )
    if words or has_numbers:
        return bool(words)

    # No column of numbers tells, so the categories must.
    if (any(map(is_number, first)) and not body) or (trained and trained.categories):
        return False
    few_recur = 2 * sum(recurs) < len(recurs)
    if few_recur and any(recurs) and len(body) < 20:
        raise InvalidError(
            f"Line {line} may be a header or a row: the rows below repeat only some of its cells. "
            "Give header=true or header=false.",
            line=line,
        )
    return any(map(is_word, first)) and (few_recur or not recurs)


def omits_first_name(body: list[Row], options: ReadOptions, quoting: Quoting) -> bool:
    """Whether a row of names that is one cell short leaves out the first column.

    Some UCI files give their label no name, and R's write.table gives its row names none.
    """
    if not body:
        return False
    starts = [row[0] for row in body]
    may_be_labels = options.label_index == 0 or all(map(is_word, starts))
    if may_be_labels and any(map(is_number, body[0][1:])):
        return True
    counts_rows = all(cell == str(number) for number, cell in enumerate(starts, 1))
    # A few bare numbers may as well be the halves of numbers with a decimal comma.
    names_rows = all(is_word(cell) or (cell.isdigit() and len(body) >= 20) for cell in starts)
    return len(set(starts)) == len(body) and (counts_rows or names_rows or quoting.first_column)


def _names_label(cell: str, below: list[str], context: ReadContext) -> bool:
    if cell in below or (context.trained and not below):
        return False
    # Above a few rows, y may be a yes that happens not to recur.
    is_usual = cell.casefold() in LABEL_NAMES and (cell.casefold() != "y" or len(below) > 20)
    return is_usual or cell == context.options.label_column


def _names_features(first: Row, body: list[Row], trained: Columns) -> bool | None:
    """True for a row of the run's feature names, False for one of its categories, else None."""
    names = {name.casefold() for name in trained.names or ()}
    if len(first) >= trained.count and names and names <= {cell.casefold() for cell in first}:
        if not all(map(is_number, names)):
            return True
        # Features called 0 and 1 can also have the values 0 and 1.
        columns = zip(first, *body, strict=False)
        return bool(body) and not all(cell in below for cell, *below in columns)
    if any(cell in trained.all_categories for cell in first):
        return False
    return any(is_word(cell) and trained.position(cell) is not None for cell in first) or None


def _counts_columns(first: Row, body: list[Row]) -> bool:
    """pandas names unnamed columns 0, 1, 2, and so on."""
    cells = first[1:] if not first[0] else first
    if len(cells) < 3 or cells != [str(column) for column in range(len(cells))]:
        return False
    is_no_label = len(body) >= 10 and all(row[-1] != first[-1] for row in body)
    return len(cells) >= 5 or not first[0] or is_no_label


def _numbers_columns(first: Row, body: list[Row]) -> bool:
    """Whether the row names its columns by rising numbers, such as years. Words may follow them."""
    cells = first if first[0] else first[1:]
    numbers = _rising_numbers(cells)
    if len(numbers) < 2 or not body or not all(map(is_word, cells[len(numbers) :])):
        return False
    steps = {round(after - before, 9) for before, after in pairwise(numbers)}
    counts = steps == {1} and numbers[0] in (0, 1)
    labels = [row[-1] for row in body]
    is_no_label = first[-1] not in labels
    if not first[0]:
        return _names_rows([row[0] for row in body]) and (counts or is_no_label)
    if not (is_no_label and len(numbers) >= 3 and len(set(labels)) < len(labels)):
        return False
    if len(body) < 10:
        return counts and numbers[0] == 0 and len(numbers) < len(cells) and len(set(labels)) > 1
    return len(steps) == 1 or (len(numbers) >= 8 and not _rising_numbers(body[0]))


def _rising_numbers(cells: Row) -> list[float]:
    """The numbers that a row starts with, if each is above the one before."""
    numbers = [read_number(cell, ".") or 0.0 for cell in takewhile(is_number, cells)]
    return numbers if all(before < after for before, after in pairwise(numbers)) else []


def _names_rows(cells: Row) -> bool:
    if len(set(cells)) < len(cells):
        return False
    if not all(map(str.isdecimal, cells)):
        return all(map(is_word, cells))
    return len(cells) >= 10 or any(
        cells == [str(n + at) for n in range(len(cells))] for at in (0, 1)
    )
