"""Sentences for a person: how good a model is, and how far to trust the figure."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from novikoff.errors import counted, joined, listed, percent, quoted
from novikoff.learning.params import Label, Params
from novikoff.learning.validation.estimates import CostFigures
from novikoff.learning.validation.figures import Answers, Metric
from novikoff.learning.validation.intervals import z_score
from novikoff.runs import ValidationFigures

# With a commoner label than this, accuracy says little.
_IMBALANCED = 0.8
# Folds share their training rows, so their errors go together, and each row counts for less.
_WORTH_IN_FOLDS = 0.5
_MOST_TRIES = 3


@dataclass(frozen=True)
class Circumstances:
    """What a reader must know, beside the figures."""

    n_folds: int = 0
    n_candidates: int = 1
    metric: Metric = Metric.ACCURACY
    """Among how many candidates the run did best on these very rows, and at what."""
    seen_rows: int = 0
    """Held-out rows that the weights have also trained on."""
    group_column: str | None = None
    has_class_weights: bool = False
    over_time: list[float] = field(default_factory=list)
    """The accuracy of each stretch, where the rows are in order of time."""
    telling_column: str | None = None
    cost: CostFigures | None = None
    is_out_of_reach: bool = False
    """Whether no threshold has the `min_precision` that was asked for."""

    @property
    def tries(self) -> int:
        """Candidates err mostly on the same rows, so even many have only the luck of a few."""
        return min(self.n_candidates, _MOST_TRIES)

    @property
    def row_worth(self) -> float:
        return _WORTH_IN_FOLDS if self.n_folds > 1 else 1

    def worth(self, answers: Answers) -> float:
        """Say how many independent rows the answers are worth."""
        return answers.independent_rows * self.row_worth


def explain_validation(
    params: Params, figures: ValidationFigures, answers: Answers, known: Circumstances
) -> str:
    low, high = map(percent, figures["accuracy_interval"])
    new = f" for new values of {known.group_column}" if known.group_column else ""
    return " ".join(
        [
            f"Accuracy{'' if known.seen_rows else new} is {percent(figures['accuracy'])} (95% "
            f"interval {low} to {high}) on {_rows(figures, known)}. The baseline, which always "
            f"answers the commonest label, gets {percent(figures['baseline_accuracy'])}.",
            *_of_interval(figures, answers, known),
            *_against_baseline(params, figures, answers, known),
            *_of_threshold(params, figures, known),
            *_of_cost(known.cost),
            *_of_doubts(params, known),
        ]
    )


def of_lacking_labels(figures: ValidationFigures, untrained: list[Label]) -> Iterator[str]:
    if unmeasured := [one["label"] for one in figures["per_label"] if not one["count"]]:
        yield (
            f"No row labelled {listed(unmeasured)} was held out, so the figures say nothing of "
            "such rows. They were only trained on."
        )
    if untrained:
        yield f"No row labelled {listed(untrained)} was trained on, so the run never learned it."


def _rows(figures: ValidationFigures, known: Circumstances) -> str:
    rows, folds = counted(figures["n_rows"], "row"), counted(known.n_folds, "fold")
    if not known.n_folds:
        return counted(figures["n_rows"], "held-out row")
    if known.n_folds == 1:
        return f"{rows} that one fit held out; the run itself trained on them too"
    if known.over_time:
        return f"{rows}, each held out in one of {folds} that trained only on earlier rows"
    return f"{rows}, each held out in one of {folds}"


def _of_interval(
    figures: ValidationFigures, answers: Answers, known: Circumstances
) -> Iterator[str]:
    grouping, count = answers.grouping, round(answers.independent_rows)
    if grouping.is_tally:
        yield f"They are a tally, whose weights stand for {counted(count, 'case')}."
    elif count < 0.7 * figures["n_rows"]:
        if grouping.weights.min() < grouping.weights.max():
            cause = "Some rows weigh more than others"
        else:
            cause = (
                "Rows of one group go together" if known.group_column else "Some rows are copies"
            )
        yield f"{cause}, so the interval counts them as {counted(count, 'independent row')}."
    if known.over_time:
        yield (
            f"Over time it was {joined(list(map(percent, known.over_time)))}, and the interval is "
            "for the rows that come next."
        )


def _against_baseline(
    params: Params, figures: ValidationFigures, answers: Answers, known: Circumstances
) -> Iterator[str]:
    """Judge the model by what it was asked for."""
    baseline, asked = figures["baseline_accuracy"], _asked_for(params, known)
    least = figures["accuracy_interval"][0]
    if not asked and least > baseline and baseline < _IMBALANCED:
        return
    if least <= baseline and not _ranks_better_than_chance(figures, answers, known):
        yield "The model is no better than the baseline, as far as these rows can show."
        return
    if asked:
        yield f"This model was {asked}, so do not judge it by accuracy."
    elif baseline >= _IMBALANCED:
        yield "With so common a label, accuracy says little."
    else:
        yield "That leaves its lead in accuracy in doubt, but it does tell the labels apart."
    label = figures["positive_label"]
    whose = "Its mean ROC AUC" if label is None else f"Its ROC AUC for {quoted(label)}"
    yield f"{whose} is {figures['roc_auc'] or 0:.3f}, where the baseline's is 0.5."
    if not figures["threshold"]:
        yield from _of_rarest(figures, may_advise=not asked and baseline >= _IMBALANCED)


def _asked_for(params: Params, known: Circumstances) -> str | None:
    if params.threshold:
        return "given a threshold"
    if known.metric not in (Metric.ACCURACY, Metric.LOG_LOSS):
        return f"chosen by {known.metric.in_words}"
    return "given class weights" if known.has_class_weights else None


def _ranks_better_than_chance(
    figures: ValidationFigures, answers: Answers, known: Circumstances
) -> bool:
    """Hold the ROC AUC against the deviation that random scores give it (Mann and Whitney)."""
    counts, positives = answers.confusion.sum(axis=1), answers.classes.positives
    shares = [share for share in counts[positives] / counts.sum() if 0 < share < 1]
    if not shares or figures["roc_auc"] is None:
        return False
    variances = [1 / (12 * known.worth(answers) * share * (1 - share)) for share in shares]
    return figures["roc_auc"] - 0.5 > z_score(known.tries) * math.sqrt(sum(variances)) / len(shares)


def _of_rarest(figures: ValidationFigures, may_advise: bool) -> Iterator[str]:
    rarest = min(
        (one for one in figures["per_label"] if one["count"]), key=lambda one: one["count"]
    )
    name = "another label" if rarest["label"] is None else quoted(rarest["label"])
    yield f"It finds {percent(rarest['recall'] or 0)} of the rows with {name}."
    if may_advise and (rarest["recall"] or 0) < _IMBALANCED:
        yield "To find more of them, set threshold or class_weight."


def _of_threshold(
    params: Params, figures: ValidationFigures, known: Circumstances
) -> Iterator[str]:
    chosen, wish = figures["threshold"], params.threshold
    if chosen is None:
        if known.has_class_weights:
            yield "It answers the label whose probability times its class weight is highest."
        return
    label, precision = quoted(figures["positive_label"]), chosen["precision"]
    found = "no row is given that label"
    if precision is not None:
        found = (
            f"its precision is {percent(precision)} and its recall {percent(chosen['recall'] or 0)}"
        )
    cause = "" if wish else ", which the class weights ask for"
    level = f"{chosen['probability']:.3g}"
    yield f"At the threshold of probability {level} for {label}{cause}, {found}."
    if wish and known.is_out_of_reach:
        yield (
            f"No threshold reaches a precision of {wish.min_precision:g} for {label}; this one "
            "comes nearest."
        )


def _of_cost(figures: CostFigures | None) -> Iterator[str]:
    if figures is None:
        return
    (low, high), baseline = figures["cost_interval"], figures["baseline_cost"]
    yield (
        f"A row costs {_amount(figures['cost'])} on average (95% interval {_amount(low)} to "
        f"{_amount(high)}), against {_amount(baseline)} for the best constant answer."
    )
    if high >= baseline:
        yield "These rows do not show that the model saves anything."


def _amount(cost: float) -> str:
    return f"{cost:,.0f}" if cost >= 100 else f"{cost:.3g}"


def _of_doubts(params: Params, known: Circumstances) -> Iterator[str]:
    choices = []
    if params.patience is not None:
        choices.append("the best epoch")
    if known.n_candidates > 1:
        choices.append(f"the winner among {known.n_candidates:,} candidates")
    if choices:
        yield f"These rows also chose {joined(choices)}, so the figure is slightly flattering."
    if known.n_candidates > 1:
        yield "The interval allows for the winner's luck."
    if known.seen_rows:
        yield (
            f"Of the held-out rows, {known.seen_rows:,} also stand in the training data, or "
            "share a group with rows there, which flatters the figure."
        )
        if params.continue_from:
            yield "The training data includes that of the runs which this one continues."
    if known.telling_column is not None:
        yield (
            f"Column {quoted(known.telling_column)} alone gives the label away. If it is not "
            "known at the time of predicting, it is a leak: upload the file with it in `drop`."
        )
