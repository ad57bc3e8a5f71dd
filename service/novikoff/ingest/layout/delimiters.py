"""Splits lines into cells, and finds the delimiter to do it with."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import IO, NamedTuple

from novikoff.errors import InvalidError, quoted
from novikoff.ingest.columns.numerals import is_number
from novikoff.ingest.columns.spelling import SHEET_ERRORS, bare
from novikoff.ingest.formats.text import not_text

Record = tuple[int, list[str]]
"""A row's first line, and its cells."""

WHITESPACE = "whitespace"
# A tie goes to the first: commas turn up inside cells far more often than the others.
CANDIDATES = ("\t", ";", "|", ",")

_SPOKEN = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}
_WORD = re.compile(r""""(?:[^"]|"")*+"(?![^ \t\n])|'[^']*+'(?![^ \t\n])|[^ \t\n]++""")
_SPACED_NUMBERS = re.compile(r"[0-9] +[-+.]?[0-9]")


def named_delimiter(name: str) -> str:
    if name in (WHITESPACE, "space", " "):
        return WHITESPACE
    delimiter = _SPOKEN.get(name, name)
    if len(delimiter) != 1 or delimiter in "'\"\r\n\0":
        raise InvalidError(
            f"delimiter is {quoted(name)}. Give one character, `tab` or `whitespace`.",
            field="delimiter",
        )
    return delimiter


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


class _Fit(NamedTuple):
    rows: int
    """How many rows have the commonest width above one."""
    numbers: float
    """The share of their cells that are numbers."""
    words: list[str]
    """Some of their other cells."""


def detect_delimiter(lines: list[str], candidates: Iterable[str] = CANDIDATES) -> str:
    """
    >>> [detect_delimiter([line] * 3) for line in ("1,5;2,5;a", "1, 2, a b", "1.5 2.5\\t1")]
    [';', ',', 'whitespace']
    """
    fits = {delimiter: _fit(lines, delimiter) for delimiter in candidates}
    most = max(fit.rows for fit in fits.values())
    spaces = _fit(lines, WHITESPACE)
    if spaces.rows > 2 * most and (spaces.numbers > 0 or most == 0):
        return WHITESPACE
    if most == 0:
        return list(fits)[-1]
    # A title or a header may fit the wrong delimiter by chance, so near misses stay in.
    close = [d for d, fit in fits.items() if fit.rows and fit.rows >= min(0.8 * most, most - 1)]
    outer = [d for d in close if not any(_lies_within(d, other, fits) for other in close)] or close
    best = max(outer, key=lambda delimiter: (fits[delimiter].numbers, fits[delimiter].rows))
    fit = fits[best]
    aligned_with_tabs = best == "\t" and spaces.rows > fit.rows and spaces.numbers >= fit.numbers
    merged_numbers = (
        any(map(_SPACED_NUMBERS.search, fit.words))
        and spaces.rows >= fit.rows - 1
        and spaces.numbers >= fit.numbers
        and not any(best in word for word in spaces.words)
    )
    return WHITESPACE if aligned_with_tabs or merged_numbers else best


def _lies_within(mark: str, other: str, fits: dict[str, _Fit]) -> bool:
    """Whether `mark` is only part of the cells that `other` divides, as in `1,5;red`."""
    inner, outer = fits[mark], fits[other]
    if outer.rows < inner.rows or not any(other in word for word in inner.words):
        return False
    fits_header_too = outer.rows > inner.rows and outer.numbers > 0
    return fits_header_too or not any(mark in word for word in outer.words)


def _fit(lines: list[str], delimiter: str) -> _Fit:
    rows: list[list[str]] = []
    try:
        for _, cells in split_lines(enumerate(lines), delimiter):
            if len(cells) > 1 and any(cells):
                rows.append(cells)
    except InvalidError:
        pass  # The sample may end inside quotes. A real fault is met again in the reading.
    if not rows:
        return _Fit(0, 0.0, [])
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda width: (widths[width], width))
    last = [cells for cells in rows if len(cells) == width][-10:]
    sample = [bare(cell) for cells in last for cell in cells[:30] if cell.strip()]
    words = [cell for cell in sample if not is_number(cell) or cell.endswith(",")]
    return _Fit(widths[width], 1 - len(words) / len(sample) if sample else 0.0, words)
