"""What a sweep's job and its tasks both work from: the rows, and each candidate's parameters."""

from dataclasses import replace

from novikoff.context import Context
from novikoff.datasets import Dataset, Selection, positive_codes
from novikoff.db.tables import new_id
from novikoff.learning.params import Params
from novikoff.learning.rules import rule_of
from novikoff.runs import Run
from novikoff.sweeps.candidates import ROUGH_TOLERANCE
from novikoff.sweeps.sizing import searched_rows
from novikoff.sweeps.tables import Fields, Sweep
from novikoff.training import new_run
from novikoff.validation import Source, WildRows


def source_of(context: Context, sweep: Sweep) -> tuple[Source, int | None]:
    """Give the rows to search on, and if they are a sample, the number of rows that it is from.

    Every worker gets the same rows.
    """
    dataset = context.database.load(Dataset, sweep.dataset_id)
    usable = WildRows.of(context, dataset).taken_from(Selection.usable(context, dataset))
    selection = usable if sweep.has_grid else searched_rows(dataset, sweep, usable)
    positives = positive_codes(dataset, sweep.base.get("positive_label"))
    sampled_from = None if selection is usable else usable.count(dataset)
    return Source(context, dataset, selection, positives), sampled_from


def run_of(context: Context, dataset: Dataset, sweep: Sweep, fields: Fields) -> Run:
    """Make the run that a candidate would get, or refuse its parameters."""
    run = new_run(context, dataset, sweep.params_of(fields))
    run.id, run.name, run.dataset_id = new_id(), sweep.name, dataset.id
    run.tags = sweep.tags
    return run


def params_for_folds(source: Source, sweep: Sweep, fields: Fields, most_seconds: float) -> Params:
    """Give those of a candidate's fits, or refuse them."""
    params = run_of(source.context, source.dataset, sweep, fields).params
    if rule_of(params).gives_probabilities and "tolerance" not in fields:
        params = replace(params, tolerance=ROUGH_TOLERANCE)
    return replace(params, max_seconds=min(params.max_seconds, most_seconds))
