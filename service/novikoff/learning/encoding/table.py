"""From a dataset's cells to the features that a classifier sees.

A run fits its encoding once and keeps it, so that new rows are encoded as its own were.
"""

import dataclasses
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from novikoff.learning.arrays import Features, Floats
from novikoff.learning.flat import Flat

MISSING_CATEGORY = "(missing)"
# Numbers that differ by less than this share of their size, 256 roundings, count as the same.
ROUNDING = 2.0**-44
_SMALLEST_RESIDUE, _LARGEST_RESIDUE = 2.0**-64, 2.0**-40


@dataclass(frozen=True)
class Encoding:
    """In cells, NaN is missing, and a category is its place in `categories`, or -1 if unseen."""

    n_columns: int
    names: list[str] | None = None
    categories: dict[int, list[str]] = field(default_factory=dict)
    gaps: list[int] = field(default_factory=list)
    """The columns that had missing cells. Among categories, missing is one more."""
    means: Floats | None = None
    """What stands in for a missing number. None for sparse cells, which have none."""
    centre: Floats | None = None
    scale: Floats | None = None
    detected: dict[str, Any] = field(default_factory=dict)
    """How the first file was read. Later files, which must line up with it, are read alike."""
    levelled: list[int] = field(default_factory=list)
    """The features that were not scaled up, since they vary only by rounding."""
    matches_loosely: bool = False
    """Whether another dataset's categories match as those of rows to predict do."""

    @classmethod
    def fit(
        cls, cells: Features, names: list[str] | None, categories: dict[int, list[str]]
    ) -> Self:
        """Learn the encoding from training rows.

        >>> cells = np.array([[1.0, 0], [np.nan, 1], [3, np.nan]])
        >>> encoding = Encoding.fit(cells, ["size", "colour"], {1: ["blue", "red"]})
        >>> encoding.feature_names()
        ['size', 'colour=blue', 'colour=red', 'colour=(missing)']
        >>> encoding.apply(cells)[1:]
        array([[2., 0., 1., 0.],
               [3., 0., 0., 1.]])
        """
        encoding = cls(cells.shape[1], names, categories)
        if isinstance(cells, np.ndarray):
            means, gaps = _means(cells)
            encoding = replace(encoding, means=means, gaps=gaps)
        return encoding

    def standardizing(self, cells: Features) -> Self:
        """Also bring each feature of these training rows to mean 0 and deviation 1."""
        centre, scale, levelled = _moments(_dense(self.apply(cells)))
        return replace(self, centre=centre, scale=scale, levelled=levelled)

    @property
    def met_rounding_noise(self) -> bool:
        """Say whether a feature varied only by rounding. The runs of 0.1.0 scaled that up."""
        if self.centre is None or self.scale is None:
            return False
        noise = np.maximum(ROUNDING * np.abs(self.centre), _LARGEST_RESIDUE)
        scaled_up = (self.scale != 1) & (self.scale <= noise)
        return bool(self.levelled or scaled_up.any())

    @property
    def sparse(self) -> bool:
        return self.means is None

    @cached_property
    def spans(self) -> dict[int, int]:
        """How many features each category column becomes."""
        return {
            column: len(values) + (column in self.gaps)
            for column, values in sorted(self.categories.items())
        }

    @property
    def width(self) -> int:
        return self.n_columns + sum(self.spans.values()) - len(self.spans)

    def column_name(self, column: int) -> str:
        return self.names[column] if self.names else f"x{column}"

    def feature_names(self) -> list[str]:
        names: list[str] = []
        for column in range(self.n_columns):
            name = self.column_name(column)
            if column in self.categories:
                values = [*self.categories[column], MISSING_CATEGORY][: self.spans[column]]
                names.extend(f"{name}={value}" for value in values)
            else:
                names.append(name)
        return names

    def names_of(self, features: Iterable[int]) -> list[str]:
        name_of = self.feature_names().__getitem__ if self.categories else self.column_name
        return [name_of(feature) for feature in features]

    def feature_named(self, name: str) -> int | None:
        if self.names or self.categories:
            return self._features_by_name.get(name)
        found = re.fullmatch("x(0|[1-9][0-9]{0,11})", name)
        return int(found[1]) if found and int(found[1]) < self.n_columns else None

    @cached_property
    def _features_by_name(self) -> dict[str, int]:
        return {name: feature for feature, name in enumerate(self.feature_names())}

    def changes(self) -> bool:
        """Say whether the training rows' features differ from their cells at all."""
        return bool(self.categories or self.gaps) or self.scale is not None

    def apply(self, cells: Features) -> Features:
        features = cells
        if isinstance(cells, np.ndarray):
            missing = np.isnan(cells)
            if self.means is not None and np.count_nonzero(missing):
                features = np.where(missing, self.means, cells)
            if self.categories:
                features = self._one_hot(cells, _dense(features))
        if self.centre is None or self.scale is None:
            return features
        with np.errstate(over="ignore"):
            return (_dense(features) - self.centre) / self.scale

    def to_dict(self) -> Flat:
        return {one.name: getattr(self, one.name) for one in dataclasses.fields(self)}

    @classmethod
    def from_dict(cls, flat: Flat) -> Self:
        return cls(**flat)

    def _one_hot(self, cells: Floats, filled: Floats) -> Floats:
        features = np.zeros((len(cells), self.width))
        start = 0
        for column in range(self.n_columns):
            span = self.spans.get(column)
            if span is None:
                features[:, start] = filled[:, column]
                start += 1
                continue
            codes = np.nan_to_num(cells[:, column], nan=len(self.categories[column])).astype(int)
            rows = np.flatnonzero((codes >= 0) & (codes < span))
            features[rows, start + codes[rows]] = 1
            start += span
        return features


def _dense(features: Features) -> Floats:
    return features if isinstance(features, np.ndarray) else features.toarray()


def _units(values: Floats) -> Floats:
    """Give a power of two per column, division by which is exact and keeps sums in range."""
    largest = np.fmax(np.fmax.reduce(values), -np.fmin.reduce(values))
    units: Floats = np.ldexp(0.5, np.frexp(np.nan_to_num(largest))[1])
    return units


def _means(cells: Floats) -> tuple[Floats, list[int]]:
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


def _moments(features: Floats) -> tuple[Floats, Floats, list[int]]:
    """Give each feature's mean and population deviation, and list those that are levelled.

    A constant feature is only centred. So is one that is constant up to rounding, though a large
    one is also divided by its size, which keeps its noise small.
    """
    units = _units(features)
    scaled = features / units
    centre, scale = scaled.mean(axis=0) * units, scaled.std(axis=0) * units
    spread, size = np.ptp(scaled, axis=0), np.abs(scaled[0])
    constant = (features == features[0]).all(axis=0)
    close = np.flatnonzero(~constant & (spread <= ROUNDING * size)).tolist()
    levelled = [feature for feature in close if not _are_exact(features[:, feature])]
    tiny = np.flatnonzero(~constant & (units < _LARGEST_RESIDUE)).tolist()
    levelled += [one for one in tiny if one not in levelled and _are_residues(features[:, one])]
    centre, scale = np.where(constant, features[0], centre), np.where(constant, 0.0, scale)
    centre[levelled] = features[0, levelled]
    scale[levelled] = np.maximum(1.0, np.abs(centre[levelled]))
    return centre, np.where(scale == 0, 1.0, scale), levelled


def _are_residues(values: Floats) -> bool:
    """What rounding leaves of a zero, as in 0.1 + 0.2 − 0.3, has fewer bits than a measurement."""
    sizes = np.abs(values[values != 0])
    bits = np.frexp(sizes)[0] * 2**8
    return bool((sizes >= _SMALLEST_RESIDUE).all() and (np.abs(bits - bits.round()) < 1e-9).all())


def _are_exact(values: Floats) -> bool:
    """Whole numbers, such as timestamps, have not been rounded however close they are."""
    return bool(((values == np.floor(values)) & (np.abs(values) < 2**53)).all())
