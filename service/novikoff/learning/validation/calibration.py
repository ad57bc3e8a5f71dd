"""How a run turns its scores into probabilities, and into an answer."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Self

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.scores import choose

_LARGEST_LOGIT = 1e300
# From this length on, NumPy adds in pairs.
_SHORT_ROW = 8


@dataclass(frozen=True)
class Calibration:
    """A label's logit is its offset, plus slope × score if it has a classifier of its own.

    The probabilities are the softmax of the logits.

    >>> Calibration([1], [2.0], [0.0, -2.0]).probabilities(np.array([[1.0]]))
    array([[0.5, 0.5]])
    """

    label_codes: list[int]
    """The place of each classifier's positive label among the run's labels."""
    slopes: list[float]
    """One for each classifier."""
    offsets: list[float]
    """One for each label."""
    cut: float = 0.0
    """A lone classifier says yes to a score above this."""
    label_weights: list[float] | None = None
    """Several classifiers answer the label whose probability times its weight here is highest.

    The runs of 0.2.0 have none, and answer the label with the highest score.
    """

    @classmethod
    def of_logits(cls, label_codes: list[int], counts: Floats, class_weights: Floats) -> Self:
        """Take a logistic model's scores as they are, less what class weights have added to them.

        The labels of a lone classifier's rest share its probability by their `counts` of rows.
        """
        offsets = -np.log(class_weights)
        if len(label_codes) == 1:
            rest = np.delete(np.arange(len(counts)), label_codes)
            shares = np.maximum(counts[rest], 0.5) / np.maximum(counts[rest], 0.5).sum()
            offsets[label_codes] += np.log(shares @ class_weights[rest])
            offsets[rest] = np.log(shares)
        return cls(label_codes, [1.0] * len(label_codes), offsets.tolist())

    def probabilities(self, scored: Floats) -> Floats:
        """Take a row of scores for each classifier, and give rows × labels."""
        if scored.shape[1] == 1:
            return self._of_one_row(scored[:, 0].tolist())
        logits = np.tile(self.offsets, (scored.shape[1], 1))
        if len(self.offsets) < _SHORT_ROW:  # NumPy is slow along short rows, whatever it does.
            logits = np.asfortranarray(logits)
        with np.errstate(over="ignore"):
            logits[:, self.label_codes] += scored.T * self.slopes
        return np.exp(log_softmax(logits.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)), order="C")

    def _of_one_row(self, scores: list[float]) -> Floats:
        """The same bits, with few calls of NumPy, which are most of what one row costs."""
        logits = list(self.offsets)
        for code, slope, score in zip(self.label_codes, self.slopes, scores, strict=True):
            logits[code] = min(max(logits[code] + score * slope, -_LARGEST_LOGIT), _LARGEST_LOGIT)
        top = max(logits)
        shifted = np.array([[logit - top for logit in logits]])
        chances: Floats = np.exp(shifted - np.log(np.add.reduce(np.exp(shifted), None)))
        return chances

    def choose(self, scored: Floats) -> Integers:
        """Like `scores.choose`, by the threshold or the probabilities."""
        if self.label_weights is None:
            return choose(scored - self.cut if self.cut else scored)
        slopes, offsets = self.weighted_logits
        with np.errstate(over="ignore"):
            chosen: Integers = (scored * slopes + offsets).argmax(axis=0)
        return chosen

    @cached_property
    def weighted_logits(self) -> Floats:
        """Each classifier's slope, and its offset with its label's weight, as two columns."""
        offsets = np.add(self.offsets, np.log(self.label_weights or 1))[self.label_codes]
        return np.array([self.slopes, offsets])[:, :, None]

    def score_at(self, log_odds: float) -> float:
        """Give the score at which a lone classifier's positive label has these log odds."""
        (code,), (slope,) = self.label_codes, self.slopes
        rest = float(np.logaddexp.reduce(np.delete(self.offsets, code)))
        return (log_odds + rest - self.offsets[code]) / slope

    @property
    def threshold(self) -> float:
        """The probability of a lone classifier's positive label at `cut`."""
        return float(self.probabilities(np.array([[self.cut]]))[0, self.label_codes[0]])


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - _along_rows(np.maximum, logits)
    logs: Floats = shifted - np.log(_along_rows(np.add, np.exp(shifted)))
    return logs


def _along_rows(combine: np.ufunc, table: Floats) -> Floats:
    """NumPy is slow to reduce many short rows, and gives the same bits column by column."""
    is_short = table.shape[1] < _SHORT_ROW
    combined: Floats = reduce(combine, table.T) if is_short else combine.reduce(table, axis=1)
    return combined[:, None]
