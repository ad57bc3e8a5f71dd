"""Which runs read their table a part at a time, and which need all of it in memory.

Any other work that needs all rows calls `Blocks.check_can_hold` in its request.
"""

from dataclasses import replace

from novikoff.context import Context
from novikoff.datasets import Blocks, Dataset, sample_size
from novikoff.learning.params import Params, SolverKind
from novikoff.learning.rules import rule_of

# From a table of so many samples on, streaming is no slower, and takes far less memory.
_SAMPLES = 6
_INSTEAD = (
    "A sweep can stream them, and so can algorithm logistic, or soft_margin without order, "
    "predictor and patience."
)


def with_solver_for(context: Context, dataset: Dataset, params: Params, may_choose: bool) -> Params:
    """Stream a table that does not fit in memory, or refuse a rule that cannot.

    If it `may_choose`, logistic regression also streams a long table that would fit.
    """
    rule = rule_of(params)
    if not rule.is_solved:
        way = f"Algorithm {params.algorithm}" if params.solver is None else "Solver coordinate"
        context.instance(Blocks).check_can_hold(dataset, f"{way} goes row by row, and so", _INSTEAD)
        return params
    is_long = dataset.n_rows > _SAMPLES * sample_size(context, dataset)
    is_narrow = not (dataset.sparse or dataset.text_columns)
    prefers = may_choose and rule.gives_probabilities and is_long and is_narrow
    if prefers or not context.instance(Blocks).can_hold(dataset):
        return replace(params, solver=SolverKind.STREAMING)
    return params
