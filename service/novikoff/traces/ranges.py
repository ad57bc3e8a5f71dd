"""Ranges of a trace's steps or epochs, as pages and as streams."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import msgspec

from novikoff.bounds import Bound, run_bound
from novikoff.context import Context
from novikoff.datasets import Dataset
from novikoff.errors import ConflictError, InvalidError
from novikoff.jobs.tables import PENDING
from novikoff.learning.margin.findings import Certificate
from novikoff.learning.params import Label
from novikoff.runs import Run, is_covered_by_theorem
from novikoff.traces.features import features_named
from novikoff.traces.trace import LOSSES, Details, Record, Scanned, Trace, open_trace
from novikoff.web.paging import Page, number_cursor

# About a second of replay, after which a page ends however short it is.
PAGE_WORK = 1_000_000_000
# For a reader who sends no `Prefer`. A bound is nearly always quick, and this saves asking twice.
THEOREM_WAIT_SECONDS = 5
_FIELDS = {
    "step": ["step", "epoch", "row", "label", "score", "weights", "bias"],
    "epoch": ["epoch", "updates", "weight_norm"],
}


class BoundPendingError(Exception):
    def __init__(self, bound: Bound) -> None:
        self.bound = bound


@dataclass(frozen=True)
class TraceRange:
    """The steps, or the epochs, numbered first, first + every, … up to `last`."""

    key: str
    first: int
    last: int | None
    every: int
    newest: int
    """The highest number in the trace. It is -1 while even step 0 is yet to come."""
    complete: bool
    scan: Callable[[int, int], Iterator[Record | Scanned]]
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

    def stream(self) -> Iterator[Record]:
        return (item for item in self._scan() if not isinstance(item, Scanned))

    def page(self, limit: int, max_bytes: int) -> Page[Record]:
        items: list[Record] = []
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

    def _scan(self) -> Iterator[Record | Scanned]:
        return self.scan(self.first, self._end)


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
) -> TraceRange:
    _check_order("from_step", from_step, "to_step", to_step)
    run, trace = open_trace(context, run_id, classifier)
    least = number_cursor(cursor, from_step)
    dataset = trace.rows.dataset if trace else context.database.load(Dataset, run.dataset_id)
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
    details = _details(trace, include, features)
    shown = trace.shown_features(details)
    return TraceRange(
        "step",
        _aligned(from_step, every, least),
        to_step,
        every,
        trace.classifier.updates,
        run.status not in PENDING,
        lambda first, last: trace.steps(first, last, every, row, details),
        [
            *_FIELDS["step"],
            *trace.objective_figures,
            *(["alphas"] if run.rule.is_dual else []),
            *(["theorem"] if details.theorem else []),
            *(LOSSES if details.loss else []),
            *(["id"] if dataset.has_ids else []),
        ],
        [] if shown is None else trace.rows.encoding.names_of(shown.tolist()),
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
) -> TraceRange:
    _check_order("from_epoch", from_epoch, "to_epoch", to_epoch)
    run, trace = open_trace(context, run_id, classifier)
    first = _aligned(from_epoch, every, number_cursor(cursor, from_epoch))
    if trace is None:
        return _nothing_yet("epoch", run, first, to_epoch, every)
    return TraceRange(
        "epoch",
        first,
        to_epoch,
        every,
        trace.total_epochs,
        run.status not in PENDING,
        lambda first, last: trace.epochs(first, last, every, "loss" in include),
        [
            *_FIELDS["epoch"],
            *trace.objective_figures,
            *trace.held_out_figures,
            *(trace.epoch_losses if "loss" in include else []),
        ],
        [],
    )


def _details(trace: Trace, include: Collection[str], features: list[str] | None) -> Details:
    places = None if features is None else features_named(trace.rows.encoding, features)
    certificate = _certificate(trace) if "theorem" in include else None
    return Details("loss" in include, "theorem" in include, certificate, places)


def _certificate(trace: Trace) -> Certificate | None:
    """Give what the theorem's figures rest on, if it covers the run."""
    context, dataset = trace.rows.context, trace.rows.dataset
    if not is_covered_by_theorem(context, trace.run, dataset):
        return None
    bound = run_bound(context, trace.run, trace.classifier, dataset, THEOREM_WAIT_SECONDS)
    if bound.status in PENDING:
        raise BoundPendingError(bound)
    if bound.error:
        raise ConflictError(f"include: the theorem needs the bound, which failed. {bound.error}")
    return bound.certificate()


def _nothing_yet(key: str, run: Run, first: int, last: int | None, every: int) -> TraceRange:
    complete = run.status not in PENDING and run.job_id is None
    return TraceRange(key, first, last, every, -1, complete, lambda *_: iter(()), _FIELDS[key], [])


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
