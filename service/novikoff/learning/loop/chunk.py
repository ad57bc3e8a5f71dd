"""A stretch of a trace, as the log from which its steps are replayed.

It holds the vector at its start, and the row of each step. The soft margin also logs each step's
size. ADALINE and the batch rule log no rows, since theirs follow from the order. A solver's steps
cannot be replayed, so it logs each one's vector, primal and dual.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.flat import Flat, from_vector, narrowed, to_vector

_NUMBERS = ("steps_before", "last_step", "epochs_before", "carried", "n_rows", "row_cells")
_IF_ANY = ("sizes", "accuracies", "objectives")


@dataclass(frozen=True)
class Chunk:
    start: Floats
    """The vector before the chunk's first step."""
    steps_before: int
    last_step: int
    epochs_before: int
    """How many epochs had closed before the chunk."""
    carried: int
    """How many updates the open epoch had made before the chunk."""
    rows: Integers
    """The row of each step. Empty for the rules whose steps need no log."""
    epoch_updates: Integers
    """The updates of each epoch that closes in the chunk, the carried ones included."""
    n_rows: int
    """How many rows the run trains on."""
    row_cells: int
    """How many values a row stores, on average: it sets how many rows a replay holds at once."""
    sizes: Floats = field(default_factory=lambda: np.zeros(0))
    """The multiple of its row that each step added. Empty where a replay can work that out."""
    accuracies: Floats = field(default_factory=lambda: np.zeros(0))
    """On the held-out rows, after each epoch that closes in the chunk. Empty without such rows."""
    vectors: Floats = field(default_factory=lambda: np.zeros(0))
    objectives: Floats = field(default_factory=lambda: np.zeros(0))
    """For a solver, whose steps cannot be replayed: each one's vector, and its primal and dual."""

    @property
    def closed_epochs(self) -> int:
        return self.epochs_before + len(self.epoch_updates)

    @cached_property
    def closing_steps(self) -> Integers:
        """The step on which each of the chunk's epochs closed."""
        return self.steps_before - self.carried + np.cumsum(self.epoch_updates)

    def epochs_of(self, steps: Integers) -> Integers:
        return self.epochs_before + 1 + np.searchsorted(self.closing_steps, steps)

    def to_dict(self) -> Flat:
        return {
            **from_vector("start", self.start),
            **{name: getattr(self, name) for name in _NUMBERS},
            **self._log(),
            **(from_vector("vectors", self.vectors.ravel()) if len(self.vectors) else {}),
            "epoch_updates": narrowed(self.epoch_updates),
            **{name: getattr(self, name) for name in _IF_ANY if len(getattr(self, name))},
        }

    def _log(self) -> Flat:
        """Mistakes met in order lie close together, so their gaps often take a narrower type."""
        rows, gaps = narrowed(self.rows), np.diff(self.rows)
        gaps[gaps < 0] += self.n_rows
        narrow_gaps = narrowed(gaps)
        if narrow_gaps.itemsize < rows.itemsize:
            return {"first_row": int(rows[0]), "row_gaps": narrow_gaps}
        return {"rows": rows}

    @classmethod
    def from_dict(cls, flat: Flat) -> Self:
        start = to_vector("start", flat)
        vectors: Floats = np.zeros(0)
        if "vectors" in flat:
            vectors = to_vector("vectors", flat).reshape(-1, len(start))
        return cls(
            start=start,
            vectors=vectors,
            **{name: flat[name] for name in _NUMBERS},
            rows=_rows(flat),
            epoch_updates=flat["epoch_updates"].astype(np.int64),
            **{name: flat[name] for name in _IF_ANY if name in flat},
        )


def _rows(flat: Flat) -> Integers:
    if "rows" in flat:
        return np.array(flat["rows"], np.int64)
    rows: Integers = np.append(np.int64(flat["first_row"]), flat["row_gaps"]).cumsum()
    return rows % int(flat["n_rows"])
