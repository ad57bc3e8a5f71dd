"""Look for the hyperplane that gets the fewest rows wrong.

That is NP-hard, so two heuristics start again and again, near the best hyperplane so far.
"""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import linprog, minimize
from scipy.special import expit

from novikoff.learning.arrays import Floats
from novikoff.learning.audit.bracket import Bracket
from novikoff.learning.margin import hinge
from novikoff.learning.margin.signed import SignedRows

_LINES, _REWEIGHTINGS = 40, 6
_PROGRAM_CELLS = 200_000


def by_reweighting(bracket: Bracket, random: np.random.Generator) -> Iterator[None]:
    """Minimize a weighted sum of shortfalls, and weigh those rows less that fall far short."""
    z = bracket.solver.eased
    if z.shape[0] * z.shape[1] > _PROGRAM_CELLS:
        return
    rows = z.dense(slice(None))
    while True:
        costs = random.lognormal(0, random.uniform(0, 1.5), len(rows))
        if bracket.direction is not None and random.random() < 0.5:
            is_wrong = rows @ bracket.direction <= 0
            costs[is_wrong & (random.random(len(rows)) < 0.7)] = 0
        weights = costs
        for _ in range(_REWEIGHTINGS):
            bounds = np.column_stack([np.zeros(len(rows)), weights])
            # The dual program, whose prices are the direction.
            found = linprog(
                -np.ones(len(rows)), A_eq=rows.T, b_eq=np.zeros(z.shape[1]), bounds=bounds
            )
            if found.success:
                bracket.offer_direction(direction := -found.eqlin.marginals)
                weights = costs / (1 + np.maximum(0, 1 - rows @ direction)) ** 2
            yield None


def by_smoothing(bracket: Bracket, random: np.random.Generator) -> Iterator[None]:
    """Lower a sum of ever steeper sigmoids. Exact searches along lines then win single rows."""
    z = bracket.solver.eased
    for fit in hinge.descend(z, 1e-6):
        bracket.offer_direction(fit.direction)
        yield None
    width = 0.3
    while True:
        start = random.normal(size=z.shape[1])
        if bracket.direction is not None and bracket.direction.any():
            start = _unit(bracket.direction) + _unit(start) * random.uniform(0, 2) * width
        direction, spread = _unit(start), np.abs(z.scores(_unit(start))).mean() or 1.0
        while width > 1e-3:
            direction, width = _smoothed(z, direction, width * spread), width / 2.5
            bracket.offer_direction(direction)
            yield None
        for _ in range(_LINES):
            direction = _along_a_line(z, direction, random)
            yield None
        bracket.offer_direction(direction)
        width = 10 ** random.uniform(-2.5, 0)


def _smoothed(z: SignedRows, start: Floats, width: float) -> Floats:
    def wrong(vector: Floats) -> tuple[float, Floats]:
        length = float(np.linalg.norm(vector))
        chances = expit(z.scores(vector / (-length * width)))
        slope = z.combine(chances * (1 - chances)) / (-length * width)
        return chances.sum(), slope - vector * (slope @ vector) / length**2

    # So long that the solver's first step, of length 1, is of the size of the width.
    found = minimize(wrong, start / width, jac=True, method="L-BFGS-B", options={"maxiter": 20})
    return _unit(found.x) if np.isfinite(found.x).all() else start


def _along_a_line(z: SignedRows, direction: Floats, random: np.random.Generator) -> Floats:
    """Move to the best place on a line on which the nearest rows keep their scores."""
    scores, move = z.scores(direction), random.normal(size=len(direction))
    if 1 < len(direction) <= 200:
        nearest = np.argsort(np.abs(scores))[: len(direction) + 2]
        held = z.dense(random.permutation(nearest)[: random.integers(len(direction))])
        move -= np.linalg.lstsq(held, held @ move)[0]
    change = z.scores(move)
    moving = np.flatnonzero(np.abs(change) > 1e-12)
    if len(moving) < 2:
        return direction
    crossings = -scores[moving] / change[moving]
    order = np.argsort(crossings)
    places = crossings[order]
    gains = np.where(
        np.diff(places) > 1e-12, np.cumsum(np.sign(change[moving][order]))[:-1], -np.inf
    )
    best = random.choice(np.flatnonzero(gains == gains.max()))
    moved = direction + move * (places[best] + places[best + 1]) / 2
    is_no_worse = np.count_nonzero(z.scores(moved) > 0) >= np.count_nonzero(scores > 0)
    return _unit(moved) if is_no_worse and moved.any() else direction


def _unit(vector: Floats) -> Floats:
    return vector / float(np.linalg.norm(vector))
