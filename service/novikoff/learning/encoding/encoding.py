"""An encoding: the columns that it takes in, and the list of terms that make features of them.

A run fits its encoding once and keeps it, so that new rows are encoded as its own were.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from novikoff.learning.arrays import Features, Integers
from novikoff.learning.cells import Cells, parts_of
from novikoff.learning.encoding import scaling
from novikoff.learning.encoding.categories import Categories
from novikoff.learning.encoding.date import Date
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.encoding.landmarks import OnLandmarks
from novikoff.learning.encoding.line import Line
from novikoff.learning.encoding.shaped import Shaped
from novikoff.learning.encoding.standardized import Standardized
from novikoff.learning.encoding.term import ColumnTerm, Joined, Term
from novikoff.learning.encoding.text import TextTerm
from novikoff.learning.flat import Flat
from novikoff.learning.params import Params
from novikoff.learning.tables.tables import TableRows

KINDS: tuple[type[ColumnTerm], ...] = (Line, Categories, Date, TextTerm)
"""The kinds of term that read cells. `Standardized`, `OnLandmarks` and `Shaped` wrap these."""


@dataclass(frozen=True)
class Encoding(Inputs):
    terms: list[Term] = field(default_factory=list)

    @classmethod
    def fit(
        cls,
        cells: Cells,
        names: list[str] | None,
        categories: dict[int, list[str]],
        date_columns: Sequence[int] = (),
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
        numbers, texts = parts_of(cells)
        inputs = cls(
            cells.shape[1], names, categories, sorted(texts), date_columns=list(date_columns)
        )
        if isinstance(numbers, np.ndarray):
            means, gaps = scaling.means_and_gaps(numbers)
            inputs = replace(inputs, means=means, gaps=gaps)
        terms = [term for kind in KINDS for term in kind.fit(inputs, cells)]
        return replace(inputs, terms=_in_order(terms))

    def standardizing(self, cells: Cells, numbers_only: bool = False) -> Self:
        """Also standardize the table's features, by these training rows."""
        if not self.table.width:
            return self
        return self._with_table(Standardized.fit(self.table, cells, numbers_only))

    def on_landmarks(self, cells: Cells, params: Params, most_cells: int) -> Self:
        return replace(self, terms=[OnLandmarks.fit(self.joined, cells, params, most_cells)])

    @cached_property
    def joined(self) -> Joined:
        return Joined(self.terms)

    @property
    def table(self) -> Joined:
        """The terms of numbers and categories, as long as nothing wraps them."""
        return Joined([t for t in self.terms if isinstance(t, ColumnTerm) and t.is_in_table])

    def _with_table(self, term: Term) -> Self:
        return replace(self, terms=[term, *self.terms[len(self.table.terms) :]])

    @property
    def standardized(self) -> Standardized | None:
        return self.terms[0] if isinstance(self.terms[0], Standardized) else None

    @property
    def landmarks(self) -> OnLandmarks | None:
        return self.terms[0] if isinstance(self.terms[0], OnLandmarks) else None

    @cached_property
    def shaped(self) -> Shaped | None:
        return self.terms[0] if isinstance(self.terms[0], Shaped) else None

    @property
    def width(self) -> int:
        return self.joined.width

    @property
    def nbytes(self) -> int:
        return self.joined.nbytes

    def scaling_of(self, feature: int) -> tuple[float, float]:
        """Give the centre and the scale by which a feature was standardized."""
        if (term := self.standardized) and feature < term.width:
            return float(term.centre[feature]), float(term.scale[feature])
        return 0.0, 1.0

    def feature_names(self) -> list[str]:
        return self._feature_names

    @cached_property
    def _feature_names(self) -> list[str]:
        return self.joined.names(self)

    @cached_property
    def makes_features(self) -> bool:
        """Whether the features are other things than the columns."""
        terms = self.terms
        if self.standardized:
            terms = self.standardized.inner.terms + terms[1:]
        return not all(isinstance(term, Line) for term in terms)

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
        return bool(self.makes_features or self.gaps or self.standardized)

    def apply(self, cells: Cells, as_sparse: bool | None = None) -> Features:
        """Unless it is told, it keeps categories sparse where that saves real room."""
        if as_sparse is None:
            as_sparse = self.joined.suits_sparse(cells.shape[0])
        return self.joined.apply(cells, as_sparse)

    def for_scoring(self, cells: Cells, places: Integers | None = None) -> Features | TableRows:
        """Like `apply`, but the features of curves stay in their tables."""
        if self.shaped:
            return self.shaped.rows(cells, places)
        return self.apply(cells if places is None else cells[places])

    def with_inputs(self, **changes: object) -> Self:
        """Like `replace`, for the inputs that terms follow from."""
        return self.from_dict(self.to_dict() | changes)

    def to_dict(self) -> Flat:
        """Bounds are looked up by this form, so it has its newer parts only where they are used."""
        stored: Flat = {
            "n_columns": self.n_columns,
            "names": self.names,
            "categories": self.categories,
            "gaps": self.gaps,
            "means": self.means,
            "centre": None,
            "scale": None,
            "detected": self.detected,
            "levelled": [],
            "matches_loosely": self.matches_loosely,
        }
        if self.date_columns:
            stored["date_columns"] = self.date_columns
        self.joined.store(stored)
        return stored

    @classmethod
    def from_dict(cls, stored: Flat) -> Self:
        inputs = cls(
            **{one.name: stored[one.name] for one in fields(Inputs) if one.name in stored},
            text_columns=[column for column, *_ in stored.get("vocabularies", ())],
        )
        terms = [term for kind in KINDS for term in kind.read(inputs, stored)]
        encoding = replace(inputs, terms=_in_order(terms))
        if "tables" not in stored:
            return encoding._wrapped(stored)
        others = encoding.terms[len(encoding.table.terms) :]
        if "landmarks" in stored:
            others += replace(encoding, terms=encoding.table.terms)._wrapped(stored).terms
        return replace(encoding, terms=[Shaped.read(others, stored)])

    def _wrapped(self, stored: Flat) -> Self:
        encoding = self
        if stored["scale"] is not None:
            encoding = encoding._with_table(Standardized.read(encoding.table, stored))
        if "landmarks" in stored:
            encoding = replace(encoding, terms=[OnLandmarks.read(encoding.joined, stored)])
        return encoding


def _in_order(terms: list[ColumnTerm]) -> list[Term]:
    table = sorted((term for term in terms if term.is_in_table), key=lambda term: term.column)
    return [*table, *(term for term in terms if not term.is_in_table)]
