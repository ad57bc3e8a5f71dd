"""Turn guesses into a verdict and a bound that rest on checked evidence alone.

Least squares in floats proposes a separator or a witness (`guess.py`), first in the units given and
then on centred and scaled columns. On wide rows, Newton's method on the squared hinge goes first
(`wide.py`). What that leaves open goes to Wolfe's method in fractions, if the rows or the columns
are few enough. `evidence.py` and `witness.py` check each proposal on the stored floats, with no
tolerance: 0− 1− 2+ 1e14+ is separable, yet would pass for having a witness.

There is no verdict if every separator that is found stops separating once it is rounded to float64,
as for 0− 5e-324+.
"""

from collections.abc import Generator, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from novikoff.learning.arrays import Floats, Integers, Rows, as_dense, used_columns
from novikoff.learning.margin import evidence, exact, feature_space, guess, mistakes, wide, wolfe
from novikoff.learning.margin.findings import Certificate, Separator, unit_vector
from novikoff.learning.margin.signed import SignedRows, blocks
from novikoff.learning.margin.witness import confirm_witness, opposite_twins
from novikoff.learning.params import LINEAR, Kernel

# Sparse rows with no more cells than this are searched just as the same dense rows would be.
_DENSIFIED_CELLS = 1_000_000
# These are of the rows that one move of a search holds, as the lesser of rows and columns.
_WIDE, _WORTH_FLOATS, _WORTH_FRACTIONS = 128, 16, 300


class DoesNotSeparateError(Exception):
    def __init__(self, row: int) -> None:
        self.row = row


def certify(
    rows: Rows, fit_bias: bool, kernel: Kernel = LINEAR
) -> Generator[Certificate, None, None]:
    """Yield ever better certificates, each one valid. The last is complete.

    >>> xor = Rows(np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([-1.0, 1, 1, -1]))
    >>> *_, last = certify(xor, fit_bias=True)
    >>> last.separable, last.witness
    (False, Witness(rows=[0, 1, 2, 3], coefficients=[0.25, 0.25, 0.25, 0.25]))
    """

    def improve(fit_bias: bool) -> Iterator[Certificate]:
        if kernel.is_linear:
            return _improve(rows, fit_bias)
        return feature_space.improve(narrowed(rows)[0], fit_bias, kernel)

    for best in improve(fit_bias):
        # Until there is a verdict, the rows that a search has got to are evidence of nothing.
        yield replace(best, support_rows=[]) if best.separable is None else best
    if best.separable is False and not fit_bias:
        for with_bias in improve(fit_bias=True):
            if with_bias.separable is not None:
                best = replace(best, separable_with_bias=with_bias.separable)
                break
            yield best
    if best.separable is False and kernel.is_linear:
        z = SignedRows(rows.features, rows.signs, fit_bias)
        for found in mistakes.improve(z, best.radius):
            best = best if found is best.mistake_bound else replace(best, mistake_bound=found)
            yield best
    is_blank = best.separable is None and best.too_large
    yield replace(best, complete=True, support_rows=[] if is_blank else best.support_rows)


def measure(rows: Rows, fit_bias: bool, vector: Floats) -> Certificate:
    """Give the margin and bound of a known separator. Raises DoesNotSeparateError."""
    proof = _Proof(rows, fit_bias)
    direction = vector if fit_bias else vector[:-1]
    lowest, row = evidence.lowest_score(proof.z, direction)
    if lowest <= 0:
        raise DoesNotSeparateError(row)
    proof.accept(unit_vector(direction), lowest**2 / evidence.norm_squared(direction))
    return replace(proof.best, support_rows=[row], complete=True)


def separates(rows: Rows, fit_bias: bool, vector: Floats) -> bool:
    """Say whether y·(w·x + b) > 0 on every row in exact arithmetic."""
    z = SignedRows(rows.features, rows.signs, fit_bias)
    return evidence.lowest_score(z, vector if fit_bias else vector[:-1])[0] > 0


def narrowed(rows: Rows) -> tuple[Rows, Integers | None]:
    """Leave out the empty columns of sparse rows, if that saves much. Give those that are kept."""
    if isinstance(features := rows.features, np.ndarray):
        return rows, None
    # Rows with no values at all still need a column to be zero in.
    columns = np.union1d(used_columns(features), [] if features.nnz else [0]).astype(np.int64)
    if len(rows.signs) * len(columns) <= _DENSIFIED_CELLS:
        return Rows(as_dense(features[:, columns]), rows.signs), columns
    if 2 * len(columns) > features.shape[1]:
        return rows, None
    return Rows(features[:, columns], rows.signs), columns


def widened(direction: Floats, columns: Integers | None, width: int) -> Floats:
    """Undo `narrowed`, with zeros for the columns that were left out."""
    if columns is None:
        return direction
    weights = np.zeros(width)
    weights[columns] = direction[: len(columns)]
    return np.append(weights, direction[len(columns) :])


def _improve(rows: Rows, fit_bias: bool) -> Iterator[Certificate]:
    narrow, columns = narrowed(rows)
    proof = _Proof(narrow, fit_bias, columns, rows.features.shape[1])
    yield proof.best
    for search in proof.searches():
        for found in search:
            if found is not None:
                proof.consider(found)
            yield proof.best
            if proof.best.settled:
                return
    yield proof.best


class _Proof:
    """The best evidence so far. `columns` are the places of the rows' columns among `width`."""

    def __init__(
        self, rows: Rows, fit_bias: bool, columns: Integers | None = None, width: int = 0
    ) -> None:
        self.z, self._columns = SignedRows(rows.features, rows.signs, fit_bias), (columns, width)
        self._radius_squared = evidence.radius_squared(self.z)
        # Every row is a point of the hull, so a short one gives a first upper limit.
        sizes = (as_dense(abs(self.z[part]).max(axis=1)) for part in blocks(self.z))
        short = int(np.concatenate(list(sizes)).argmin())
        self._distance_squared = evidence.radius_squared(self.z[[short]])
        # The rows under the best separator: the exact search has least to do from there.
        self._start: list[int] = []
        self.best = Certificate(
            radius=exact.root_up(self._radius_squared),
            margin_upper=exact.root_up(self._distance_squared),
            support_rows=[short],
        )

    def searches(self) -> Iterator[guess.Search]:
        """Go from the cheapest search to the surest."""
        z, (count, width) = self.z, self.z.shape
        size = min(count, width)
        fits = min(count, 2 * width) * width <= wide.MAX_POOL_CELLS
        if is_wide := size > _WIDE or not fits:
            if twins := next(opposite_twins(z.features, z.signs), None):
                self.best = self.best.refuted_by(twins)
                return
            yield guess.in_scaled_units(z, wide.for_verdict)
            if self.best.separable:
                yield wide.for_margin(z, self.best.radius)
            is_near = self.best.margin_upper <= (self.best.margin or 0) * (1 + 1e-6)
            self.best = replace(self.best, too_large=size > _WORTH_FRACTIONS or not fits)
            if is_near or not fits or (self.best.separable and self.best.too_large):
                return
        yield guess.in_given_units(z)
        if self.best.separable is None:
            yield guess.in_scaled_units(z)
        if self.best.separable is None and size > _WORTH_FLOATS and not is_wide:
            yield guess.in_scaled_units(z, wide.for_verdict)
        # A much better margin lifts the cap, which may in turn uncover a better one.
        capped_at = 0.0
        while (margin := self.best.margin or 0.0) > 2 * capped_at:
            capped_at = margin
            yield guess.in_capped_units(z, margin)
        if not self.best.too_large:
            yield wolfe.nearest_point(z, np.array(self._start or self.best.support_rows))

    def consider(self, found: guess.Guess) -> None:
        if found.direction is not None:
            self._try_separator(found.direction, found.rows)
        elif self.best.separable is None and (witness := confirm_witness(self.z, found.rows)):
            self.best = self.best.refuted_by(witness)
            return
        distance_squared = evidence.hull_distance_squared(self.z, found.rows, found.coefficients)
        if distance_squared is not None and distance_squared <= self._distance_squared:
            self._distance_squared = distance_squared
            self.best = replace(
                self.best,
                margin_upper=exact.root_up(distance_squared),
                support_rows=sorted(found.rows.tolist()),
            )

    def accept(self, unit: Floats, margin_squared: Fraction) -> None:
        self.best = replace(
            self.best,
            separable=True,
            separator=Separator.of(widened(unit, *self._columns), self.z.fit_bias),
            margin=exact.root_down(margin_squared),
            bound=exact.round_up(self._radius_squared / margin_squared),
        )

    def _try_separator(self, direction: Floats, support: Integers) -> None:
        if not (np.isfinite(direction).all() and direction.any()):
            return
        unit = unit_vector(direction)
        lowest, _ = evidence.lowest_score(self.z, unit)
        if lowest <= 0:
            return
        # Rounding leaves ‖u‖ a hair off 1. The margin holds whether or not a reader divides by it.
        margin_squared = lowest**2 / max(evidence.norm_squared(unit), Fraction(1))
        if self.best.margin is None or exact.root_down(margin_squared) > self.best.margin:
            self.accept(unit, margin_squared)
            self._start = support.tolist()
