"""A job's hold on a run. Every write by a job goes through here, so a stale job writes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.orm import Session, joinedload, undefer

from novikoff.learning.training import State
from novikoff.operations.context import Context
from novikoff.operations.datasets import load_dataset
from novikoff.operations.examples import Examples
from novikoff.storage import states
from novikoff.storage.models import Classifier, Run, Status, now


class ClaimLostError(Exception):
    """The run was cancelled, deleted or taken over."""


@dataclass
class Claim:
    context: Context
    run: Run
    """As of the last write, with its encoding, predictors and checkpoints."""

    @contextmanager
    def write(self) -> Iterator[tuple[Session, Run]]:
        with self.context.database.write() as session:
            mine = sa.select(Run.id).filter_by(
                id=self.run.id, job_id=self.run.job_id, attempt=self.run.attempt
            )
            if session.scalar(mine.with_for_update()) is None:
                raise ClaimLostError
            session.add(self.run)
            yield session, self.run

    def check(self) -> None:
        with self.context.database.read() as session:
            attempt = session.scalar(
                sa.select(Run.attempt).filter_by(id=self.run.id, job_id=self.run.job_id)
            )
        if attempt != self.run.attempt:
            raise ClaimLostError

    def examples(self) -> Examples:
        """Give the run's rows. The first time, fit its encoding and store its start."""
        dataset = load_dataset(self.context, self.run.dataset_id)
        if self.run.encoding is not None:
            return Examples(self.context, dataset, states.unpack_encoding(self.run.encoding))
        examples = Examples.fitted(self.context, dataset, standardize=False)
        start = State.at_zero(examples.encoding.width)
        with self.write() as (_, run):
            run.encoding = states.pack_encoding(examples.encoding)
            for classifier in run.classifiers:
                record(classifier, start)
        return examples


def claim(context: Context, run_id: str, job_id: str) -> Claim:
    with context.database.write() as session:
        mine = sa.update(Run).filter_by(id=run_id, job_id=job_id).values(attempt=Run.attempt + 1)
        if session.scalar(mine.returning(Run.id)) is None:
            raise ClaimLostError
        in_full = [
            undefer(Run.encoding),
            joinedload(Run.classifiers).undefer("*"),
        ]
        run = session.get_one(Run, run_id, options=in_full)
        if run.status == Status.QUEUED:
            run.status, run.started_at = Status.RUNNING, now()
    return Claim(context, run)


def record(classifier: Classifier, state: State) -> None:
    position = state.position
    classifier.updates, classifier.epochs = position.updates, position.epochs
    classifier.closed_epochs = position.closed_epochs
    classifier.bias = float(state.vector[-1])
    classifier.predictor = states.pack_predictor(state.vector)
    classifier.checkpoint = states.pack_checkpoint(state)


def state_of(classifier: Classifier) -> State:
    assert classifier.checkpoint is not None
    return states.unpack_checkpoint(classifier.checkpoint)
