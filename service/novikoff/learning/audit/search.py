"""Do all the searches of an audit by turns, so that each has something to show whenever it ends."""

import heapq
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Features, Integers, Rows
from novikoff.learning.audit import lower, suspects, upper
from novikoff.learning.audit.bracket import Bracket
from novikoff.learning.audit.findings import Progress
from novikoff.learning.audit.judges import TableCells
from novikoff.learning.audit.twins import contradicting_twins
from novikoff.learning.cells import Cells, parts_of
from novikoff.learning.encoding import Encoding, scaling
from novikoff.learning.margin import mistakes
from novikoff.learning.margin.certificate import certify
from novikoff.learning.margin.signed import SignedRows

_SEARCHES = upper.by_smoothing, upper.by_reweighting, lower.search
_REPORT_SECONDS = 0.5
_LEAST_SECONDS = 1
# Once the two ends have met, a better mistake bound is worth this long.
_POLISH_SECONDS = 3
# Each open search holds a copy of the rows.
_AT_ONCE, _HELD_CELLS = 50, 100_000_000


@dataclass(frozen=True)
class AuditTask:
    cells: Cells
    encoding: Encoding
    classes: Integers
    n_classes: int
    positives: list[int]
    """The class of each classifier's positive label."""
    fit_bias: bool
    seed: int
    folds: Integers
    is_judged: NDArray[np.bool_]
    """False for a row whose fold leaves too few others of its class to learn that from."""

    @property
    def is_too_large_for_dense(self) -> bool:
        """The estimates scale dense features better, so categories are dense while they can be."""
        return len(self.classes) * self.encoding.width > _HELD_CELLS


def audit(task: AuditTask, known: Progress, deadline: float) -> Iterator[Progress]:
    """Go on from what is known until that time on the monotonic clock, and report now and then."""
    state, reported = _State(task, known, max(deadline, time.monotonic() + _LEAST_SECONDS)), -np.inf
    searches = [state.classifiers()]
    if not (known.estimates and known.estimates.is_final):
        searches.insert(0, state.estimate())
    with np.errstate(all="ignore"):
        for _ in _by_turns(searches):
            if (now := time.monotonic()) >= state.deadline:
                break
            if now - reported > _REPORT_SECONDS:
                yield state.progress()
                reported = time.monotonic()
    yield state.progress()


def _by_turns(searches: list[Iterator[None]]) -> Iterator[None]:
    """Always go on with the one that has had the least time."""
    spent = [(0.0, place) for place in range(len(searches))]
    while spent:
        (seconds, place), start = heapq.heappop(spent), time.monotonic()
        if next(searches[place], True) is None:
            heapq.heappush(spent, (seconds + time.monotonic() - start, place))
        yield None


class _State:
    def __init__(self, task: AuditTask, known: Progress, deadline: float) -> None:
        self._task, self._known, self.deadline = task, known, deadline
        self._features: Features = task.encoding.apply(task.cells, task.is_too_large_for_dense)
        self._findings = list(known.findings)

    def progress(self) -> Progress:
        pairs = zip(self._findings, self._known.findings, strict=True)
        if any(new is not old for new, old in pairs):
            self._known = replace(self._known, findings=list(self._findings))
        return self._known

    def estimate(self) -> Iterator[None]:
        task, random = self._task, np.random.default_rng(self._task.seed)
        self._known = replace(self._known, twins=contradicting_twins(task.cells, task.classes))
        rows = self._features, task.classes, task.n_classes
        table = TableCells.of(task.cells, task.encoding)
        for found in suspects.estimate(*rows, task.folds, task.is_judged, random, table):
            self._known = replace(self._known, estimates=found) if found else self._known
            yield None

    def classifiers(self) -> Iterator[None]:
        """Many are taken a batch at a time, and each batch gets its part of the time."""
        size = int(np.clip(_HELD_CELLS // max(1, self._features.size), 1, _AT_ONCE))
        waiting = [at for at, one in enumerate(self._findings) if not (one and one.is_closed)]
        waiting.sort(key=lambda at: self._findings[at] is not None)
        while waiting:
            now, part = time.monotonic(), min(1, size / len(waiting))
            batch, waiting = waiting[:size], waiting[size:]
            for _ in _by_turns(list(map(self._classifier, batch))):
                if time.monotonic() > now + part * (self.deadline - now):
                    break
                yield None

    def _classifier(self, index: int) -> Iterator[None]:
        task, known = self._task, self._findings[index]
        signs = np.where(task.classes == task.positives[index], 1.0, -1.0)
        z = SignedRows(self._features, signs, task.fit_bias)
        has_means = bool(set(task.encoding.gaps) - task.encoding.categories.keys())
        bracket = Bracket(z, partial(self._refilled, z) if has_means else None, known)
        # A search that is taken up again must not repeat itself.
        random = np.random.default_rng([task.seed, index, len(bracket.finding.rows)])
        open_ends = [_while_open(bracket, search(bracket, random)) for search in _SEARCHES]
        deadline = np.inf
        for _ in _by_turns([_verdict_and_mistakes(bracket), *open_ends]):
            self._findings[index] = bracket.finding
            yield None
            if bracket.finding.is_closed and bracket.finding.mistake_bound:
                deadline = min(deadline, time.monotonic() + _POLISH_SECONDS)
            if time.monotonic() > deadline:
                return

    def _refilled(self, z: SignedRows, dropped: Integers) -> SignedRows:
        cells, encoding = self._task.cells, self._task.encoding
        means = scaling.means_and_gaps(np.delete(parts_of(cells)[0], dropped, axis=0))[0]
        features = encoding.with_inputs(means=means).apply(cells, self._task.is_too_large_for_dense)
        return replace(z, features=features)


def _while_open(bracket: Bracket, search: Iterator[None]) -> Iterator[None]:
    while not bracket.finding.is_closed and next(search, True) is None:
        yield None


def _verdict_and_mistakes(bracket: Bracket) -> Iterator[None]:
    """The verdict's own search settles the cases that are too close for the others."""
    z, seen = bracket.z, None
    for found in certify(Rows(z.features, z.signs), z.fit_bias):
        if bracket.finding.mistake_bound is None:
            bracket.offer_mistake_bound(next(mistakes.improve(z, found.radius)))
        if found.witness:
            bracket.offer_packing([found.witness], np.ones(1))
            break
        if found.separator and found.separator is not seen:
            seen = found.separator
            unit = seen.vector[: z.shape[1]]
            bracket.offer_separator(unit, is_unit=True)
            bracket.offer_mistake_bound(mistakes.measure(z, found.radius, unit, found.margin or 0))
        yield None
    for better in mistakes.improve(z, found.radius):
        bracket.offer_mistake_bound(better)
        yield None
