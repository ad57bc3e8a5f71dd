"""Choose the knots, pools, pairs and scales of a run with `curves`, from its training rows.

It goes in stages, each of which adds terms and then fits a logistic regression for a few steps, to
find the scales. A stage leaves the one before it as it was, so that others can go on from there.

The stages are the columns, the pairs (`tables/pair_gains.py`) and the landmarks. Each step is
followed by an update of the scales (`solvers/evidence.py`). The steps use BLAS, so a scale can
differ between machines even though it is rounded. A stored run replays from its own.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from novikoff.learning.arrays import Floats, Integers, Rows, as_dense
from novikoff.learning.cells import Cells, parts_of
from novikoff.learning.encoding.curve import Curve
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.encoding.pair import Pair, Side
from novikoff.learning.encoding.pooled import Pooled
from novikoff.learning.encoding.shaped import Shaped
from novikoff.learning.encoding.table_term import Group, TableTerm
from novikoff.learning.encoding.term import Term
from novikoff.learning.params import Directions
from novikoff.learning.repeatable import two_digits, uniform_draws
from novikoff.learning.solvers.curvature import most_factored
from novikoff.learning.solvers.evidence import Groups, ScaleSearch
from novikoff.learning.solvers.table_products import TableProducts
from novikoff.learning.tables.axes import MOST_KNOTS, Knots
from novikoff.learning.tables.pair_gains import pair_gains
from novikoff.settings import usable_cores

_SAMPLE_ROWS, ROWS_PER_CATEGORY = 32_000, 8
_FEWEST_KNOTS = 4
# Of the features that a Hessian has room for, curves may take this share, and pairs up to that.
_CURVES_ROOM, _PAIRS_ROOM = 0.5, 0.9
_PAIR_KNOTS, _FEW_ROWS, _PAIR_KNOTS_OF_FEW = 9, 2000, 5
# Pairs are sought among so many columns, those that matter most by themselves.
_MOST_PAIRED = 64
# After a sample, a group keeps at least this share of its first scale.
_KEPT = 0.2
_FIRST_ITERATIONS, _PAIR_ITERATIONS, _LANDMARK_ITERATIONS = 4, 3, 2


class Sample(NamedTuple):
    """The training rows that shaping looks at."""

    cells: Cells
    classes: Integers
    """With two, class 1 is the positive one."""
    weights: Floats | None
    log_shares: Floats
    """For each class, the log of the share of its rows that are in the sample."""
    unit: float = 1.0
    """The weight in the run of what weighs 1 here, which is one case."""
    extremes: Floats | None = None
    """Rows that have the least and greatest cells of all training rows, and their gaps."""

    @property
    def n_cases(self) -> float:
        return len(self.classes) if self.weights is None else float(self.weights.sum())

    @property
    def cases_per_row(self) -> float:
        return self.n_cases / len(self.classes)

    @property
    def n_classifiers(self) -> int:
        return len(self.log_shares) if len(self.log_shares) > 2 else 1


def enough_rows(categories: Iterable[list[str]]) -> int:
    """A sample must meet a category several times to tell what its column is worth."""
    return max(_SAMPLE_ROWS, ROWS_PER_CATEGORY * max(map(len, categories), default=0))


def sample_places(
    classes: Integers, n_classes: int, seed: int, size: int = _SAMPLE_ROWS
) -> tuple[Integers, Floats]:
    """Thin out the common classes alone, which moves only the biases. Also give `log_shares`."""
    counts = np.bincount(classes, minlength=n_classes)
    if len(classes) <= size:
        return np.arange(len(classes)), np.zeros(n_classes)
    rising = np.sort(counts)
    most = ((size - rising.cumsum() + rising) / np.arange(n_classes, 0, -1)).max()
    shares = np.minimum(1, most / counts.clip(1))
    draws = uniform_draws(np.random.PCG64(seed), len(classes))
    return np.flatnonzero(draws < shares[classes]), np.log(shares)


class _Part(NamedTuple):
    """A term, with the scale of each of its groups, and its weights before scaling."""

    term: TableTerm | Term
    groups: list[tuple[Group, int]]
    scales: Floats
    weights: Floats


@dataclass(frozen=True)
class Shaping:
    sample: Sample
    parts: list[_Part]
    """The tables come first."""
    biases: Floats
    residuals: tuple[Floats, Floats] = (np.zeros(0), np.zeros(0))

    @classmethod
    def of_columns(
        cls,
        sample: Sample,
        inputs: Inputs,
        pooled: list[Pooled],
        others: list[tuple[Term, Group]],
        monotone: Directions,
    ) -> Self:
        numbers, columns = as_dense(parts_of(sample.cells)[0]), inputs.number_columns()
        room = _CURVES_ROOM * most_factored(sample.n_classifiers) / max(1, len(columns))
        knots = int(max(_FEWEST_KNOTS, min(math.sqrt(sample.n_cases), MOST_KNOTS, room)))
        if sample.extremes is not None:  # A flag that few rows have may be in none of the sample's.
            numbers = np.vstack([numbers, sample.extremes])
        terms: list[Curve | Pooled] = [
            Curve.fit(at, numbers[:, at], knots, monotone.get(inputs.column_name(at)))
            for at in columns
        ]
        terms = sorted([*terms, *pooled], key=lambda term: term.axis.column)
        counts = np.bincount(sample.classes, sample.weights, len(sample.log_shares)) + 0.5
        start = cls(sample, [], _as_biases(np.log(counts)))
        return start._with(terms, others)._tuned(_FIRST_ITERATIONS)

    @property
    def nbytes(self) -> int:
        return 8 * int(self.sample.cells.size + 2 * self.residuals[0].size)

    def with_pairs(self, most: int) -> Self:
        """A monotone column is in no pair, which could turn it round."""
        numbers, own = as_dense(parts_of(self.sample.cells)[0]), self._paired_terms()
        if len(own) < 2:
            return self
        knots = _PAIR_KNOTS if self.sample.n_cases > _FEW_ROWS else _PAIR_KNOTS_OF_FEW
        each = self.sample.cases_per_row
        sides = [Side.of(term.axis, numbers[:, term.axis.column], knots, each) for term in own]
        bins = np.array([side.axis.nearest_slots(numbers[:, side.axis.column]) for side in sides])
        merges = [isinstance(side.axis, Knots) and side.axis.n_slots > 4 for side in sides]
        gains = pair_gains(bins, merges, *self.residuals)
        # The more pairs are tried, the more the best of them gains by luck.
        least = max(0.5, math.log(math.comb(len(sides), 2)) / 2 - 1)
        room = _PAIRS_ROOM * most_factored(self.sample.n_classifiers)
        room -= sum(term.width for term in own if isinstance(term, Curve))
        pairs: list[Pair] = []
        for at in np.argsort(-gains, axis=None, kind="stable")[:most].tolist():
            pair = Pair(sides[at % len(sides)], sides[at // len(sides)])
            if gains.flat[at] > least and 0 < pair.width <= room:
                pairs.append(pair)
                room -= pair.width
        return self._with(pairs, [])._tuned(_PAIR_ITERATIONS) if pairs else self

    def with_landmarks(self, landmarks: Term) -> Self:
        return self._with([], [(landmarks, Group.LANDMARKS)])._tuned(_LANDMARK_ITERATIONS)

    def term(self) -> Shaped:
        if not self.parts:
            return Shaped([], [], np.zeros(0))
        groups = [one for part in self.parts for one in part.groups]
        found = np.concatenate([part.scales for part in self.parts])
        if self.sample.log_shares.any():
            # All rows may show what a sample cannot, and with so many a lone weight costs nothing.
            least = [one.value.first_scale * (_KEPT if n > 1 else 1) for one, n in groups]
            found = np.maximum(found, least)
        rounded = [two_digits(one) for one in found / math.sqrt(self.sample.unit)]
        scales = np.repeat(rounded, [count for _, count in groups])
        weights = np.concatenate([part.weights for part in self.parts]) / scales[:, None]
        biases = self.biases - _as_biases(self.sample.log_shares)
        return self._shaped(scales, np.vstack([weights, biases]))

    def _shaped(self, scales: Floats, start: Floats | None = None) -> Shaped:
        tables = [part.term for part in self.parts if isinstance(part.term, TableTerm)]
        others = [part.term for part in self.parts if isinstance(part.term, Term)]
        return Shaped(tables, others, scales, start)

    def _paired_terms(self) -> list[Curve | Pooled]:
        found = [
            (float(np.abs(part.term.table.basis @ part.weights).mean()), part.term)
            for part in self.parts
            if isinstance(part.term, Pooled)
            or (isinstance(part.term, Curve) and len(part.term.line) and not part.term.is_monotone)
        ]
        best = sorted(found, key=lambda one: -one[0])[:_MOST_PAIRED]
        return sorted((term for _, term in best), key=lambda term: term.axis.column)

    def _with(self, tables: Iterable[TableTerm], others: list[tuple[Term, Group]]) -> Self:
        def part(term: TableTerm | Term, groups: list[tuple[Group, int]]) -> _Part:
            groups = [(group, count) for group, count in groups if count]
            scales = np.array([group.value.first_scale for group, _ in groups])
            return _Part(term, groups, scales, np.zeros((term.width, len(self.biases))))

        parts = [*self.parts, *(part(term, term.groups) for term in tables if term.width)]
        # Even an empty one stays, since a stored encoding is read back with it.
        parts += [part(term, [(group, term.width)]) for term, group in others]
        return replace(self, parts=sorted(parts, key=lambda one: isinstance(one.term, Term)))

    def _tuned(self, iterations: int) -> Self:
        parts, (cells, classes, weights, *_) = self.parts, self.sample
        if not (groups := [one for part in parts for one in part.groups]):
            return replace(self, parts=[])
        of_feature = np.repeat(np.arange(len(groups)), [count for _, count in groups])
        kinds = np.array([list(Group).index(group) for group, _ in groups])
        leanings = np.array([group.value.leaning for group, _ in groups])
        features: Any = self._shaped(np.ones(len(of_feature))).rows(cells)
        positives = range(len(self.biases)) if len(self.biases) > 1 else [1]
        rows = [Rows(features, np.where(classes == one, 1.0, -1.0), weights) for one in positives]
        vectors = np.vstack([*(part.weights for part in parts), self.biases])
        scales = np.concatenate([part.scales for part in parts])
        with np.errstate(all="ignore"):
            products = TableProducts(features, fit_bias=True, threads=usable_cores())
            search = ScaleSearch(products, rows, vectors, Groups(of_feature, kinds, leanings))
            for _ in range(iterations):
                scales = search.better_scales(scales)
        *each_scales, _ = np.split(scales, np.cumsum([len(part.groups) for part in parts]))
        *each, biases = np.split(search.vectors, np.cumsum([part.term.width for part in parts]))
        tuned = [
            part._replace(scales=its_scales, weights=its_weights)
            for part, its_scales, its_weights in zip(parts, each_scales, each, strict=True)
        ]
        return replace(self, parts=tuned, biases=biases[0], residuals=search.residuals())


def _as_biases(logits: Floats) -> Floats:
    """Give one for each classifier, from one for each class."""
    return logits if len(logits) > 2 else np.diff(logits)
