"""Solvers minimize ½‖w‖² + cost · loss in a few iterations over all rows, and prove their gap.

Unlike a rule's steps, theirs may use BLAS and threads, so the last bits depend on the machine.
"""

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.params import Params
from novikoff.learning.rules import logistic, soft_margin
from novikoff.learning.solvers.hinge import HingeSolver
from novikoff.learning.solvers.logistic_regression import LogisticSolver
from novikoff.learning.solvers.products import Products
from novikoff.learning.solvers.solver import Solver
from novikoff.learning.solvers.table_products import TableProducts
from novikoff.learning.solvers.table_solver import TableSolver
from novikoff.learning.tables.tables import TableRows

SOLVERS: dict[str, type[Solver]] = {
    soft_margin.RULE.name: HingeSolver,
    logistic.RULE.name: LogisticSolver,
}


def solver_for(params: Params, rows: list[Rows], vectors: Floats, threads: int) -> Solver:
    features = rows[0].features
    if isinstance(features, TableRows):
        return TableSolver(TableProducts(features, params.fit_bias, threads), rows, vectors)
    return SOLVERS[params.algorithm](Products(features, params.fit_bias, threads), rows, vectors)
