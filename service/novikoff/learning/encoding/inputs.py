"""The columns that an encoding takes in."""

from dataclasses import dataclass, field
from typing import Any

from novikoff.learning.arrays import Floats


@dataclass(frozen=True)
class Inputs:
    """They are enough to read new rows, and to line another dataset up with the first."""

    n_columns: int
    names: list[str] | None = None
    categories: dict[int, list[str]] = field(default_factory=dict)
    text_columns: list[int] = field(default_factory=list)
    gaps: list[int] = field(default_factory=list)
    """The columns that had missing cells."""
    means: Floats | None = None
    """That of each column. None for sparse cells, which have no gaps to fill."""
    detected: dict[str, Any] = field(default_factory=dict)
    """How the first file was read. Later files, which must line up with it, are read alike."""
    matches_loosely: bool = False
    """Whether another dataset's categories match as those of rows to predict do."""
    date_columns: list[int] = field(default_factory=list)
    """Their cells are seconds since 1970."""

    @property
    def sparse(self) -> bool:
        """Whether the cells are."""
        return self.means is None

    @property
    def takes_missing(self) -> bool:
        return bool(self.gaps) or (self.detected.get("missing") == "mean" and not self.sparse)

    def column_name(self, column: int) -> str:
        return self.names[column] if self.names else f"x{column}"

    def number_columns(self) -> list[int]:
        others = {*self.categories, *self.text_columns, *self.date_columns}
        return [column for column in range(self.n_columns) if column not in others]
