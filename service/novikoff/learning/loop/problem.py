"""Turn parameters and rows into the plain numbers and arrays that compiled loops take."""

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.compiled import compiled
from novikoff.learning.matrix import NO_COLUMNS, Columns, Matrix, matrix_of
from novikoff.learning.params import Order, Params, PredictorKind
from novikoff.learning.rules import RULES, rate_of, rule_of, with_defaults
from novikoff.learning.rules.rule import Pace, Problem, Rule, Settings
from novikoff.learning.scores import row_squares

CYCLIC, SHUFFLE, RANDOM_MISTAKE = range(len(Order))
LAST, POCKET, BEST_EPOCH, AVERAGED = range(len(PredictorKind))
_NOTHING = np.zeros(0)


def problem_of(
    rows: Rows, params: Params, replay_only: bool = False, alphas: Floats = _NOTHING
) -> Problem:
    rule = rule_of(params)
    sums = rule.pace == Pace.ONCE_AN_EPOCH
    settings = Settings(
        rule=list(RULES).index(rule.name),
        rate=rate_of(params),
        fit_bias=bool(params.fit_bias),
        order=list(Order).index(params.order),
        seed=int(params.seed),
        predictor=list(PredictorKind).index(params.predictor),
        tolerance=float(with_defaults(params).tolerance or 0),
        step_reads_score=rule.step_reads_score,
        steps_once_an_epoch=sums,
        has_objective=rule.objective is not None,
        has_duality=rule.duality is not None,
    )
    matrix = matrix_of(rows.features)
    live = NO_COLUMNS if replay_only and not sums else _live(matrix, rows, rule)
    multipliers = np.ones(len(rows.signs)) if rows.multipliers is None else rows.multipliers
    return Problem(
        settings,
        matrix,
        np.ascontiguousarray(rows.signs, np.float64),
        np.ascontiguousarray(multipliers, np.float64),
        live,
        np.zeros(sums * (rows.features.shape[1] + 1)),
        np.zeros(sums * len(live)),
        alphas,
        row_squares(rows.features) if len(alphas) else _NOTHING,
    )


def _live(matrix: Matrix, rows: Rows, rule: Rule) -> Columns:
    length = rule.vector_length(rows)
    # Looking for the empty columns pays only where they must be many.
    if rule.is_dual or matrix.dense or len(matrix.columns) >= length:
        return np.arange(length, dtype=np.uint32)
    live = np.zeros(length, bool)
    _mark(matrix.columns, live)
    live[-1] = True
    return np.flatnonzero(live).astype(np.uint32)


@compiled
def _mark(columns: Columns, marks: NDArray[np.bool_]) -> None:
    for column in columns:
        marks[column] = True
