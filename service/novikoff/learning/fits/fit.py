"""Fit these rows with these parameters from this start."""

from collections.abc import Sequence
from typing import Protocol

from novikoff.learning.arrays import Rows
from novikoff.learning.duality import Duality
from novikoff.learning.fits.solving import SolvedClassifier, Solving
from novikoff.learning.loop.checkpoint import Checkpoint, Stop
from novikoff.learning.loop.chunk import Chunk
from novikoff.learning.loop.held_out import HeldOut
from novikoff.learning.loop.training import Training
from novikoff.learning.params import Params
from novikoff.learning.predictor import Predictor
from novikoff.learning.rules import rule_of
from novikoff.learning.rules.gram import GRAM_BYTES
from novikoff.learning.solvers.streaming import Stream
from novikoff.settings import usable_cores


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


def fitted_together(params: Params, count: int) -> list[list[int]]:
    """Put the numbers of so many classifiers in the groups that each make one fit."""
    numbers = list(range(count))
    return [numbers] if rule_of(params).gives_probabilities else [[one] for one in numbers]


def start_fit(
    rows: list[Rows],
    params: Params,
    checkpoints: list[Checkpoint],
    held_out: list[HeldOut] | None = None,
    at_once: int = 1,
    stream: Stream | None = None,
) -> Fit:
    """Each list has an entry for each classifier. `at_once` fits share the machine.

    With a `stream`, a solver fits all its rows, of which `rows` are a sample.
    """
    unseen: Sequence[HeldOut | None] = held_out or [None for _ in rows]
    if rule_of(params).is_solved:
        each = zip(rows, checkpoints, unseen, strict=True)
        learners = [SolvedClassifier(*one) for one in each]
        return Solving(learners, params, max(1, usable_cores() // at_once), stream)
    gram_bytes = GRAM_BYTES // at_once
    return Training(rows[0], params, checkpoints[0], gram_bytes=gram_bytes, held_out=unseen[0])
