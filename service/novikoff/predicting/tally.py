"""What the scored parts of a file add up to."""

from dataclasses import dataclass, field
from typing import Any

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

    def add(self, scored: Scored) -> None:
        self.about_file = self.about_file or list(scored.part.warnings)
        if scored.counts is not None:
            self.counts = scored.counts if self.counts is None else self.counts + scored.counts
        self.n_failed += self._count(scored.table, "error")
        self.n_warned += self._count(scored.table, "warning")
        self.n_rows += len(scored.table)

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
        if count and column not in self.firsts:
            first = pc.index(table[column].is_valid(), True).as_py()
            self.firsts[column] = table["row"][first].as_py(), table[column][first].as_py()
        return count
