"""Small datasets with known answers, and strategies that make more."""

from dataclasses import replace
from itertools import product

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

from novikoff.learning.arrays import Rows
from novikoff.learning.params import LINEAR, Kernel, KernelType, Order, Params, PredictorKind
from novikoff.learning.rules import RULES, rule_of
from novikoff.learning.rules.clashes import clashes


def rows_of(features, signs):
    """Take the signs as text: rows_of([[3], [4]], "-+")."""
    return Rows(np.array(features, float), np.array([float(sign + "1") for sign in signs]))


SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]
AND = rows_of(SQUARE, "---+")
XOR = rows_of(SQUARE, "-++-")
LI_HANG = rows_of([[3, 3], [4, 3], [1, 1]], "++-")
TWO_POINTS = rows_of([[1, 1], [-1, -1]], "+-")
THREE_FOUR = rows_of([[3], [4]], "-+")
LATE_CYCLE = rows_of([[2, 1], [1, -1], [3, -3], [1, 2], [2, 0]], "----+")

# Small whole numbers tie exactly; tenths tie or not by how they are rounded.
WHOLE = st.integers(-3, 3).map(float)
TENTHS = st.integers(-9, 9).map(lambda value: value / 10)
REAL = st.floats(-100, 100)
EXTREME = st.sampled_from(
    [0.0, 1.0, 3.0, 5e-324, 1.5e-323, 1e-308, 1e-160, 1e160, 1e308, np.finfo(float).max]
).flatmap(lambda value: st.sampled_from([value, -value]))
LEARNING_RATES = st.sampled_from([1.0, 0.5, 0.1, 1 / 3, 1e-3, 7.0, 1e6])
GENERATORS = st.integers(0, 2**32).map(np.random.default_rng)


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, database=None, deadline=None)


@st.composite
def small_rows(draw, kinds=(WHOLE, TENTHS, REAL)):
    """Draw a few rows with both labels among them, separable or not."""
    values, width = draw(st.sampled_from(kinds)), draw(st.integers(1, 4))
    row = st.lists(values, min_size=width, max_size=width)
    features = draw(st.lists(row, min_size=2, max_size=8))
    signs = ["+", "-", *(draw(st.sampled_from("+-")) for _ in features[2:])]
    return rows_of(features, draw(st.permutations(signs)))


def planted(generator, count, width, flips=0):
    """Label normal rows by a hyperplane through the origin, then flip some labels."""
    features = generator.normal(size=(count, width))
    signs = np.sign(features @ generator.normal(size=width))
    signs[:flips] *= -1
    return Rows(features, signs)


def rescaled(generator, rows):
    """Give each column a scale of its own between 1e-6 and 1e12."""
    scales = 10.0 ** generator.integers(-6, 13, rows.features.shape[1])
    return Rows(rows.features * scales, rows.signs)


SQUARED = Kernel(KernelType.POLYNOMIAL)
CUBIC = Kernel(KernelType.POLYNOMIAL, 0.3, 0.0, 3)
RBF = Kernel(KernelType.RBF, 0.7)
SEEDS = st.sampled_from([0, 1, 2**63 - 1]) | st.integers(0, 2**63 - 1)
# Those that the traced loop runs. The checks of the others are in solvers/.
LOOP_RULES = [name for name, rule in RULES.items() if not rule.is_solved]
ALL_PARAMS = [
    params
    for algorithm, order, kernel, predictor in product(
        LOOP_RULES, Order, [LINEAR, SQUARED, RBF], PredictorKind
    )
    if not any(
        clashes(params := Params(algorithm, order=order, kernel=kernel, predictor=predictor))
    )
]


def with_rate(params, rate):
    """Set whichever parameter scales the rule's steps."""
    return replace(params, **{rule_of(params).rate_parameter: float(rate)})


def name(params):
    return f"{params.algorithm}-{params.kernel.type}-{params.order}-{params.predictor}"


def varied(generator, params):
    """Draw rows with ties, zeros and maybe class weights, and the other parameters for them."""
    count, width = generator.integers(2, 9), generator.integers(1, 5)
    features = generator.integers(-3, 4, (count, width)) / generator.choice([1, 10, 7])
    features *= generator.random(features.shape) < 0.7
    signs = generator.permutation(np.resize([1.0, -1.0], count))
    multipliers = np.where(signs > 0, 0.3, 2.0) if generator.random() < 0.4 else None
    rate = generator.choice([1, 0.1, 1 / 3]) / (50 if params.algorithm == "adaline" else 1)
    fit_bias, seed = bool(generator.random() < 0.7), int(generator.integers(2**63))
    params = replace(with_rate(params, rate), fit_bias=fit_bias, seed=seed)
    return Rows(features, signs, multipliers), params


def ties(generator, shape):
    return generator.integers(-1, 2, shape).astype(float)


def ties_up_to_rounding(generator, shape):
    return generator.integers(-2, 3, shape) / 10


def near_ties(generator, shape):
    return ties(generator, shape) + generator.normal(size=shape) / 10 ** generator.uniform(3, 16)


def badly_scaled_columns(generator, shape):
    return generator.normal(size=shape) * 10.0 ** generator.integers(-12, 7, shape[1])


def badly_scaled_rows(generator, shape):
    return generator.normal(size=shape) * 10.0 ** generator.integers(-40, 7, (shape[0], 1))


def a_timestamp(generator, shape):
    return generator.normal(size=shape) / 1000 + np.eye(1, shape[1]) * 1.7e9


HARD = [ties, ties_up_to_rounding, near_ties, badly_scaled_columns, badly_scaled_rows, a_timestamp]
