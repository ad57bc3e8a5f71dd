"""From held-out scores to probabilities, and to the rule by which a run answers."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.params import Threshold
from novikoff.learning.validation.calibration import Calibration
from novikoff.learning.validation.platt import fit_calibration
from novikoff.learning.validation.thresholds import choose_cut


@dataclass(frozen=True)
class ScoredRows:
    label_codes: Integers
    scored: Floats
    """A row of scores for each classifier."""
    weights: Floats

    def with_lacking_labels(self, trained: Self) -> Self:
        """Add the training rows of any label that these lack, or it would never be answered."""
        lacking = np.flatnonzero(~np.isin(trained.label_codes, self.label_codes))
        share = min(1, self.weights.sum() / trained.weights.sum())
        return replace(
            self,
            label_codes=np.append(self.label_codes, trained.label_codes[lacking]),
            scored=np.hstack([self.scored, trained.scored[:, lacking]]),
            weights=np.append(self.weights, trained.weights[lacking] * share),
        )


def calibrate(
    rows: ScoredRows,
    positives: list[int],
    n_labels: int,
    threshold: Threshold | None = None,
    class_weights: Floats | None = None,
) -> Calibration:
    """It answers the most probable label, unless a threshold or class weights ask otherwise.

    `positives` are the codes of the classifiers' positive labels.
    """
    calibration = fit_calibration(rows.scored, rows.label_codes, rows.weights, positives, n_labels)
    worth = np.ones(n_labels) if class_weights is None else class_weights
    if len(positives) > 1:
        return replace(calibration, label_weights=worth.tolist())
    if threshold is None:
        # The labels of the rest share its probability as their offsets say.
        offsets = np.delete(calibration.offsets, positives)
        rest = np.average(np.delete(worth, positives), weights=np.exp(offsets - offsets.max()))
        cut = calibration.score_at(float(np.log(rest) - np.log(worth[positives[0]])))
    elif (probability := threshold.probability) is not None:
        cut = calibration.score_at(float(np.log(probability / (1 - probability))))
    else:
        cut = choose_cut(rows.scored[0], rows.label_codes == positives[0], rows.weights, threshold)
    return replace(calibration, cut=cut)
