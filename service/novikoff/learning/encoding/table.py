"""From a dataset's cells to the features that a classifier sees.

A run fits its encoding once and keeps it, so that new rows are encoded as its own were.
"""

import dataclasses
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from novikoff.learning.arrays import Features, Floats
from novikoff.learning.cells import Cells, parts_of
from novikoff.learning.encoding import scaling
from novikoff.learning.encoding.words import Vocabulary
from novikoff.learning.flat import Flat
from novikoff.learning.landmarks import Landmarks

MISSING_CATEGORY = "(missing)"
# What a row of sparse features, and a term of a vocabulary, are reckoned to take in memory.
_SPARSE_ROW_CELLS, _TERM_BYTES = 64, 150


@dataclass(frozen=True)
class Encoding:
    """The *table features* stand for numbers and categories, and may be standardized.

    After them come the terms of each text column. Landmarks then take the place of all of these.
    """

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
    vocabularies: dict[int, Vocabulary] = field(default_factory=dict)
    """That of each text column, in the order of the columns."""
    landmarks: Landmarks | None = None

    @classmethod
    def fit(cls, cells: Cells, names: list[str] | None, categories: dict[int, list[str]]) -> Self:
        """Learn the encoding from training rows.

        >>> cells = np.array([[1.0, 0], [np.nan, 1], [3, np.nan]])
        >>> encoding = Encoding.fit(cells, ["size", "colour"], {1: ["blue", "red"]})
        >>> encoding.feature_names()
        ['size', 'colour=blue', 'colour=red', 'colour=(missing)']
        >>> encoding.apply(cells)[1:]
        array([[2., 0., 1., 0.],
               [3., 0., 0., 1.]])
        """
        numbers, texts = parts_of(cells)
        vocabularies = {column: Vocabulary.fit(texts[column]) for column in sorted(texts)}
        encoding = cls(cells.shape[1], names, categories, vocabularies=vocabularies)
        if isinstance(numbers, np.ndarray):
            means, gaps = scaling.means_and_gaps(numbers)
            encoding = replace(encoding, means=means, gaps=gaps)
        return encoding

    def standardizing(self, cells: Cells) -> Self:
        """Also bring each table feature of these training rows to mean 0 and deviation 1."""
        centre, scale, levelled = scaling.moments(_dense(self._table(parts_of(cells)[0])))
        return replace(self, centre=centre, scale=scale, levelled=levelled)

    @property
    def met_rounding_noise(self) -> bool:
        """Say whether a feature varied only by rounding. The runs of 0.1.0 scaled that up."""
        if self.centre is None or self.scale is None:
            return False
        return bool(self.levelled) or scaling.scales_up_noise(self.centre, self.scale)

    @property
    def sparse(self) -> bool:
        """Whether the cells are."""
        return self.means is None

    @cached_property
    def spans(self) -> dict[int, int]:
        """How many features each category column becomes."""
        return {
            column: len(values) + (column in self.gaps)
            for column, values in sorted(self.categories.items())
        }

    @property
    def table_width(self) -> int:
        return self.n_columns + sum(self.spans.values()) - len(self.spans) - len(self.vocabularies)

    @property
    def n_terms(self) -> int:
        return sum(len(one.terms) for one in self.vocabularies.values())

    @property
    def width(self) -> int:
        return self.landmarks.count if self.landmarks else self.table_width + self.n_terms

    @property
    def row_cells(self) -> int:
        """Estimate the values that encoding one row puts in memory."""
        table = _SPARSE_ROW_CELLS if self.sparse and self.scale is None else self.table_width
        words = _SPARSE_ROW_CELLS * len(self.vocabularies)
        return table + words + (self.landmarks.count if self.landmarks else 0)

    @property
    def row_cost(self) -> int:
        """Estimate the multiplications, beyond one for each of those values."""
        words = 1000 * _SPARSE_ROW_CELLS * len(self.vocabularies)
        return words + (self.landmarks.count * self.row_cells if self.landmarks else 0)

    @property
    def nbytes(self) -> int:
        numbers = 3 * self.table_width * (self.scale is not None or not self.sparse)
        if self.landmarks:
            numbers += self.landmarks.factor.size + self.landmarks.rows.size
        return int(8 * numbers + _TERM_BYTES * self.n_terms)

    def scaling_of(self, feature: int) -> tuple[float, float]:
        """Give the centre and the scale by which a feature was standardized."""
        if self.centre is None or self.scale is None or self.landmarks:
            return 0.0, 1.0
        is_term = feature >= len(self.scale)
        return (0.0, 1.0) if is_term else (float(self.centre[feature]), float(self.scale[feature]))

    def column_name(self, column: int) -> str:
        return self.names[column] if self.names else f"x{column}"

    def feature_names(self) -> list[str]:
        return self._feature_names

    @cached_property
    def _feature_names(self) -> list[str]:
        if self.landmarks:
            return [f"landmark{number}" for number in range(self.landmarks.count)]
        names: list[str] = []
        for column in range(self.n_columns):
            name = self.column_name(column)
            if column in self.categories:
                values = [*self.categories[column], MISSING_CATEGORY][: self.spans[column]]
                names.extend(f"{name}={value}" for value in values)
            elif column not in self.vocabularies:
                names.append(name)
        for column, vocabulary in self.vocabularies.items():
            names.extend(f"{self.column_name(column)}:{term}" for term in vocabulary.terms)
        return names

    @property
    def makes_features(self) -> bool:
        """Whether the features are other things than the columns."""
        return bool(self.categories or self.vocabularies or self.landmarks)

    def names_of(self, features: Iterable[int]) -> list[str]:
        name_of = self.feature_names().__getitem__ if self.makes_features else self.column_name
        return [name_of(feature) for feature in features]

    def feature_named(self, name: str) -> int | None:
        if self.names or self.makes_features:
            return self._features_by_name.get(name)
        found = re.fullmatch("x(0|[1-9][0-9]{0,11})", name)
        return int(found[1]) if found and int(found[1]) < self.n_columns else None

    @cached_property
    def _features_by_name(self) -> dict[str, int]:
        return {name: feature for feature, name in enumerate(self.feature_names())}

    def changes(self) -> bool:
        """Say whether the training rows' features differ from their cells at all."""
        return self.makes_features or bool(self.gaps) or self.scale is not None

    def apply(self, cells: Cells) -> Features:
        numbers, texts = parts_of(cells)
        features = self._table(numbers)
        if self.vocabularies:
            terms = [one.apply(texts[column]) for column, one in self.vocabularies.items()]
            features = sparse.hstack([sparse.csr_array(features), *terms], "csr")
        return self.landmarks.apply(features) if self.landmarks else features

    def _table(self, cells: Features) -> Features:
        features = cells
        if isinstance(cells, np.ndarray):
            missing = np.isnan(cells)
            if self.means is not None and np.count_nonzero(missing):
                features = np.where(missing, self.means, cells)
            if self.categories or self.vocabularies:
                features = self._one_hot(cells, _dense(features))
        if self.centre is None or self.scale is None:
            return features
        with np.errstate(over="ignore"):
            return (_dense(features) - self.centre) / self.scale

    def to_dict(self) -> Flat:
        """Bounds are looked up by this form, so it has its newer parts only where they are used."""
        flat = {one.name: getattr(self, one.name) for one in dataclasses.fields(self)}
        if flat.pop("vocabularies"):
            flat["vocabularies"] = [(at, v.terms, v.idf) for at, v in self.vocabularies.items()]
        if landmarks := flat.pop("landmarks"):
            flat["landmarks"] = landmarks.to_dict()
        return flat

    @classmethod
    def from_dict(cls, flat: Flat) -> Self:
        parts: Flat = {
            "vocabularies": {at: Vocabulary(*one) for at, *one in flat.get("vocabularies", ())},
            "landmarks": Landmarks.from_dict(flat["landmarks"]) if "landmarks" in flat else None,
        }
        return cls(**flat | parts)

    def _one_hot(self, cells: Floats, filled: Floats) -> Floats:
        features = np.zeros((len(cells), self.table_width))
        start = 0
        for column in range(self.n_columns):
            if column in self.vocabularies:
                continue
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
