"""The rows that a run holds out from its training."""

from dataclasses import replace

import numpy as np

from novikoff.context import Context
from novikoff.datasets import Dataset, Selection
from novikoff.learning.arrays import Integers
from novikoff.runs.encoded_rows import EncodedRows
from novikoff.runs.tables import Run


def held_out_rows(context: Context, run: Run, dataset: Dataset) -> EncodedRows | None:
    """Give them as the run's classifiers see them. None with folds, or until the split is made."""
    validation = run.params.validation
    if validation is None or not validation.holds_rows_out or run.encoding_blob is None:
        return None
    encoding = run.encoding()
    if validation.dataset_id is None:
        usable = Selection.usable(context, dataset)
        numbers = np.arange(dataset.n_rows) if usable.rows is None else usable.rows
        assert run.selection.rows is not None
        rows: Integers | None = np.setdiff1d(numbers, run.selection.rows)
    else:
        dataset = context.database.load(Dataset, validation.dataset_id)
        rows = Selection.usable(context, dataset).rows
        encoding = replace(encoding, matches_loosely=True)
    return EncodedRows(context, dataset, Selection(rows), encoding, run.labels)
