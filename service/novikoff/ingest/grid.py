"""A file's columns as they were read, before any is given a meaning."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from novikoff.errors import InvalidError, listed, quoted
from novikoff.ingest.cell_text import bare, is_nan
from novikoff.ingest.table import Detected
from novikoff.learning.arrays import Floats, Integers

Mask = NDArray[np.bool_]

EXACT_INTEGERS = 2**53
"""From here on, a float cannot tell whole numbers apart."""

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Numbers:
    values: Floats
    missing: Mask
    """Tells the missing cells, which are NaN in `values`, from cells that say NaN."""
    shown: str = ""
    """The decimal mark that some cell could only be read with."""
    unsure: bool = False
    """Whether every cell with a mark was one like 1.234."""

    def take(self, rows: Mask) -> "Numbers":
        return replace(self, values=self.values[rows], missing=self.missing[rows])


@dataclass(frozen=True)
class Texts:
    distinct: list[str]
    codes: Integers
    booleans: bool = False
    """Whether the source typed the cells as true and false."""
    padded: bool = False
    """Whether one value was written both with and without spaces around it."""
    literal: bool = False
    """Whether NaN is a word like any other."""
    unmarked: "Texts | None" = None
    """The column before its marks of a gap, such as NA, were emptied."""

    @classmethod
    def of(cls, spellings: Sequence[str], codes: Integers, booleans: bool = False) -> Self:
        """Merge spellings that differ by padding or quotes. An empty cell is missing."""
        places: dict[str, int] = {}
        cells = map(bare, spellings)
        merged = np.array([places.setdefault(cell, len(places)) for cell in cells], np.int64)
        filled = [cell.strip() for cell in spellings if cell.strip()]
        return cls(list(places), merged[codes], booleans, len(set(filled)) < len(filled))

    def respelled(self, spellings: Sequence[str]) -> "Texts":
        """`spellings` has one for each of `distinct`."""
        merged = Texts.of(spellings, self.codes)
        return replace(self, distinct=merged.distinct, codes=merged.codes)

    def emptied(self, is_gap: Callable[[str], bool]) -> "Texts":
        spellings = ["" if is_gap(cell) else cell for cell in self.distinct]
        return self if spellings == self.distinct else self.respelled(spellings)

    def is_nan(self, cell: str) -> bool:
        return is_nan(cell) and not self.literal

    @property
    def missing(self) -> Mask:
        return self.where(lambda cell: not cell)

    def where(self, is_chosen: Callable[[str], object]) -> Mask:
        """The rows whose cell is chosen."""
        return np.array([bool(is_chosen(cell)) for cell in self.distinct], np.bool_)[self.codes]

    def cell(self, row: int | np.intp) -> str:
        return self.distinct[int(self.codes[row])]

    def counts(self) -> dict[str, int]:
        """How often each cell occurs, those without a value aside."""
        has_value, rows = self._tally
        return dict(compress(zip(self.distinct, rows.tolist(), strict=True), has_value))

    @cached_property
    def _tally(self) -> tuple[list[bool], Integers]:
        has_value = [bool(cell) and not self.is_nan(cell) for cell in self.distinct]
        return has_value, np.bincount(self.codes, minlength=len(self.distinct))

    def take(self, rows: Mask) -> "Texts":
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        distinct = [self.distinct[c] for c in used.tolist()]
        unmarked = self.unmarked and self.unmarked.take(rows)
        return replace(self, distinct=distinct, codes=codes, unmarked=unmarked)


Column = Numbers | Texts


class DecimalMark(NamedTuple):
    mark: str
    doubted: str = ""
    """The marks with which a cell such as 1.234 is refused."""

    @property
    def is_point(self) -> bool:
        return self.mark == "." and "." not in self.doubted


class CellsError(InvalidError):
    """It names one cell, and knows all rows with that fault, so that the others can be scored."""

    rows: Mask
    detail_of: Callable[[int], str]


Record = tuple[int, list[str]]
"""A row's first line, and its cells."""


@dataclass(frozen=True)
class Layout:
    """Where the table of a text or a sheet starts, and how wide it is."""

    titles: list[Record]
    header: Record | None
    names: list[str] | None
    width: int
    min_width: int
    """The fewest cells that a row may have. Up to `width`, the rest are trailing delimiters."""
    is_guess: bool = False
    """Whether the header is of numbers, and might be a row."""


@dataclass(frozen=True)
class Grid:
    columns: list[Column]
    names: list[str] | None
    lines: Integers
    unit: str = "Line"
    """What `lines` count, for messages."""
    nominal: frozenset[int] = frozenset()
    """The columns that the file declares to be categories."""
    numeric: frozenset[int] = frozenset()
    """The columns that the file declares to be numbers."""
    label: int | None = None
    """The column that the file declares to be the label."""
    marks: frozenset[str] = frozenset()
    """The decimal marks that the columns used as numbers show."""
    weights: Floats | None = None
    """The rows' weights, in a format that has them beside its columns."""
    groups: Column | None = None
    """Their groups, likewise."""
    layout: Layout | None = None
    settled: dict[int, DecimalMark] = field(default_factory=dict)
    """By column, if the grid is a part of a file and so cannot judge by its own cells."""
    seams: list[int] = field(default_factory=list)
    """In a sample of a file, the rows after which some were left out."""
    file_counts: dict[int, dict[str, int]] = field(default_factory=dict)
    """In a piece of a file, how often the whole file has each cell of some columns."""
    detected: Detected = field(default_factory=Detected)
    warnings: list[str] = field(default_factory=list)

    def take(self, rows: Mask) -> "Grid":
        columns = [column.take(rows) for column in self.columns]
        weights = None if self.weights is None else self.weights[rows]
        groups = None if self.groups is None else self.groups.take(rows)
        seams = (rows.cumsum()[self.seams] - 1).tolist() if self.seams else []
        taken = replace(self, columns=columns, lines=self.lines[rows], seams=seams)
        return replace(taken, weights=weights, groups=groups)

    def key(self, column: int) -> str | int:
        """How messages and options name a column."""
        return self.names[column] if self.names and self.names[column] else column

    def title(self, column: int) -> str:
        return f"column {quoted(self.key(column))}"

    def fault(
        self,
        rows: Mask,
        column: int,
        complaint: str | Callable[[int], str],
        kind: type[CellsError] = CellsError,
    ) -> CellsError:
        """An error at the first of `rows`. A function gives the complaint for a row."""

        def detail(row: int) -> str:
            text = complaint if isinstance(complaint, str) else complaint(row)
            return f"{self.unit} {self.lines[row]}, {self.title(column)} {text}"

        first = int(rows.argmax())
        error = kind(detail(first), line=int(self.lines[first]), column=self.key(column))
        error.rows, error.detail_of = rows, detail
        return error

    def search(self, wanted: str) -> list[int]:
        """The columns of this name, or else of this name in another case."""
        names = list(enumerate(self.names or ()))
        exact = [column for column, name in names if name == wanted.strip()]
        return exact or [c for c, name in names if name.casefold() == wanted.strip().casefold()]

    def find(self, wanted: str, option: str) -> int:
        found = self.search(wanted)
        if len(found) > 1:
            raise InvalidError(
                f"{option} names {quoted(wanted)}, but columns {listed(found)} all have that "
                "name. Give a position from 0 instead.",
                field=option,
            )
        if found:
            return found[0]
        if re.fullmatch("[0-9]{1,9}", wanted) and int(wanted) < len(self.columns):
            return int(wanted)
        choice = (
            f"Its columns are {listed(self.names, 40)}."
            if self.names
            else f"It has no header: give a position from 0 to {len(self.columns) - 1}, or "
            "header=true if its first row holds names."
        )
        raise InvalidError(
            f"{option} names {quoted(wanted)}, but the file has no such column. {choice}",
            field=option,
        )

    def find_all(self, wanted: list[str] | None, option: str) -> set[int]:
        return {self.find(name, option) for name in wanted or ()}


@dataclass(frozen=True)
class SparseGrid:
    cells: csr_array
    names: list[str] | None
    labels: Grid
    """One column, and the lines, decisions and warnings of the whole file."""

    def checked(self, index_base: int = 0) -> Self:
        """Sort each row's indices, and refuse a repeated index or a value that is not finite."""
        cells = self.cells

        def fault(stored: int, complaint: str) -> InvalidError:
            line = int(self.labels.lines[np.searchsorted(cells.indptr, stored, "right") - 1])
            index = int(cells.indices[stored])
            column = self.names[index] if self.names else index + index_base
            detail = f"{self.labels.unit} {line}, feature {quoted(column)} {complaint}"
            return InvalidError(detail, line=line, column=column)

        cells.sort_indices()
        if not cells.has_canonical_format:
            repeats = np.flatnonzero(np.diff(cells.indices) == 0) + 1
            raise fault(np.setdiff1d(repeats, cells.indptr)[0], "is given twice. Give it once.")
        if not (finite := np.isfinite(cells.data)).all():
            raise fault(int(finite.argmin()), "is NaN or infinite. Give a finite number.")
        cells.eliminate_zeros()
        return self
