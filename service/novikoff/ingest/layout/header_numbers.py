"""Tells whether a first row of numbers names the columns, as those of R and pandas can."""

from collections.abc import Collection
from itertools import pairwise, takewhile
from typing import NamedTuple

from novikoff.ingest.cell_text import is_number, is_word, read_number
from novikoff.ingest.file_format import ReadContext

Row = list[str]
"""A row's cells, without padding or quotes."""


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


def are_quoted_names(first: Row, body: list[Row], context: ReadContext) -> bool:
    """Whether a row that its quotes set apart is a header, and not a row without a bare number."""
    known = context.trained.all_categories if context.trained else ()
    columns = zip(first, *body, strict=False)
    return (
        any(map(is_number, first))
        and not any(cell in context.options.gaps for cell in first[1:])
        and not any(is_word(cell) and (cell in below or cell in known) for cell, *below in columns)
    )


def counts_columns(first: Row, body: list[Row]) -> bool:
    """pandas names unnamed columns 0, 1, 2, and so on."""
    cells = first[1:] if not first[0] else first
    if len(cells) < 3 or cells != [str(column) for column in range(len(cells))]:
        return False
    is_no_label = len(body) >= 10 and all(row[-1] != first[-1] for row in body)
    return len(cells) >= 5 or not first[0] or is_no_label


def seems_to_number_columns(first: Row, body: list[Row]) -> bool:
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
        starts = [row[0] for row in body]
        if _are_row_names(starts):
            return is_no_label or (counts and len(numbers) == len(cells))
        is_index = all(map(str.isdecimal, starts)) and len(set(starts)) == len(starts)
        return is_index and is_no_label and (counts or len(body) >= 10)
    if len(numbers) < 3 or not 1 < len(set(labels)) < len(labels):
        return False
    has_fractions = not any(cell.lstrip("-").isdecimal() for row in body[:50] for cell in row[:2])
    if not is_no_label:
        return counts and len(numbers) == len(cells) and has_fractions and len(body) >= 10
    if len(body) < 10:
        return steps == {1} and (has_fractions or numbers[0] == 0 or numbers[0] >= 1000)
    return len(steps) == 1 or (len(numbers) >= 8 and not _rising_numbers(body[0]))


def _rising_numbers(cells: Row) -> list[float]:
    """The numbers that a row starts with, if each is above the one before."""
    numbers = [read_number(cell, ".") or 0.0 for cell in takewhile(is_number, cells)]
    return numbers if all(before < after for before, after in pairwise(numbers)) else []


def _are_row_names(cells: Row) -> bool:
    counted = ([str(start + row) for row in range(len(cells))] for start in (0, 1))
    return cells in counted or (len(set(cells)) == len(cells) and all(map(is_word, cells)))
