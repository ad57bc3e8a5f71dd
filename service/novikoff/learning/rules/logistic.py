"""Logistic regression. `solvers/logistic_regression.py` finds its weights."""

from novikoff.learning.params import Order, SolverKind
from novikoff.learning.rules.rule import Pace, Rule

RULE = Rule(
    name="logistic",
    title="Logistic regression",
    description="Finds the most likely probabilities, and proves how near the best it is.",
    pace=Pace.ONCE_AN_EPOCH,
    is_solved=True,
    gives_probabilities=True,
    parameters={"cost": 1.0, "tolerance": 1e-6, "solver": SolverKind.NEWTON},
    rate_parameter="cost",
    refused_orders={
        order: f"Algorithm logistic takes all rows at once, so order {order} means nothing to it. "
        "Omit order."
        for order in (Order.SHUFFLE, Order.RANDOM_MISTAKE)
    },
)
