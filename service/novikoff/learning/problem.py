"""A recipe and its rows, as the plain numbers and arrays that compiled loops take."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.compiled import compiled
from novikoff.learning.matrix import NO_COLUMNS, Columns, Matrix, matrix_of
from novikoff.learning.recipe import DEFAULT_TOLERANCE, Algorithm, Order, PredictorKind, Recipe

PERCEPTRON, DUAL, BATCH, ADALINE = range(len(Algorithm))
CYCLIC, SHUFFLE, RANDOM_MISTAKE = range(len(Order))
LAST, POCKET, BEST_EPOCH, AVERAGED = range(len(PredictorKind))


class Rule(NamedTuple):
    algorithm: int
    learning_rate: float
    fit_bias: bool
    order: int
    seed: int
    predictor: int
    tolerance: float


class Problem(NamedTuple):
    rule: Rule
    features: Matrix
    signs: Floats
    multipliers: Floats
    live: Columns
    """Places in the vector, among them all that a step can change, the bias last.

    Work done once an epoch keeps to these, so that empty columns cost nothing.
    """
    total: Floats
    """Room for a batch step to add up its rows in."""
    live_total: Floats


def problem_of(rows: Rows, recipe: Recipe, replay_only: bool = False) -> Problem:
    rule = Rule(
        list(Algorithm).index(recipe.algorithm),
        float(recipe.learning_rate),
        bool(recipe.fit_bias),
        list(Order).index(recipe.order),
        int(recipe.seed),
        list(PredictorKind).index(recipe.predictor),
        DEFAULT_TOLERANCE if recipe.tolerance is None else float(recipe.tolerance),
    )
    batch = rule.algorithm == BATCH
    matrix = matrix_of(rows.features)
    live = NO_COLUMNS if replay_only and not batch else _live(matrix, rows, recipe)
    multipliers = np.ones(len(rows.signs)) if rows.multipliers is None else rows.multipliers
    return Problem(
        rule,
        matrix,
        np.ascontiguousarray(rows.signs, np.float64),
        np.ascontiguousarray(multipliers, np.float64),
        live,
        np.zeros(batch * (rows.features.shape[1] + 1)),
        np.zeros(batch * len(live)),
    )


def vector_length(rows: Rows, recipe: Recipe) -> int:
    return int(rows.features.shape[0 if recipe.is_dual else 1]) + 1


def _live(matrix: Matrix, rows: Rows, recipe: Recipe) -> Columns:
    length = vector_length(rows, recipe)
    # Looking for the empty columns pays only where they must be many.
    if recipe.is_dual or matrix.dense or len(matrix.columns) >= length:
        return np.arange(length, dtype=np.uint32)
    live = np.zeros(length, bool)
    _mark(matrix.columns, live)
    live[-1] = True
    return np.flatnonzero(live).astype(np.uint32)


@compiled
def _mark(columns: Columns, marks: NDArray[np.bool_]) -> None:
    for column in columns:
        marks[column] = True
