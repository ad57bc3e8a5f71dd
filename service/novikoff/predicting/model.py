"""All that is needed to predict with a run that is trained."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.errors import InvalidError
from novikoff.ingest.bodies.arrays import label_array
from novikoff.ingest.table import Columns
from novikoff.learning.arrays import Features, Floats, Integers
from novikoff.learning.cells import Cells
from novikoff.learning.encoding import Encoding
from novikoff.learning.encoding.shaped import Folded
from novikoff.learning.params import Label
from novikoff.learning.predictor import Predictor
from novikoff.learning.scores import choose, few_scores
from novikoff.learning.validation.calibration import Calibration
from novikoff.predicting.summary import LARGEST, Summary

# Multiplications that take about a tenth of a millisecond.
_FEW = 100_000


@dataclass(frozen=True)
class Model:
    run_id: str
    columns: Columns
    encoding: Encoding
    predictors: list[Predictor]
    labels: list[Label]
    positives: list[Label]
    """Each classifier's positive label."""
    calibration: Calibration | None = None
    summary: Summary | None = None
    """Without one, no row is found far off and no drift is measured."""

    @property
    def nbytes(self) -> int:
        supports = [one.support.features.size for one in self.predictors if one.support]
        numbers = sum(supports) + sum(one.coefficients.size for one in self.predictors)
        summary = self.summary.nbytes if self.summary else 0
        return 8 * int(numbers) + self.encoding.nbytes + summary

    @property
    def has_whole_summary(self) -> bool:
        return bool(self.summary and self.summary.is_complete)

    @cached_property
    def fences(self) -> tuple[Floats, Floats]:
        """The least and greatest cell of each column that needs no warning.

        All the values that sparse rows store count as one column.
        """
        columns = self.columns
        low, high = np.array([-LARGEST]), np.array([LARGEST])
        if self.summary:
            low, high = self.summary.fences
        more = 0 if columns.sparse else columns.count - len(low)
        low, high = np.pad(low, (0, more), "edge"), np.pad(high, (0, more), "edge")
        others = [*columns.categories, *columns.texts, *self.encoding.date_columns]
        low[others], high[others] = -LARGEST, LARGEST
        low[list(columns.categories)] = 0
        return low, high

    @cached_property
    def known_words(self) -> dict[int, frozenset[str]]:
        """Those of each text column."""
        vocabularies = self.encoding.to_dict().get("vocabularies", ())
        return {
            column: frozenset(term for term in terms if " " not in term)
            for column, terms, _ in vocabularies
        }

    @property
    def cut(self) -> float:
        """A lone classifier says yes to a score above this."""
        return self.calibration.cut if self.calibration else 0.0

    def choose(self, scored: Floats) -> Integers:
        return self.calibration.choose(scored) if self.calibration else choose(scored)

    @property
    def rest(self) -> Label | None:
        """The answer where a lone classifier says no."""
        return self.labels[self.labels[0] == self.positives[0]] if len(self.labels) == 2 else None

    @cached_property
    def typed_answers(self) -> NDArray[Any]:
        """What `choose` can pick from, as an array of one type."""
        return label_array([*self.positives, *([self.rest] if len(self.positives) == 1 else [])])

    @cached_property
    def longest_label(self) -> int:
        return max(len(str(label)) for label in self.labels)

    def scores(self, cells: Cells, numbers: Sequence[int] | None = None) -> Floats:
        """Give a row of scores for each classifier."""
        if (shaped := self.encoding.shaped) is None:
            return self.encoded_scores(self.encoding.apply(cells), numbers)
        return _finite(shaped.scores(cells, self.folded), numbers)

    @cached_property
    def folded(self) -> Folded:
        """Only a model with curves has this."""
        assert self.encoding.shaped is not None
        return self.encoding.shaped.folded(np.array([one.vector for one in self.predictors]))

    def encoded_scores(self, features: Features, numbers: Sequence[int] | None = None) -> Floats:
        """`numbers` are what an error calls the rows, if not 0, 1, 2 and so on."""
        is_few = isinstance(features, np.ndarray) and features.size * len(self.predictors) < _FEW
        if is_few and self._vectors is not None:
            scored = few_scores(self._vectors, features)
        else:
            scored = np.array([predictor.scores(features) for predictor in self.predictors])
        return _finite(scored, numbers)

    def distances(self, scored: Floats) -> Floats:
        """Give a row's distances in each row. One that does not exist is NaN."""
        if self._has_long_weights:  # Then nothing can overflow, and checking is most of the work.
            return scored.T / self._norms
        with np.errstate(all="ignore"):
            distances: Floats = scored.T / self._norms
        distances[np.isinf(distances)] = np.nan
        return distances

    @cached_property
    def _norms(self) -> Floats:
        return np.array(
            [one.weight_norm if one.weight_norm < math.inf else 0 for one in self.predictors]
        )

    @cached_property
    def _has_long_weights(self) -> bool:
        return bool((self._norms >= 1).all())

    @cached_property
    def _vectors(self) -> Floats | None:
        """None for the dual form, which scores by its support rows."""
        if self.predictors[0].support:
            return None
        return np.array([one.coefficients for one in self.predictors])


def _finite(scored: Floats, numbers: Sequence[int] | None) -> Floats:
    if np.count_nonzero(np.isfinite(scored)) < scored.size:
        row = int(np.isfinite(scored).all(axis=0).argmin())
        row = row if numbers is None else numbers[row]
        raise InvalidError(
            f"features: the score of row {row} overflows. Its values are far larger than these "
            "weights allow.",
            row=row,
        )
    return scored


def columns_of(encoding: Encoding, by_distance: bool) -> Columns:
    """Describe the rows that a run takes.

    A feature that training never saw has no weight, but counts if the run goes `by_distance`.
    """
    return Columns(
        count=encoding.n_columns,
        names=encoding.names,
        categories=encoding.categories,
        texts=tuple(encoding.text_columns),
        sparse=encoding.sparse,
        takes_missing=encoding.takes_missing,
        detected=encoding.detected,
        keeps_extra=by_distance and encoding.sparse,
    )
