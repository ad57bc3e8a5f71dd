"""Give back a request's cells as its caller wrote them, which their codes no longer tell."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TypeAlias

import msgspec

from novikoff.ingest.bodies.json_rows import cells_in_order
from novikoff.ingest.bodies.json_values import decode
from novikoff.ingest.categories import CategoryCodes
from novikoff.ingest.date_text import date_text
from novikoff.ingest.table import Columns
from novikoff.learning.cells import Cells, parts_of

SentCells: TypeAlias = Callable[[int, int], object]
"""Gives the cell in a row of the request, and in a column of the run."""


def of_json(features: msgspec.Raw, cells: Cells, columns: Columns) -> SentCells:
    if not columns.has_words:
        return of_cells(cells, {}, ())
    rows = decode(features, "features")
    for number, row in enumerate(rows):
        rows[number] = cells_in_order(row, number, columns)
    return lambda row, column: rows[row][column]


def of_file(read: Callable[[Columns], Cells], cells: Cells, columns: Columns) -> SentCells:
    """Read a file or an array once more, to learn how it spells its categories."""
    if not columns.categories:
        return of_cells(cells, {}, columns.dates)
    noted = {column: _NotingCodes(codes) for column, codes in columns.category_codes.items()}
    alike = {one.name: getattr(columns, one.name) for one in fields(Columns)}
    cells = read(_NotingColumns(**alike, noted=noted))
    spellings = {column: list(codes.spellings) for column, codes in noted.items()}
    return of_cells(cells, spellings, columns.dates)


def of_cells(
    cells: Cells, categories: Mapping[int, list[str]], dates: Collection[int]
) -> SentCells:
    numbers, texts = parts_of(cells)

    def cell(row: int, column: int) -> object:
        if column in texts:
            return texts[column][row]
        number = float(numbers[row, column])
        if math.isnan(number):
            return None
        if column in categories:
            return categories[column][int(number)]
        return date_text(number) if column in dates else number

    return cell


class _NotingCodes(CategoryCodes):
    """Gives each spelling a code of its own, whether the run knows it or not."""

    def __init__(self, known: CategoryCodes) -> None:
        self._known = known
        self.spellings: dict[str, int] = {}

    def code(self, cell: str) -> float:
        if math.isnan(self._known.code(cell)):
            return math.nan
        return self.spellings.setdefault(cell, len(self.spellings))


@dataclass(frozen=True)
class _NotingColumns(Columns):
    noted: dict[int, _NotingCodes] = field(default_factory=dict)

    @cached_property
    def category_codes(self) -> dict[int, CategoryCodes]:
        return dict(self.noted)
