"""Give each term's shape in the file's own units, with the rows behind each point."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from novikoff.learning.arrays import Features, Floats, Integers, as_dense
from novikoff.learning.encoding.date import LEVELS, Date, levels_of
from novikoff.learning.encoding.table_term import TableTerm, counts_at
from novikoff.learning.tables.axes import Axis, Knots
from novikoff.terms.breakdown import Breakdown, Weights
from novikoff.terms.parts import column_terms
from novikoff.terms.schemas import MOST_POINTS, OTHER, Cell, TermKind, TermPoint

_MOST_KNOTS = 17


class Shape(NamedTuple):
    kind: TermKind
    points: list[TermPoint]
    slope: float | None = None


class Shapes:
    """The shapes of one classifier. Each has the mean 0 on the rows, but for that of a text."""

    def __init__(
        self,
        breakdown: Breakdown,
        weights: Weights,
        numbers: Features,
        shares: Floats,
        contributions: csc_array,
    ) -> None:
        """Take the rows' cells, how much each row counts, and rows × parts."""
        self._breakdown, self._parts, self._weights = breakdown, breakdown.parts, weights
        self._numbers, self._shares, self._contributions = numbers, shares, contributions
        self._encoding, self._centres = breakdown.encoding, breakdown.centres(weights)
        terms = column_terms(self._encoding.joined)
        self._dates = {term.column: term for term in terms if isinstance(term, Date)}

    def of(self, term: int) -> Shape:
        if term in self._parts.texts:
            return Shape(TermKind.TEXT, self._words(term))
        own = self._contributions[:, [term]].toarray()[:, 0]
        mean = float(self._shares @ own)
        if term in self._encoding.categories:
            return Shape(TermKind.CATEGORIES, self._categories(term, own - mean))
        # What weights times values must be lessened by.
        centre = mean + (0 if self._centres is None else float(self._centres[term]))
        is_estimate = self._breakdown.is_estimate[term]
        if term in self._dates:
            return Shape(TermKind.DATE, self._date(self._dates[term], own - mean))
        if is_estimate:
            return Shape(TermKind.CURVE, self._binned(term, own - mean))
        if table := self._parts.table(term):
            kind = TermKind.CURVE if len(table.table.axes) == 1 else TermKind.PAIR
            return Shape(kind, self._entries(term, table, centre))
        return self._line(term, own - mean, centre)

    def _cells(self, column: int) -> Floats:
        return as_dense(self._numbers[:, [column]])[:, 0]

    def _means(self, groups: Integers, own: Floats, count: int = 0) -> tuple[Floats, Integers]:
        """Give each group's mean, and its number of rows."""
        totals = np.bincount(groups, self._shares, count)
        sums = np.bincount(groups, self._shares * own, count)
        return sums / np.where(totals > 0, totals, 1), np.bincount(groups, minlength=count)

    def _line(self, column: int, own: Floats, centre: float) -> Shape:
        feature, cells = self._breakdown.first_values[column], self._cells(column)
        middle, scale = self._encoding.scaling_of(feature)
        slope, axis = float(self._weights.of_values[feature]) / scale, _quantiles(column, cells)
        means, counts = self._means(axis.nearest_slots(cells), own, axis.n_slots)
        means[:-1] = slope * (axis.knots - middle) - centre
        return Shape(TermKind.LINE, _points(self._slots(axis), means, counts), slope)

    def _binned(self, column: int, own: Floats) -> list[TermPoint]:
        cells = self._cells(column)
        axis = _quantiles(column, cells)
        slots = axis.nearest_slots(cells)
        if len(axis.knots) < len(np.unique(cells[~np.isnan(cells)])):
            axis = Knots(column, self._means(slots, cells, axis.n_slots)[0][:-1])
        return _points(self._slots(axis), *self._means(slots, own, axis.n_slots))

    def _entries(self, term: int, table: TableTerm, centre: float) -> list[TermPoint]:
        """A grid keeps the knots that no row is near, so that a reader can interpolate."""
        axes, first = table.table.axes, self._breakdown.first_values[term]
        cells = [self._cells(axis.column) for axis in axes]
        sizes = [axis.n_slots for axis in axes]
        slots = [axis.nearest_slots(one) for axis, one in zip(axes, cells, strict=True)]
        entries = self._weights.of_values[first : first + np.prod(sizes)] - centre
        counts = np.bincount(np.ravel_multi_index(slots, sizes), minlength=len(entries))
        shown = [
            [
                slot
                for slot, count in enumerate(counts_at(axis, one))
                if count or _is_knot(axis, slot)
            ]
            for axis, one in zip(axes, cells, strict=True)
        ]
        names, points = list(map(self._slots, axes)), []
        for corner in product(*shown):
            at = [one[slot] for one, slot in zip(names, corner, strict=True)]
            entry = np.ravel_multi_index(corner, sizes)
            points.append(_point(at if len(at) > 1 else at[0], entries[entry], counts[entry]))
        return points

    def _slots(self, axis: Axis) -> list[Cell]:
        if isinstance(axis, Knots):
            return [*axis.knots.tolist(), None]
        values = self._encoding.categories[axis.column]
        return [*(values[code] for code in axis.kept.tolist()), OTHER, None]

    def _categories(self, column: int, own: Floats) -> list[TermPoint]:
        """List those that count most, from the highest down. All others share a point."""
        values, cells = self._encoding.categories[column], self._cells(column)
        unseen, gap = len(values), len(values) + 1
        codes = np.where(np.isnan(cells), gap, np.where(cells < 0, unseen, cells)).astype(np.int64)
        means, counts = self._means(codes, own, gap + 1)
        listed = np.flatnonzero(counts[:unseen])
        if table := self._parts.table(column):  # A rare category has no weight of its own.
            (axis,) = table.table.axes
            listed = listed[axis.nearest_slots(listed.astype(float)) < axis.n_slots - 2]
        listed = listed[largest(np.abs(means[listed]) * counts[listed], MOST_POINTS)]
        listed = listed[np.argsort(-means[listed], kind="stable")]
        points = [_point(values[code], means[code], counts[code]) for code in listed.tolist()]
        is_other = ~np.isin(codes, [*listed, gap])
        if is_other.any():
            mean = np.average(own[is_other], weights=self._shares[is_other])
            points.append(_point(OTHER, mean, is_other.sum()))
            points[-1]["n_categories"] = len(np.unique(codes[is_other]))
        return points + _points([None], means[gap:], counts[gap:])

    def _date(self, date: Date, own: Floats) -> list[TermPoint]:
        """With weights, a date's contribution is the sum of its month's, weekday's and hour's."""
        cells = self._cells(date.column)
        is_missing, first = np.isnan(cells), self._breakdown.first_values[date.column]
        seconds, points = np.nan_to_num(cells).astype(np.int64), []
        (of_dates, of_gap), (n_dates, n_gaps) = self._means(is_missing.astype(np.int64), own, 2)
        for part in date.parts if n_dates else ():
            size = len(LEVELS[part])
            levels = np.where(is_missing, size, levels_of(part, seconds))
            means, counts = self._means(levels, own, size + 1)
            if not self._breakdown.is_estimate[date.column]:
                weights, first = self._weights.of_values[first : first + size], first + size
                shares = np.bincount(levels, self._shares, size + 1)[:size]
                means = weights - np.average(weights, weights=shares) + of_dates / len(date.parts)
            for point in _points(list(LEVELS[part]), means[:size], counts[:size]):
                point["part"] = part
                points.append(point)
        return [*points, _point(None, of_gap, n_gaps)] if n_gaps else points

    def _words(self, column: int) -> list[TermPoint]:
        words = self._parts.texts[column][1]
        own = self._contributions[:, words.start : words.stop]
        sums, counts = self._shares @ own, np.diff(own.indptr)
        totals = self._shares @ (own != 0)
        return [
            _point(self._parts.word(words[at]), sums[at] / totals[at], counts[at])
            for at in largest(np.abs(sums), MOST_POINTS).tolist()
            if counts[at]
        ]


def largest(sizes: Floats, most: int) -> Integers:
    """Give the places of the largest, in that order."""
    return np.argsort(-sizes, kind="stable")[:most]


def _is_knot(axis: Axis, slot: int) -> bool:
    return isinstance(axis, Knots) and slot < len(axis.knots)


def _quantiles(column: int, cells: Floats) -> Knots:
    """Take quantiles of the cells and of their distinct values, since most cells may be alike."""
    known = cells[~np.isnan(cells)]
    knots = np.unique(known)
    if len(knots) > _MOST_KNOTS:
        shares = np.linspace(0, 1, _MOST_KNOTS)
        of_cells = np.quantile(known, shares[::2], method="nearest")
        knots = np.union1d(of_cells, np.quantile(knots, shares[1::2], method="nearest"))
    return Knots(column, knots)


def _points(places: list[Cell], contributions: Floats, counts: Integers) -> list[TermPoint]:
    each = zip(places, contributions, counts, strict=True)
    return [_point(at, contribution, count) for at, contribution, count in each if count]


def _point(at: Cell | list[Cell], contribution: float, count: int) -> TermPoint:
    return TermPoint(at=at, contribution=float(contribution), n_rows=int(count))
