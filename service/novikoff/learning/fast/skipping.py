"""Pass over the dense rows that call for no step, by their sketch alone.

This serves the rules whose step needs the very score. That lies within the slack of `screen.py`
around the estimate, also once b is added to all three, since rounding keeps their order. The scores
that call for no step form one interval, so if both ends call for none, the score does not.
"""

import math

import numpy as np

from novikoff.learning.arrays import Floats
from novikoff.learning.compiled import inlined
from novikoff.learning.fast import lanes
from novikoff.learning.fast.ahead import fetch_row
from novikoff.learning.fast.screen import CACHED_CELLS, ROWS_AHEAD, Screen, Stretch, refresh
from novikoff.learning.fast.sketch import LARGE
from novikoff.learning.rules.dispatch import calls_for_step
from novikoff.learning.rules.rule import Problem

# A row that calls for a step at either extreme surely does, so it is asked for this early.
_ROWS_SOON = 8


@inlined
def skip_settled(problem: Problem, screen: Screen, stretch: Stretch, vector: Floats) -> int:
    """Give the first visit that may call for a step, or the stretch's end."""
    (cells, units), shadow, _, settled = screen
    sequence, visit, stride, bias = stretch.sequence, stretch.start, len(shadow), vector[-1]
    slack, far = refresh(shadow, vector), len(cells) > CACHED_CELLS
    while visit < stretch.end and slack < LARGE:
        if far and visit + ROWS_AHEAD < stretch.end:
            coming = sequence[np.uint64(visit + ROWS_AHEAD)]
            lanes.prefetch(cells, coming * stride, stride)
            for numbers in (units, problem.signs, problem.multipliers, problem.alphas):
                lanes.prefetch(numbers, coming, 1)
            soon = sequence[np.uint64(visit + _ROWS_SOON)]
            if calls_for_step(problem, soon, -math.inf) & calls_for_step(problem, soon, math.inf):
                fetch_row(problem.features, soon)
        row = sequence[np.uint64(visit)]
        unit = units[np.uint64(row)]
        estimate = unit * lanes.dot(shadow, cells, row * stride)
        low, high = estimate - unit * slack + bias, estimate + unit * slack + bias
        if calls_for_step(problem, row, low) | calls_for_step(problem, row, high):
            fetch_row(problem.features, row)
            break
        visit += 1
    settled[0] += visit - stretch.start
    return visit
