"""The perceptron as a textbook writes it. Every faster loop must agree with it bit for bit."""

from typing import NamedTuple


class Step(NamedTuple):
    epoch: int
    row: int
    score: float
    """Before the update. The weights and the bias are after it."""
    weights: list[float]
    bias: float


class Result(NamedTuple):
    steps: list[Step]
    weights: list[float]
    bias: float
    epochs: int
    converged: bool


def train(features, signs, learning_rate=1.0, fit_bias=True, max_epochs=1000):
    """Stop only at a clean epoch or at the cap: this loop knows of no cycles and no overflow.

    >>> result = train([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> result.weights, result.bias, len(result.steps), result.epochs
    ([1.0, 1.0], -3.0, 7, 6)
    """
    rows = [([float(value) for value in x], float(y)) for x, y in zip(features, signs, strict=True)]
    weights, bias, steps = [0.0] * len(features[0]), 0.0, []
    for epoch in range(1, max_epochs + 1):
        steps_before = len(steps)
        for row, (x, y) in enumerate(rows):
            score = 0.0
            # Not sum(), which compensates for rounding from Python 3.12 on.
            for w, value in zip(weights, x, strict=True):
                score += w * value
            score += bias
            if y * score <= 0:
                weights = [w + learning_rate * y * v for w, v in zip(weights, x, strict=True)]
                if fit_bias:
                    bias += learning_rate * y
                steps.append(Step(epoch, row, score, weights, bias))
        if len(steps) == steps_before:
            return Result(steps, weights, bias, epoch, converged=True)
    return Result(steps, weights, bias, max_epochs, converged=False)
