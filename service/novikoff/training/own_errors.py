"""Count a run's errors on the rows that it has trained on."""

from typing import NamedTuple

import numpy as np

from novikoff.datasets import Block
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.scores import choose
from novikoff.runs import EncodedRows, Run, StreamedRows
from novikoff.validation import classes_of


class OwnErrors(NamedTuple):
    of_classifiers: Integers
    n_rows: int
    right_weight: float
    weight: float

    @property
    def accuracy(self) -> float:
        return float(self.right_weight / self.weight)


def own_errors(run: Run, rows: EncodedRows, stream: StreamedRows | None) -> OwnErrors:
    predictors = [one.predictor() for one in run.classifiers]
    classes, positives = classes_of(run.labels, run.positive_codes), np.array(run.positive_codes)

    def count(block: Block, weights: Floats | None) -> OwnErrors:
        scored = np.array([one.scores(block.features) for one in predictors])
        has_label = block.label_codes == positives[:, None]
        if run.rule.gives_probabilities and len(scored) > 1:
            # Logits say nothing by their signs. A classifier says yes where its own is the highest.
            is_wrong = (choose(scored) == np.arange(len(scored))[:, None]) != has_label
        else:
            is_wrong = ~np.where(has_label, scored > 0, scored < 0)
        chosen = run.calibration.choose(scored) if run.calibration else choose(scored)
        is_right = classes.of_choice[chosen] == classes.of_label[block.label_codes]
        weights = np.ones(len(is_right)) if weights is None else weights
        return OwnErrors(
            is_wrong.sum(axis=1), len(weights), (is_right * weights).sum(), weights.sum()
        )

    if stream is None:
        return count(rows.whole, rows.selection.weights)
    each = stream.map(lambda part: count(rows.encoded(part), part.weights), len(predictors))
    return OwnErrors._make(map(sum, zip(*each, strict=True)))
