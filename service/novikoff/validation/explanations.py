"""Sentences for a person: how good a model is, and how far to trust the figure."""

from collections.abc import Iterator
from dataclasses import dataclass

from novikoff.errors import counted, joined, percent, quoted
from novikoff.learning.params import Params
from novikoff.learning.validation.figures import wilson_interval
from novikoff.runs import ValidationFigures

# With a commoner label than this, accuracy says little.
_IMBALANCED = 0.8
_USEFUL_RANKING = 0.7


@dataclass(frozen=True)
class Doubts:
    telling_column: str | None = None
    seen_rows: int = 0
    """Held-out rows that the weights have also trained on."""
    rivals: int = 1
    """Among how many candidates the run did best on these very rows."""
    independent_rows: float = 0
    """What the held-out rows are worth, since those of a group tend to agree."""


def explain_validation(params: Params, figures: ValidationFigures, doubts: Doubts) -> str:
    assert params.validation is not None
    rows = counted(figures["n_rows"], "held-out row")
    if folds := params.validation.folds:
        rows = f"{counted(figures['n_rows'], 'row')}, each held out in one of {folds} folds"
    low, high = map(percent, figures["accuracy_interval"])
    return " ".join(
        [
            f"Accuracy is {percent(figures['accuracy'])} (95% interval {low} to {high}) on {rows}. "
            "The baseline, which always answers the commonest label, gets "
            f"{percent(figures['baseline_accuracy'])}.",
            *_of_groups(figures, doubts),
            *_against_baseline(params, figures, doubts),
            *_of_threshold(params, figures),
            *_of_doubts(params, doubts),
        ]
    )


def _of_groups(figures: ValidationFigures, doubts: Doubts) -> Iterator[str]:
    if doubts.independent_rows < 0.7 * figures["n_rows"]:
        yield (
            "Identical rows and rows of one group go together, so the interval counts them as "
            f"{counted(round(doubts.independent_rows), 'independent row')}."
        )


def _against_baseline(params: Params, figures: ValidationFigures, doubts: Doubts) -> Iterator[str]:
    baseline, ranking = figures["baseline_accuracy"], figures["roc_auc"] or 0
    # The best of several must clear a wider interval, since each had its chance to be lucky.
    if wilson_interval(figures["accuracy"], doubts.independent_rows, doubts.rivals)[0] > baseline:
        return
    if figures["accuracy_interval"][0] > baseline:
        yield f"The best of {doubts.rivals:,} candidates could get that far ahead by luck."
    if baseline < _IMBALANCED or ranking < _USEFUL_RANKING:
        yield "The model is no better than the baseline, as far as these rows can show."
        return
    yield (
        "By accuracy the model is no better than the baseline, but with so common a label that "
        f"says little: its balanced accuracy is {percent(figures['balanced_accuracy'])} and its "
        f"ROC AUC {ranking:.3f}."
    )
    if not (params.threshold or params.class_weight):
        yield "To find more of the rare rows, set threshold or class_weight."


def _of_threshold(params: Params, figures: ValidationFigures) -> Iterator[str]:
    chosen, wish = figures["threshold"], params.threshold
    if chosen is None or wish is None:
        return
    precision, recall = chosen["precision"], chosen["recall"] or 0
    found = "no row is" if precision is None else f"precision is {percent(precision)} and recall"
    yield (
        f"At the threshold of probability {chosen['probability']:.3g}, {found} "
        f"{'answered as positive' if precision is None else percent(recall)}."
    )
    if wish.min_precision is not None and (precision or 0) < wish.min_precision:
        yield f"No threshold reaches a precision of {wish.min_precision:g}; this one comes nearest."


def _of_doubts(params: Params, doubts: Doubts) -> Iterator[str]:
    choices = ["the best epoch"] * (params.patience is not None)
    choices += ["the threshold"] * bool(params.threshold and params.threshold.probability is None)
    choices += [f"the winner among {doubts.rivals:,} candidates"] * (doubts.rivals > 1)
    if choices:
        yield f"These rows also chose {joined(choices)}, so the figure is slightly flattering."
    if doubts.seen_rows:
        yield (
            f"Of the held-out rows, {doubts.seen_rows:,} also stand in the training data, or "
            "share a group with rows there, which flatters the figure."
        )
        if params.continue_from:
            yield "The training data includes that of the runs which this one continues."
    if doubts.telling_column is not None:
        yield (
            f"Column {quoted(doubts.telling_column)} alone gives the label away. If it is not "
            "known at the time of predicting, it is a leak: upload the file with it in `drop`."
        )
