"""What a sweep's job and its tasks both work from: the rows, and each candidate's parameters."""

from dataclasses import replace

from novikoff.context import Context
from novikoff.datasets import Blocks, Dataset, Selection, positive_codes, sample_of
from novikoff.db.tables import new_id
from novikoff.learning.params import Params
from novikoff.learning.rules import rule_of
from novikoff.runs import Run, with_solver_for
from novikoff.sweeps.candidates import ROUGH_TOLERANCE, plainest
from novikoff.sweeps.sizing import searched_rows
from novikoff.sweeps.tables import Fields, Sweep
from novikoff.training import new_run
from novikoff.validation import Source, WildRows


def source_of(context: Context, sweep: Sweep) -> tuple[Source, int | None]:
    """Give the rows to search on, and if they are a sample, the number of rows that it is from.

    Every worker gets the same rows.
    """
    dataset = context.database.load(Dataset, sweep.dataset_id)
    if _streams(context, dataset, sweep):
        dataset = sample_of(context, dataset)
    usable = WildRows.of(context, dataset).taken_from(Selection.usable(context, dataset))
    selection = usable if sweep.has_grid else searched_rows(dataset, sweep, usable)
    positives = positive_codes(dataset, sweep.base.get("positive_label"))
    sampled_from = None if selection is usable and not dataset.sampled else usable.count(dataset)
    return Source(context, dataset, selection, positives), sampled_from


def _streams(context: Context, dataset: Dataset, sweep: Sweep) -> bool:
    """Say whether the best run will be streamed, so that only a sample need be in memory."""
    if sweep.has_grid or sweep.folds > 1 or "solver" in sweep.base:
        return not context.instance(Blocks).can_hold(dataset)
    params = sweep.params_of(plainest(sweep.base))
    return with_solver_for(context, dataset, params, may_choose=True).is_streamed


def run_of(context: Context, dataset: Dataset, sweep: Sweep, fields: Fields) -> Run:
    """Make the run that a candidate would get, or refuse its parameters."""
    params = sweep.params_of(fields)
    if dataset.sampled:  # It refuses a rule that could not go on to all rows.
        with_solver_for(context, dataset.stored, params, may_choose=False)
    run = new_run(context, dataset, params)
    run.id, run.name, run.dataset_id = new_id(), sweep.name, dataset.id
    run.tags = sweep.tags
    return run


def params_for_folds(source: Source, sweep: Sweep, fields: Fields, most_seconds: float) -> Params:
    """Give those of a candidate's fits, or refuse them."""
    params = run_of(source.context, source.dataset, sweep, fields).params
    if rule_of(params).gives_probabilities and "tolerance" not in fields:
        params = replace(params, tolerance=ROUGH_TOLERANCE)
    return replace(params, max_seconds=min(params.max_seconds, most_seconds))
