"""Score the held-out rows whenever an epoch closes, and stop once patience has run out."""

from typing import NamedTuple

import numpy as np

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.loop.checkpoint import OPEN, PATIENCE, Checkpoint


class HeldOut(NamedTuple):
    rows: Rows
    weights: Floats | None = None
    """The rows' own, without the class weights that their multipliers include."""


def review_epoch(
    checkpoint: Checkpoint, vector: Floats, scores: Floats, held_out: HeldOut, patience: int | None
) -> float:
    """Give the accuracy of `vector`, which has these scores, and keep it if it is the best.

    To be the best, errors count by their class weights, or a rare label would not count at all.
    """
    wrong = (scores > 0) != (held_out.rows.signs > 0)
    count = int(np.count_nonzero(wrong))
    if patience is not None:
        position, weights = checkpoint.position, held_out.rows.multipliers
        errors = float(count if weights is None else weights[wrong].sum())
        if not position.best_epoch or errors < position.best_errors:
            checkpoint.best = vector
            position = position._replace(best_epoch=position.closed_epochs, best_errors=errors)
        if position.ending == OPEN and position.closed_epochs - position.best_epoch >= patience:
            position = position._replace(ending=PATIENCE)
        checkpoint.position = position
    return float(np.average(~wrong, weights=held_out.weights))
