"""Turn guesses into a verdict and a bound that rest on checked evidence alone."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np
from scipy.sparse import csr_array

from novikoff.learning.arrays import Floats, Integers, Rows, used_columns
from novikoff.learning.margin import evidence, exact, feature_space, guess, wolfe
from novikoff.learning.margin.findings import Certificate, Separator
from novikoff.learning.params import LINEAR, Kernel

# Sparse rows get a verdict if, without their empty columns, they make no more cells than this.
MAX_DENSE_CELLS = 20_000_000


class DoesNotSeparateError(Exception):
    def __init__(self, row: int) -> None:
        self.row = row


def certify(rows: Rows, fit_bias: bool, kernel: Kernel = LINEAR) -> Iterator[Certificate]:
    """Yield ever better certificates, each one valid. The last is complete.

    >>> xor = Rows(np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([-1.0, 1, 1, -1]))
    >>> *_, last = certify(xor, fit_bias=True)
    >>> last.separable, last.witness
    (False, Witness(rows=[0, 1, 2, 3], coefficients=[0.25, 0.25, 0.25, 0.25]))
    """
    if is_out_of_reach(rows, kernel):
        yield replace(_radius_only(rows, fit_bias, kernel), out_of_reach=True, complete=True)
    elif not isinstance(rows.features, np.ndarray):
        columns = used_columns(rows.features)
        # Rows with no values at all still need a column to be zero in.
        columns = columns if len(columns) else np.zeros(1, np.int64)
        narrow = Rows(csr_array(rows.features[:, columns]).toarray(), rows.signs)
        yield from map(
            _widening(columns, rows.features.shape[1]), certify(narrow, fit_bias, kernel)
        )
    else:
        yield from _certify_dense(rows, fit_bias, kernel)


def is_out_of_reach(rows: Rows, kernel: Kernel) -> bool:
    count, dense = len(rows.signs), isinstance(rows.features, np.ndarray)
    if count > feature_space.MAX_ROWS and not kernel.is_linear:
        return True
    return not dense and count * len(used_columns(rows.features)) > MAX_DENSE_CELLS


def _radius_only(rows: Rows, fit_bias: bool, kernel: Kernel) -> Certificate:
    if not kernel.is_linear:
        return feature_space.radius_only(rows.features, fit_bias, kernel)
    return replace(_Proof(rows, fit_bias).best, support_rows=[])


def _widening(columns: Integers, width: int) -> Callable[[Certificate], Certificate]:
    """Make a function that gives a separator zeros for the columns that were left out."""
    narrow, wide = None, None

    def widen(certificate: Certificate) -> Certificate:
        nonlocal narrow, wide
        if certificate.separator is None or certificate.separator.weights is None:
            return certificate
        if certificate.separator is not narrow:
            narrow, weights = certificate.separator, np.zeros(width)
            weights[columns] = narrow.weights
            wide = Separator(weights.tolist(), narrow.bias)
        return replace(certificate, separator=wide)

    return widen


def _certify_dense(rows: Rows, fit_bias: bool, kernel: Kernel) -> Iterator[Certificate]:
    def improve(fit_bias: bool) -> Iterator[Certificate]:
        if kernel.is_linear:
            return _improve(rows, fit_bias)
        return feature_space.improve(rows, fit_bias, kernel)

    for best in improve(fit_bias):
        yield best
    if best.separable is False and not fit_bias:
        for with_bias in improve(fit_bias=True):
            if with_bias.separable is not None:
                best = replace(best, separable_with_bias=with_bias.separable)
                break
            yield best
    yield replace(best, complete=True)


def measure(rows: Rows, fit_bias: bool, vector: Floats) -> Certificate:
    """Give the margin and bound of a known separator. Raises DoesNotSeparateError."""
    proof = _Proof(rows, fit_bias)
    direction = vector if fit_bias else vector[:-1]
    lowest, row = evidence.lowest_score(proof.z, direction)
    if lowest <= 0:
        raise DoesNotSeparateError(row)
    margin_squared = lowest**2 / evidence.radius_squared(direction[None, direction != 0])
    proof.accept(_unit(direction), margin_squared)
    return replace(proof.best, support_rows=[row], complete=True)


def separates(rows: Rows, fit_bias: bool, vector: Floats) -> bool:
    """Say whether y·(w·x + b) > 0 on every row in exact arithmetic."""
    direction = vector if fit_bias else vector[:-1]
    return evidence.lowest_score(guess.signed_rows(rows, fit_bias), direction)[0] > 0


def _improve(rows: Rows, fit_bias: bool) -> Iterator[Certificate]:
    proof = _Proof(rows, fit_bias)
    yield proof.best
    for search in proof.searches():
        for found in search:
            if found is not None:
                proof.consider(found)
            yield proof.best
            if proof.best.settled:
                return


class _Proof:
    """The best evidence so far."""

    def __init__(self, rows: Rows, fit_bias: bool) -> None:
        self.z = guess.signed_rows(rows, fit_bias)
        self._rows, self._fit_bias = rows, fit_bias
        self._radius_squared = evidence.radius_squared(self.z)
        # Every row is a point of the hull, so a short one gives a first upper limit.
        sizes = abs(self.z).max(axis=1)
        short = int((sizes if isinstance(sizes, np.ndarray) else sizes.toarray()).argmin())
        self._distance_squared = exact.norm_squared(exact.matrix(evidence.stored(self.z, short)))
        # The rows under the best separator: the exact search has least to do from there.
        self._start: list[int] = []
        self.best = Certificate(
            radius=exact.root_up(self._radius_squared),
            margin_upper=exact.root_up(self._distance_squared),
            support_rows=[short],
        )

    def searches(self) -> Iterator[guess.Search]:
        """Go from the cheapest search to the surest."""
        yield guess.in_given_units(self.z)
        if self.best.separable is None:
            yield guess.in_scaled_units(self._rows, self._fit_bias)
        # A much better margin lifts the cap, which may in turn uncover a better one.
        capped_at = 0.0
        while (margin := self.best.margin or 0.0) > 2 * capped_at:
            capped_at = margin
            yield guess.in_capped_units(self.z, margin)
        yield wolfe.nearest_point(self.z, np.array(self._start or self.best.support_rows))

    def consider(self, found: guess.Guess) -> None:
        distance_squared = evidence.hull_distance_squared(self.z, found.rows, found.coefficients)
        if distance_squared <= self._distance_squared:
            self._distance_squared = distance_squared
            self.best = replace(
                self.best,
                margin_upper=exact.root_up(distance_squared),
                support_rows=sorted(found.rows.tolist()),
            )
        if found.direction is not None:
            self._try_separator(found.direction, found.rows)
        elif self.best.separable is None and (
            witness := evidence.confirm_witness(self.z, found.rows)
        ):
            self.best = replace(
                self.best,
                separable=False,
                witness=witness,
                margin_upper=0.0,
                support_rows=witness.rows,
            )

    def accept(self, unit: Floats, margin_squared: Fraction) -> None:
        weights = unit[:-1] if self._fit_bias else unit
        self.best = replace(
            self.best,
            separable=True,
            separator=Separator(weights.tolist(), float(unit[-1]) if self._fit_bias else 0.0),
            margin=exact.root_down(margin_squared),
            bound=exact.round_up(self._radius_squared / margin_squared),
        )

    def _try_separator(self, direction: Floats, support: Integers) -> None:
        if not (np.isfinite(direction).all() and direction.any()):
            return
        unit = _unit(direction)
        lowest, _ = evidence.lowest_score(self.z, unit)
        if lowest <= 0:
            return
        # Rounding leaves ‖u‖ a hair off 1. The margin holds whether or not a reader divides by it.
        margin_squared = lowest**2 / max(exact.norm_squared(exact.matrix(unit)), Fraction(1))
        if self.best.margin is None or exact.root_down(margin_squared) > self.best.margin:
            self.accept(unit, margin_squared)
            self._start = support.tolist()


def _unit(direction: Floats) -> Floats:
    scaled = np.ldexp(direction, -math.frexp(np.abs(direction).max())[1])
    unit: Floats = scaled / math.hypot(*scaled) + 0.0  # Adding zero turns -0.0 into 0.0.
    return unit
