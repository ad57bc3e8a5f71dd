"""A date as features of 0 or 1: its month, its weekday, its hour, and whether it is missing."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self, TypedDict

import numpy as np
from scipy.sparse import csr_array

from novikoff.learning.arrays import Features, Floats, Integers
from novikoff.learning.cells import Cells, parts_of
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.encoding.onnx_graph import Graph
from novikoff.learning.encoding.term import ColumnTerm
from novikoff.learning.flat import Flat

_MONTHS = "January February March April May June July August September October November December"
LEVELS = {
    "month": _MONTHS.split(),
    "weekday": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
    "hour": [str(hour) for hour in range(24)],
}
_HOUR, _DAY = 3600, 86_400
_THURSDAY = 3
# The calendar repeats after 400 years. One such era began on 1 March of the year 0.
_ERA_DAYS, _DAYS_BEFORE_1970 = 146_097, 719_468


class DateColumn(TypedDict):
    """A `Date` in the JSON export."""

    column: Annotated[
        int, "Its cell is seconds since 1970. Its features come before those of text."
    ]
    parts: Annotated[
        list[str],
        "Of `month`, `weekday` and `hour`, which make 12, 7 and 24 features of 0 or 1. They count "
        "from January, Monday and midnight.",
    ]
    has_gaps: Annotated[bool, "If true, a last feature is 1 for a missing cell."]


@dataclass(frozen=True)
class Date(ColumnTerm):
    """Its cells are seconds since 1970."""

    parts: list[str]
    """Those of `LEVELS` that vary in the training rows. Each has a feature for each level."""
    has_gaps: bool
    """Then a missing cell has a feature, the last."""

    @classmethod
    def fit(cls, inputs: Inputs, cells: Cells) -> list[Self]:
        return [cls.of(at, parts_of(cells)[0][:, at]) for at in inputs.date_columns]

    @classmethod
    def read(cls, inputs: Inputs, stored: Flat) -> list[Self]:
        return [cls(*one) for one in stored.get("dates", ())]

    @classmethod
    def of(cls, column: int, cells: Floats) -> Self:
        """
        >>> Date.of(0, np.array([0, 86_400, np.nan]))
        Date(column=0, parts=['weekday'], has_gaps=True)
        """
        seconds = cells[~np.isnan(cells)].astype(np.int64)
        parts = [part for part in LEVELS if len(seconds) and np.ptp(levels_of(part, seconds))]
        # Cells such as Jan 2021 name a month, and the weekday that it starts on means nothing.
        if "weekday" in parts and (_months(seconds) != _months(seconds - 1)).all():
            parts.remove("weekday")
        return cls(column, parts, len(seconds) < len(cells))

    @cached_property
    def width(self) -> int:
        return sum(len(LEVELS[part]) for part in self.parts) + self.has_gaps

    @property
    def row_cells(self) -> int:
        return max(1, len(self.parts))

    def apply(self, cells: Cells, as_sparse: bool) -> Features:
        given = parts_of(cells)[0][:, self.column]
        missing = np.isnan(given)
        seconds = np.where(missing, 0, given).astype(np.int64)
        places, start = np.empty((len(given), self.row_cells), np.int32), 0
        for at, part in enumerate(self.parts):
            places[:, at] = start + levels_of(part, seconds)
            start += len(LEVELS[part])
        is_set = np.full(places.shape, bool(self.parts))
        is_set[missing] = False
        places[missing, 0], is_set[missing, 0] = start, self.has_gaps
        if not as_sparse:
            features = np.zeros((len(given), self.width))
            features[is_set.nonzero()[0], places[is_set]] = 1
            return features
        starts = np.zeros(len(given) + 1, np.int32)
        np.cumsum(is_set.sum(axis=1), out=starts[1:])
        return csr_array((np.ones(starts[-1]), places[is_set], starts), (len(given), self.width))

    def names(self, inputs: Inputs) -> list[str]:
        name = inputs.column_name(self.column)
        names = [f"{name}:{part}={level}" for part in self.parts for level in LEVELS[part]]
        return [*names, f"{name}=(missing)"][: self.width]

    def store(self, stored: Flat) -> None:
        stored.setdefault("dates", []).append((self.column, self.parts, self.has_gaps))

    def export(self, exported: Flat) -> None:
        exported["dates"].append(
            {"column": self.column, "parts": self.parts, "has_gaps": self.has_gaps}
        )

    def add_to_graph(self, graph: Graph, inputs: Inputs) -> str:
        types = graph.onnx.TensorProto
        given = graph.add("Gather", "dates", [inputs.date_columns.index(self.column)], axis=1)
        if not self.width:
            return graph.add("Slice", given, [0], [0], [1])
        missing = graph.add("IsNaN", given)
        known = graph.add("Where", missing, 0.0, given)
        hours = graph.add("Floor", graph.add("Div", known, float(_HOUR)))
        # Counted from the era's start, nothing is negative, and so Div rounds down.
        hours = graph.add("Add", graph.add("Cast", hours, to=types.INT64), 24 * _DAYS_BEFORE_1970)
        features = []
        for part in self.parts:
            level = graph.add("Where", missing, -1, _level_in_graph(graph, part, hours))
            features.append(graph.add("Equal", level, np.arange(len(LEVELS[part]))))
        if self.has_gaps:
            features.append(missing)
        return graph.add("Cast", graph.add("Concat", *features, axis=1), to=types.DOUBLE)


def levels_of(part: str, seconds: Integers) -> Integers:
    """Give the place of each moment among the part's `LEVELS`."""
    if part == "month":
        return _months(seconds) % 12
    return (seconds // _DAY + _THURSDAY) % 7 if part == "weekday" else seconds // _HOUR % 24


def _months(seconds: Integers) -> Integers:
    return seconds.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)


def _level_in_graph(graph: Graph, part: str, hours: str) -> str:
    """ONNX knows no calendar. The month is by Howard Hinnant's `civil_from_days`."""
    if part == "hour":
        return graph.add("Mod", hours, 24)
    days = graph.add("Div", hours, 24)
    if part == "weekday":
        return graph.add("Mod", graph.add("Add", days, (_THURSDAY - _DAYS_BEFORE_1970) % 7), 7)

    def leap_days(count: str, *periods: int) -> str:
        fourths, hundredths, four_hundredths = (graph.add("Div", count, one) for one in periods)
        return graph.add("Add", graph.add("Sub", fourths, hundredths), four_hundredths)

    day = graph.add("Mod", days, _ERA_DAYS)
    year = graph.add("Div", graph.add("Sub", day, leap_days(day, 1460, 36_524, 146_096)), 365)
    year_start = graph.add("Add", graph.add("Mul", year, 365), leap_days(year, 4, 100, 400))
    fifths = graph.add("Add", graph.add("Mul", graph.add("Sub", day, year_start), 5), 2)
    return graph.add("Mod", graph.add("Add", graph.add("Div", fifths, 153), 2), 12)
