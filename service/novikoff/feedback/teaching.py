"""What a model's next version trains on, and how.

Corrections are a biased sample, so it trains afresh on all that the model knew as well.
"""

import hashlib
from dataclasses import replace

import numpy as np

from novikoff.context import Context
from novikoff.datasets import Block, Dataset, NewTable
from novikoff.errors import ConflictError, NotFoundError, counted
from novikoff.ingest.sizes import check_size
from novikoff.ingest.table import Table
from novikoff.learning.params import Order, Params, PredictorKind
from novikoff.learning.rules import rule_of
from novikoff.learning.rules.rule import Pace
from novikoff.revisions import appended, codes_in, table_of, tidied
from novikoff.runs import Run

_FOLDS = 5
# A model forgets nothing until it has half as many rows again, and at least this many more.
_LEAST_ROOM = 1000
# It never forgets the newest rows of a label, or it could lose the label and its folds.
_KEPT_OF_A_LABEL = 20


def lineage(context: Context, run_id: str) -> list[Run]:
    """Give a run and those on other rows that it continues, the first of them first."""
    runs = [context.database.load(Run, run_id)]
    while not runs[0].own_encoding and (parent_id := runs[0].params.continue_from):
        try:
            runs.insert(0, context.database.load(Run, parent_id))
        except NotFoundError:
            raise ConflictError(
                f"The model continues the run {parent_id}, which has been deleted, so the rows "
                "that it learned from are not known. Train a run on all your rows, and switch to "
                "that."
            ) from None
    return runs


def next_table(
    context: Context, runs: list[Run], batches: list[Table], errors: int
) -> tuple[NewTable, Dataset]:
    """Give the rows to train on, and the dataset that they began as.

    Only a row that the model had right may take the place of an old one. If its `errors` did too,
    they would in time be all that it knows, and it would learn the opposite of the truth.
    """
    ids = dict.fromkeys(run.dataset_id for run in runs)
    first, *later = (context.database.load(Dataset, one) for one in ids)
    table, *known = (table_of(context, one, np.arange(one.n_rows)) for one in (first, *later))
    count = sum(one.n_rows for one in (first, *later))
    window = table.detected.setdefault("feedback_window", count + max(count // 2, _LEAST_ROOM))
    if table.weights is not None:
        usual = table.weights[table.weights > 0].mean()
        batches = [replace(one, weights=np.full(len(one.label_codes), usual)) for one in batches]
    new, *others = (
        replace(one, label_codes=codes_in(table, first, one.labels, "labels")[one.label_codes])
        for one in known + batches
    )
    for other in others:
        new = appended(new, other)
    added = sum(len(one.label_codes) for one in batches)
    table = _without_oldest(
        appended(table, new), count, min(added - errors, count + added - window)
    )
    check_size(table.cells.size, 0, context.limits)
    digest = hashlib.sha256(first.sha256.encode() + Block(new.cells, new.label_codes).pack())
    return NewTable(tidied(context, table, first), first.name, digest.hexdigest()), first


def next_params(runs: list[Run], dataset: Dataset) -> Params:
    first, last = runs[0].params, runs[-1].params
    params = replace(last, continue_from=None, initial_weights=None, initial_bias=None)
    params = replace(params, max_epochs=max(first.max_epochs, last.max_epochs))
    if (validation := params.validation) and validation.fraction:
        # Rows that are held out are not learned, and the newest are the ones that were sent to be.
        folds = min(_FOLDS, *(one["count"] for one in dataset.labels))
        shuffled = replace(validation, split="stratified")
        by_folds = replace(validation, fraction=None, folds=folds)
        params = replace(params, validation=shuffled if params.patience else by_folds)
    rule = rule_of(params)
    if rule.parameters.get("learning_rate", 1) is None:  # The rows decide what rate is safe.
        params = replace(params, learning_rate=None)
    leans = params.predictor == PredictorKind.LAST and not (rule.duality or params.patience)
    if leans and rule.pace == Pace.SOME_ROWS:
        # The last weights lean to the last rows, and those are the corrections.
        params = replace(params, predictor=PredictorKind.BEST_EPOCH, order=Order.SHUFFLE)
    return params


def _without_oldest(table: Table, old: int, count: int) -> Table:
    """Forget about `count` of the first `old` rows, and the same share of each label."""
    codes, is_kept = table.label_codes, np.ones(len(table.label_codes), bool)
    for code in np.unique(codes[:old]):
        rows = np.flatnonzero(codes[:old] == code)
        spare = np.count_nonzero(codes == code) - _KEPT_OF_A_LABEL
        is_kept[rows[: max(0, min(spare, len(rows) * count // old))]] = False
    if is_kept.all():
        return table
    whole = Block(table.cells, codes, table.lines, table.weights, table.groups, table.ids)
    kept = whole.take(np.flatnonzero(is_kept))
    forgotten = counted(len(codes) - len(kept.label_codes), "row")
    table.warnings.append(f"To make room, the model forgets its oldest {forgotten}.")
    return replace(table, cells=kept.cells, **kept.per_row())
