"""The training job: one time slice of a run, with checkpoints along the way."""

import time
from concurrent.futures import ThreadPoolExecutor

import sqlalchemy as sa

from novikoff.jobs.queue import Job
from novikoff.learning.gram import GRAM_BYTES
from novikoff.learning.state import Stop
from novikoff.learning.training import Training
from novikoff.operations import conclusions
from novikoff.operations.claims import Claim, claim, record, state_of
from novikoff.operations.context import Context
from novikoff.operations.examples import Examples
from novikoff.operations.params import recipe_of
from novikoff.settings import usable_cores
from novikoff.storage.chunks import chunk_row
from novikoff.storage.models import TraceChunk

CHECKPOINT_SECONDS = 0.5
# Checkpoint early rather than hold more chunks, or more of their numbers, than this in memory.
PENDING_CHUNKS = 256
PENDING_CELLS = 16_000_000
# Each classifier in training holds several numbers per row, so the others wait their turn.
AT_ONCE = 32


def train(context: Context, run_id: str, job_id: str) -> None:
    held = claim(context, run_id, job_id)
    examples = held.examples()
    with ThreadPoolExecutor(usable_cores(), "classifier") as cores:
        over = _Slice(held, examples, cores).train()
    if over and not conclusions.conclude_quickly(held, examples):
        with held.write() as (session, run):
            run.job_id = context.queue.enqueue(session, Job.CONCLUDE, run.id)


class _Slice:
    def __init__(self, held: Claim, examples: Examples, cores: ThreadPoolExecutor) -> None:
        self._held, self._context = held, held.context
        self._examples, self._cores = examples, cores
        self._trainings: dict[int, Training] = {}
        self._stops: dict[int, Stop] = {}
        self._seconds = held.run.train_seconds

    def train(self) -> bool:
        """Return True if training is over, and False if it goes on in another job."""
        saved, cost = time.monotonic(), 0.0
        while unfinished := self._admit():
            self._advance_until(time.monotonic() + CHECKPOINT_SECONDS)
            if self._seconds >= self._held.run.params["max_seconds"]:
                self._stops = dict.fromkeys(unfinished, Stop.MAX_SECONDS) | self._stops
            step_aside = len(self._stops) < len(unfinished) and (
                self._context.stopping.is_set() or self._context.queue.is_training_waiting()
            )
            # Wide checkpoints are dear: spend at most a tenth of the time on them.
            due = time.monotonic() - saved > 10 * cost
            if due or step_aside or self._is_full() or not self._going():
                start = time.monotonic()
                self._checkpoint(step_aside)
                saved = time.monotonic()
                cost = saved - start
            else:
                self._held.check()
            if step_aside:
                return False
        return True

    def _admit(self) -> list[int]:
        """Take up classifiers while there is room, and list all that are unfinished."""
        run = self._held.run
        unfinished = [one for one in run.classifiers if one.stop_reason is None]
        for one in unfinished[:AT_ONCE]:
            if one.classifier_index not in self._trainings:
                self._trainings[one.classifier_index] = Training(
                    self._examples.rows(one.label_code),
                    recipe_of(run.params),
                    run.params["max_epochs"],
                    state_of(one),
                    gram_bytes=GRAM_BYTES // min(AT_ONCE, len(run.classifiers)),
                )
        return [one.classifier_index for one in unfinished]

    def _going(self) -> list[int]:
        return [index for index in self._trainings if index not in self._stops]

    def _advance_until(self, deadline: float) -> None:
        start = time.monotonic()
        deadline = min(deadline, start + self._held.run.params["max_seconds"] - self._seconds)
        while going := self._going():
            each = map if len(going) == 1 else self._cores.map
            stops = each(Training.advance, [self._trainings[index] for index in going])
            self._stops |= {index: stop for index, stop in zip(going, stops, strict=True) if stop}
            if time.monotonic() >= deadline or self._is_full():
                break
        self._seconds += time.monotonic() - start

    def _is_full(self) -> bool:
        sizes = [(len(one.chunks), len(one.state.vector)) for one in self._trainings.values()]
        return (
            sum(count for count, _ in sizes) >= PENDING_CHUNKS
            or sum(count * length for count, length in sizes) >= PENDING_CELLS
        )

    def _checkpoint(self, step_aside: bool) -> None:
        run = self._held.run
        # Packing is slow, and so comes before the transaction.
        chunks = [
            chunk_row(run.id, index, chunk)
            for index, training in self._trainings.items()
            for chunk in training.take_chunks()
        ]
        run.trace_bytes += sum(len(chunk["content"]) for chunk in chunks)
        if run.trace_bytes >= self._context.limits.trace_bytes:
            unfinished = (one.classifier_index for one in run.classifiers if not one.stop_reason)
            self._stops = dict.fromkeys(unfinished, Stop.MAX_TRACE_BYTES) | self._stops
        updates_before = sum(one.updates for one in run.classifiers)
        for index, training in self._trainings.items():
            record(run.classifiers[index], training.state, training.predictor())
        for index, stop in self._stops.items():
            run.classifiers[index].stop_reason = stop
            self._trainings.pop(index, None)
        self._stops = {}
        run.train_seconds, run.converged = self._seconds, conclusions.has_converged(run)
        with self._held.write() as (session, _):
            if chunks:
                session.execute(sa.insert(TraceChunk), chunks)
            if step_aside:
                run.job_id = self._context.queue.enqueue(session, Job.TRAIN, run.id, resumed=True)
        updates = sum(one.updates for one in run.classifiers) - updates_before
        self._context.tally.add("updates", amount=updates)
