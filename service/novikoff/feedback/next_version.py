"""What a model's next version trains on, and how.

Corrections are a biased sample, so it trains afresh on all that the model knew as well.
"""

import hashlib
from contextlib import suppress
from dataclasses import replace

import msgspec
import numpy as np
from scipy import sparse
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.datasets import Block, Dataset, NewTable, describe_table
from novikoff.db.tables import find, new_id
from novikoff.errors import ConflictError, NotFoundError, counted
from novikoff.ingest.sizes import check_size
from novikoff.ingest.table import Table
from novikoff.learning.params import Order, Params, PredictorKind, SolverKind
from novikoff.learning.rules import needs_row_steps, rule_of
from novikoff.learning.rules.rule import Pace
from novikoff.revisions import appended, codes_in, table_of, tidied, with_optional_of
from novikoff.runs import Run, lineage
from novikoff.serving import learned_datasets
from novikoff.training import new_run
from novikoff.validation import classes_of, most_folds

_FOLDS = 5
# A model forgets nothing until it has half as many rows again, and at least this many more.
_LEAST_ROOM = 1000
# It never forgets the newest rows of a label, or it could lose the label and its folds.
_KEPT_OF_A_LABEL = 20


def known_datasets(session: Session, run_id: str) -> list[Dataset]:
    """Give the datasets that a model's run has learned from, the oldest first."""
    ids = learned_datasets(session, find(session, Run, run_id))
    with suppress(NotFoundError):
        if ids:
            return [find(session, Dataset, one) for one in ids]
    raise ConflictError(
        "The model continues a run that has been deleted, and the rows that it learned from are "
        "not known. Train a run on all your rows, and switch to that."
    )


def next_run(
    context: Context, base_run_id: str, batches: list[Table], errors: int
) -> tuple[Run, Dataset, Table]:
    """Make the run that learns the batches, and its dataset, without storing either.

    `errors` are how many of their rows the model has wrong.
    """
    with context.database.read() as session:
        known = known_datasets(session, base_run_id)
        runs = lineage(session, find(session, Run, base_run_id))
    new = _next_table(context, known, batches, errors)
    dataset = describe_table(new)
    dataset.parent_id = known[0].id
    run = new_run(context, dataset, _next_params(runs, dataset), cells=new.table.cells)
    run.id, run.dataset_id, run.tags = new_id(), dataset.id, runs[-1].tags
    return run, dataset, new.table


def _next_table(
    context: Context, datasets: list[Dataset], batches: list[Table], errors: int
) -> NewTable:
    """Put the batches below the known rows. The guard counts on the rows keeping their order.

    Only a row that the model had right may take the place of an old one. If its `errors` did too,
    they would in time be all that it knows, and it would learn the opposite of the truth.
    """
    first = datasets[0]
    table, *known = (table_of(context, one, np.arange(one.n_rows)) for one in datasets)
    count = sum(one.n_rows for one in datasets)
    window = table.detected.setdefault("feedback_window", count + max(count // 2, _LEAST_ROOM))
    if table.weights is not None:
        usual = table.weights[table.weights > 0].mean()
        batches = [replace(one, weights=np.full(len(one.label_codes), usual)) for one in batches]
    new, *others = (
        replace(one, label_codes=codes_in(table, first, one.labels, "labels")[one.label_codes])
        for one in (_laid_out_as(table, one) for one in known + batches)
    )
    new = with_optional_of(table, new)
    for other in others:
        new = appended(new, other)
    added = sum(len(one.label_codes) for one in batches)
    table = _without_oldest(
        appended(table, new), count, min(added - errors, count + added - window)
    )
    check_size(table.cells.size, 0, context.limits)
    digest = hashlib.sha256(first.sha256.encode() + Block(new.cells, new.label_codes).pack())
    for one in new.optional:
        digest.update(msgspec.json.encode(one.cells.texts().tolist()))
    return NewTable(tidied(context, table, first), first.name, digest.hexdigest())


def _laid_out_as(table: Table, more: Table) -> Table:
    """The model may have been switched between a sparse and a dense run since the rows came."""
    if sparse.issparse(table.cells) and isinstance(more.cells, np.ndarray):
        return replace(more, cells=sparse.csr_array(np.nan_to_num(more.cells)))
    if isinstance(table.cells, np.ndarray) and isinstance(more.cells, sparse.csr_array):
        return replace(more, cells=more.cells.toarray())
    return more


def _next_params(runs: list[Run], dataset: Dataset) -> Params:
    first, last = runs[0].params, runs[-1].params
    params = replace(last, continue_from=None, initial_weights=None, initial_bias=None)
    params = replace(params, max_epochs=max(first.max_epochs, last.max_epochs))
    if (validation := params.validation) and validation.fraction and not validation.refit:
        # Rows that are held out are not learned, and the newest are the ones that were sent to be.
        labels = dataset.label_values
        classes = classes_of(labels, runs[-1].positive_codes)
        folds = max(2, min(_FOLDS, most_folds(dataset, labels, classes)))
        shuffled = replace(validation, split="stratified")
        by_folds = replace(validation, fraction=None, folds=folds)
        params = replace(params, validation=shuffled if params.patience else by_folds)
    rule = rule_of(params)
    if rule.parameters.get("learning_rate", 1) is None:  # The rows decide what rate is safe.
        params = replace(params, learning_rate=None)
    if "solver" in rule.parameters and not needs_row_steps(params):
        params = replace(params, solver=SolverKind.NEWTON, order=rule.default_order)
    if rule.pace == Pace.SOME_ROWS and not rule.has_gap:
        # The weights at the end of an epoch lean to its last rows, which would be the corrections.
        if params.predictor == PredictorKind.LAST and not params.patience:
            params = replace(params, predictor=PredictorKind.BEST_EPOCH)
        if params.patience or params.predictor == PredictorKind.BEST_EPOCH:
            params = replace(params, order=Order.SHUFFLE)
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
    rows = np.flatnonzero(is_kept)
    kept, optional = whole.take(rows), [one.take(rows) for one in table.optional]
    forgotten = counted(len(codes) - len(kept.label_codes), "row")
    table.warnings.append(f"To make room, the model forgets its oldest {forgotten}.")
    return replace(table, cells=kept.cells, optional=optional, **kept.per_row())
