"""Numbers that come out the same on any machine, and with any version of NumPy."""

import numpy as np

from novikoff.learning.arrays import Floats


def uniform_draws(bits: np.random.PCG64, count: int) -> Floats:
    """Draw from 0 up to 1. NumPy keeps a seed's raw bits, but not what a `Generator` gives."""
    return (bits.random_raw(count) >> 11) / 2.0**53


def two_digits(number: float) -> float:
    """Round so far that hardly any machine's own rounding changes the result.

    >>> two_digits(0.03456), two_digits(3456)
    (0.035, 3500.0)
    """
    return float(f"{number:.2g}")
