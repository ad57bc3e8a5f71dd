"""The training job: one turn of a run, with checkpoints along the way."""

import math
import time
from concurrent.futures import Future, ThreadPoolExecutor

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.datasets import LOADING_PASSES, Dataset
from novikoff.jobs.loop import Next, work_through
from novikoff.jobs.model import Claim, JobKind, submit
from novikoff.jobs.queue import TRAINING
from novikoff.learning.loop.checkpoint import Stop
from novikoff.learning.loop.chunk import Chunk
from novikoff.learning.loop.held_out import HeldOut
from novikoff.learning.loop.training import Training
from novikoff.learning.rules.gram import GRAM_BYTES
from novikoff.learning.warming import warm_up_training
from novikoff.phases import phase
from novikoff.runs import WITH_EVERYTHING, EncodedRows, Run, held_out_rows
from novikoff.settings import usable_cores
from novikoff.traces import ChunkRow, TraceChunk, pack_chunk
from novikoff.training.conclusions import CONCLUDE, conclude_quickly, has_converged
from novikoff.training.preparing import copy_inherited_trace, load_rows
from novikoff.training.validating import VALIDATE, needs_folds, validate

# Checkpoint early rather than hold more chunks, or more of their numbers, than this in memory.
PENDING_CHUNKS = 256
PENDING_CELLS = 16_000_000
# Each classifier in training holds several numbers per row, so the others wait their turn.
AT_ONCE = 32


def _train(claim: Claim[Run]) -> None:
    copy_inherited_trace(claim)
    warm_up_training(claim.row.rule.is_dual)  # Or compiling would count as training time.
    rows = load_rows(claim)
    with ThreadPoolExecutor(usable_cores(), "classifier") as cores:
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
    if dataset.text_columns or run.params.landmarks:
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
JOBS = [TRAIN, VALIDATE, CONCLUDE]


class _TrainingTurn:
    def __init__(self, claim: Claim[Run], rows: EncodedRows, cores: ThreadPoolExecutor) -> None:
        self._run, self._context = claim.row, claim.context
        self._rows, self._cores = rows, cores
        self._held_out = held_out_rows(claim.row, rows)
        self._trainings: dict[int, Training] = {}
        self._stops: dict[int, Stop] = {}
        self._packed: list[Future[ChunkRow]] = []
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
        """Take up classifiers while there is room, and list all that are unfinished."""
        run = self._run
        unfinished = [one for one in run.classifiers if one.stop_reason is None]
        for one in unfinished[:AT_ONCE]:
            if one.classifier_index not in self._trainings:
                self._trainings[one.classifier_index] = Training(
                    self._rows.signed(one.label_code),
                    run.params,
                    one.checkpoint(),
                    gram_bytes=GRAM_BYTES // min(AT_ONCE, len(run.classifiers)),
                    held_out=self._held_out_for(one.label_code),
                )
        return [one.classifier_index for one in unfinished]

    def _held_out_for(self, label_code: int) -> HeldOut | None:
        rows = self._held_out
        return HeldOut(rows.signed(label_code), rows.selection.weights) if rows else None

    def _going(self) -> list[int]:
        return [index for index in self._trainings if index not in self._stops]

    @phase("train")
    def _advance_until(self, deadline: float) -> None:
        start = time.monotonic()
        deadline = min(deadline, start + self._run.params.max_seconds - self._seconds)
        while going := self._going():
            each = map if len(going) == 1 else self._cores.map
            stops = each(Training.advance, [self._trainings[index] for index in going])
            self._stops |= {index: stop for index, stop in zip(going, stops, strict=True) if stop}
            for index in going:
                self._pack_chunks(index, self._trainings[index].take_full_chunks())
            if time.monotonic() >= deadline or self._is_full():
                break
        self._seconds += time.monotonic() - start

    def _pack_chunks(self, index: int, chunks: list[Chunk]) -> None:
        """Packing is slow, so another core does it while training goes on."""
        self._packed += [self._cores.submit(pack_chunk, self._run.id, index, one) for one in chunks]

    def _is_full(self) -> bool:
        count = len(self._packed)
        length = max(len(one.checkpoint.vector) for one in self._trainings.values())
        return count >= PENDING_CHUNKS or count * length >= PENDING_CELLS

    def pack(self) -> None:
        run = self._run
        for index, training in self._trainings.items():
            self._pack_chunks(index, training.take_chunks())
        self._chunks, self._packed = [one.result() for one in self._packed], []
        run.trace_bytes += sum(len(chunk["content"]) for chunk in self._chunks)
        if run.trace_bytes >= self._context.limits.trace_bytes:
            unfinished = (one.classifier_index for one in run.classifiers if not one.stop_reason)
            self._stops = dict.fromkeys(unfinished, Stop.MAX_TRACE_BYTES) | self._stops
        for index, training in self._trainings.items():
            run.classifiers[index].record(training.checkpoint, training.predictor())
            run.classifiers[index].objective = training.objective()
        for index, stop in self._stops.items():
            run.classifiers[index].stop_reason = stop
            self._trainings.pop(index, None)
        self._stops = {}
        run.train_seconds, run.converged = self._seconds, has_converged(run)

    def store(self, session: Session) -> bool:
        chunks, self._chunks = self._chunks, []
        if chunks:
            session.execute(sa.insert(TraceChunk), chunks)
        updates = sum(one.updates for one in self._run.classifiers)
        self._context.tally.add("updates", amount=updates - self._stored_updates)
        self._stored_updates = updates
        return all(one.stop_reason for one in self._run.classifiers)
