"""The means that fill gaps, and the centres and scales that standardize features."""

import math
from collections.abc import Callable

import numpy as np

from novikoff.learning.arrays import Floats

# Numbers that differ by less than this share of their size, 256 roundings, count as the same.
ROUNDING = 2.0**-44
_SMALLEST_RESIDUE, _LARGEST_RESIDUE = 2.0**-64, 2.0**-40
_CELLS_AT_ONCE = 1 << 16


def scales_up_noise(centre: Floats, scale: Floats) -> bool:
    noise = np.maximum(ROUNDING * np.abs(centre), _LARGEST_RESIDUE)
    return bool(((scale != 1) & (scale <= noise)).any())


def _units(values: Floats) -> Floats:
    """Give a power of two per column, division by which is exact and keeps sums in range."""
    largest = np.fmax(np.fmax.reduce(values), -np.fmin.reduce(values))
    units: Floats = np.ldexp(0.5, np.frexp(np.nan_to_num(largest))[1])
    return units


def means_and_gaps(cells: Floats) -> tuple[Floats, list[int]]:
    with np.errstate(over="ignore", invalid="ignore"):
        means = cells.mean(axis=0)
    gaps = []
    for column in np.flatnonzero(~np.isfinite(means)).tolist():
        known = cells[~np.isnan(cells[:, column]), column]
        if len(known) < len(cells):
            gaps.append(column)
        unit = float(_units(known)) if len(known) else 0.0
        means[column] = unit and math.fsum(known / unit) / len(known) * unit
    return means, gaps


def moments(features: Floats) -> tuple[Floats, Floats, list[int]]:
    """Give each feature's mean and population deviation, and list those that are nearly constant.

    A constant feature is only centred. So is one that is constant up to rounding, though a large
    one is also divided by its size, which keeps its noise small.
    """
    lowest, highest = features.min(axis=0), features.max(axis=0)
    units, constant = _units(np.array([lowest, highest])), lowest == highest
    mean = _column_means(features, lambda rows: rows / units)
    variance = _column_means(features, lambda rows: np.square(rows / units - mean))
    centre, scale = mean * units, np.sqrt(variance) * units
    spread, size = highest / units - lowest / units, np.abs(features[0] / units)
    close = np.flatnonzero(~constant & (spread <= ROUNDING * size)).tolist()
    noisy = [feature for feature in close if not _are_exact(features[:, feature])]
    tiny = np.flatnonzero(~constant & (units < _LARGEST_RESIDUE)).tolist()
    noisy += [one for one in tiny if one not in noisy and _are_residues(features[:, one])]
    centre, scale = np.where(constant, features[0], centre), np.where(constant, 0.0, scale)
    centre[noisy] = features[0, noisy]
    scale[noisy] = np.maximum(1.0, np.abs(centre[noisy]))
    return centre, np.where(scale == 0, 1.0, scale), noisy


def _column_means(features: Floats, changed: Callable[[Floats], Floats]) -> Floats:
    """Give `changed(features).mean(axis=0)`, to the bit, with no second matrix in memory."""
    count, width = features.shape
    # Only then does NumPy add row after row, and not in pairs.
    is_in_order = features.flags.c_contiguous and width > 1
    step = max(2, _CELLS_AT_ONCE // width) if is_in_order else count
    total = changed(features[:step]).sum(axis=0)
    for start in range(step, count, step):
        rows = changed(features[start : start + step])
        rows[0] += total
        total = rows.sum(axis=0)
    return np.asarray(total / count)


def _are_residues(values: Floats) -> bool:
    """What rounding leaves of a zero, as in 0.1 + 0.2 − 0.3, has fewer bits than a measurement."""
    sizes = np.abs(values[values != 0])
    bits = np.frexp(sizes)[0] * 2**8
    return bool((sizes >= _SMALLEST_RESIDUE).all() and (np.abs(bits - bits.round()) < 1e-9).all())


def _are_exact(values: Floats) -> bool:
    """Whole numbers, such as timestamps, have not been rounded however close they are."""
    return bool(((values == np.floor(values)) & (np.abs(values) < 2**53)).all())
