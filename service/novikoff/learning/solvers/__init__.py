"""Solvers minimize ½‖w‖² + cost · loss in a few iterations over all rows, and prove their gap.

Unlike a rule's steps, theirs may use BLAS and threads, so the last bits depend on the machine.
"""

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.params import Params
from novikoff.learning.rules import logistic, soft_margin
from novikoff.learning.solvers.hinge import HingeSolver
from novikoff.learning.solvers.logistic_regression import LogisticSolver
from novikoff.learning.solvers.solver import Solver
from novikoff.learning.solvers.streaming import Stream, StreamingSolver
from novikoff.learning.solvers.streaming_losses import StreamingHinge, StreamingLogistic
from novikoff.learning.solvers.table_products import TableProducts, products_of
from novikoff.learning.solvers.table_solver import TableSolver

SOLVERS: dict[str, type[Solver]] = {
    soft_margin.RULE.name: HingeSolver,
    logistic.RULE.name: LogisticSolver,
}
_STREAMING: dict[str, type[StreamingSolver]] = {
    soft_margin.RULE.name: StreamingHinge,
    logistic.RULE.name: StreamingLogistic,
}


def solver_for(
    params: Params, rows: list[Rows], vectors: Floats, threads: int, stream: Stream | None = None
) -> Solver:
    """With a `stream`, the `rows` are only a sample of it."""
    products = products_of(rows[0].features, params.fit_bias, threads)
    if isinstance(products, TableProducts):
        solver: Solver = TableSolver(products, rows, vectors)
    else:
        solver = SOLVERS[params.algorithm](products, rows, vectors)
    return _STREAMING[params.algorithm](solver, stream) if stream else solver
