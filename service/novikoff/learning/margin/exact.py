"""Floats as the fractions that they are, and the way back, rounded in a known direction."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_mat

from novikoff.learning.arrays import Floats

# Fractions take a tenth of a second for this many equations, and the cube of that for more.
BRIEF_SIZE = 66

_must_be_brief = ContextVar("must_be_brief", default=False)


class TooSlowError(Exception):
    """A system is too large to be solved under `only_brief_systems`."""


@contextmanager
def only_brief_systems() -> Iterator[None]:
    """For a process that has other work, since FLINT holds the interpreter's lock as it solves."""
    token = _must_be_brief.set(True)
    try:
        yield
    finally:
        _must_be_brief.reset(token)


def check_size(system: fmpq_mat) -> None:
    if _must_be_brief.get() and min(system.nrows(), system.ncols()) > BRIEF_SIZE:
        raise TooSlowError


def matrix(values: Floats) -> fmpq_mat:
    """Convert without loss. A one-dimensional array becomes a column."""
    entries = [fmpq(*value.as_integer_ratio()) for value in values.ravel().tolist()]
    return fmpq_mat(len(values), values.shape[1] if values.ndim == 2 else 1, entries)


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def fractions(values: fmpq_mat) -> list[Fraction]:
    return [fraction(entry) for entry in values.entries()]


def eliminate(system: Floats) -> list[tuple[int, Fraction]]:
    """Row-reduce. Give each pivot's column, and the last entry in its row."""
    return pivots(matrix(system))


def pivots(system: fmpq_mat) -> list[tuple[int, Fraction]]:
    check_size(system)
    reduced, rank = system.rref()
    last = system.ncols() - 1
    found, pivot = [], 0
    for row in range(rank):
        while reduced[row, pivot] == 0:
            pivot += 1
        found.append((pivot, fraction(reduced[row, last])))
    return found


def column(values: list[Fraction]) -> fmpq_mat:
    return fmpq_mat(len(values), 1, [fmpq(*value.as_integer_ratio()) for value in values])


def norm_squared(vector: fmpq_mat) -> Fraction:
    return fractions(vector.transpose() * vector)[0]


def floats(values: list[Fraction]) -> Floats:
    return np.array([float(value) for value in values])


def round_down(value: Fraction) -> float:
    nearest = float(min(value, Fraction(sys.float_info.max)))
    return nearest if nearest <= value else math.nextafter(nearest, -math.inf)


def round_up(value: Fraction) -> float:
    """Return the least float that is not below `value`, or infinity.

    >>> round_down(Fraction(1, 3)), round_up(Fraction(1, 3)), round_up(Fraction(10**400))
    (0.3333333333333333, 0.33333333333333337, inf)
    """
    below = round_down(value)
    return below if below == value else math.nextafter(below, math.inf)


def root_down(square: Fraction) -> float:
    return round_down(_root_between(square)[0])


def root_up(square: Fraction) -> float:
    """Return a float that is not below √square.

    >>> root_down(Fraction(2)), root_up(Fraction(2)), root_up(Fraction(9, 4))
    (1.414213562373095, 1.4142135623730951, 1.5)
    """
    return round_up(_root_between(square)[1])


def _root_between(square: Fraction) -> tuple[Fraction, Fraction]:
    # √(p/q) = √(p·q)/q, taken with 80 more bits than the integers have.
    scaled = (square.numerator * square.denominator) << 160
    root, denominator = math.isqrt(scaled), square.denominator << 80
    return Fraction(root, denominator), Fraction(root + (root * root < scaled), denominator)
