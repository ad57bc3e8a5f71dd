"""Splits lines into cells, with the csv module for those that have quotes.

Quotes are judged line by line. A reader with one dialect for the whole file, such as pyarrow or
CleverCSV, misreads test_the_fast_way_reads_an_odd_line_as_the_general_way_does.
"""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import IO, Any

from novikoff.errors import InvalidError
from novikoff.ingest.cell_text import SHEET_ERRORS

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
    """Gives the records of a text, or blocks of it for a reader that can take those whole."""

    text: IO[str]
    delimiter: str
    line: int = 0
    """The last line taken."""
    is_row: Callable[[int, str], bool] = lambda number, line: False
    """Picks out, by number and text, the lines that only look like comments."""
    comments: dict[int, str] = field(default_factory=dict)
    """The lines skipped, by number."""
    size: int = 0
    """About how long the whole text is, if that is known."""

    def __iter__(self) -> Iterator[Record]:
        return self.split(self._rest())

    def _rest(self) -> Iterator[str]:
        # Iterating over a file would disable its `tell`.
        return iter(self.text.readline, "")

    def block(self, characters: int) -> str:
        return self.text.read(characters) + self.text.readline()

    def split(self, block: Iterable[str]) -> Iterator[Record]:
        """The text after `block` is read only to finish a quoted cell."""
        delimiter, mark = self.delimiter, re.escape(self.delimiter)
        # A single quote is far more often an apostrophe: it counts only around a whole cell.
        single_quoted = re.compile(rf"(?:^|{mark}) *+'[^'{mark}]*+{mark}[^']*+' *+(?:{mark}|$)")
        for line in self._counted(block):
            number = self.line
            if line[0] == "#" and is_comment(line, delimiter) and not self.is_row(number, line):
                self.comments[number] = line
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
                yield number, self._quoted_cells(line, '"', chain(block, self._rest()))
            elif "'" in line and single_quoted.search(line):
                yield number, self._quoted_cells(line, "'", ())
            else:
                yield number, line.rstrip("\n").split(delimiter)

    def _counted(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            self.line += 1
            if "\0" in line:
                raise InvalidError(
                    f"Line {self.line} holds a NUL character, so the file is not text in this "
                    "charset. Name its charset with `encoding` (such as utf-16-le), or its format "
                    "with `format`.",
                    line=self.line,
                )
            yield line

    def _quoted_cells(self, line: str, quote: str, later: Iterable[str]) -> list[str]:
        number = self.line
        # Left alone, csv takes the rest of the file as the cell. None at the end makes it fail.
        lines: Iterable[Any] = chain([line], self._counted(later), [None])
        try:
            return next(
                csv.reader(lines, delimiter=self.delimiter, quotechar=quote, skipinitialspace=True)
            )
        except csv.Error:
            raise InvalidError(
                f"Line {number} opens a quote that is not closed within "
                f"{csv.field_size_limit():,} characters. Close it, or remove it.",
                line=number,
            ) from None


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
