"""Say what speaks against switching a model from one run to another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.errors import ConflictError, InvalidError, listed, quoted
from novikoff.evaluations import Evaluation
from novikoff.learning.validation.figures import Metric
from novikoff.serving import Model, ModelName, Models, plain_name

SECONDS = 300
"""For each of the two evaluations."""

Evaluate = Callable[[str, str], Evaluation]
"""Takes a run's id and a dataset's, and gives an evaluation that has succeeded."""


@dataclass(frozen=True)
class Guard:
    dataset_id: str
    metric: Metric
    max_drop: float

    @classmethod
    def of(cls, entry: ModelName) -> Self | None:
        if entry.guard_dataset_id is None:
            return None
        return cls(
            entry.guard_dataset_id, Metric(entry.guard_metric or ""), entry.guard_max_drop or 0
        )

    def figure(self, run_id: str, evaluate: Evaluate) -> float | None:
        figures: dict[str, float | None] = dict(evaluate(run_id, self.dataset_id).figures or {})  # type: ignore[arg-type]
        return figures.get(self.metric)


class Judgement(NamedTuple):
    faults: list[str]
    """Without a guard, these are only warnings."""
    figures: dict[str, float | None]


def judge(
    context: Context, guard: Guard | None, old_run_id: str, new_run_id: str, evaluate: Evaluate
) -> Judgement:
    old, new = map(context.instance(Models).get, (old_run_id, new_run_id))
    if (faults := _differences(old, new)) or guard is None:
        return Judgement(faults, {})
    try:
        before, after = (guard.figure(one, evaluate) for one in (old_run_id, new_run_id))
    except InvalidError as fault:
        cause = fault.detail.removeprefix("dataset_id: ")
        return Judgement([f"The guard's dataset no longer fits the model: {cause}"], {})
    name, figures = guard.metric.replace("_", " "), {"current": before, "new": after}
    if before is None:
        faults = [f"The current run has no {name}, so the guard needs another metric to judge by."]
    elif after is None:
        faults = [f"The new run has no {name} on the guard's dataset."]
    else:
        drop = (before - after) * (1 if guard.metric.higher_is_better else -1)
        # Rounding must not make a drop of exactly max_drop too much.
        if drop > guard.max_drop + 1e-12:
            faults = [
                f"On the guard's dataset the new run's {name} is {after:.4g} and the current one's "
                f"{before:.4g}, which is worse by more than {guard.max_drop:g}."
            ]
    return Judgement(faults, figures)


def _differences(old: Model, new: Model) -> list[str]:
    """What would break or mislead the model's callers."""
    faults, (before, after) = [], (one.columns for one in (old, new))
    if (before.count, before.names) != (after.count, after.names) and not (
        before.sparse and after.sparse and before.names is after.names is None
    ):
        spelled = (
            listed(one.names) if one.names else f"{one.count:,} without names"
            for one in (after, before)
        )
        faults.append("The new run's columns are {}, and the current one's {}.".format(*spelled))
    elif (before.categories.keys(), before.texts) != (after.categories.keys(), after.texts):
        faults.append("The two runs differ in which columns hold numbers, categories or text.")
    answers = [{(one, isinstance(one, bool)) for one in _answers(model)} for model in (old, new)]
    if answers[0] != answers[1]:
        faults.append(
            f"The new run's labels are {listed(_answers(new))}, and the current one's "
            f"{listed(_answers(old))}."
        )
    elif set(old.positives) != set(new.positives):
        faults.append(
            f"The new run's positive label is {listed(new.positives)}, and the current one's "
            f"{listed(old.positives)}, so its scores have another meaning."
        )
    return faults


def _answers(model: Model) -> list[object]:
    return [*model.positives, *[model.rest] * (len(model.positives) == 1)]


def refuse_if_dataset_guards(session: Session, dataset_id: str) -> None:
    if name := session.scalar(
        sa.select(ModelName.name).filter_by(guard_dataset_id=dataset_id).limit(1)
    ):
        raise ConflictError(
            f"The dataset guards the model {quoted(plain_name(name), 128)}. First give that "
            "another guard, or none: PUT or DELETE /v1/models/{name}/guard."
        )
