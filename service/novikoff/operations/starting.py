"""Start a run: from the beginning, or from where another run ended."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy.orm import Session, selectinload, undefer

from novikoff.errors import ConflictError, InvalidError, quoted
from novikoff.ingest.table import Table
from novikoff.jobs.queue import Job
from novikoff.operations import admission, datasets, purging
from novikoff.operations.alignment import widened
from novikoff.operations.claims import state_of
from novikoff.operations.context import Context
from novikoff.operations.examples import Examples, fit_encoding
from novikoff.operations.finding import find
from novikoff.operations.idempotency import Ticket
from novikoff.operations.labels import label_text, labels_of, positive_codes
from novikoff.operations.params import (
    Params,
    check_clashes,
    check_standardizing,
    class_weights,
    starts,
    with_defaults,
)
from novikoff.storage import chunks, states
from novikoff.storage.ids import new_id
from novikoff.storage.models import Classifier, Dataset, Run, Status, now

_MAY_DIFFER = ("max_epochs", "max_seconds", "continue_from")
_CARRIED = ("updates", "epochs", "closed_epochs", "bias", "predictor", "checkpoint")
_CHEAP_CELLS = 50_000_000
# Visiting a row costs about as much as this many cells, and loading the rows as this many epochs.
_ROW_CELLS = 10
_LOADING_EPOCHS = 50


@dataclass(frozen=True)
class InlineDataset:
    table: Table
    name: str | None
    sha256: str


def start_run(
    context: Context,
    source: str | InlineDataset | None,
    name: str | None,
    given: Params,
    ticket: Ticket | None,
) -> str:
    """Queue a run on a stored dataset, or store a new dataset with it. Return the run's id."""
    parent = _finished_run(context, given["continue_from"]) if given.get("continue_from") else None
    if isinstance(source, InlineDataset):
        dataset = datasets.describe_table(source.table, source.name, source.sha256)
        transaction = datasets.publishing(context, dataset, source.table)
    else:
        dataset_id = parent.dataset_id if source is None and parent else source or ""
        dataset = datasets.load_dataset(context, dataset_id)
        transaction = _holding(context, dataset)

    if parent is None:
        run = _fresh(context, dataset, with_defaults(given))
    elif dataset.id == parent.dataset_id:
        admission.check_trace_has_room(context, parent)
        run = _continued(parent, _inherited(parent, given))
    else:
        run = _moved(context, parent, dataset, _inherited(parent, given))
    run.id, run.name, run.dataset_id = new_id(), name, dataset.id

    resumes = parent is not None and dataset.id == parent.dataset_id
    with _with_trace_of(context, parent if resumes else None, run), transaction as session:
        if resumes and parent is not None:
            # Had it been deleted meanwhile, part of its trace could have gone uncopied.
            find(session, Run, parent.id, with_for_update={"read": True})
        admission.admit(context, session, run.id, ticket)
        job_id = context.queue.enqueue(session, Job.TRAIN, run.id, cheap=_is_cheap(run, dataset))
        run.hidden_since, run.job_id = None, job_id
        session.add(run)
    return run.id


def _is_cheap(run: Run, dataset: Dataset) -> bool:
    width = dataset.n_features + _ROW_CELLS
    if run.params["algorithm"] == "dual":
        width += dataset.n_rows
    epochs: int = max(run.params["max_epochs"], _LOADING_EPOCHS)
    return dataset.n_rows * width * epochs * len(run.classifiers) <= _CHEAP_CELLS


@contextmanager
def _holding(context: Context, dataset: Dataset) -> Iterator[Session]:
    with context.database.write() as session:
        # The shared lock keeps the dataset from being deleted meanwhile.
        find(session, Dataset, dataset.id, with_for_update={"read": True})
        yield session


@contextmanager
def _with_trace_of(context: Context, parent: Run | None, run: Run) -> Iterator[None]:
    """Copy a trace in short transactions, while the run that gets it is hidden."""
    if parent is None:
        yield
        return
    run_id, run.hidden_since = run.id, now()
    with context.database.write() as session:
        find(session, Dataset, run.dataset_id, with_for_update={"read": True})
        session.add(run)
    try:
        chunks.copy(context.database, parent.id, run_id)
        yield
    except Exception:
        purging.purge_run(context, run_id)
        raise


def _fresh(context: Context, dataset: Dataset, params: Params) -> Run:
    labels, codes = labels_of(dataset), positive_codes(dataset, params["positive_label"])
    check_clashes(params)
    check_standardizing(dataset, params["standardize"], context.limits)
    class_weights(params, labels, dataset)
    width = (
        fit_encoding(context, dataset, False).width if dataset.categories else dataset.n_features
    )
    first = starts(params, len(codes), width)
    return Run(
        params=params,
        labels=labels,
        zero_start=not any(bias or (w is not None and w.any()) for w, bias in first),
        own_encoding=True,
        classifiers=[
            Classifier(classifier_index=index, classifier=label_text(labels[code]), label_code=code)
            for index, code in enumerate(codes)
        ],
    )


def _finished_run(context: Context, run_id: str) -> Run:
    with context.database.read() as session:
        in_full = [undefer(Run.encoding), selectinload(Run.classifiers).undefer("*")]
        run = find(session, Run, run_id, options=in_full)
    if run.job_id is not None:
        raise ConflictError(
            f"continue_from: the run has not ended. Wait for it: GET /v1/runs/{run.id} with the "
            "header `Prefer: wait=60`."
        )
    if run.status == Status.FAILED or run.encoding is None:
        raise ConflictError(f"continue_from: the run failed, so it cannot go on. {run.error}")
    return run


def _inherited(parent: Run, given: Params) -> Params:
    for name, value in given.items():
        if name not in _MAY_DIFFER and value is not None and value != parent.params[name]:
            raise InvalidError(
                f"{name} and continue_from clash. A continued run inherits {name}, which is "
                f"{quoted(parent.params[name])[:80]}; only the caps, name and dataset may differ.",
                fields=sorted([name, "continue_from"]),
            )
    return parent.params | {name: given[name] for name in _MAY_DIFFER if name in given}


def _heir(parent: Run, params: Params) -> Run:
    return Run(
        params=params,
        labels=parent.labels,
        encoding=parent.encoding,
        classifiers=[
            Classifier(
                classifier_index=one.classifier_index,
                classifier=one.classifier,
                label_code=one.label_code,
            )
            for one in parent.classifiers
        ],
    )


def _continued(parent: Run, params: Params) -> Run:
    run = _heir(parent, params)
    run.zero_start, run.own_encoding = parent.zero_start, parent.own_encoding
    run.trace_bytes = parent.trace_bytes
    for old, new in zip(parent.classifiers, run.classifiers, strict=True):
        for name in _CARRIED:
            setattr(new, name, getattr(old, name))
        new.stop_reason = state_of(old).position.stop(params["max_epochs"])
    stops = {one.stop_reason for one in run.classifiers}
    if None not in stops:
        epochs = max(one.closed_epochs for one in run.classifiers)
        dual = params["algorithm"] == "dual"
        advice = (
            f"max_epochs counts from the very start, so raise it above {epochs:,}"
            if "max_epochs" in stops
            else f"it stopped with {' and '.join(sorted(map(str, stops)))}"
            + ("" if dual else "; give it another dataset")
        )
        raise ConflictError(f"continue_from: the run has nothing left to do: {advice}.")
    return run


def _moved(context: Context, parent: Run, dataset: Dataset, params: Params) -> Run:
    """Begin a new trace on other rows. The worker starts it from the predictors put here."""
    check_clashes(params, continues_on_other_rows=True)
    check_standardizing(dataset, params["standardize"], context.limits)
    run = _heir(parent, params)
    assert parent.encoding is not None
    run.encoding = states.pack_encoding(widened(states.unpack_encoding(parent.encoding), dataset))
    Examples.of_run(context, dataset, run)
    for old, new in zip(parent.classifiers, run.classifiers, strict=True):
        new.predictor, new.bias = old.predictor, old.bias
    vectors = (states.unpack_predictor(one.predictor).coefficients for one in parent.classifiers)
    run.zero_start, run.own_encoding = not any(vector.any() for vector in vectors), False
    return run
