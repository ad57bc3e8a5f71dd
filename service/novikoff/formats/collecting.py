"""Gathers rows of text cells into columns, holding a column as text only where it must."""

import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

import msgspec
import numpy as np

from novikoff.errors import InvalidError, quoted
from novikoff.formats.delimiters import Record
from novikoff.formats.grid import EXACT_INTEGERS, Column, Grid, Numbers, Texts
from novikoff.formats.layout import Layout, find_layout
from novikoff.formats.messages import counted
from novikoff.formats.numerals import decimals_shown, is_ambiguous, is_number
from novikoff.formats.options import ReadOptions
from novikoff.formats.sizes import check_size
from novikoff.formats.spelling import MISSING_MARKS, bare
from novikoff.formats.table import Columns
from novikoff.learning.arrays import Integers
from novikoff.limits import Limits

Records = Callable[[], Iterator[Record]]
"""Gives the rows from the start each time it is called."""

_BLOCK_CELLS = 20_000
_FLOATS = msgspec.json.Decoder(list[float])


def read_records(
    records: Records,
    detected: dict[str, Any],
    options: ReadOptions,
    limits: Limits,
    known: Columns | None,
) -> Grid:
    head = _head(records(), limits)
    layout = find_layout(head, options, known)
    above = len(layout.titles) + (layout.header is not None)
    if above == len(head):
        raise InvalidError("The file has a header but no rows. Send a table with rows.")
    sample = [bare(cell) for _, cells in head[above:] for cell in cells][:2000]
    shown = decimals_shown(sample)
    decimal = options.decimal or (min(shown) if len(shown) == 1 else None)
    if known and not shown and known.detected.get("delimiter") == detected.get("delimiter"):
        decimal = decimal or known.detected.get("decimal")

    everything = set(range(layout.width))
    as_text = everything if decimal is None and any(map(is_ambiguous, sample)) else set()
    if detected.get("delimiter") != ";" and not any("," in cell for cell in sample):
        as_text = set()
    while True:
        rows = _Rows(layout, head[above][0], limits)
        builders = [_Builder(decimal or ".", column in as_text) for column in range(layout.width)]
        for block in rows.blocks(records()):
            for builder, cells in zip(builders, zip(*block, strict=True), strict=True):
                builder.add(cells)
        # A column that turns out not to be plain numbers has lost its earlier cells' text.
        again = {column for column, builder in enumerate(builders) if builder.needs_text()}
        if decimal is None and any(builder.has_comma_number() for builder in builders):
            again = everything - as_text
        if not again:
            break
        as_text = as_text | again

    warnings = rows.warnings()
    if layout.titles:
        line, title = layout.titles[0]
        warnings.append(
            f"Skipped {counted(len(layout.titles), 'title line')} above the table, from line "
            f"{line}: {quoted(' '.join(title).strip())}. `skip_lines` overrides this."
        )
    decisions = {
        "header": layout.header is not None,
        "skip_lines": layout.titles[-1][0] if layout.titles else options.skip_lines or 0,
        "decimal": decimal,
    }
    return Grid(
        [builder.column() for builder in builders],
        layout.names,
        _integers(rows.lines),
        detected=detected | decisions,
        warnings=warnings,
    )


def _is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip(" \t\u00a0\x1a")


def _head(records: Iterator[Record], limits: Limits) -> list[Record]:
    head: list[Record] = []
    size = 0
    for line, cells in records:
        if not _is_blank(cells):
            check_size(len(cells) - 1, len(cells) - 1, limits)
            head.append((line, cells))
            size += len(cells)
            if len(head) >= 500 or (size > _BLOCK_CELLS and len(head) >= 12):
                break
    if not head:
        raise InvalidError("The file has no rows. Send a table with a row on each line.")
    return head


def _integers(values: "array[int]") -> Integers:
    return np.frombuffer(values, np.int64)


class _Rows:
    """The rows of the table proper, all of one width."""

    def __init__(self, layout: Layout, first_line: int, limits: Limits) -> None:
        self.layout = layout
        self.first_line = first_line
        self.limits = limits
        self.lines = array("q")
        self.notes: list[Record] = []
        self.headers: list[int] = []

    def blocks(self, records: Iterator[Record]) -> Iterator[list[list[str]]]:
        width = self.layout.width
        header = self.layout.header[1] if self.layout.header else None
        if header and any(map(is_number, header)):
            header = None
        size = max(_BLOCK_CELLS // width, 32)
        block: list[list[str]] = []
        for line, cells in records:
            if line < self.first_line:
                continue
            if not (cells and cells[0] > " " and cells[0] < "\x7f") and _is_blank(cells):
                continue
            if cells == header and self.lines:
                self.headers.append(line)
                continue
            if len(cells) != width:
                if len(cells) == 1 and " " in cells[0].strip() and width > 2:
                    self.notes.append((line, cells))
                    continue
                cells = self._fitted(line, cells)
            if self.notes:
                raise self._ragged(*self.notes[0])
            block.append(cells)
            self.lines.append(line)
            if len(block) == size:
                check_size(len(self.lines) * (width - 1), width - 1, self.limits)
                yield block
                block = []
        if not self.lines:
            raise self._ragged(*self.notes[0])
        if block:
            yield block

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        width = self.layout.width
        if len(cells) < self.layout.least or not _is_blank(cells[width:]):
            raise self._ragged(line, cells)
        return cells[:width] + [""] * (width - len(cells))

    def _ragged(self, line: int, cells: list[str]) -> InvalidError:
        expected = self.layout.least if len(cells) < self.layout.least else self.layout.width
        return InvalidError(
            f"Line {line} has {counted(len(cells), 'cell')} but the table has "
            f"{counted(expected, 'column')}. Give every row the same number of cells, quote cells "
            "that hold the delimiter, or set `delimiter` or `skip_lines`.",
            line=line,
        )

    def warnings(self) -> list[str]:
        warnings = []
        if self.headers:
            repeats = counted(len(self.headers), "repeat")
            warnings.append(f"Skipped {repeats} of the header, from line {self.headers[0]}.")
        if self.notes:
            line, cells = self.notes[0]
            warnings.append(f"Skipped the note below the table, line {line}: {quoted(cells[0])}.")
        return warnings


class _Builder:
    """One column, as numbers until a cell is not a plain one."""

    def __init__(self, decimal: str, as_text: bool) -> None:
        self.decimal = decimal
        self.numbers = array("d")
        self.missing: list[int] = []
        self.codes = array("q")
        self.spellings: dict[str, int] | None = None
        if as_text:
            self.spellings = defaultdict(count().__next__)

    def add(self, cells: Sequence[str]) -> None:
        if self.spellings is None:
            if (numbers := self._plain_numbers(cells)) is not None:
                self.numbers.fromlist(numbers)
                return
            self.spellings = defaultdict(count().__next__)
        self.codes.extend(map(self.spellings.__getitem__, cells))

    def _plain_numbers(self, cells: Sequence[str]) -> list[float] | None:
        if self.decimal == ",":
            if any("." in cell for cell in cells):
                return None
            cells = [cell.replace(",", ".") for cell in cells]
        joined = ",".join(cells)
        # msgspec rounds as float() does, at several times its speed.
        try:
            numbers = _FLOATS.decode(f"[{joined}]")
            if len(numbers) == len(cells):
                return numbers
        except (msgspec.DecodeError, UnicodeError):
            pass
        # float() would read 1_000, and digits of any script.
        if "_" in joined or not joined.isascii():
            return None
        cells = list(map(str.strip, cells))
        try:
            numbers = [math.nan if cell in MISSING_MARKS else float(cell) for cell in cells]
        except ValueError:
            return None
        rows = enumerate(cells, len(self.numbers))
        self.missing += [row for row, cell in rows if cell in MISSING_MARKS]
        return numbers

    def needs_text(self) -> bool:
        if self.spellings is not None:
            return len(self.numbers) > 0
        sizes = np.abs(np.frombuffer(self.numbers))
        # Such a column may be labels or categories, which must stay exact.
        return bool(((sizes >= EXACT_INTEGERS) & (sizes < 1e40)).any())

    def has_comma_number(self) -> bool:
        return any("," in cell and is_number(bare(cell)) for cell in self.spellings or ())

    def column(self) -> Column:
        if self.spellings is not None:
            return Texts.of(list(self.spellings), _integers(self.codes))
        missing = np.zeros(len(self.numbers), np.bool_)
        missing[self.missing] = True
        return Numbers(np.frombuffer(self.numbers), missing)
