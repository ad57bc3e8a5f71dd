"""Rosenblatt's rule on dense rows, with most signs read from the sketch.

A float32 *shadow* v follows the weights w. A mistake moves the shadow at once, by the sketch's
row, and joins a queue while its float64 row comes from memory. The queue's steps are then taken
in order by the plain rule, and the shadow is copied afresh.

Let L be ‖w‖₁ at that copy, and A the sum of |size|·unit·TOP·width over the m queued steps, so that
‖w‖₁ ≤ L + A with them. As TOP·2⁻²⁴ < 1/512, v·q is off the plain sum, in the row's units, by
at most

    (L + A)/2                       for the row's r,
    A/2                             for the r of the queued rows, which the shadow lacks,
    (L + A)·(m + 3)/512             for rounding the shadow and its steps,
    (L + A)·(width/16 + 17)/512     for rounding v·q, in 16 lanes.

The *slack* is (L + 2A) times a rate that doubles the last two. That covers products of errors and
all float64 rounding, and a floor under L covers underflow. Adding b rounds no sum across zero.
So an estimate further than unit·slack from zero has the sign of the plain score.

While the slack and the steps stay below LARGE, no score and no step can overflow: float64 absorbs
such a term even in its largest number. Beyond that the screen leaves the row to the plain loop.
"""

from typing import NamedTuple

import numpy as np

from novikoff.learning.arrays import Floats, Integers, Rows, is_dense
from novikoff.learning.compiled import inlined, inner, unordered
from novikoff.learning.fast import lanes
from novikoff.learning.fast.ahead import fetch_row
from novikoff.learning.fast.lanes import LANES, Singles
from novikoff.learning.fast.sketch import (
    LARGE,
    NO_SKETCH,
    TOP,
    Sketch,
    padded,
    sketch_of,
)
from novikoff.learning.matrix import delayed, row_of, score, take
from novikoff.learning.params import Order, Params, PredictorKind
from novikoff.learning.rules import perceptron, rule_of
from novikoff.learning.rules.rule import Pace, Problem

QUEUE = 32
# Narrower rows are summed as fast as they are screened. On wider ones the slack settles too few.
WIDTHS = range(8, 2**16)
# A sketch costs about two plain epochs to build.
MIN_EPOCHS = 4
ROWS_AHEAD = 32
CACHED_CELLS = 250_000


class Screen(NamedTuple):
    sketch: Sketch
    shadow: Singles
    queue: Integers
    """The visits whose steps the shadow has taken and the vector has not."""
    settled: Integers
    """One number: how many visits needed no plain sum."""


NO_SCREEN = Screen(NO_SKETCH, np.empty(0, np.float32), np.empty(0, np.int64), np.zeros(1, np.int64))


def screen_of(rows: Rows, params: Params, epochs_left: int) -> Screen:
    """Give a screen with a sketch only where one applies and pays."""
    rule, features = rule_of(params), rows.features
    if not (
        rule.pace == Pace.SOME_ROWS
        and not rule.is_dual
        and params.order != Order.RANDOM_MISTAKE
        and params.predictor != PredictorKind.POCKET
        and is_dense(features)
        and features.shape[1] in WIDTHS
        and (epochs_left >= MIN_EPOCHS or sketch_of.has(features))
    ):
        return NO_SCREEN
    shadow = lanes.aligned_zeros(padded(features.shape[1]), np.float32)
    return Screen(sketch_of(features), shadow, np.empty(QUEUE, np.int64), np.zeros(1, np.int64))


class Stretch(NamedTuple):
    """Some visits of one epoch."""

    sequence: Integers
    start: int
    end: int
    visits_before: int
    """Those of all earlier epochs."""


@inlined
def slack_rate(width: int) -> float:
    return 0.5 + (width / LANES + QUEUE + 20) / 256


@unordered
def refresh(shadow: Singles, vector: Floats) -> float:
    """Copy the weights into the shadow, and give the slack."""
    width = len(vector) - 1
    length = width / LARGE
    for j in range(width):
        shadow[j] = vector[j]
        length += abs(vector[j])
    return slack_rate(width) * length


@inner
def take_screened_steps(
    problem: Problem, screen: Screen, stretch: Stretch, vector: Floats, lag: Floats, log: Integers
) -> tuple[int, int]:
    """Take steps until the stretch ends, the log is full, or numbers grow too large.

    Return the visit reached and the number of steps.
    """
    visit, steps = stretch.start, 0
    while visit < stretch.end and steps < len(log):
        room = min(QUEUE, len(log) - steps)
        reached, queued = _fill_queue(problem, screen, stretch, vector, visit, room)
        if reached == visit:
            break
        visit = reached
        for k in range(queued):
            row = stretch.sequence[screen.queue[k]]
            step = perceptron.step(problem, row, 0.0)
            take(vector, step)
            if len(lag):
                take(lag, delayed(step, stretch.visits_before + screen.queue[k]))
            log[steps + k] = row
        steps += queued
    return visit, steps


@inlined
def _fill_queue(
    problem: Problem, screen: Screen, stretch: Stretch, vector: Floats, start: int, room: int
) -> tuple[int, int]:
    (cells, units), shadow, queue, settled = screen
    width, stride, bias = problem.features.width, len(shadow), vector[-1]
    rate, slack = slack_rate(width), refresh(shadow, vector)
    visit, queued, summed = start, 0, 0
    far = len(cells) > CACHED_CELLS
    while visit < stretch.end and queued < room and slack < LARGE:
        if far and visit + ROWS_AHEAD < stretch.end:
            coming = stretch.sequence[np.uint64(visit + ROWS_AHEAD)] * stride
            lanes.prefetch(cells, coming, stride)
        # Unsigned, which spares each look-up a test for a negative index.
        row = stretch.sequence[np.uint64(visit)]
        first, unit, y = row * stride, units[np.uint64(row)], problem.signs[np.uint64(row)]
        scored = unit * lanes.dot(shadow, cells, first) + bias
        if y * scored > unit * slack:
            visit += 1
            continue
        in_doubt = not abs(scored) > unit * slack
        if in_doubt:
            if queued:
                break
            scored = score(vector, row_of(problem.features, row))
        if perceptron.is_mistake(y, scored):
            step = perceptron.step(problem, row, 0.0)
            slack += 2 * rate * abs(step.size) * unit * TOP * width
            if not (slack < LARGE and abs(step.size) < LARGE):
                break
            if far:
                fetch_row(problem.features, row)
            lanes.add_multiple(shadow, cells, first, step.size * unit)
            bias += step.bias
            queue[queued] = visit
            queued += 1
        summed += in_doubt
        visit += 1
    settled[0] += visit - start - summed
    return visit, queued
