"""The training job: one time slice of a run, with checkpoints along the way."""

import time

import sqlalchemy as sa

from novikoff.jobs.queue import Job
from novikoff.learning.perceptron import Rule
from novikoff.learning.training import Stop, Training
from novikoff.operations import conclusions
from novikoff.operations.claims import Claim, claim, record, state_of
from novikoff.operations.context import Context
from novikoff.operations.examples import Examples
from novikoff.storage.chunks import chunk_row
from novikoff.storage.models import TraceChunk

CHECKPOINT_SECONDS = 0.5
# Checkpoint early rather than hold more chunks than this in memory.
PENDING_CHUNKS = 256


def train(context: Context, run_id: str, job_id: str) -> None:
    held = claim(context, run_id, job_id)
    examples = held.examples()
    if _Slice(held, examples).train() and not conclusions.conclude_quickly(held, examples):
        with held.write() as (session, run):
            run.job_id = context.queue.enqueue(session, Job.CONCLUDE, run.id)


class _Slice:
    def __init__(self, held: Claim, examples: Examples) -> None:
        self._held, self._context = held, held.context
        params = held.run.params
        rule = Rule(params["learning_rate"], params["fit_bias"])
        self._trainings = {
            one.classifier_index: Training(
                examples.rows(one.label_code), rule, params["max_epochs"], state_of(one)
            )
            for one in held.run.classifiers
            if one.stop_reason is None
        }
        self._stops: dict[int, Stop] = {}
        self._seconds = held.run.train_seconds

    def train(self) -> bool:
        """Return True if training is over, and False if it goes on in another job."""
        saved, cost = time.monotonic(), 0.0
        while self._trainings:
            self._advance_until(time.monotonic() + CHECKPOINT_SECONDS)
            over = len(self._stops) == len(self._trainings)
            step_aside = not over and (
                self._context.stopping.is_set() or self._context.queue.is_training_waiting()
            )
            # Wide checkpoints are dear: spend at most a tenth of the time on them.
            if over or step_aside or self._is_full() or time.monotonic() - saved > 10 * cost:
                start = time.monotonic()
                self._checkpoint(step_aside)
                saved = time.monotonic()
                cost = saved - start
            else:
                self._held.check()
            if step_aside:
                return False
        return True

    def _advance_until(self, deadline: float) -> None:
        max_seconds = self._held.run.params["max_seconds"]
        while going := [index for index in self._trainings if index not in self._stops]:
            # The one that is furthest behind goes next, so that a cap on time treats all alike.
            index = min(
                going, key=lambda index: self._trainings[index].state.position.closed_epochs
            )
            start = time.monotonic()
            if stop := self._trainings[index].advance():
                self._stops[index] = stop
            self._seconds += time.monotonic() - start
            if self._seconds >= max_seconds:
                self._stops = dict.fromkeys(going, Stop.MAX_SECONDS) | self._stops
            if time.monotonic() >= deadline or self._is_full():
                return

    def _is_full(self) -> bool:
        return sum(len(training.chunks) for training in self._trainings.values()) >= PENDING_CHUNKS

    def _checkpoint(self, step_aside: bool) -> None:
        run = self._held.run
        chunks = [
            chunk_row(run.id, index, chunk)
            for index, training in self._trainings.items()
            for chunk in training.take_chunks()
        ]
        # Packing is slow, and so comes before the transaction.
        for index, training in self._trainings.items():
            record(run.classifiers[index], training.state)
            run.classifiers[index].stop_reason = self._stops.get(index)
        run.train_seconds, run.converged = self._seconds, conclusions.has_converged(run)
        with self._held.write() as (session, _):
            if chunks:
                session.execute(sa.insert(TraceChunk), chunks)
            if step_aside:
                run.job_id = self._context.queue.enqueue(session, Job.TRAIN, run.id, resumed=True)
        for index in self._stops:
            del self._trainings[index]
        self._stops = {}
