"""What guards a model."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.errors import ConflictError, quoted
from novikoff.learning.params import Params
from novikoff.learning.validation.figures import Metric
from novikoff.runs import Run
from novikoff.serving import ModelName, entry_of, plain_name

MAX_DROP_ON_A_DATASET, MAX_DROP_ON_KNOWN_ROWS = 0.01, 0.02
EVALUATION_SECONDS = 300
"""For each run that is measured on the guard's dataset."""


@dataclass(frozen=True)
class Guard:
    dataset_id: str | None
    """None judges by the rows that the model already knew."""
    metric: Metric
    max_drop: float

    @classmethod
    def of(
        cls, params: Params, dataset_id: str | None, metric: str | None, max_drop: float | None
    ) -> Self:
        """Fill in the defaults, for a model that has these parameters."""
        if max_drop is None:
            max_drop = MAX_DROP_ON_A_DATASET if dataset_id else MAX_DROP_ON_KNOWN_ROWS
        if metric is None:
            metric = Metric.ACCURACY if dataset_id else _metric_asked_for(params)
        return cls(dataset_id, Metric(metric), max_drop)


def _metric_asked_for(params: Params) -> Metric:
    """A threshold or class weights ask a run to give up some accuracy for a rare label."""
    threshold = params.threshold
    if threshold and threshold.maximize:
        return Metric(threshold.maximize)
    if threshold and threshold.probability is None:
        # Each version meets its recall, precision or costs anew, so what counts is how it ranks.
        return Metric.AVERAGE_PRECISION
    return Metric.BALANCED_ACCURACY if threshold or params.class_weight else Metric.ACCURACY


class ModelState(NamedTuple):
    """All that a judgement depends on. If it has changed since, the judgement is void."""

    name: str
    version: int
    trusted_version: int
    run_id: str
    guard: Guard | None

    @classmethod
    def of(cls, session: Session, name: str) -> Self:
        entry = entry_of(session, name)
        run_id, guard = entry.run_id or "", None
        if entry.is_guarded:
            params = session.scalars(sa.select(Run.params).filter_by(id=run_id)).one()
            guard = Guard.of(
                params, entry.guard_dataset_id, entry.guard_metric, entry.guard_max_drop
            )
        return cls(name, entry.version, entry.trusted_version, run_id, guard)


def refuse_if_dataset_guards(session: Session, dataset_id: str) -> None:
    if name := session.scalar(
        sa.select(ModelName.name).filter_by(guard_dataset_id=dataset_id).limit(1)
    ):
        raise ConflictError(
            f"The dataset guards the model {quoted(plain_name(name), 128)}. First give that "
            "another guard: PUT /v1/models/{name}/guard, with {} for the default one."
        )
