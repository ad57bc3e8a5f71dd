"""Compile the loops, or load them from Numba's cache, before anything has to wait for that.

The dual form has loops of its own. All other rules share theirs.
"""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from novikoff.learning.arrays import Rows
from novikoff.learning.fast.side_by_side import all_scores
from novikoff.learning.fast.sketch import sketch_of
from novikoff.learning.fits.fit import start_fit
from novikoff.learning.fits.team import FEWEST, Team
from novikoff.learning.histograms import EDGES, are_within, count_bins, ranges
from novikoff.learning.landmarks import Landmarks
from novikoff.learning.loop.checkpoint import Checkpoint
from novikoff.learning.loop.chunk import Chunk
from novikoff.learning.loop.orders import visited_rows
from novikoff.learning.loop.problem import problem_of
from novikoff.learning.loop.training import Training
from novikoff.learning.loss import loss_of
from novikoff.learning.params import LINEAR, Order, Params, RuleName
from novikoff.learning.plain_cells import split_plain
from novikoff.learning.rules import BEST_MARGIN, RULES, params_of, rule_of
from novikoff.learning.scores import few_scores, row_squares
from novikoff.learning.solvers.products import Products
from novikoff.learning.tables.axes import Knots
from novikoff.learning.tables.pair_gains import pair_gains
from novikoff.learning.tables.tables import LookupTable, Tables
from novikoff.learning.trace.replay import replay

_ROWS = Rows(np.eye(2), np.array([1.0, -1.0]))


def _params(is_dual: bool) -> Params:
    rule = next(rule for rule in RULES.values() if rule.is_dual == is_dual)
    return Params(RuleName(rule.name), max_epochs=1)


@cache
def warm_up_training(is_dual: bool = False) -> None:
    params = _params(is_dual)
    Training(_ROWS, params, Checkpoint.start(_ROWS, params)).advance()
    row_squares(_ROWS.features)
    sketch_of(_ROWS.features)
    warm_up_histograms()


@cache
def warm_up_histograms() -> None:
    are_within(_ROWS.features, *ranges(_ROWS.features))
    count_bins(_ROWS.features, np.zeros((1, EDGES)), np.full(1, -1), np.zeros(0, np.uint8))


@cache
def warm_up_uploads() -> None:
    split_plain(b"1,a\n", ",", ".", [True, False])


@cache
def warm_up_solvers() -> None:
    """Rows so wide that no Hessian is made, and narrow ones both dense and sparse."""
    for features in (csr_array(np.eye(2, 3000)), _ROWS.features, csr_array(_ROWS.features)):
        rows, params = _ROWS._replace(features=features), params_of({"algorithm": BEST_MARGIN.name})
        start_fit([rows], params, [Checkpoint.start(rows, params)]).advance()
    huge = Products(csr_array(1e20 * _ROWS.features), fit_bias=True)
    huge.sums_by_side(huge.rarest_counts.astype(np.float64))


@cache
def warm_up_tables() -> None:
    """Use each loop that a run with curves and pairs needs."""
    tables = Tables(
        [LookupTable((Knots(0, np.zeros(1)),), np.ones((2, 1)))], np.ones(1), np.zeros(1, bool)
    )
    rows, (entries, _) = tables.located(_ROWS.features), tables.folded(np.ones(1))
    tables.look_up(rows, entries)
    tables.look_up_few(_ROWS.features, entries[None])
    tables.spread(rows, _ROWS.signs)
    tables.shares(rows)
    pair_gains(np.zeros((1, 2), np.int64), [True], np.zeros((1, 2)), np.zeros((1, 2)))


def warm_up_fits(params: Params, in_folds: bool = False) -> None:
    if params.curves:
        warm_up_solvers()
        warm_up_tables()
    if rule_of(params).is_solved:
        warm_up_solvers()
    else:
        warm_up_training(rule_of(params).is_dual)
    if params.landmarks or rule_of(params).is_dual:
        warm_up_reading(rule_of(params).is_dual)
    if in_folds:
        warm_up_folds()


@cache
def warm_up_folds() -> None:
    params = _params(is_dual=False)
    trainings = [Training(_ROWS, params, Checkpoint.start(_ROWS, params)) for _ in range(FEWEST)]
    Team(trainings).advance(trainings)
    all_scores([np.zeros(3)], _ROWS.features)


@cache
def warm_up_reading(is_dual: bool = False) -> None:
    """Replay a step and predict with it, which is all that a request can ask for."""
    params, first = _params(is_dual), np.zeros(1, np.int64)
    chunk = Chunk(np.zeros(3), 0, 1, 0, 0, first, first + 1, n_rows=2, row_cells=2)
    for piece in replay(chunk, first + 1, params, lambda numbers: (_ROWS, numbers)):
        loss_of(piece.snapshots.predictor(0), _ROWS)
    Landmarks.fit(_ROWS.features, LINEAR, count=1, seed=0).apply(_ROWS.features)
    few_scores(np.zeros((1, 3)), np.eye(2))
    warm_up_histograms()
    visited_rows(replace(params, order=Order.SHUFFLE), n_rows=2, first=0, count=1)
    problem_of(Rows(csr_array((2, 2)), _ROWS.signs), params)
