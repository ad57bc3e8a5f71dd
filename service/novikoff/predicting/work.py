"""Estimate what scoring a row takes, so that batches can be kept small and short."""

from novikoff.learning.encoding import Encoding
from novikoff.learning.encoding.term import Joined
from novikoff.learning.predictor import Predictor


def row_work(encoding: Encoding, predictors: list[Predictor], is_sparse: bool) -> tuple[int, int]:
    """Give the values that it puts in memory, and its multiplications."""
    terms = encoding.joined
    if shaped := encoding.shaped:
        cells = encoding.n_columns + Joined(shaped.others).row_cells
        return cells, (cells + shaped.tables.layout.n_corners) * len(predictors) + terms.row_cost
    cells = terms.row_cells if is_sparse else max(terms.row_cells, encoding.n_columns)
    vectors = sum(len(one.support.rows) if one.support else 1 for one in predictors)
    return cells, max(1, cells * vectors + terms.row_cost)
