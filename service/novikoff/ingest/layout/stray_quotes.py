"""Tells a cell of several lines from rows that a stray quote has swallowed."""

from functools import cache

from novikoff.errors import InvalidError
from novikoff.ingest.cell_text import MISSING_MARKS, bare, is_number
from novikoff.ingest.grid import Grid, Numbers
from novikoff.ingest.layout.lines import are_quotes_closed


def first_stray_quote(grid: Grid, joined: dict[int, list[str]], delimiter: str) -> int | None:
    """Give the line of the first quote that has joined rows, among the `joined` lines."""

    @cache
    def known(column: int) -> frozenset[str] | None:
        """A column's words, or None if it holds numbers."""
        cells = grid.columns[column]
        if isinstance(cells, Numbers) or all(map(is_number, cells.counts())):
            return None
        return frozenset(cells.distinct)

    def fits(cell: str, column: int) -> bool:
        words = known(column)
        return cell in MISSING_MARKS or (is_number(cell) if words is None else cell in words)

    def are_rows(lines: list[str]) -> bool:
        """Whether most lines are as wide as the table, and some column would take their cells."""
        width = len(grid.columns)
        split = [list(map(bare, line.split(delimiter))) for line in lines if line.strip()]
        # Prose is full of commas, but a tab too many is a flaw in a row.
        rows = [
            row for row in split if len(row) == width or (delimiter == "\t" and len(row) > width)
        ]
        if len(rows) < 2 or 2 * len(rows) <= len(split):
            return False
        # In a row that is too wide, a cell has its place from the start or from the end.
        return any(
            all(
                any(cell and fits(cell, column) for cell in (row[column], row[column - width]))
                for row in rows
            )
            for column in range(width)
        )

    for number, lines in joined.items():
        if not are_quotes_closed(lines, delimiter) or are_rows(lines):
            return number
    return None


def stray_quote_fault(first: int, lines: list[str]) -> InvalidError:
    return InvalidError(
        f"Line {first} opens a quote that runs on to line {first + len(lines) - 1}, and seems to "
        "swallow rows. Remove the quote, or put its cell in quotes and double each quote inside.",
        line=first,
    )
