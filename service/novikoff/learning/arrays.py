"""The array types that the mathematics passes around.

A *vector* is a classifier's weights with its bias as one more, last, element.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Features: TypeAlias = Floats | csr_array


class Rows(NamedTuple):
    """Labelled rows as one classifier sees them: x, and y = ±1."""

    features: Floats
    signs: Floats
