"""A job's hold on a run. Every write by a job goes through here, so a stale job writes nothing."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa
from sqlalchemy.orm import Session, joinedload, undefer

from novikoff.learning.predictor import Predictor
from novikoff.learning.recipe import Algorithm
from novikoff.learning.state import State
from novikoff.learning.training import default_learning_rate, predictor_of
from novikoff.learning.warming import warm_up
from novikoff.operations.context import Context
from novikoff.operations.datasets import load_dataset
from novikoff.operations.examples import Examples, fit_encoding
from novikoff.operations.params import recipe_of, starts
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
        run = self.run
        if run.params["algorithm"] == Algorithm.DUAL:
            warm_up(Algorithm.DUAL)  # Or compiling would count as training time.
        if run.classifiers[0].checkpoint is not None:
            return Examples.of_run(self.context, dataset, run)
        if run.encoding is None:
            encoding = fit_encoding(self.context, dataset, run.params["standardize"])
            run.encoding = states.pack_encoding(encoding)
        examples = Examples.of_run(self.context, dataset, run)
        _begin(run, examples)
        with self.write():
            return examples


def _begin(run: Run, examples: Examples) -> None:
    params = run.params
    if params["learning_rate"] is None:
        algorithm, features = Algorithm(params["algorithm"]), examples.whole.cells
        rate = default_learning_rate(algorithm, features, params["fit_bias"])
        if examples.class_weights is not None:  # No row's own rate may be above the default.
            rate = max(rate / float(examples.class_weights.max()), sys.float_info.min)
        run.params = params | {"learning_rate": min(rate, sys.float_info.max)}
    recipe = recipe_of(run.params)
    width = examples.encoding.width
    if run.classifiers[0].predictor is None:
        given = starts(params, len(run.classifiers), width)
    else:  # From the run that this one continues, which may have had fewer features.
        vectors = [states.unpack_predictor(one.predictor).coefficients for one in run.classifiers]
        given = [(np.pad(v[:-1], (0, width + 1 - len(v))), float(v[-1])) for v in vectors]
    for classifier, (weights, bias) in zip(run.classifiers, given, strict=True):
        rows = examples.rows(classifier.label_code)
        state = State.start(rows, recipe, weights, bias)
        record(classifier, state, predictor_of(state, rows, recipe))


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


def record(classifier: Classifier, state: State, predictor: Predictor) -> None:
    position = state.position
    classifier.updates, classifier.epochs = position.updates, position.epochs
    classifier.closed_epochs = position.closed_epochs
    classifier.bias = predictor.bias
    classifier.predictor = states.pack_predictor(predictor)
    classifier.checkpoint = states.pack_checkpoint(state)


def state_of(classifier: Classifier) -> State:
    return states.unpack_checkpoint(classifier.checkpoint)
