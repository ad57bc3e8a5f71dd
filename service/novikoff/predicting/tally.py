"""What the scored parts of a file add up to."""

from dataclasses import dataclass, field
from typing import Any, Self

import pyarrow.compute as pc

from novikoff.errors import counted
from novikoff.learning.arrays import Integers
from novikoff.predicting.scored_rows import Scored


@dataclass
class ScoredTally:
    n_rows: int = 0
    n_failed: int = 0
    n_warned: int = 0
    counts: Integers | None = None
    """For `find_drift`."""
    about_file: list[str] = field(default_factory=list)
    firsts: dict[str, tuple[int, str]] = field(default_factory=dict)
    """The first row that has an `error`, and the first that has a `warning`, with those."""

    @classmethod
    def of(cls, scored: Scored) -> Self:
        return cls.of_rows(scored.table, counts=scored.counts, about_file=[*scored.part.warnings])

    @classmethod
    def of_rows(cls, table: Any, **more: Any) -> Self:
        tally = cls(len(table), **more)
        tally.n_failed = tally._count(table, "error")
        tally.n_warned = tally._count(table, "warning")
        return tally

    def add(self, later: "ScoredTally") -> None:
        """Add the rows that come next."""
        self.about_file = self.about_file or later.about_file
        if later.counts is not None:
            self.counts = later.counts if self.counts is None else self.counts + later.counts
        for column, (row, text) in later.firsts.items():
            self.firsts.setdefault(column, (self.n_rows + row, text))
        self.n_failed += later.n_failed
        self.n_warned += later.n_warned
        self.n_rows += later.n_rows

    @property
    def warnings(self) -> list[str]:
        told = {
            "error": f"{counted(self.n_failed, 'row')} could not be scored",
            "warning": f"{counted(self.n_warned, 'row')} got a warning",
        }
        return self.about_file + [
            f"{told[column]}. The first is row {row}: {text}"
            for column, (row, text) in sorted(self.firsts.items())
        ]

    def _count(self, table: Any, column: str) -> int:
        count: int = len(table) - table[column].null_count
        if count:
            first = pc.index(table[column].is_valid(), True).as_py()
            self.firsts[column] = first, table[column][first].as_py()
        return count
