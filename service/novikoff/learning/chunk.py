"""A stretch of a trace, as the log from which its steps are replayed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from novikoff.learning.arrays import Floats, Integers


@dataclass(frozen=True)
class Chunk:
    start: Floats
    """The vector before the chunk's first step."""
    steps_before: int
    epochs_before: int
    """How many epochs had closed before the chunk."""
    carried: int
    """How many updates the open epoch had made before the chunk."""
    rows: Integers
    """The row of each step."""
    epoch_updates: Integers
    """The updates of each epoch that closes in the chunk, the carried ones included."""

    @property
    def last_step(self) -> int:
        return self.steps_before + len(self.rows)

    @property
    def closed_epochs(self) -> int:
        return self.epochs_before + len(self.epoch_updates)

    @cached_property
    def closing_steps(self) -> Integers:
        """The step on which each of the chunk's epochs closed."""
        return self.steps_before - self.carried + np.cumsum(self.epoch_updates)

    def epochs_of(self, steps: Integers) -> Integers:
        return self.epochs_before + 1 + np.searchsorted(self.closing_steps, steps)

    def rows_of(self, steps: Integers) -> Integers:
        return self.rows[steps - self.steps_before - 1]
