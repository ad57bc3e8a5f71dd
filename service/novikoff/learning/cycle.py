"""Notice that an epoch closes on the same (w, b) as an earlier one.

The window is a ring of 128-bit fingerprints, one per epoch, so its size does not grow with the
width of the data. Checkpoints hold it, which makes the fingerprint part of the storage format.
"""

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Floats
from novikoff.learning.compiled import compiled

WINDOW_EPOCHS = 1000

Window = NDArray[np.uint64]


def new_window(start: Floats) -> Window:
    window = np.zeros((2, WINDOW_EPOCHS), np.uint64)
    remember(window, 0, start)
    return window


@compiled
def _scramble(bits: np.uint64) -> np.uint64:
    """Apply the output function of SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@compiled
def remember(window: Window, epoch: int, vector: Floats) -> int:
    """Record how `epoch` closed. Return how many epochs ago that state last stood, or 0."""
    first, second = np.uint64(1), np.uint64(2)
    for bits in vector.view(np.uint64):
        first = _scramble(first ^ bits)
        second = _scramble(second + bits + np.uint64(0x9E3779B97F4A7C15))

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
