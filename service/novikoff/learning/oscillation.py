"""Sum up how a classifier that did not converge moved in its last epochs."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from novikoff.learning.arrays import Floats, Integers

WINDOW_EPOCHS = 100
ROWS_REPORTED = 20


def window_epochs(epochs: int, period: int) -> int:
    """Look at exactly one turn of a cycle, or else at the last epochs."""
    return period or min(epochs, WINDOW_EPOCHS)


def report(
    epoch_updates: Integers, norms: Floats, logs: Iterable[Integers], n_rows: int, is_cycle: bool
) -> dict[str, Any]:
    """Describe a window, given each epoch's updates and closing ‖w‖, and the rows of its steps."""
    corrections = np.zeros(n_rows, np.int64)
    for log in logs:
        np.add.at(corrections, log, 1)
    worst = np.argsort(-corrections, kind="stable")[:ROWS_REPORTED]
    window = len(epoch_updates)
    if not window:  # Stopped before its first step.
        epoch_updates, norms = np.zeros(1, np.int64), np.zeros(1)
    turn = {"period_epochs": window, "period_updates": int(epoch_updates.sum())}
    return {
        "cycle": turn if is_cycle else None,
        "window_epochs": window,
        "updates_per_epoch": {
            "min": int(epoch_updates.min()),
            "mean": float(epoch_updates.mean()),
            "max": int(epoch_updates.max()),
        },
        "weight_norm": {"min": _figure(norms.min()), "max": _figure(norms.max())},
        "rows": [
            {"row": int(row), "updates": int(corrections[row])} for row in worst if corrections[row]
        ],
    }


def _figure(norm: float) -> float | None:
    # Finite weights can still have a norm that overflows, and JSON has no infinity.
    return float(norm) if math.isfinite(norm) else None
