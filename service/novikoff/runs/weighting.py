"""What `class_weight` comes to for each of a run's labels."""

import numpy as np

from novikoff.context import Context
from novikoff.datasets import Dataset, code_by_text, code_of, counterparts, label_problem
from novikoff.errors import quoted
from novikoff.learning.arrays import Floats
from novikoff.learning.trace.theorem import covers
from novikoff.runs.tables import Run


def class_weights(context: Context, run: Run, dataset: Dataset) -> Floats | None:
    """Give the multiplier of a step for each of the run's labels, or None if they are all 1."""
    params, labels = run.params, run.labels
    weights = np.ones(len(labels))
    if params.class_weight == "balanced":
        counts = np.zeros(len(labels))
        codes = counterparts(labels, dataset.label_values)
        for code, count in zip(codes, run.selection.label_counts(context, dataset), strict=True):
            counts[code] = count
        groups = np.arange(len(labels))
        if params.positive_label is not None:
            groups = (groups == code_of(labels, params.positive_label)).astype(np.int64)
        sizes, n_rows = np.bincount(groups, counts), run.selection.count(dataset)
        weights = n_rows / (np.count_nonzero(sizes) * np.maximum(sizes, 1)[groups])
    elif params.class_weight:
        for text, weight in params.class_weight.items():
            code = code_by_text(labels, text)
            if code is None:
                raise label_problem(dataset, f"class_weight: no row has the label {quoted(text)}.")
            weights[code] = weight
    return None if (weights == 1).all() else weights


def is_covered_by_theorem(context: Context, run: Run, dataset: Dataset) -> bool:
    weighted = run.selection.weights is not None or class_weights(context, run, dataset) is not None
    return covers(run.params, weighted=weighted, zero_start=run.zero_start)
