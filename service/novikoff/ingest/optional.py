"""Optional columns: those that a dataset stores beside its features, for the runs that ask."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NotRequired, Self, TypeAlias, TypedDict

import numpy as np

from novikoff.ingest.cell_text import number_text
from novikoff.ingest.date_text import DateStyle
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.cells import Cells, Texts, parts_of

OptionalKind: TypeAlias = Literal["date", "text", "category"]


class OptionalColumn(TypedDict):
    name: str
    kind: OptionalKind
    index: NotRequired[int]
    """Its position in the file. A feature that can be read in another way has none."""
    date_style: NotRequired[DateStyle]


class UsedColumn(OptionalColumn):
    column: int
    """Its position among the cells."""


def used_columns(detected: Mapping[str, Any]) -> list[UsedColumn]:
    """Give the optional columns of a view, or of a run's encoding."""
    return list(detected.get("used", ()))


@dataclass(frozen=True)
class Written:
    """A column's cells as text. A missing one is empty."""

    values: list[str]
    codes: Integers
    """Each row's place in `values`."""

    @classmethod
    def of(cls, texts: Sequence[str] | Texts) -> Self:
        places: dict[str, int] = {}
        codes = np.array([places.setdefault(text, len(places)) for text in texts], np.int64)
        return cls(list(places), codes)

    @classmethod
    def missing(cls, count: int) -> Self:
        return cls([""], np.zeros(count, np.int64))

    @classmethod
    def of_feature(cls, cells: Cells, column: int, categories: list[str] | None) -> Self:
        numbers, texts = parts_of(cells)
        if column in texts:
            return cls.of(texts[column])
        if categories is not None:
            codes = np.fmin(numbers[:, column], len(categories)).astype(np.int64)
            return cls([*categories, ""], codes)
        distinct, codes = np.unique(numbers[:, column], return_inverse=True)
        return cls(["" if math.isnan(x) else number_text(x) for x in distinct.tolist()], codes)

    @classmethod
    def joined(cls, parts: Sequence["Written"]) -> Self:
        starts = np.cumsum([0, *(len(part.values) for part in parts[:-1])])
        codes = [part.codes + start for part, start in zip(parts, starts, strict=True)]
        return cls([value for part in parts for value in part.values], np.concatenate(codes))

    def take(self, rows: slice | Integers) -> "Written":
        return Written(self.values, self.codes[rows])

    def compacted(self) -> "Written":
        """Keep only the values that some row has."""
        used, codes = np.unique(self.codes, return_inverse=True)
        return Written([self.values[code] for code in used.tolist()], codes)

    def as_categories(self) -> "Written":
        """Sort the values that some row has. The empty one comes last, and is always there."""
        has_rows = np.bincount(self.codes, minlength=len(self.values)).tolist()
        names = sorted(
            {one for one, rows in zip(self.values, has_rows, strict=True) if rows} - {""}
        )
        places = {name: place for place, name in enumerate(names)}
        recoding = np.array([places.get(value, len(names)) for value in self.values], np.int64)
        return Written([*names, ""], recoding[self.codes])

    def category_cells(self) -> Floats:
        """For the result of `as_categories`."""
        return np.where(self.codes == len(self.values) - 1, np.nan, self.codes)

    def texts(self) -> Texts:
        return np.array(self.values, object)[self.codes]


@dataclass(frozen=True)
class OptionalCells:
    column: OptionalColumn
    cells: Written
    """Those of a category column are `as_categories`."""

    def take(self, rows: slice | Integers) -> Self:
        return replace(self, cells=self.cells.take(rows))
