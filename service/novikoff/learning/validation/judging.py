"""From held-out scores to probabilities, a threshold and answers."""

from dataclasses import dataclass, replace

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.params import Threshold
from novikoff.learning.scores import choose
from novikoff.learning.validation.calibration import Calibration
from novikoff.learning.validation.classes import Classes
from novikoff.learning.validation.figures import Answers, Metric, Ranking
from novikoff.learning.validation.thresholds import choose_cut


@dataclass(frozen=True)
class HeldOutScores:
    """Both arrays have a row for each classifier."""

    label_codes: Integers
    scored: Floats
    """As the weights that had not seen the rows gave them."""
    aligned: Floats
    """The same, on the scale of the weights that will predict."""


def judge(
    held_out: HeldOutScores, classes: Classes, positives: list[int], threshold: Threshold | None
) -> tuple[Calibration, Answers]:
    """`positives` are the codes of the classifiers' positive labels."""
    codes, aligned = held_out.label_codes, held_out.aligned
    actual = classes.of_label[codes]
    calibration = Calibration.fit(aligned, codes, positives, len(classes.of_label))
    if threshold is None:
        chosen = choose(held_out.scored)
    else:
        if threshold.probability is None:
            cut = choose_cut(aligned[0], codes == positives[0], threshold)
        else:
            cut = calibration.score_at(threshold.probability)
        calibration = replace(calibration, cut=cut)
        chosen = calibration.choose(aligned)
    likelihoods = classes.likelihoods(calibration.probabilities(aligned), actual)
    ranking, predicted = Ranking(actual, aligned, classes.positives), classes.of_choice[chosen]
    return calibration, Answers(ranking, predicted, len(classes.names), likelihoods)


def answers_for(
    metric: Metric,
    held_out: HeldOutScores,
    classes: Classes,
    positives: list[int],
    threshold: Threshold | None,
) -> Answers:
    """Like `judge`, but with no probabilities unless the metric or the threshold needs them."""
    if threshold or metric == Metric.LOG_LOSS:
        return judge(held_out, classes, positives, threshold)[1]
    ranking = Ranking(classes.of_label[held_out.label_codes], held_out.aligned, classes.positives)
    predicted = classes.of_choice[choose(held_out.scored)]
    return Answers(ranking, predicted, len(classes.names), np.full(len(predicted), np.nan))


def realigned(scored: Floats, moments: Floats, parts: Integers, target: Floats) -> Floats:
    """Bring each fold's scores to one mean and deviation, since weights differ in length.

    `moments` are folds × 2 × classifiers: those of the scores on the rows that trained them.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        standard = (scored - moments[parts, 0].T) / moments[parts, 1].T
        aligned: Floats = np.nan_to_num(standard * target[1, :, None] + target[0, :, None])
    return aligned
