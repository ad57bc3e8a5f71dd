"""Say in what way a new run is worse than an earlier one, on the same rows."""

import math
from typing import cast

import numpy as np

from novikoff.datasets import Selection
from novikoff.errors import InvalidError, counted, percent, quoted
from novikoff.guards.guard import Guard
from novikoff.learning.validation.figures import Answers, Metric, Quality

# Rounding must not make a drop of exactly max_drop too much.
_ROUNDING = 1e-12
# Beside what `max_drop` allows, the log loss may rise by this share of that of a model which knows
# only how common each label is. Corrections are hard rows, so they always add some doubt.
_LOG_LOSS_SHARE = 0.1
# Beside `max_drop`, a label may lose this much of its recall.
_RECALL_DROP = 0.08
_FEWEST_ROWS_OF_A_LABEL = 5
# Among several labels, one that a model mostly misses comes and goes from one fit to the next.
_STEADY_RECALL = 0.7
# A drop is put down to chance up to this many standard errors, unless it is gross.
_STANDARD_ERRORS, _GROSS_DROP = 2.5, 0.25
# A rare label has so few rows that a large loss of its recall would pass at that.
_STANDARD_ERRORS_OF_RECALL = 2
_JACKKNIFE_PARTS = 30


def figure_in(quality: Quality, metric: Metric) -> float | None:
    return cast(float | None, quality.get(metric))


def shortfall_on_dataset(
    guard: Guard, before: Quality, after: Quality, earlier: str, judged: Selection
) -> str | None:
    """`earlier` names the run of `before`. Whoever chose the dataset has set the bar, exactly."""
    metric, where = guard.metric, "On the guard's dataset"
    if judged.rows is not None:
        count = counted(len(judged.rows), "row")
        where = f"On the {count} of the guard's dataset that neither run was trained on"
    old, new = figure_in(before, metric), figure_in(after, metric)
    if old is None:
        return f"The current run has no {metric.in_words}, so the guard needs another metric."
    if new is None:
        return f"The new run has no {metric.in_words} on the guard's dataset."
    if _drop(metric, old, new) > guard.max_drop + _ROUNDING:
        return _worse(guard, where, earlier, old, new)
    old, new = before["log_loss"], after["log_loss"]
    if old is not None and new is not None and new - old > _allowed_rise(guard, after["confusion"]):
        return _worse_probabilities(where, earlier, old, new)
    return None


def unfit_dataset(fault: InvalidError) -> str:
    cause = fault.detail.removeprefix("dataset_id: ")
    return f"The guard's dataset no longer fits the model: {cause}"


def shortfall_on_known_rows(
    guard: Guard, before: Answers, after: Answers, where: str, earlier: str
) -> str | None:
    """Both have the same rows in the same groups. A drop that chance explains does not count."""

    def is_worse(metric: Metric, allowed: float) -> tuple[float, float] | None:
        old, new = before.figure(metric), after.figure(metric)
        if old is None or new is None or (drop := _drop(metric, old, new)) <= allowed + _ROUNDING:
            return None
        is_gross = metric.higher_is_better and drop > _GROSS_DROP
        if is_gross or drop > _STANDARD_ERRORS * _standard_error(metric, before, after):
            return old, new
        return None

    if figures := is_worse(guard.metric, guard.max_drop):
        return _worse(guard, where, earlier, *figures)
    if guard.metric == Metric.LOG_LOSS and after.likelihoods is None:
        # The model has been switched to a run without probabilities, which must not go unguarded.
        by_accuracy = Guard(None, Metric.ACCURACY, guard.max_drop)
        return shortfall_on_known_rows(by_accuracy, before, after, where, earlier)
    if figures := is_worse(Metric.LOG_LOSS, _allowed_rise(guard, after.confusion.tolist())):
        return _worse_probabilities(where, earlier, *figures)
    return _lost_label(guard, before, after, where, earlier)


def _lost_label(
    guard: Guard, before: Answers, after: Answers, where: str, earlier: str
) -> str | None:
    """A label that is rare, or one of many, can be lost with little change to any other figure."""
    for code, rates in enumerate(zip(before.per_label(), after.per_label(), strict=True)):
        old, new = (one["recall"] or 0.0 for one in rates)
        if old - new <= guard.max_drop + _RECALL_DROP:
            continue
        old_f1, new_f1 = (one["f1"] or 0.0 for one in rates)
        if old_f1 - new_f1 <= guard.max_drop:
            continue  # Precision makes up for it, as when false alarms have been corrected.
        if len(after.classes.names) > 2 and old < _STEADY_RECALL:
            continue
        own = [one.at(np.flatnonzero(one.actual == code)) for one in (before, after)]
        if len(own[0].actual) < _FEWEST_ROWS_OF_A_LABEL:
            continue
        if old - new > _STANDARD_ERRORS_OF_RECALL * _standard_error(Metric.ACCURACY, *own):
            label = after.classes.names[code]
            which = "the rest of the labels" if label is None else f"the label {quoted(label)}"
            return (
                f"{where}, the new run finds {percent(new)} of those with {which}, against "
                f"{percent(old)} for {earlier}."
            )
    return None


def _drop(metric: Metric, old: float, new: float) -> float:
    return old - new if metric.higher_is_better else new - old


def _standard_error(metric: Metric, before: Answers, after: Answers) -> float:
    """Give that of the drop, by a jackknife that leaves out whole groups."""
    groups = np.unique(after.grouping.groups)
    count, drops = min(len(groups), _JACKKNIFE_PARTS), []
    parts = [np.searchsorted(groups, one.grouping.groups) % count for one in (before, after)]
    for part in range(count if count > 1 else 0):
        old, new = (
            one.at(np.flatnonzero(its_parts != part)).figure(metric)
            for one, its_parts in zip((before, after), parts, strict=True)
        )
        if old is not None and new is not None:
            drops.append(old - new)
    return math.sqrt((count - 1) * np.var(drops)) if drops else 0.0


def _allowed_rise(guard: Guard, confusion: list[list[float]]) -> float:
    """Give how far the log loss may rise. That grows with `max_drop`, without end from 1 on."""
    if guard.metric == Metric.LOG_LOSS or guard.max_drop >= 1:
        return math.inf
    counts = np.sum(confusion, axis=1)
    shares = counts[counts > 0] / counts.sum()
    return _LOG_LOSS_SHARE * float(-shares @ np.log(shares)) - math.log(1 - guard.max_drop)


def _worse(guard: Guard, where: str, earlier: str, old: float, new: float) -> str:
    return (
        f"{where}, the new run's {guard.metric.in_words} is {new:.4g}, against {old:.4g} for "
        f"{earlier}. That is worse by more than {guard.max_drop:g}."
    )


def _worse_probabilities(where: str, earlier: str, old: float, new: float) -> str:
    return (
        f"{where}, the new run's probabilities are clearly worse: its log loss is {new:.4g}, "
        f"against {old:.4g} for {earlier}."
    )
