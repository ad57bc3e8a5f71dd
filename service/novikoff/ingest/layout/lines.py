"""Splits lines into cells, with the csv module for those that have quotes.

Quotes are judged line by line. A reader with one dialect for the whole file, such as pyarrow or
CleverCSV, misreads test_the_fast_way_reads_an_odd_line_as_the_general_way_does.
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import IO

from novikoff.errors import InvalidError
from novikoff.ingest.cells.spelling import SHEET_ERRORS
from novikoff.ingest.text import not_text

Record = tuple[int, list[str]]
"""A row's first line, and its cells."""

WHITESPACE = "whitespace"

_WORD = re.compile(r""""(?:[^"]|"")*+"(?![^ \t\n])|'[^']*+'(?![^ \t\n])|[^ \t\n]++""")


def is_comment(line: str, delimiter: str) -> bool:
    """`#,Name` is a header, `#ff0000,1` a row, and `####,1` one with a cell too wide for Excel."""
    if line.startswith(tuple(SHEET_ERRORS)):
        return False
    if delimiter == WHITESPACE:
        return line.startswith("#")
    if line.lstrip("#").startswith(delimiter):
        return False
    return line.startswith(("# ", "##")) or (line.startswith("#") and delimiter not in line)


@dataclass
class DelimitedLines:
    """Records that are not split yet, so that a reader may take whole blocks of text instead."""

    text: IO[str]
    delimiter: str
    line: int = 0
    """The last line taken."""
    is_row: Callable[[int, str], bool] | None = None
    """Picks out, by number and text, the lines that only look like comments."""

    def __iter__(self) -> Iterator[Record]:
        return split_lines(self.numbered(self.text), self.delimiter, (), self.is_row)

    def block(self, characters: int) -> str:
        return self.text.read(characters) + self.text.readline()

    def split(self, block: str) -> Iterator[Record]:
        lines = self.numbered(io.StringIO(block))
        return split_lines(lines, self.delimiter, self.numbered(self.text), self.is_row)

    def numbered(self, lines: Iterable[str]) -> Iterator[tuple[int, str]]:
        for line in lines:
            self.line += 1
            yield self.line, line


def split_lines(
    lines: Iterable[tuple[int, str]],
    delimiter: str,
    later: Iterable[tuple[int, str]] = (),
    is_row: Callable[[int, str], bool] | None = None,
) -> Iterator[Record]:
    """`later` is read only to finish a quoted cell."""
    numbered = iter(lines)
    # A single quote is far more often an apostrophe: it counts only around a whole cell.
    mark = re.escape(delimiter)
    single_quoted = re.compile(rf"(?:^|{mark}) *+'[^'{mark}]*+{mark}[^']*+' *+(?:{mark}|$)")
    for number, line in numbered:
        if "\0" in line:
            raise not_text(number)
        if line[0] == "#" and is_comment(line, delimiter) and not (is_row and is_row(number, line)):
            continue
        if '\\"' in line:
            line = _with_doubled_quotes(line, delimiter)
        if delimiter == WHITESPACE:
            plain = line.isascii() and '"' not in line and "'" not in line
            yield number, line.split() if plain else list(map(_unescaped, _WORD.findall(line)))
        elif line in ('""', '""\n'):
            # The quotes tell a missing cell from an empty line.
            yield number, ['""']
        elif '"' in line:
            yield number, _quoted_cells(number, line, chain(numbered, later), delimiter, '"')
        elif "'" in line and single_quoted.search(line):
            yield number, _quoted_cells(number, line, iter(()), delimiter, "'")
        else:
            yield number, line.rstrip("\n").split(delimiter)


def _with_doubled_quotes(line: str, delimiter: str) -> str:
    """R escapes a quote with a backslash, but a quoted path may also end in one."""
    marks = " \t" if delimiter == WHITESPACE else re.escape(delimiter)
    well_quoted = re.compile(rf'(?:(?:"(?:[^"]|"")*+"|[^"{marks}]*+)(?:[{marks}] *+|$))*+')
    doubled = line.replace('\\"', '""')
    if well_quoted.fullmatch(line.strip()) or not well_quoted.fullmatch(doubled.strip()):
        return line
    return doubled


def _unescaped(word: str) -> str:
    inner = word[1:-1]
    return inner.replace('""', '"') if word[0] == word[-1] == '"' and '""' in inner else word


def _quoted_cells(
    number: int, line: str, later: Iterator[tuple[int, str]], delimiter: str, quote: str
) -> list[str]:
    def lines() -> Iterator[str]:
        yield line
        for later_number, text in later:
            if "\0" in text:
                raise not_text(later_number)
            yield text
        # Left alone, csv takes the rest of the file as the cell.
        raise csv.Error

    try:
        return next(
            csv.reader(lines(), delimiter=delimiter, quotechar=quote, skipinitialspace=True)
        )
    except csv.Error:
        raise InvalidError(
            f"Line {number} opens a quote that is not closed within "
            f"{csv.field_size_limit():,} characters. Close it, or remove it.",
            line=number,
        ) from None
