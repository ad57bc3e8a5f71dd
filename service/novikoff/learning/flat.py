"""Arrays as entries of a flat dict, in the form that takes the least room."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from novikoff.learning.arrays import Features, Floats

Flat = dict[str, Any]


def narrowed(counts: NDArray[np.integer]) -> NDArray[np.integer]:
    """Put non-negative integers in the smallest type that holds them."""
    return counts.astype(np.min_scalar_type(counts.max(initial=0)))


def from_vector(name: str, vector: Floats) -> Flat:
    """Leave out the zeros of a vector that is mostly zeros.

    >>> from_vector("w", np.array([0.0, 0, 7, 0]))
    {'w': array([7.]), 'w_places': array([2], dtype=uint8), 'w_length': 4}
    """
    if 2 * np.count_nonzero(vector) >= len(vector):
        return {name: vector.copy()}
    places = np.flatnonzero(vector)
    return {name: vector[places], f"{name}_places": narrowed(places), f"{name}_length": len(vector)}


def to_vector(name: str, flat: Flat) -> Floats:
    if f"{name}_places" not in flat:
        return np.array(flat[name], np.float64)
    vector = np.zeros(flat[f"{name}_length"])
    vector[flat[f"{name}_places"]] = flat[name]
    return vector


def from_features(name: str, features: Features) -> Flat:
    if isinstance(features, np.ndarray):
        return {name: features}
    return {
        name: features.data,
        f"{name}_columns": narrowed(features.indices),
        f"{name}_starts": narrowed(features.indptr),
        f"{name}_width": int(features.shape[1]),
    }


def to_features(name: str, flat: Flat) -> Features:
    if f"{name}_columns" not in flat:
        return np.asarray(flat[name], np.float64)
    columns, starts = (flat[f"{name}_{part}"].astype(np.int32) for part in ("columns", "starts"))
    return csr_array((flat[name], columns, starts), shape=(len(starts) - 1, flat[f"{name}_width"]))
