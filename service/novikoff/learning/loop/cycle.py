"""Notice that an epoch closes on the same (w, b), or the same scores, as an earlier one.

The window is a ring of 128-bit fingerprints, one per epoch, so its size does not grow with the
width of the data. Checkpoints hold it, which makes the fingerprint part of the storage format.

Only the cyclic order is watched, and the start counts as epoch 0. The dual form compares its
scores, since α only grows. A cycle that is longer than the window goes on to a cap.
"""

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Floats
from novikoff.learning.compiled import inner
from novikoff.learning.fast.lanes import folded_product
from novikoff.learning.loop.splitmix import scramble
from novikoff.learning.matrix import Columns

WINDOW_EPOCHS = 1000
_NAN = np.uint64(0x7FF8 << 48)

Window = NDArray[np.uint64]


def new_window() -> Window:
    return np.zeros((2, WINDOW_EPOCHS), np.uint64)


@inner
def fingerprint(values: Floats, places: Columns) -> tuple[np.uint64, np.uint64]:
    """Take in two values with each product, as wyhash does, in two chains of their own keys."""
    patterns, last = values.view(np.uint64), len(places) - 1
    # A value equal to a key would wipe out its chain, so the keys are NaNs.
    first_key, second_key = scramble(np.uint64(1)) | _NAN, scramble(np.uint64(2)) | _NAN
    first, second = scramble(np.uint64(3)), scramble(np.uint64(4))
    for at in range(0, len(places), 2):
        one, other = patterns[places[at]], patterns[places[min(at + 1, last)]]
        first = folded_product(one ^ first_key, other ^ first)
        second = folded_product(other ^ second_key, one ^ second)
    return first, second


@inner
def remember(window: Window, epoch: int, values: Floats, places: Columns) -> int:
    """Record how `epoch` closed. Return how many epochs ago that state last stood, or 0."""
    first, second = fingerprint(values, places)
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
