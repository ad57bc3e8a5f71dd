"""Sum up how a classifier that did not converge moved in its last epochs."""

from collections.abc import Iterable, Iterator
from typing import Annotated, NotRequired, TypedDict

import numpy as np

from novikoff.learning.arrays import Floats, Integers, RowSource, fetch
from novikoff.learning.loop.checkpoint import Position
from novikoff.learning.loop.chunk import Chunk
from novikoff.learning.loss import figure
from novikoff.learning.params import Params
from novikoff.learning.rules import rule_of
from novikoff.learning.rules.rule import Pace
from novikoff.learning.trace.replay import replay

WINDOW_EPOCHS = 100
ROWS_REPORTED = 20


class Cycle(TypedDict):
    period_epochs: int
    period_updates: int


class UpdatesPerEpoch(TypedDict):
    min: int
    mean: float
    max: int


class WeightNormRange(TypedDict):
    min: float | None
    max: float | None


class CorrectedRow(TypedDict):
    row: int
    id: NotRequired[Annotated[str | None, "If the dataset has ids."]]
    updates: Annotated[int, "The steps that learned from it while y·score ≤ 0."]


class Oscillation(TypedDict):
    cycle: Annotated[Cycle | None, "If there is one, the window is one round of it."]
    window_epochs: Annotated[int, "How many of the last epochs this describes."]
    updates_per_epoch: UpdatesPerEpoch
    weight_norm: Annotated[WeightNormRange, "‖w‖ without the bias, at the ends of epochs."]
    rows: Annotated[list[CorrectedRow], "The most corrected first."]


def window_epochs(epochs: int, period: int) -> int:
    """Look at exactly one turn of a cycle, or else at the last epochs."""
    return period or min(epochs, WINDOW_EPOCHS)


def first_epoch(position: Position) -> int:
    """Give the epoch with which the window opens."""
    return position.closed_epochs - window_epochs(position.closed_epochs, position.period) + 1


def describe(
    position: Position, chunks: Iterable[Chunk], params: Params, source: RowSource
) -> Oscillation:
    """Report on the last closed epochs, or on the first epoch if it is still open.

    `chunks` come in order and include all whose `closed_epochs` is `first_epoch` − 1 or more.
    """
    first, last = first_epoch(position), max(1, position.closed_epochs)
    updates: list[int] = []
    norms: list[float] = []
    corrections = np.zeros(0, np.int64)
    for chunk in chunks:
        skipped = max(0, first - 1 - chunk.epochs_before)
        updates += chunk.epoch_updates[skipped:].tolist()
        closings = chunk.closing_steps[skipped:]
        if not position.closed_epochs and chunk.last_step == position.updates:
            updates, closings = [position.updates], np.array([position.updates])
        for piece in replay(chunk, closings, params, source):
            norms += piece.snapshots.weight_norms().tolist()
        steps = np.arange(chunk.steps_before, chunk.last_step) + 1
        epochs = chunk.epochs_of(steps)
        if not len(corrections):
            corrections = np.zeros(chunk.n_rows, np.int64)
        for rows in corrected_rows(
            chunk, steps[(first <= epochs) & (epochs <= last)], params, source
        ):
            np.add.at(corrections, rows, 1)
    return report(np.array(updates, np.int64), np.array(norms), corrections, position.period > 0)


def corrected_rows(
    chunk: Chunk, steps: Integers, params: Params, source: RowSource
) -> Iterator[Integers]:
    """Yield the rows that had y·score ≤ 0 when these steps learned from them."""
    rule = rule_of(params)
    if rule.pace == Pace.SOME_ROWS and rule.corrects_only_mistakes:
        yield chunk.rows[steps - chunk.steps_before - 1]
    elif rule.pace != Pace.ONCE_AN_EPOCH:
        no_columns = np.zeros(0, np.int64)
        for piece in replay(chunk, steps, params, source, no_columns):
            rows, places = source(piece.rows)
            yield piece.rows[rows.signs[places] * piece.scores <= 0]
    elif len(steps):
        rows = fetch(source, np.arange(chunk.n_rows))
        for piece in replay(chunk, steps - 1, params, lambda numbers: (rows, numbers)):
            for index in range(len(piece.steps)):
                scores = piece.snapshots.predictor(index).scores(rows.features)
                yield np.flatnonzero(rows.signs * scores <= 0)


def report(
    epoch_updates: Integers, norms: Floats, corrections: Integers, is_cycle: bool
) -> Oscillation:
    """Describe a window, given each epoch's updates and closing ‖w‖, and each row's corrections."""
    worst = np.argsort(-corrections, kind="stable")[:ROWS_REPORTED]
    window = len(epoch_updates)
    if not window:  # Stopped before its first step.
        epoch_updates, norms = np.zeros(1, np.int64), np.zeros(1)
    turn = Cycle(period_epochs=window, period_updates=int(epoch_updates.sum()))
    return {
        "cycle": turn if is_cycle else None,
        "window_epochs": window,
        "updates_per_epoch": {
            "min": int(epoch_updates.min()),
            "mean": float(epoch_updates.mean()),
            "max": int(epoch_updates.max()),
        },
        "weight_norm": {"min": figure(norms.min()), "max": figure(norms.max())},
        "rows": [
            {"row": int(row), "updates": int(corrections[row])} for row in worst if corrections[row]
        ],
    }
