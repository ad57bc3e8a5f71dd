"""Finds a text file's delimiter, by how well each candidate splits the first lines.

CleverCSV cannot take its place. It fails test_a_saved_table_reads_as_the_clean_one on "spaces and
a tab" and "a doubled tab", and so misreads four of the public files in test_real_files.py.
"""

import io
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from novikoff.errors import InvalidError, quoted
from novikoff.ingest.cell_text import bare, is_number
from novikoff.ingest.file_format import ReadContext
from novikoff.ingest.layout.lines import WHITESPACE, DelimitedLines
from novikoff.ingest.table import Columns

# A tie goes to the first: commas turn up inside cells far more often than the others.
CANDIDATES = ("\t", ";", "|", ",")

# The unit separator of ASCII, which no text holds.
_NO_DELIMITER = "\x1f"
_JUDGED_CHARACTERS, _JUDGED_CELLS = 1_000_000, 100_000
_SPOKEN = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}
_SPACED_NUMBERS = re.compile(r"[0-9] +[-+.]?[0-9]")


def choose_delimiter(head: list[str], context: ReadContext) -> str:
    trained = context.trained
    if context.options.delimiter is not None:
        return _named_delimiter(context.options.delimiter)
    if all(line.startswith("#") for line in head if line.strip()):
        head = [line.lstrip("# ") for line in head]  # They cannot all be comments.
    if trained and trained.texts:
        return _between_texts(head, trained)
    if trained and trained.n_required == 1 and trained.detected.get("decimal") == ",":
        # Rows of one number have no delimiter to outvote their decimal commas.
        return detect_delimiter(head, [trained.detected.get("delimiter", ";")])
    return detect_delimiter(head)


def _between_texts(head: list[str], trained: Columns) -> str:
    """Sentences hold spaces and commas, and a file of nothing else has no delimiter at all."""
    first = next((line for line in head if line.strip()), "")
    names = {name.casefold() for name in trained.required_names or ()}
    for delimiter in CANDIDATES:
        cells = {bare(cell).casefold() for cell in first.split(delimiter)}
        if names and len(cells) > 1 and names <= cells:
            return delimiter
    found = detect_delimiter(head)
    if trained.count > 1:
        return trained.detected.get("delimiter", ",") if found == WHITESPACE else found
    # Without a header, only the training file's own delimiter can part a text from its label.
    is_lone_name = bare(first).casefold() in names
    parts_label = found == trained.detected.get("delimiter") and _has_labels(head, found, trained)
    return found if parts_label and not is_lone_name else _NO_DELIMITER


def _has_labels(head: list[str], delimiter: str, trained: Columns) -> bool:
    """Whether the cells where the training file had its label are each a word or two."""
    width, label = trained.detected.get("n_columns"), trained.detected.get("label_index", 0)
    rows = _rows(head, delimiter)
    return all(len(cells) == width and len(cells[label].split()) <= 2 for cells in rows)


def _named_delimiter(name: str) -> str:
    if name in (WHITESPACE, "space", " "):
        return WHITESPACE
    delimiter = _SPOKEN.get(name, name)
    if len(delimiter) != 1 or delimiter in "'\"\r\n\0":
        raise InvalidError(
            f"delimiter is {quoted(name)}. Give one character, `tab` or `whitespace`.",
            field="delimiter",
        )
    return delimiter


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
    spaced = list(filter(_SPACED_NUMBERS.search, fit.words))
    # A text such as `room 4 12` holds numbers too, but then spaces do not fit the header.
    are_numbers = all(is_number(part) for word in spaced for part in word.split())
    merged_numbers = (
        bool(spaced)
        and spaces.rows >= fit.rows - are_numbers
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


def _start_of(line: str, delimiter: str) -> str:
    """A wrong delimiter would make millions of cells of a long text."""
    if len(line) <= _JUDGED_CHARACTERS:
        return line
    mark = None if delimiter == WHITESPACE else delimiter
    cells = line.rstrip("\n").split(mark, _JUDGED_CELLS)
    return line if len(cells) <= _JUDGED_CELLS else (mark or " ").join(cells[:-1]) + "\n"


def _rows(lines: list[str], delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    lines = [_start_of(line, delimiter) for line in lines]
    try:
        for _, cells in DelimitedLines(io.StringIO("".join(lines)), delimiter):
            if any(cells):
                rows.append(cells)
    except InvalidError as error:
        # The sample may end inside quotes. A real fault is met again in the reading, which needs
        # the right delimiter to name it.
        rest = (line.rstrip("\n").split(delimiter) for line in lines[error.facts["line"] :])
        rows += [cells for cells in rest if rows and len(cells) == len(rows[-1]) > 1]
    return rows


def _fit(lines: list[str], delimiter: str) -> _Fit:
    rows = [cells for cells in _rows(lines, delimiter) if len(cells) > 1]
    if not rows:
        return _Fit(0, 0.0, [])
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda width: (widths[width], width))
    last = [cells for cells in rows if len(cells) == width][-10:]
    sample = [bare(cell) for cells in last for cell in cells[:30] if cell.strip()]
    words = [cell for cell in sample if not is_number(cell) or cell.endswith(",")]
    return _Fit(widths[width], 1 - len(words) / len(sample) if sample else 0.0, words)
