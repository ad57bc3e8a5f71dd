"""The training job: one turn of a run, with checkpoints along the way."""

import math
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.datasets import LOADING_PASSES, Dataset
from novikoff.jobs.loop import Next, work_through
from novikoff.jobs.model import Claim, JobKind, submit
from novikoff.jobs.queue import TRAINING
from novikoff.learning.fits.fit import Fit, Learner, fitted_together, start_fit
from novikoff.learning.interrupting import checked_threads
from novikoff.learning.loop.checkpoint import Stop
from novikoff.learning.loop.chunk import Chunk
from novikoff.learning.loop.held_out import HeldOut
from novikoff.learning.warming import warm_up_fits
from novikoff.phases import phase
from novikoff.runs import WITH_EVERYTHING, Classifier, EncodedRows, Run, StreamedRows, held_out_rows
from novikoff.settings import usable_cores
from novikoff.traces import ChunkRow, TraceChunk, pack_chunk
from novikoff.training.backfill import BACKFILL
from novikoff.training.conclusions import CONCLUDE, conclude_quickly, has_converged
from novikoff.training.preparing import copy_inherited_trace, load_rows
from novikoff.training.summaries import summarize_scores
from novikoff.training.validating import VALIDATE, needs_folds, validate
from novikoff.training.verdicts import searching_meanwhile

# Checkpoint early rather than hold more chunks, or more of their numbers, than this in memory.
PENDING_CHUNKS = 256
PENDING_CELLS = 16_000_000
# Each fit in training holds several numbers per row, so the others wait their turn.
AT_ONCE = 32


def _train(claim: Claim[Run]) -> None:
    copy_inherited_trace(claim)
    warm_up_fits(claim.row.params)  # Or compiling would count as training time.
    rows = load_rows(claim)
    with searching_meanwhile(claim, rows), checked_threads(usable_cores(), "classifier") as cores:
        turn = _TrainingTurn(claim, rows, cores)
        work_through(claim, turn.advance, turn.pack, turn.store)
    if needs_folds(claim.row):
        validate(claim, rows)
    elif not conclude_quickly(claim, rows):
        with claim.write() as session:
            submit(claim.context, session, CONCLUDE, claim.row)


def _cost(session: Session, run: Run) -> float:
    dataset = session.get_one(Dataset, run.dataset_id)
    n_rows = run.selection.count(dataset)
    width = dataset.n_features + sum(map(len, dataset.categories.values()))
    if dataset.text_columns or run.params.has_own_features or run.params.is_streamed:
        return math.inf  # Their features have yet to be made.
    loading = LOADING_PASSES * run.rule.pass_cost(n_rows, width)
    fits = 1 + ((run.params.validation and run.params.validation.folds) or 0)
    return fits * len(run.classifiers) * max(loading, run.rule.cost(run.params, n_rows, width))


TRAIN = JobKind(
    "train",
    Run,
    TRAINING,
    _train,
    cost=_cost,
    is_due=lambda run: not CONCLUDE.is_due(run),
    loading=WITH_EVERYTHING,
)
# Of these, a run whose job was lost gets the first that is due.
JOBS: list[JobKind[Any]] = [TRAIN, VALIDATE, CONCLUDE, BACKFILL]


def _held_out_for(rows: EncodedRows, classifier: Classifier) -> HeldOut:
    return HeldOut(rows.signed(classifier.label_code), rows.selection.weights)


class _TrainingTurn:
    def __init__(self, claim: Claim[Run], rows: EncodedRows, cores: ThreadPoolExecutor) -> None:
        self._run, self._context = claim.row, claim.context
        self._rows, self._cores = rows, cores
        self._held_out = held_out_rows(claim.row, rows)
        self._stream = StreamedRows.of(rows, claim.row.params)
        classifiers = claim.row.classifiers
        together = fitted_together(claim.row.params, len(classifiers))
        self._groups = {group[0]: [classifiers[at] for at in group] for group in together}
        """The classifiers of each fit."""
        self._fits: dict[int, Fit] = {}
        self._stops: dict[int, Stop] = {}
        self._packed: list[Future[ChunkRow]] = []
        self._packed_cells = 0
        self._chunks: list[ChunkRow] = []
        self._seconds = claim.row.train_seconds
        self._stored_updates = sum(one.updates for one in claim.row.classifiers)

    def advance(self, until: float) -> Next:
        if not (unfinished := self._take_up()):
            return Next.DONE
        self._advance_until(until)
        if self._seconds >= self._run.params.max_seconds:
            self._stops = dict.fromkeys(unfinished, Stop.MAX_SECONDS) | self._stops
        return Next.GO_ON if self._going() and not self._is_full() else Next.CHECKPOINT

    def _take_up(self) -> list[int]:
        """Take up fits while there is room, and list all that are unfinished."""
        run = self._run
        unfinished = [n for n, one in self._groups.items() if one[0].stop_reason is None]
        for number in unfinished[:AT_ONCE]:
            if number not in self._fits:
                group, held_out = self._groups[number], self._held_out
                codes = [one.label_code for one in group]
                self._fits[number] = start_fit(
                    list(map(self._rows.signed, codes)),
                    run.params,
                    [one.checkpoint() for one in group],
                    [_held_out_for(held_out, one) for one in group] if held_out else None,
                    at_once=min(AT_ONCE, len(self._groups)),
                    stream=self._stream.signed(codes) if self._stream else None,
                )
        return unfinished

    def _learners(self) -> Iterator[tuple[Classifier, Learner]]:
        for number, fit in self._fits.items():
            yield from zip(self._groups[number], fit.learners, strict=True)

    def _going(self) -> list[int]:
        return [number for number in self._fits if number not in self._stops]

    @phase("train")
    def _advance_until(self, deadline: float) -> None:
        start = time.monotonic()
        deadline = min(deadline, start + self._run.params.max_seconds - self._seconds)
        while going := self._going():
            # A stream keeps all cores busy by itself.
            each = map if len(going) == 1 or self._stream else self._cores.map
            stops = each(lambda number: self._fits[number].advance(), going)
            self._stops |= {number: stop for number, stop in zip(going, stops, strict=True) if stop}
            for classifier, learner in self._learners():
                self._pack_chunks(classifier, learner.take_full_chunks())
            if time.monotonic() >= deadline or self._is_full():
                break
        self._seconds += time.monotonic() - start

    def _pack_chunks(self, classifier: Classifier, chunks: list[Chunk]) -> None:
        """Packing is slow, so another core does it while training goes on."""
        key = self._run.id, classifier.classifier_index
        self._packed += [self._cores.submit(pack_chunk, *key, one) for one in chunks]
        self._packed_cells += sum(one.start.size + one.vectors.size for one in chunks)

    def _is_full(self) -> bool:
        return len(self._packed) >= PENDING_CHUNKS or self._packed_cells >= PENDING_CELLS

    def pack(self) -> None:
        run = self._run
        for classifier, learner in self._learners():
            self._pack_chunks(classifier, learner.take_chunks())
            classifier.record(learner.checkpoint, learner.predictor())
            classifier.objective = learner.objective()
        self._chunks = [one.result() for one in self._packed]
        self._packed, self._packed_cells = [], 0
        run.trace_bytes += sum(len(chunk["content"]) for chunk in self._chunks)
        if run.trace_bytes >= self._context.limits.trace_bytes:
            self._stops = dict.fromkeys(self._groups, Stop.MAX_TRACE_BYTES) | self._stops
        for number, stop in self._stops.items():
            self._fits.pop(number, None)
            for classifier in self._groups[number]:
                classifier.stop_reason = classifier.stop_reason or stop
        self._stops = {}
        run.train_seconds, run.converged = self._seconds, has_converged(run)
        stops = {one.stop_reason for one in run.classifiers}
        # From this checkpoint on it can predict, unless it has yet to be validated.
        if not (stops & {None, Stop.DIVERGED} or run.params.validation):
            summarize_scores(run, self._rows)

    def store(self, session: Session) -> bool:
        chunks, self._chunks = self._chunks, []
        if chunks:
            session.execute(sa.insert(TraceChunk), chunks)
        updates = sum(one.updates for one in self._run.classifiers)
        self._context.tally.add("updates", amount=updates - self._stored_updates)
        self._stored_updates = updates
        return all(one.stop_reason for one in self._run.classifiers)
