"""Notice that an epoch closes on the same (w, b), or the same scores, as an earlier one.

The window is a ring of 128-bit fingerprints, one per epoch, so its size does not grow with the
width of the data. Checkpoints hold it, which makes the fingerprint part of the storage format.
"""

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Floats
from novikoff.learning.compiled import inner
from novikoff.learning.matrix import Columns
from novikoff.learning.splitmix import GOLDEN, scramble

WINDOW_EPOCHS = 1000

Window = NDArray[np.uint64]


def new_window() -> Window:
    return np.zeros((2, WINDOW_EPOCHS), np.uint64)


@inner
def remember(window: Window, epoch: int, values: Floats, places: Columns) -> int:
    """Record how `epoch` closed. Return how many epochs ago that state last stood, or 0."""
    first, second = np.uint64(1), np.uint64(2)
    patterns = values.view(np.uint64)
    for place in places:
        first = scramble(first ^ patterns[place])
        second = scramble(second + patterns[place] + GOLDEN)

    size = window.shape[1]
    filled = min(epoch, size)
    # Counting vectorises and nearly always gives 0; only then is the place looked for.
    matches = 0
    for slot in range(filled):
        matches += window[0, slot] == first
    period = 0
    if matches:
        for slot in range(filled):
            if window[0, slot] == first and window[1, slot] == second:
                period = (epoch - slot - 1) % size + 1

    window[0, epoch % size] = first
    window[1, epoch % size] = second
    return period
