"""Splits lines into cells, with the csv module for those that have quotes.

Quotes are judged line by line. A reader with one dialect for the whole file, such as pyarrow or
CleverCSV, misreads test_the_fast_way_reads_an_odd_line_as_the_general_way_does.
"""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import IO, Any, NoReturn

from novikoff.errors import InvalidError
from novikoff.ingest.cell_text import SHEET_ERRORS
from novikoff.ingest.grid import Record
from novikoff.ingest.sizes import MOST_COLUMNS

WHITESPACE = "whitespace"

_MOST_JOINED, _MOST_COMMENTS = 1000, 100_000
# In characters, for the lines of one row. Each line is an object of its own too.
_MOST_ROW_SIZE, _SIZE_OF_A_LINE = 16_000_000, 100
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
    comments: dict[int, int] = field(default_factory=dict)
    """How many cells each line that was skipped would have, by its number."""
    size: int = 0
    """About how long the whole text is, if that is known."""
    joined: dict[int, list[str]] = field(default_factory=dict)
    """The lines that a quote has joined although most may be rows, by the number of the first."""
    may_join: bool = True
    """Whether a quoted cell may run over several lines."""
    _ahead: deque[str] = field(default_factory=deque)
    """Lines that were read in search of a closing quote, and are still to be taken."""

    def __iter__(self) -> Iterator[Record]:
        return self.split(self._rest())

    def _rest(self) -> Iterator[str]:
        # Iterating over a file would disable its `tell`.
        return iter(self.text.readline, "")

    def block(self, characters: int) -> str:
        return self.text.read(characters) + self.text.readline()

    def split(self, block: Iterator[str]) -> Iterator[Record]:
        """The text after `block` is read only to finish a quoted cell."""
        delimiter, mark = self.delimiter, re.escape(self.delimiter)
        # A single quote is far more often an apostrophe: it counts only around a whole cell.
        single_quoted = re.compile(rf"(?:^|{mark}) *+'[^'{mark}]*+{mark}[^']*+' *+(?:{mark}|$)")
        for line in self._counted(block):
            number = self.line
            if line[0] == "#" and is_comment(line, delimiter) and not self.is_row(number, line):
                if len(self.comments) < _MOST_COMMENTS:
                    self.comments[number] = _rough_width(line[1:], delimiter)
                continue
            if delimiter == WHITESPACE:
                line = _with_doubled_quotes(line, delimiter)
                plain = line.isascii() and '"' not in line and "'" not in line
                yield number, line.split() if plain else list(map(_unescaped, _WORD.findall(line)))
            elif line in ('""', '""\n'):
                # The quotes tell a missing cell from an empty line.
                yield number, ['""']
            elif '"' in line:
                yield number, self._quoted_record(line, chain(block, self._rest()))
            elif "'" in line and single_quoted.search(line):
                yield number, self._cells([line], "'") or self._refuse_open_quote(number)
            else:
                yield number, line.rstrip("\n").split(delimiter)

    def _counted(self, lines: Iterator[str]) -> Iterator[str]:
        ahead = self._ahead
        while line := ahead.popleft() if ahead else next(lines, ""):
            self.line += 1
            if "\0" in line:
                raise InvalidError(
                    f"Line {self.line} holds a NUL character, so the file is not text in this "
                    "charset. Name its charset with `encoding` (such as utf-16-le), or its format "
                    "with `format`.",
                    line=self.line,
                )
            yield line

    def _quoted_record(self, line: str, later: Iterator[str]) -> list[str]:
        number, delimiter, lines = self.line, self.delimiter, [line]

        def taken() -> Iterator[str]:
            yield line
            size = 0
            for following in self._counted(later) if self.may_join else ():
                if (size := size + len(following) + _SIZE_OF_A_LINE) > _MOST_ROW_SIZE:
                    raise InvalidError(
                        f"Line {number} begins a row whose quotes run on past line {self.line}, "
                        "which is more than a row may hold. Close its quotes.",
                        line=number,
                    )
                lines.append(following)
                yield following

        cells = self._cells(taken())
        is_closed = cells is not None and len(lines) > 1 and are_quotes_closed(lines, delimiter)
        if not is_closed and (doubled := _with_doubled_quotes(line, delimiter)) != line:
            self._give_back(lines[1:])
            return self._cells([doubled]) or self._refuse_open_quote(number)
        if cells is not None and len(lines) == 1:
            return cells
        if delimiter == "\t" and not is_closed:
            # Most writers of tab-separated text quote nothing, so this quote is part of its cell.
            self._give_back(lines[1:])
            return line.rstrip("\n").split(delimiter)
        if cells is None:
            self._refuse_open_quote(number)
        are_wide = [one.count(delimiter) >= len(cells) - 1 for one in lines if one.strip()]
        are_rows = 2 * sum(are_wide) > len(are_wide)
        if (are_rows or not is_closed) and len(self.joined) < _MOST_JOINED:
            self.joined[number] = lines
        return cells

    def _give_back(self, lines: list[str]) -> None:
        self._ahead.extendleft(reversed(lines))
        self.line -= len(lines)

    def _cells(self, lines: Iterable[str], quote: str = '"') -> list[str] | None:
        """The first record of `lines`, or None if it has a quote that is never closed."""
        # Left alone, csv takes the rest of the file as the cell. None at the end makes it fail.
        ended: Iterable[Any] = chain(lines, [None])
        try:
            return next(
                csv.reader(ended, delimiter=self.delimiter, quotechar=quote, skipinitialspace=True)
            )
        except csv.Error:
            return None

    def _refuse_open_quote(self, number: int) -> NoReturn:
        raise InvalidError(
            f"Line {number} opens a quote that is not closed within "
            f"{csv.field_size_limit():,} characters. Close it, or remove it.",
            line=number,
        )


def _rough_width(line: str, delimiter: str) -> int:
    return (
        len(line.split(None, MOST_COLUMNS))
        if delimiter == WHITESPACE
        else line.count(delimiter) + 1
    )


def are_quotes_closed(lines: list[str], delimiter: str) -> bool:
    """Whether each cell of a record that starts with a quote also ends with its closing quote."""
    mark = re.escape(delimiter)
    cell = rf' *+(?:"(?:[^"]|"")*+" *+|(?!")[^{mark}\n]*+)'
    return re.fullmatch(rf"{cell}(?:{mark}{cell})*+\n?", "".join(lines)) is not None


def _with_doubled_quotes(line: str, delimiter: str) -> str:
    """R escapes a quote with a backslash, but a quoted path may also end in one."""
    if '\\"' not in line:
        return line
    marks = " \t" if delimiter == WHITESPACE else re.escape(delimiter)
    well_quoted = re.compile(rf'(?:(?:"(?:[^"]|"")*+"|[^"{marks}]*+)(?:[{marks}] *+|$))*+')
    doubled = line.replace('\\"', '""')
    if well_quoted.fullmatch(line.strip()) or not well_quoted.fullmatch(doubled.strip()):
        return line
    return doubled


def _unescaped(word: str) -> str:
    inner = word[1:-1]
    return inner.replace('""', '"') if word[0] == word[-1] == '"' and '""' in inner else word
