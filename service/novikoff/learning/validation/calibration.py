"""Probabilities from scores: Platt's sigmoid (1999), and for several labels its softmax form."""

import math
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.scores import choose

# A fit has two numbers for each label, which more scores than this would not change.
_MOST_SCORES = 2_000_000
# In deviations of the scores. Above 0, so that a higher score is always more probable.
_LEAST_SLOPE = 1e-6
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
    """A lone classifier says yes to a score above this. Only a threshold moves it from 0."""

    @classmethod
    def fit(cls, scored: Floats, codes: Integers, label_codes: list[int], n_labels: int) -> Self:
        """Maximize the likelihood of the rows' label `codes`, given their held-out scores."""
        from scipy.optimize import minimize

        # Every so many rows of each label, so that the labels keep their shares.
        kept = np.argsort(codes, kind="stable")[:: math.ceil(len(codes) * n_labels / _MOST_SCORES)]
        centres, scales = moments(scored)
        scaled = (scored[:, kept].T - centres) / scales
        targets, count = _softened(codes[kept], n_labels), len(label_codes)

        def loss(guess: Floats) -> tuple[float, Floats]:
            logits = np.tile(guess[count:], (len(kept), 1))
            logits[:, label_codes] += scaled * guess[:count]
            logs = _log_softmax(logits)
            excess = np.exp(logs) - targets
            gradient = np.append((excess[:, label_codes] * scaled).mean(0), excess.mean(0))
            return float(-(targets * logs).sum() / len(kept)), gradient

        best = minimize(
            loss,
            np.append(np.ones(count), np.log(targets.mean(axis=0))),
            jac=True,
            method="L-BFGS-B",
            bounds=[(_LEAST_SLOPE, None)] * count + [(None, None)] * n_labels,
            options={"ftol": 1e-12, "gtol": 1e-8, "maxiter": 200},
        ).x
        slopes, offsets = best[:count] / scales, best[count:]
        offsets[label_codes] -= slopes * centres
        return cls(label_codes, slopes.tolist(), offsets.tolist())

    def probabilities(self, scored: Floats) -> Floats:
        """Take a row of scores for each classifier, and give rows × labels."""
        if scored.shape[1] == 1:
            return self._of_one_row(scored[:, 0].tolist())
        logits = np.tile(self.offsets, (scored.shape[1], 1))
        with np.errstate(over="ignore"):
            logits[:, self.label_codes] += scored.T * self.slopes
        return np.exp(_log_softmax(logits.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)))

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
        """Like `scores.choose`, with the threshold."""
        return choose(scored - self.cut if self.cut else scored)

    def score_at(self, probability: float) -> float:
        """Give the score at which a lone classifier's positive label is this probable."""
        (code,), (slope,) = self.label_codes, self.slopes
        rest = float(np.logaddexp.reduce(np.delete(self.offsets, code)))
        return (math.log(probability / (1 - probability)) + rest - self.offsets[code]) / slope

    @property
    def threshold(self) -> float:
        """The probability of a lone classifier's positive label at `cut`."""
        return float(self.probabilities(np.array([[self.cut]]))[0, self.label_codes[0]])


def moments(scored: Floats) -> tuple[Floats, Floats]:
    """Give each classifier's mean score, and a deviation that is never 0."""
    units = np.abs(scored).max(axis=1, keepdims=True)
    units[units < 1e-200] = 1
    scaled = scored / units
    deviations = scaled.std(axis=1)
    # Scores that differ only by rounding tell nothing.
    deviations[deviations < 1e-12] = 1
    return scaled.mean(axis=1) * units[:, 0], deviations * units[:, 0]


def _softened(codes: Integers, n_labels: int) -> Floats:
    """Doubt each label as Platt does, so that rows which are all right give no certainty."""
    doubt = 1 / (np.bincount(codes)[codes] + 2)
    targets = np.repeat(doubt[:, None] / (n_labels - 1), n_labels, axis=1)
    targets[np.arange(len(codes)), codes] = 1 - doubt
    return targets


def _log_softmax(logits: Floats) -> Floats:
    shifted = logits - _along_rows(np.maximum, logits)
    logs: Floats = shifted - np.log(_along_rows(np.add, np.exp(shifted)))
    return logs


def _along_rows(combine: np.ufunc, table: Floats) -> Floats:
    """NumPy is slow to reduce many short rows, and gives the same bits column by column."""
    is_short = table.shape[1] < _SHORT_ROW
    combined: Floats = reduce(combine, table.T) if is_short else combine.reduce(table, axis=1)
    return combined[:, None]
