"""The one source of randomness: SplitMix64 (Steele, Lea and Flood, 2014), used by counter.

The traces of rules that step on every row are replayed from it, so it is part of the stored format.

With S(state, i) = scramble(state + (i + 1)·GOLDEN) modulo 2⁶⁴, and epochs counted from 1,

    random(draw) = S(S(S(seed, 0), epoch), draw)
"""

import numpy as np

from novikoff.learning.compiled import inner

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inner
def scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inner
def _output(state: np.uint64, index: int) -> np.uint64:
    return scramble(state + np.uint64(index + 1) * GOLDEN)


@inner
def below(limit: int, seed: int, epoch: int, draw: int) -> int:
    """Give a number from 0 to limit − 1 that depends on (seed, epoch, draw) alone."""
    bits = _output(_output(scramble(np.uint64(seed) + GOLDEN), epoch), draw)
    return np.int64(bits % np.uint64(limit))  # type: ignore[return-value]
