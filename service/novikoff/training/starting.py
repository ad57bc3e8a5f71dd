"""Start a run: from the beginning, or from where another run ended."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff import datasets
from novikoff.context import Context
from novikoff.datasets import Block, Dataset, NewTable, Selection
from novikoff.db.tables import find, new_id
from novikoff.jobs.model import check_queue_has_room, submit
from novikoff.learning.cells import Cells
from novikoff.learning.params import Params, SolverKind
from novikoff.learning.rules import params_of
from novikoff.runs import (
    Classifier,
    Run,
    class_weights,
    fit_encoding,
    initial_vectors,
    with_solver_for,
)
from novikoff.training import continuing
from novikoff.training.checks import check_params
from novikoff.training.job import TRAIN
from novikoff.validation import check_validation, with_rarer_positive
from novikoff.web import idempotency
from novikoff.web.idempotency import Ticket


def start_run(
    context: Context,
    source: str | NewTable | None,
    name: str | None,
    given: Mapping[str, object],
    ticket: Ticket | None = None,
    selection: Selection = datasets.ALL_ROWS,
    tags: dict[str, str] | None = None,
) -> str:
    """Queue a run on a stored dataset, or store a new dataset with it. Return the run's id.

    `given` holds the parameters that the request names, in their stored form.
    """
    parent_id = given.get("continue_from")
    parent = continuing.load_parent(context, str(parent_id)) if parent_id else None
    if isinstance(source, NewTable):
        dataset = datasets.describe_table(source)
        transaction = datasets.publishing(context, dataset, source.table)
    else:
        dataset_id = parent.dataset_id if source is None and parent else source or ""
        dataset = context.database.load(Dataset, dataset_id)
        transaction = _keeping(context, dataset)

    if parent is None:
        params, rows = params_of(given), None
        if isinstance(source, NewTable):
            rows = Block(source.table.cells, source.table.label_codes, weights=source.table.weights)
        if params.threshold:
            params = with_rarer_positive(context, dataset, params, rows)
        if given.get("solver") in (None, SolverKind.AUTO):
            params = with_solver_for(context, dataset, params, may_choose=True)
        run = new_run(context, dataset, params, selection, rows.cells if rows else None)
    elif dataset.id == parent.dataset_id:
        run = continuing.on_same_rows(context, parent, given)
    else:
        run = continuing.on_other_rows(context, parent, given, dataset, selection)
    run.id, run.name, run.dataset_id = new_id(), name, dataset.id
    run.tags = tags or {}

    with transaction as session:
        if parent and run.trace_source_id:
            # From here on, deleting it leaves its trace for this run.
            find(session, Run, parent.id, with_for_update={"read": True})
        if run.validation_dataset_id:
            find(session, Dataset, run.validation_dataset_id, with_for_update={"read": True})
        # First, so that a retry gets its run although that run has filled the queue.
        idempotency.remember(context, session, ticket, run.id)
        check_queue_has_room(context, session, Run)
        submit(context, session, TRAIN, run)
        session.add(run)
    return run.id


@contextmanager
def _keeping(context: Context, dataset: Dataset) -> Iterator[Session]:
    with context.database.write() as session:
        # The shared lock keeps the dataset from being deleted meanwhile.
        find(session, Dataset, dataset.id, with_for_update={"read": True})
        yield session


def new_run(
    context: Context,
    dataset: Dataset,
    params: Params,
    selection: Selection = datasets.ALL_ROWS,
    cells: Cells | None = None,
) -> Run:
    """Make a run without storing it, or refuse its parameters."""
    labels, codes = dataset.label_values, datasets.positive_codes(dataset, params.positive_label)
    params = with_solver_for(context, dataset, params, may_choose=False)
    check_params(context, params, dataset)
    check_validation(context, params, dataset, labels, codes)
    run = Run(params=params, labels=labels, selection_blob=selection.pack(), own_encoding=True)
    run.classifiers = Classifier.each_of(labels, codes)
    class_weights(context, run, dataset)  # It refuses a label that the dataset lacks.
    starts = initial_vectors(params, len(codes), _width(context, dataset, run, cells))
    run.zero_start = not any(bias or (w is not None and w.any()) for w, bias in starts)
    return run


def _width(context: Context, dataset: Dataset, run: Run, cells: Cells | None) -> int | None:
    """Give None where only the job can tell, as it depends on words or on the rows it selects."""
    if dataset.text_columns or run.params.curves or run.params.use:
        return None
    if dataset.categories and (
        run.params.validation or dataset.has_weights or run.params.is_streamed
    ):
        return None
    if not dataset.categories:
        return dataset.n_features
    if cells is None and sa.inspect(dataset).transient:  # Its rows cannot be read yet.
        return None
    return fit_encoding(context, dataset, run.selection, Params(), cells).width
