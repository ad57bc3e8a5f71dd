"""Rosenblatt's rule: on a row with y·score ≤ 0, w += η·y·x and b += η·y."""

import math
from typing import NamedTuple

from novikoff.learning.arrays import Floats
from novikoff.learning.compiled import compiled


class Rule(NamedTuple):
    learning_rate: float
    fit_bias: bool


@compiled
def is_mistake(y: float, score: float) -> bool:
    # A tie is a mistake. Otherwise w = 0, which ties on every row, would never move.
    return y * score <= 0


@compiled
def update(rule: Rule, vector: Floats, x: Floats, y: float) -> None:
    step = rule.learning_rate * y
    for j in range(len(x)):
        vector[j] += step * x[j]
    if rule.fit_bias:
        vector[-1] += step


@compiled
def update_overflows(rule: Rule, vector: Floats, x: Floats, y: float) -> bool:
    """Look ahead, so that no stored step ever holds an infinite weight."""
    step = rule.learning_rate * y
    overflows = rule.fit_bias and abs(vector[-1] + step) == math.inf
    for j in range(len(x)):
        overflows |= abs(vector[j] + step * x[j]) == math.inf
    return bool(overflows)
