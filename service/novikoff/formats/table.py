"""What every reader produces."""

from dataclasses import dataclass, field
from typing import Any

from novikoff.learning.arrays import Floats, Integers

Label = str | int | float | bool


@dataclass(frozen=True)
class Table:
    cells: Floats
    """One row per row and one column per feature, in C order."""
    feature_names: list[str] | None
    """None if the source names none. They are then x0, x1, and so on."""
    labels: list[Label]
    """The distinct labels, at least two, in sort order."""
    label_codes: Integers
    """Each row's place in `labels`."""
    lines: Integers | None = None
    """Each row's line in its file, from 1."""
    detected: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
