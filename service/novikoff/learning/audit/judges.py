"""The models that judge an audit's rows. Each is a logistic regression, fitted to one fold.

First come straight ones, then on a table curves and pairs, and then RBF kernels on landmarks. Each
fold chooses its knots, pooled categories and pairs from its own training rows.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol, Self

import numpy as np
from scipy.sparse import csr_array

from novikoff.learning.arrays import Features, Floats, Integers, Rows
from novikoff.learning.cells import Cells
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.encoding.pooled import Pooled
from novikoff.learning.encoding.shaping import Sample, Shaping, sample_places
from novikoff.learning.fits.fit import start_fit
from novikoff.learning.landmarks import Landmarks
from novikoff.learning.loop.checkpoint import Checkpoint
from novikoff.learning.params import Kernel, KernelType
from novikoff.learning.rules import logistic, params_of

_RIDGES, _WIDE_RIDGE = (1.0, 0.03), 30.0
_KERNELS = ((1.0, 0.1), (3.0, 0.03), (0.3, 0.003), (10.0, 0.1))
"""Gamma times the features' total variance, and the ridge."""
_MOST_LANDMARKS, _FEWEST_LANDMARKS, _LANDMARK_CELLS, _WIDEST_FOR_KERNELS = 400, 50, 3_000_000, 2000
_MOST_COLUMNS, _MOST_PAIRS = 100, 10
# On more rows of a table, kernels take most of the time and often add nothing to the curves.
_FEW_ROWS = 2000
_ROUGH_FIT = {"algorithm": logistic.RULE.name, "tolerance": 0.03, "max_epochs": 15}


class TableCells(NamedTuple):
    """Cells that can have curves."""

    cells: Floats
    inputs: Inputs

    @classmethod
    def of(cls, cells: Cells, inputs: Inputs) -> Self | None:
        """Give None for text, and for sparse or wide data."""
        if isinstance(cells, np.ndarray) and inputs.n_columns <= _MOST_COLUMNS:
            return cls(cells, inputs)
        return None


class TrainingRows(NamedTuple):
    """The rows from which a fold's judge learns."""

    fold: int
    places: Integers
    classes: Integers
    trust: Floats
    n_classes: int


class Judge(Protocol):
    @property
    def is_dispensable(self) -> bool:
        """Once two such in a row have added nothing, no more are tried."""

    @property
    def size(self) -> int:
        """How many numbers it reads of all rows."""

    def fit(self, training: TrainingRows) -> Callable[[Integers], Floats]:
        """Give what finds the logits of the rows at some places, with a column for each class."""


def judges(features: Features, table: TableCells | None, seed: int) -> Iterator[Judge]:
    """The quickest come first, so that there soon is a ranking."""
    features = _scaled(features)
    yield from (_Linear(features, ridge) for ridge in _RIDGES)
    if table:
        curves = _Curves(table, seed)
        yield from (curves, _Pairs(curves))
    else:
        yield _Linear(features, _WIDE_RIDGE)
    count, width = features.shape
    landmarks = min(_MOST_LANDMARKS, max(_FEWEST_LANDMARKS, _LANDMARK_CELLS // count))
    variance = (features * features).sum() / count - np.square(features.mean(axis=0)).sum()
    is_small = width <= _WIDEST_FOR_KERNELS and count * landmarks <= 10 * _LANDMARK_CELLS
    for gamma, ridge in _KERNELS if is_small and variance > 1e-9 else ():
        kernel = Kernel(KernelType.RBF, gamma / variance)
        on_landmarks = Landmarks.fit(features, kernel, landmarks, seed).apply(features)
        yield _Linear(on_landmarks, ridge, is_dispensable=table is not None and count > _FEW_ROWS)


@dataclass(frozen=True)
class _Linear:
    features: Features
    ridge: float
    is_dispensable: bool = False

    @property
    def size(self) -> int:
        return int(self.features.size)

    def fit(self, training: TrainingRows) -> Callable[[Integers], Floats]:
        _, places, classes, trust, n_classes = training
        # One classifier stands for two classes, whose weights are minus and plus half of its own.
        positives, cost = ([1], 2.0) if n_classes == 2 else (list(range(n_classes)), 1.0)
        known = self.features[places]
        rows = [Rows(known, np.where(classes == one, 1.0, -1.0), trust) for one in positives]
        params = params_of({**_ROUGH_FIT, "cost": cost / self.ridge})
        fit = start_fit(rows, params, [Checkpoint.start(one, params) for one in rows])
        while not fit.advance():
            pass
        weights = np.column_stack([one.checkpoint.vector for one in fit.learners])
        return lambda at: _by_class(self.features[at] @ weights[:-1] + weights[-1])


@dataclass(frozen=True)
class _Curves:
    table: TableCells
    seed: int
    shapings: dict[int, tuple[Shaping, Integers]] = field(default_factory=dict)
    """Each fold's, from which its pairs go on, and its sample's places among the training rows."""
    is_dispensable = False

    @property
    def size(self) -> int:
        return int(self.table.cells.size)

    def fit(self, training: TrainingRows) -> Callable[[Integers], Floats]:
        fold, places, classes, trust, n_classes = training
        cells, inputs = self.table
        chosen, log_shares = sample_places(classes, n_classes, self.seed)
        sample = Sample(cells[places[chosen]], classes[chosen], trust[chosen], log_shares)
        pooled = [Pooled.fit(column, cells[places, column]) for column in inputs.categories]
        shaping = Shaping.of_columns(sample, inputs, pooled, [], {})
        self.shapings[fold] = shaping, chosen
        return _logits_by(shaping, cells)


@dataclass(frozen=True)
class _Pairs:
    curves: _Curves
    is_dispensable = False

    @property
    def size(self) -> int:
        return self.curves.size

    def fit(self, training: TrainingRows) -> Callable[[Integers], Floats]:
        shaping, chosen = self.curves.shapings.pop(training.fold)
        shaping = replace(shaping, sample=shaping.sample._replace(weights=training.trust[chosen]))
        return _logits_by(shaping.with_pairs(_MOST_PAIRS), self.curves.table.cells)


def _logits_by(shaping: Shaping, cells: Floats) -> Callable[[Integers], Floats]:
    """The weights with which the scales were found are good enough for a ranking."""
    term = shaping.term()
    if term.start is None:  # No column varies.
        return lambda at: _by_class(np.tile(shaping.biases, (len(at), 1)))
    folded = term.folded(term.start.T)
    return lambda at: _by_class(term.scores(cells[at], folded).T)


def _by_class(scores: Floats) -> Floats:
    return scores * [-0.5, 0.5] if scores.shape[1] == 1 else scores


def _scaled(features: Features) -> Features:
    """Standardize measurements. Leave words and categories on their common scale."""
    if not isinstance(features, np.ndarray):
        return csr_array(features / np.maximum(1, abs(features).max(axis=0).toarray()))
    is_flag = ((features == 0) | (features == 1)).all(axis=0)
    scaled: Floats = features / np.abs(features).max(axis=0).clip(1e-300)
    scaled -= scaled.mean(axis=0)
    scaled /= np.where(is_flag, 0.5, scaled.std(axis=0).clip(1e-12))
    return scaled
