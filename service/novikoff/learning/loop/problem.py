"""Turn parameters and rows into the plain numbers and arrays that compiled loops take."""

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Rows
from novikoff.learning.compiled import compiled
from novikoff.learning.derived import Derived
from novikoff.learning.loop.checkpoint import Checkpoint
from novikoff.learning.matrix import NO_COLUMNS, Columns, Matrix, matrix_of
from novikoff.learning.params import Order, Params, PredictorKind
from novikoff.learning.rules import RULES, rate_of, rule_of, with_defaults
from novikoff.learning.rules.rule import LoopSettings, Pace, Problem, Rule
from novikoff.learning.scores import kept_squares

CYCLIC, SHUFFLE, RANDOM_MISTAKE = range(len(Order))
LAST, POCKET, BEST_EPOCH, AVERAGED = range(len(PredictorKind))
_NOTHING = np.zeros(0)
# The classifiers that train on one matrix share these.
_ones = Derived(lambda features: np.ones(features.shape[0]))


def problem_of(
    rows: Rows, params: Params, replay_only: bool = False, start: Checkpoint | None = None
) -> Problem:
    rule, alphas = rule_of(params), start.alphas if start else _NOTHING
    sums = rule.pace == Pace.ONCE_AN_EPOCH
    settings = LoopSettings(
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
        is_screened=rule.is_screened,
    )
    matrix = matrix_of(rows.features)
    live = NO_COLUMNS if replay_only and not sums else _live(matrix, rows, rule)
    multipliers = rows.multipliers
    if multipliers is None:
        multipliers = _ones(rows.features) if start else np.ones(len(rows.signs))
    return Problem(
        settings,
        matrix,
        np.ascontiguousarray(rows.signs, np.float64),
        np.ascontiguousarray(multipliers, np.float64),
        live,
        np.zeros(sums * (rows.features.shape[1] + 1)),
        np.zeros(sums * len(live)),
        alphas,
        kept_squares(rows.features) if len(alphas) else _NOTHING,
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
