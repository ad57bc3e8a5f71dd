"""The rows that a run holds out from its training."""

import numpy as np

from novikoff.datasets import Dataset, Selection
from novikoff.runs.encoded_rows import EncodedRows
from novikoff.runs.tables import Run


def held_out_rows(run: Run, rows: EncodedRows) -> EncodedRows | None:
    """Give them as the run's own `rows` are encoded. With folds there are none."""
    context, validation = rows.context, run.params.validation
    if validation is None or not validation.holds_rows_out:
        return None
    if validation.dataset_id is not None:
        other = context.database.load(Dataset, validation.dataset_id)
        return rows.alike(other, Selection.usable(context, other))
    if run.held_out_blob is not None:
        return rows.alike(rows.dataset, Selection.unpack(run.held_out_blob).within(rows.dataset))
    # A run of 0.2.0 held out all the rows that it did not train on.
    usable, trained = Selection.usable(context, rows.dataset), rows.selection.rows
    assert trained is not None
    numbers = usable.all_numbers(rows.dataset)
    return rows.alike(rows.dataset, usable.at(np.flatnonzero(~np.isin(numbers, trained))))
