"""Solvers minimize ½‖w‖² + cost · loss in a few iterations over all rows, and prove their gap.

Unlike a rule's steps, theirs may use BLAS and threads, so the last bits depend on the machine.
"""

from novikoff.learning.rules import logistic, soft_margin
from novikoff.learning.solvers.hinge import HingeSolver
from novikoff.learning.solvers.logistic_regression import LogisticSolver
from novikoff.learning.solvers.solver import Solver

SOLVERS: dict[str, type[Solver]] = {
    soft_margin.RULE.name: HingeSolver,
    logistic.RULE.name: LogisticSolver,
}
