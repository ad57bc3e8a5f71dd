"""What a rule says of itself, and what its compiled functions are given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.matrix import Columns, Matrix, Step
from novikoff.learning.params import Order, Params, PredictorKind

# Visiting a row costs about as much as this many cells.
_VISIT_CELLS = 10
_SOLVER_PASSES = 200


class LoopSettings(NamedTuple):
    """A run's parameters and its rule's traits, as the plain numbers that compiled loops take."""

    rule: int
    """The rule's place in `RULES`."""
    rate: float
    """The value of the rule's `rate_parameter`."""
    fit_bias: bool
    order: int
    seed: int
    predictor: int
    tolerance: float
    step_reads_score: bool
    steps_once_an_epoch: bool
    has_objective: bool
    has_duality: bool
    is_screened: bool


class Problem(NamedTuple):
    settings: LoopSettings
    features: Matrix
    signs: Floats
    multipliers: Floats
    """Each row's weight, by which its step is multiplied."""
    live: Columns
    """Places in the vector, among them all that a step can change, the bias last.

    Work done once an epoch keeps to these, so that empty columns cost nothing.
    """
    total: Floats
    """Room for `sum_epoch` to add up its rows in."""
    live_total: Floats
    alphas: Floats
    """For a rule with `duality`, each row's α, which its steps change."""
    squares: Floats
    """For such a rule, each row's ‖x‖²."""


class Pace(StrEnum):
    """When a rule steps, which decides what the trace must log for a replay."""

    SOME_ROWS = "some_rows"
    """On the rows that call for it. Those are logged."""
    EVERY_ROW = "every_row"
    """The rows follow from the order, and need no log."""
    ONCE_AN_EPOCH = "once_an_epoch"
    """On all rows together, so a step has no one row."""


class Objective(NamedTuple):
    """What a rule lowers. It stops once an epoch changes that by less than `tolerance`."""

    name: str
    """The field of `Loss` that reports it."""
    measure: Callable[[Floats, Floats], float]
    """Compiled. It takes the signs and the scores of all rows."""
    has_grown: Callable[[float, float], bool]
    """It takes the first and the last value, and says whether the rate was too high."""


def linear_pass_cost(n_rows: int, width: int) -> int:
    return n_rows * (width + _VISIT_CELLS)


@dataclass(frozen=True, kw_only=True)
class Rule:
    name: str
    title: str
    description: str
    """A sentence or two for someone who is choosing a rule."""

    pace: Pace
    is_solved: bool = False
    """Whether a solver finds its weights. It then has no steps of its own to give below."""
    gives_probabilities: bool = False
    """Whether its scores are logits. Then the classifiers of several labels train as one."""
    calls_for_step: Callable[[Problem, int, float], bool] | None = None
    step: Callable[[Problem, int, float], Step] | None = None
    """Both are compiled, and take the row and its score.

    For each row, the scores that call for no step must form one interval.
    """
    step_reads_score: bool = True
    """If not, a replay saves scoring the rows that nobody asked about."""
    sum_epoch: Callable[[Problem, Floats], int] | None = None
    """Compiled, for `Pace.ONCE_AN_EPOCH`. It readies the step and counts its rows, or gives -1."""
    objective: Objective | None = None
    duality: Callable[[Problem, Floats, Floats], tuple[float, float]] | None = None
    """Compiled. Given the vector and all scores, it gives the primal and the dual.

    Such a rule keeps an α for each row beside the weights, and stops once the two are near enough.
    A replay has no α, so the trace logs the size of each step.
    """
    is_dual: bool = False
    """Whether its state is an α for each row, in place of the weights."""

    parameters: Mapping[str, Any]
    """Those that it takes of the parameters that have a `refusal`, each with its default."""
    rate_parameter: str = "learning_rate"
    rate_for_rows: Callable[[Rows, bool], float] | None = None
    """Gives the default rate where that depends on the rows and `fit_bias`."""
    default_order: Order = Order.CYCLIC
    refused_orders: Mapping[Order, str] = field(default_factory=dict)
    """The orders that it cannot follow, each with the reason."""

    corrects_only_mistakes: bool = False
    """If not, it goes on stepping when its weights separate the rows."""
    has_theorem: bool = False
    """Whether the convergence theorem covers it, from zero and with no weights on the rows."""
    is_screened: bool = False
    """Whether its steps are Rosenblatt's on weights, which the loops in `fast/` know."""
    pass_cost: Callable[[int, int], int] = linear_pass_cost
    """Roughly the multiplications that scoring so many rows of such a width takes."""

    @property
    def has_gap(self) -> bool:
        """Whether it proves how near the best its weights are."""
        return self.is_solved or self.duality is not None

    @property
    def orders(self) -> list[Order]:
        """Those that it takes, its default first."""
        taken = (order for order in Order if order not in self.refused_orders)
        return sorted(taken, key=lambda order: order != self.default_order)

    def vector_length(self, rows: Rows) -> int:
        return int(rows.features.shape[0 if self.is_dual else 1]) + 1

    def cost(self, params: Params, n_rows: int, width: int) -> int:
        """Estimate the multiplications of one classifier that runs to its cap."""
        if self.is_solved:
            return _SOLVER_PASSES * self.pass_cost(n_rows, width) + min(width, n_rows) ** 3
        steps = 1 if self.pace == Pace.ONCE_AN_EPOCH else n_rows
        # The pocket counts its errors after every step, and the best epoch after every epoch.
        counts = {PredictorKind.POCKET: steps, PredictorKind.BEST_EPOCH: 1}.get(params.predictor, 0)
        passes = 1 + counts + bool(self.objective or self.duality)
        return params.max_epochs * passes * self.pass_cost(n_rows, width)
