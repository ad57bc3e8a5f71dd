"""Every rule, order and predictor as its definition reads, sharing no code with the service."""

import math
from typing import NamedTuple

from tests.learning.plain_loop import Step


def splitmix(state, index):
    """Give output number `index`, from 0, of SplitMix64.

    >>> hex(splitmix(0, 0)), hex(splitmix(0, 1))
    ('0xe220a8397b1dcdaf', '0x6e789e6aa1b965f4')
    """
    bits = (state + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


def random(seed, epoch, draw):
    return splitmix(splitmix(splitmix(seed, 0), epoch), draw)


def shuffled(count, seed, epoch):
    rows = list(range(count))
    for place in range(count - 1, 0, -1):
        other = random(seed, epoch, place) % (place + 1)
        rows[place], rows[other] = rows[other], rows[place]
    return rows


def dot(one, other):
    total = 0.0
    for a, b in zip(one, other, strict=True):
        total += a * b
    return total


def kernel_value(kernel, x, other):
    if kernel.type == "rbf":
        gaps = [a - b for a, b in zip(x, other, strict=True)]
        return math.exp(-kernel.gamma * dot(gaps, gaps))
    if kernel.type == "polynomial":
        assert kernel.degree <= 3, "higher powers are multiplied in another order"
        return math.prod([kernel.gamma * dot(x, other) + kernel.coef0] * kernel.degree)
    return dot(x, other)


# By what a row is multiplied and added, given its weight, y, score and ‖x‖², or None for no step.
SIZES = {
    "perceptron": lambda p, weight, y, score, _: (
        None if y * score > 0 else p.learning_rate * weight * y
    ),
    "adaline": lambda p, weight, y, score, _: p.learning_rate * weight * (y - score),
    "passive_aggressive": lambda p, weight, y, score, square: (
        None
        if y * score >= 1
        else min(p.cost, (1 - y * score) / square if square else math.inf) * weight * y
    ),
}
SIZES["dual"] = SIZES["perceptron"]


class Result(NamedTuple):
    steps: list[Step]
    predictor: list[float]


def train(rows, params, epochs, start=None):
    """Run exactly this many epochs."""
    xs, ys = rows.features.tolist(), rows.signs.tolist()
    count, rate, dual = len(ys), params.learning_rate, params.algorithm == "dual"
    weights = [1.0] * count if rows.multipliers is None else rows.multipliers.tolist()
    seen = [[kernel_value(params.kernel, a, b) for a in xs] for b in xs] if dual else xs
    moves = [[float(i == j) for j in range(count)] for i in range(count)] if dual else xs
    moves = [[*move, float(params.fit_bias)] for move in moves]
    vector = start or [0.0] * len(moves[0])
    alphas = [0.0] * count

    def score(vector, row):
        return dot(vector[:-1], seen[row]) + vector[-1]

    def size(vector, row):
        square = dot(xs[row], xs[row]) + params.fit_bias
        if params.algorithm == "soft_margin":
            alpha = best_alpha(vector, row, square)
            return None if alpha is None else (alpha - alphas[row]) * ys[row]
        return SIZES[params.algorithm](params, weights[row], ys[row], score(vector, row), square)

    def best_alpha(vector, row, square):
        slope, ceiling = 1 - ys[row] * score(vector, row), params.cost * weights[row]
        if slope == 0 or alphas[row] == (ceiling if slope > 0 else 0):
            return None
        return min(max(alphas[row] + (slope / square if square else math.inf), 0.0), ceiling)

    def mistakes(vector):
        return [row for row in range(count) if ys[row] * score(vector, row) <= 0]

    def pick(epoch, visit):
        if params.order != "random_mistake":
            return (
                shuffled(count, params.seed, epoch)[visit] if params.order == "shuffle" else visit
            )
        wrong = [row for row in range(count) if size(vector, row) is not None]
        *tries, last = (
            random(params.seed, epoch, visit * (count + 1) + a) for a in range(count + 1)
        )
        hits = [bits % count for bits in tries if bits % count in wrong]
        return hits[0] if hits else wrong[last % len(wrong)] if wrong else 0

    def plus(vector, size, move):
        return [value + size * change for value, change in zip(vector, move, strict=True)]

    steps, stepped, visited, closed = [], [vector], [], []
    for epoch in range(1, epochs + 1):
        for visit in range(count):
            row = pick(epoch, visit)
            scored, after = score(vector, row), None
            if params.algorithm == "batch":
                row, scored, total = -1, math.nan, [0.0] * len(vector)
                for wrong in mistakes(vector) if visit == 0 else []:
                    total = plus(total, weights[wrong] * ys[wrong], moves[wrong])
                    after = plus(vector, rate, total)
            elif size(vector, row) is not None:
                after = plus(vector, size(vector, row), moves[row])
                if params.algorithm == "soft_margin":
                    alphas[row] = best_alpha(vector, row, dot(xs[row], xs[row]) + params.fit_bias)
            if after:
                vector = after
                steps.append(Step(epoch, row, scored, vector[:-1], vector[-1]))
                stepped.append(vector)
            visited.append(vector)
        closed.append(vector)

    if params.predictor == "averaged":
        return Result(steps, [math.fsum(w) / len(visited) for w in zip(*visited, strict=True)])
    candidates = {"last": [vector], "pocket": stepped, "best_epoch": closed}[params.predictor]
    return Result(steps, min(candidates, key=lambda candidate: len(mistakes(candidate))))
