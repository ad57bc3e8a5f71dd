"""Fit these rows with these parameters from this start."""

from collections.abc import Sequence
from typing import Protocol

from novikoff.learning.arrays import Rows
from novikoff.learning.duality import Duality
from novikoff.learning.loop.checkpoint import Checkpoint, Stop
from novikoff.learning.loop.chunk import Chunk
from novikoff.learning.loop.held_out import HeldOut
from novikoff.learning.loop.training import Training
from novikoff.learning.params import Params
from novikoff.learning.predictor import Predictor
from novikoff.learning.rules.gram import GRAM_BYTES


class Learner(Protocol):
    """One classifier of a fit."""

    rows: Rows
    checkpoint: Checkpoint

    def predictor(self) -> Predictor: ...

    def objective(self) -> Duality | None: ...

    def take_chunks(self) -> list[Chunk]:
        """Hand over the trace of everything since the last call."""

    def take_full_chunks(self) -> list[Chunk]: ...


class Fit(Protocol):
    @property
    def learners(self) -> Sequence[Learner]: ...

    @property
    def stop(self) -> Stop | None: ...

    def advance(self) -> Stop | None:
        """Work a short while. Return why the fit is over, or None if it is not."""


def start_fit(
    rows: list[Rows],
    params: Params,
    checkpoints: list[Checkpoint],
    held_out: list[HeldOut] | None = None,
    at_once: int = 1,
) -> Fit:
    """Each list has an entry for each classifier. `at_once` fits share the machine."""
    own = held_out[0] if held_out else None
    return Training(rows[0], params, checkpoints[0], gram_bytes=GRAM_BYTES // at_once, held_out=own)
