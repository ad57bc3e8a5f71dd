"""Which of two labels the figures and the threshold are about, unless the caller says."""

from dataclasses import replace

import numpy as np

from novikoff.context import Context
from novikoff.datasets import Block, Blocks, Dataset
from novikoff.learning.params import Params


def with_rarer_positive(
    context: Context, dataset: Dataset, params: Params, rows: Block | None = None
) -> Params:
    """The rarer label is the one that people look for. On a tie it is the later one.

    `rows` are those of a dataset yet to be stored.
    """
    # Initial weights were given for the usual positive label.
    has_start = params.initial_weights is not None or params.initial_bias is not None
    if params.positive_label is not None or len(dataset.labels) != 2 or has_start:
        return params
    first, second = (entry["count"] for entry in dataset.labels)
    if dataset.has_weights and context.instance(Blocks).can_hold(dataset):
        rows = rows or context.instance(Blocks).whole(dataset)
        first, second = np.bincount(rows.label_codes, rows.weights, 2)
    return replace(params, positive_label=dataset.label_values[0 if first < second else 1])
