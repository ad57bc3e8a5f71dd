"""All that a classifier needs to go on as if never interrupted.

A checkpoint can gain fields: a number in `Position`, or a vector in `Checkpoint`. Give a new one a
default, which older checkpoints then read as.
"""

from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.flat import Flat, from_vector, to_vector
from novikoff.learning.loop import cycle
from novikoff.learning.params import Params, PredictorKind
from novikoff.learning.rules import rule_of


class Stop(StrEnum):
    CONVERGED = "converged"
    TOLERANCE = "tolerance"
    PATIENCE = "patience"
    CYCLE = "cycle"
    STALLED = "stalled"
    MAX_EPOCHS = "max_epochs"
    MAX_SECONDS = "max_seconds"
    MAX_TRACE_BYTES = "max_trace_bytes"
    DIVERGED = "diverged"
    CANCELLED = "cancelled"

    @property
    def converged(self) -> bool:
        return self in (Stop.CONVERGED, Stop.TOLERANCE)


# Checkpoints hold these numbers.
OPEN, CONVERGED, TOLERANCE, CYCLE, DIVERGED, PATIENCE, STALLED = range(7)
_ENDINGS = {
    CONVERGED: Stop.CONVERGED,
    TOLERANCE: Stop.TOLERANCE,
    CYCLE: Stop.CYCLE,
    DIVERGED: Stop.DIVERGED,
    PATIENCE: Stop.PATIENCE,
    STALLED: Stop.STALLED,
}


class Position(NamedTuple):
    updates: int = 0
    closed_epochs: int = 0
    visits: int = 0
    """Visits so far in the open epoch."""
    epoch_updates: int = 0
    """Updates so far in the open epoch."""
    period: int = 0
    """The length in epochs of the cycle, once one is found."""
    ending: int = OPEN
    pocket_step: int = -1
    """The step whose vector is in the pocket, or -1."""
    pocket_errors: int = 0
    squared_error: float = 0.0
    """The rule's objective, if it has one, when the last epoch closed."""
    best_epoch: int = 0
    """With patience, the epoch that did best on the held-out rows."""
    best_errors: float = 0.0

    @property
    def epochs(self) -> int:
        """Count the open epoch too once it has a step, so that every step is in some epoch."""
        return self.closed_epochs + (self.epoch_updates > 0)

    def stop(self, max_epochs: int) -> Stop | None:
        """Say why there is nothing left to do under this cap, or None if there is."""
        capped = Stop.MAX_EPOCHS if self.closed_epochs >= max_epochs else None
        return _ENDINGS.get(self.ending, capped)


@dataclass
class Checkpoint:
    vector: Floats
    window: cycle.Window
    position: Position
    pocket: Floats = field(default_factory=lambda: np.zeros(0))
    """The vector with the fewest errors so far. Empty unless the predictor needs it."""
    lag: Floats = field(default_factory=lambda: np.zeros(0))
    """Each step times the visits before it, summed. Empty unless the predictor is averaged."""
    alphas: Floats = field(default_factory=lambda: np.zeros(0))
    """Empty unless the rule keeps an α for each row beside the weights."""
    best: Floats = field(default_factory=lambda: np.zeros(0))
    """The predicting vector of `best_epoch`."""
    objective: Floats = field(default_factory=lambda: np.zeros(0))
    """A solver's primal and dual, once it has made an iteration."""
    memory: Floats = field(default_factory=lambda: np.zeros(0))
    """What else a solver needs to go on. The first of its classifiers has it."""

    @classmethod
    def start(
        cls, rows: Rows, params: Params, weights: Floats | None = None, bias: float = 0.0
    ) -> Self:
        rule = rule_of(params)
        length = rule.vector_length(rows)
        vector = np.zeros(length)
        # Adding to zero turns -0.0 into 0.0, which a dense step would do and a sparse one not.
        vector[-1] += bias
        if weights is not None:
            if rule.is_dual or len(weights) != length - 1:
                raise ValueError("A start takes one weight per feature, and none in the dual form.")
            vector[:-1] += weights
        pocketed = params.predictor in (PredictorKind.POCKET, PredictorKind.BEST_EPOCH)
        pocket = vector.copy() if pocketed else np.zeros(0)
        lag = np.zeros(length if params.predictor == PredictorKind.AVERAGED else 0)
        alphas = np.zeros(len(rows.signs) if rule.duality else 0)
        return cls(vector, cycle.new_window(), Position(), pocket, lag, alphas)

    def predicting_vector(self, n_rows: int) -> Floats:
        """Give the pocket, the average or the last vector, whichever this checkpoint keeps."""
        position = self.position
        if position.pocket_step >= 0:
            return self.pocket.copy()
        visits = float(position.closed_epochs * n_rows + position.visits)
        if not (len(self.lag) and visits):
            return self.vector.copy()
        # The first form rounds only once on whole numbers; the second does not overflow.
        with np.errstate(over="ignore"):
            mean = (visits * self.vector - self.lag) / visits
            return np.where(np.isfinite(mean), mean, self.vector - self.lag / visits)

    def to_dict(self) -> Flat:
        vectors = (from_vector(name, getattr(self, name)) for name in self._vector_names())
        return {
            **{key: value for vector in vectors for key, value in vector.items()},
            "window": self.window[:, : self.position.closed_epochs + 1].copy(),
            **self.position._asdict(),
        }

    @classmethod
    def from_dict(cls, flat: Flat) -> Self:
        window = cycle.new_window()
        window[:, : flat["window"].shape[1]] = flat["window"]
        position = Position(**{name: flat[name] for name in Position._fields if name in flat})
        vectors = {name: to_vector(name, flat) for name in cls._vector_names() if name in flat}
        return cls(window=window, position=position, **vectors)

    @classmethod
    def _vector_names(cls) -> list[str]:
        return [one.name for one in fields(cls) if one.name not in ("window", "position")]
