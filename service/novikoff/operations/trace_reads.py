"""Selections from a trace, as pages and as streams."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
import sqlalchemy as sa
from sqlalchemy.orm import undefer

from novikoff.errors import ConflictError, InvalidError
from novikoff.ingest.table import Label
from novikoff.learning.predictor import Predictor
from novikoff.operations import bounds
from novikoff.operations.context import Context
from novikoff.operations.datasets import load_dataset
from novikoff.operations.examples import Examples, features_named
from novikoff.operations.finding import Page, find, number_cursor, paged
from novikoff.operations.labels import pick_classifier
from novikoff.operations.traces import LOSSES, Details, Scanned, Trace
from novikoff.storage import states
from novikoff.storage.models import PENDING, Classifier, Dataset, Run

View = dict[str, Any]

# About a second of replay, after which a page ends however short it is.
PAGE_WORK = 1_000_000_000
# A bound is nearly always quick, and a reader would sooner wait that long than ask twice.
THEOREM_WAIT_SECONDS = 5

_FIELDS = {
    "step": ["step", "epoch", "row", "label", "score", "weights", "bias"],
    "epoch": ["epoch", "updates", "weight_norm"],
}


@dataclass(frozen=True)
class Selection:
    """The steps, or the epochs, numbered first, first + every, … up to `last`."""

    key: str
    first: int
    last: int | None
    every: int
    newest: int
    """The highest number in the trace. It is -1 while even step 0 is yet to come."""
    complete: bool
    scan: Callable[[int, int], Iterator[View | Scanned]]
    fields: list[str]
    weight_names: list[str]
    """The feature of each of an item's `weights`."""
    labels: Sequence[Label] = ()

    @property
    def has_begun(self) -> bool:
        return self.newest >= 0

    @property
    def total(self) -> int:
        return max(self.newest, 0)

    def stream(self) -> Iterator[View]:
        return (item for item in self._scan() if isinstance(item, dict))

    def page(self, limit: int, max_bytes: int) -> Page[View]:
        items: list[View] = []
        work = 0
        for item in self._scan():
            if isinstance(item, Scanned):
                work += item.work
                if work > PAGE_WORK and item.next <= self._end:
                    return Page(items, str(item.next))
                continue
            max_bytes -= len(msgspec.json.encode(item))
            if len(items) == limit or (items and max_bytes < 0):
                return Page(items, str(item[self.key]))
            items.append(item)
        upcoming = _aligned(self.first, self.every, self.newest + 1)
        may_come = not self.complete and (self.last is None or upcoming <= self.last)
        return Page(items, str(upcoming) if may_come else None)

    @property
    def _end(self) -> int:
        return self.newest if self.last is None else min(self.last, self.newest)

    def _scan(self) -> Iterator[View | Scanned]:
        return self.scan(self.first, self._end)


def open_trace(context: Context, run_id: str, classifier: str | None) -> tuple[Run, Trace | None]:
    """Give no trace until a worker has taken the run up."""
    with context.database.read() as session:
        run = find(session, Run, run_id, options=[undefer(Run.encoding)])
        dataset = session.get_one(Dataset, run.dataset_id)
    picked = pick_classifier(run, classifier)
    if not picked.has_begun:
        return run, None
    return run, Trace(Examples.of_run(context, dataset, run), run, picked)


def select_steps(
    context: Context,
    run_id: str,
    classifier: str | None = None,
    from_step: int = 1,
    to_step: int | None = None,
    every: int = 1,
    epoch: int | None = None,
    row: int | None = None,
    cursor: str | None = None,
    include: Collection[str] = (),
    features: list[str] | None = None,
    wait: float = 0,
) -> Selection:
    _check_order("from_step", from_step, "to_step", to_step)
    run, trace = open_trace(context, run_id, classifier)
    least = number_cursor(cursor, from_step)
    dataset = trace.examples.dataset if trace else load_dataset(context, run.dataset_id)
    if row is not None and row >= dataset.n_rows:
        raise InvalidError(
            f"row: the dataset has rows 0 to {dataset.n_rows - 1}, but no row {row}."
        )
    if trace is None:
        return _nothing_yet("step", run, _aligned(from_step, every, least), to_step, every)
    if epoch is not None:
        first, last = trace.steps_of_epoch(epoch)
        least = max(least, first)
        if last is not None:
            to_step = last if to_step is None else min(to_step, last)
    details = _details(trace, include, features, wait)
    shown = trace.shown_features(details)
    return Selection(
        "step",
        _aligned(from_step, every, least),
        to_step,
        every,
        trace.classifier.updates,
        run.status not in PENDING,
        lambda first, last: trace.steps(first, last, every, row, details),
        [
            *_FIELDS["step"],
            *["alphas"] * trace.recipe.is_dual,
            *["theorem"] * details.theorem,
            *LOSSES * details.loss,
        ],
        [] if shown is None else trace.examples.encoding.names_of(shown.tolist()),
        run.labels,
    )


def select_epochs(
    context: Context,
    run_id: str,
    classifier: str | None = None,
    from_epoch: int = 1,
    to_epoch: int | None = None,
    every: int = 1,
    cursor: str | None = None,
    include: Collection[str] = (),
) -> Selection:
    _check_order("from_epoch", from_epoch, "to_epoch", to_epoch)
    run, trace = open_trace(context, run_id, classifier)
    first = _aligned(from_epoch, every, number_cursor(cursor, from_epoch))
    if trace is None:
        return _nothing_yet("epoch", run, first, to_epoch, every)
    return Selection(
        "epoch",
        first,
        to_epoch,
        every,
        trace.total_epochs,
        run.status not in PENDING,
        lambda first, last: trace.epochs(first, last, every, "loss" in include),
        [*_FIELDS["epoch"], *trace.epoch_losses * ("loss" in include)],
        [],
    )


def read_weights(
    context: Context,
    run_id: str,
    limit: int,
    classifier: str | None = None,
    step: int | None = None,
    cursor: str | None = None,
) -> View:
    """Page through the non-zero weights of a step, or of the predictor."""
    _, trace = open_trace(context, run_id, classifier)
    if trace is None:
        raise ConflictError("The run has no weights until a worker takes it up. Ask again soon.")
    vector = (_stored_predictor(trace) if step is None else trace.predictor_at(step)).vector
    if vector is None:
        raise ConflictError("A run with a non-linear kernel has no weights. Read its `alphas`.")
    encoding = trace.examples.encoding
    indices = np.flatnonzero(vector[:-1])
    indices = indices[indices >= number_cursor(cursor, 0)][: limit + 1].tolist()
    entries = (
        (index, {"index": index, "feature": name, "weight": float(vector[index])})
        for index, name in zip(indices, encoding.names_of(indices), strict=True)
    )
    page = paged(entries, limit, context.limits.page_bytes)
    return {
        "step": step,
        "width": encoding.width,
        "bias": float(vector[-1]),
        "weights": page.items,
        "next": page.next,
    }


def read_features(context: Context, run_id: str, limit: int, cursor: str | None = None) -> View:
    """Page through the names of the encoded features, in the order of the weights."""
    with context.database.read() as session:
        blob = find(session, Run, run_id, options=[undefer(Run.encoding)]).encoding
    if blob is None:
        raise ConflictError("The run has no features until a worker takes it up. Ask again soon.")
    encoding, first = states.unpack_encoding(blob), number_cursor(cursor, 0)
    places = range(first, min(encoding.width, first + limit + 1))
    entries = zip(places, encoding.names_of(places), strict=True)
    page = paged(entries, limit, context.limits.page_bytes)
    return {"width": encoding.width, "features": page.items, "next": page.next}


def _stored_predictor(trace: Trace) -> Predictor:
    key = {"run_id": trace.run.id, "classifier_index": trace.classifier.classifier_index}
    with trace.examples.context.database.read() as session:
        find(session, Run, trace.run.id)
        blob = session.scalar(sa.select(Classifier.predictor).filter_by(**key))
    return states.unpack_predictor(blob)


def _details(
    trace: Trace, include: Collection[str], features: list[str] | None, wait: float
) -> Details:
    examples, certificate, places = trace.examples, None, None
    if features is not None:
        places = features_named(examples.encoding, features)
    if "theorem" in include:
        certificate = bounds.theorem_certificate(
            examples.context,
            trace.run,
            trace.classifier,
            examples.dataset,
            max(wait, THEOREM_WAIT_SECONDS),
        )
    return Details("loss" in include, "theorem" in include, certificate, places)


def _nothing_yet(key: str, run: Run, first: int, last: int | None, every: int) -> Selection:
    complete = run.status not in PENDING and run.job_id is None
    return Selection(key, first, last, every, -1, complete, lambda *_: iter(()), _FIELDS[key], [])


def _aligned(origin: int, every: int, least: int) -> int:
    """Give the first of origin, origin + every, … that is at least `least`.

    >>> _aligned(1, 10, 12), _aligned(5, 10, 0)
    (21, 5)
    """
    return origin + max(0, -((origin - least) // every)) * every


def _check_order(first_name: str, first: int, last_name: str, last: int | None) -> None:
    if last is not None and last < first:
        raise InvalidError(
            f"{last_name}: {last} is before {first_name}, {first}. Both ends are inclusive."
        )
