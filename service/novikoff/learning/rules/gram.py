"""The Gram rows of a dual run's support, kept within a budget and computed anew past it.

An entry is the same number wherever it comes from, so the budget changes only the speed.
"""

from typing import NamedTuple

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.compiled import inlined, inner
from novikoff.learning.kernels import Formula, formula_of, value
from novikoff.learning.matrix import Columns, Matrix, row_of
from novikoff.learning.params import Kernel

GRAM_BYTES = 256 << 20


class Gram(NamedTuple):
    formula: Formula
    size: Integers
    """One number: how many rows are in the support."""
    support: Integers
    """Those rows, ascending."""
    arrivals: Integers
    """Those rows, in the order they came. The first ones get a place in `kept`."""
    places: Integers
    """Each row's place in `arrivals`, or -1."""
    kept: Floats
    filled: Integers
    """How many of each row's entries in `kept` have been computed."""
    numbers: Columns
    one: Floats


def gram_of(kernel: Kernel, vector: Floats, budget: int = GRAM_BYTES) -> Gram:
    count = len(vector) - 1
    members = np.flatnonzero(vector[:-1])
    support, places = np.zeros(count, np.int64), np.full(count, -1)
    support[: len(members)] = members
    places[members] = np.arange(len(members))
    return Gram(
        formula_of(kernel),
        np.array([len(members)]),
        support,
        support.copy(),
        places,
        np.empty((count, min(count, budget // (8 * max(1, count))))),
        np.zeros(count, np.int64),
        np.arange(count, dtype=np.uint32),
        np.ones(1),
    )


@inner
def admit(gram: Gram, row: int) -> None:
    if gram.places[row] >= 0:
        return
    place = gram.size[0]
    gram.size[0] += 1
    gram.places[row], gram.arrivals[place] = place, row
    while place and gram.support[place - 1] > row:
        gram.support[place] = gram.support[place - 1]
        place -= 1
    gram.support[place] = row


@inlined
def fill(gram: Gram, features: Matrix, row: int) -> None:
    """Catch up on one row when it is visited, so that a resumed run has nothing to rebuild."""
    wanted = min(gram.size[0], gram.kept.shape[1])
    for place in range(gram.filled[row], wanted):
        member = row_of(features, gram.arrivals[place])
        gram.kept[row, place] = value(gram.formula, member, row_of(features, row))
    gram.filled[row] = wanted


@inlined
def entry(gram: Gram, features: Matrix, member: int, row: int) -> float:
    place = gram.places[member]
    if place < gram.kept.shape[1]:
        return float(gram.kept[row, place])
    return value(gram.formula, row_of(features, member), row_of(features, row))
