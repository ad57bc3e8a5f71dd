"""Fit a calibration: Platt's sigmoid (1999), and for several labels its softmax form.

Each label's logit is an offset, plus a positive slope times the score if it has a classifier. They
maximize the weighted likelihood of the held-out rows. A label of m rows is doubted by 1/(m + 2).
The fits of different folds are first brought to one scale, by `scales.py`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.validation.calibration import Calibration
from novikoff.learning.validation.scales import is_ordinary, moments

# A fit has two numbers for each label, which more rows than these would not change.
_MOST_SCORES, _MOST_ROWS_OF_A_LABEL = 2_000_000, 20_000
# In deviations of the scores. Above 0, so that a higher score is always more probable.
_LEAST_SLOPE = 1e-6
# How many rows' worth of belief there is that all classifiers have one slope and one offset.
_ALIKE = 1.0
_MOST_STEPS, _SETTLED = 100, 1e-11


def fit_calibration(
    scored: Floats, codes: Integers, weights: Floats, label_codes: list[int], n_labels: int
) -> Calibration:
    """Maximize the likelihood of the rows' label `codes`, given their held-out scores."""
    # However small the weights are, the rows are worth no fewer than they are.
    weights = weights * max(1, 1 / weights.mean())
    doubt = 1 / (np.bincount(codes, weights, n_labels) + 2)
    rows, weights = _sample(scored, codes, weights, label_codes, n_labels)
    scored, codes, count = scored.take(rows, axis=1), codes[rows], len(label_codes)
    each = [moments(s, codes == code, weights) for s, code in zip(scored, label_codes, strict=True)]
    scale = float(np.mean([deviation for _, deviation in each]))
    centre = each[0][0] if count == 1 else float(np.median(scored.max(axis=0)))
    scaled, belief = (scored - centre) / scale, _ALIKE / weights.sum()
    shares = weights / weights.sum()
    # As Platt does, doubt each label, so that rows which are all right give no certainty.
    # The doubt goes to the other labels by how common they are.
    targets = (1 - np.eye(n_labels)) * (1 / doubt - 1)[:, None]
    targets *= doubt / targets.sum(axis=0)
    np.fill_diagonal(targets, 1 - doubt)
    targets = targets.take(codes, axis=1) * shares
    totals = targets.sum(axis=1)
    observed = np.append(np.einsum("ki,ki->k", targets[label_codes], scaled), totals)

    objective = _Likelihood(scaled, shares, observed, label_codes, belief if count > 1 else 0.0)
    best = objective.maximum(np.append(np.ones(count), np.log(totals)))
    slopes, offsets = best[:count] / scale, best[count:]
    offsets[label_codes] -= slopes * centre
    return Calibration(label_codes, slopes.tolist(), offsets.tolist())


@dataclass(frozen=True)
class _Likelihood:
    """It is a function of a *guess*: each classifier's slope, and then each label's offset."""

    scaled: Floats
    """Classifiers × rows."""
    shares: Floats
    observed: Floats
    """What each number of a guess is multiplied by, in the mean logit of the rows' own labels."""
    label_codes: list[int]
    belief: float

    def maximum(self, guess: Floats) -> Floats:
        """Take Newton's steps, each halved until it gains. A slope at its least stays out."""
        least = np.where(np.arange(len(guess)) < len(self.label_codes), _LEAST_SLOPE, -np.inf)
        loss, chances = self._loss(guess)
        for _ in range(_MOST_STEPS):
            gradient, hessian = self._derivatives(guess, chances)
            free, step = (guess > least) | (gradient < 0), np.zeros_like(guess)
            # The offsets can all move alike, which changes nothing.
            hessian[np.diag_indices_from(hessian)] += 1e-12 * (1 + hessian.diagonal())
            step[free] = np.linalg.solve(hessian[np.ix_(free, free)], -gradient[free])
            while -gradient @ step > _SETTLED:
                if (found := self._loss(moved := np.maximum(guess + step, least)))[0] < loss:
                    break
                step /= 2
            else:
                break
            guess, (loss, chances) = moved, found
        return guess

    def _loss(self, guess: Floats) -> tuple[float, Floats]:
        """Also give the probabilities, as labels × rows."""
        slopes, offsets = np.split(guess, [len(self.label_codes)])
        logits = np.zeros((len(offsets), len(self.shares)))
        for code, slope, scores in zip(self.label_codes, slopes, self.scaled, strict=True):
            np.multiply(slope, scores, out=logits[code])
        logits += offsets[:, None]
        logits -= (tops := logits.max(axis=0))
        chances = np.exp(logits, out=logits)
        chances /= (totals := chances.sum(axis=0))
        loss = self.shares @ (tops + np.log(totals)) - self.observed @ guess
        return float(loss + guess @ self._prior @ guess / 2), chances

    def _derivatives(self, guess: Floats, chances: Floats) -> tuple[Floats, Floats]:
        count, roots = len(self.label_codes), np.sqrt(self.shares)
        expected, squares = np.empty((len(guess), len(roots))), np.empty(count)
        np.multiply(chances, roots, out=expected[count:])
        for at, (code, scores) in enumerate(zip(self.label_codes, self.scaled, strict=True)):
            np.multiply(expected[count + code], scores, out=expected[at])
            squares[at] = expected[at] @ (roots * scores)
        means, hessian = expected @ roots, self._prior - expected @ expected.T
        hessian[np.diag_indices_from(hessian)] += np.append(squares, means[count:])
        slopes, own_offsets = np.arange(count), count + np.array(self.label_codes)
        hessian[slopes, own_offsets] += means[slopes]
        hessian[own_offsets, slopes] += means[slopes]
        return means - self.observed + self._prior @ guess, hessian

    @cached_property
    def _prior(self) -> Floats:
        """It draws the slopes to their mean, and the offsets to theirs."""
        count = len(self.label_codes)
        apart = (np.eye(size) - 1 / size for size in (count, len(self.observed) - count))
        prior: Floats = self.belief * block_diag(*apart)
        return prior


def _sample(
    scored: Floats, codes: Integers, weights: Floats, label_codes: list[int], n_labels: int
) -> tuple[Integers, Floats]:
    """Give every so many rows of each label, weighted to stand for the others too.

    It leaves out wild scores, one of which would flatten the slope for all rows.
    """
    most, picked = min(_MOST_ROWS_OF_A_LABEL, max(1, _MOST_SCORES // n_labels**2)), []
    for own in np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1]):
        picked.append(own[np.linspace(0, len(own) - 1, min(most, len(own))).astype(int)])
    rows = np.concatenate(picked)
    totals, sampled = np.bincount(codes, weights), np.bincount(codes[rows], weights[rows])
    weights = weights[rows] * (totals[codes[rows]] / sampled[codes[rows]])
    pairs = zip(scored, label_codes, strict=True)
    kept = np.all([is_ordinary(one[rows], codes[rows] == code) for one, code in pairs], axis=0)
    return (rows[kept], weights[kept]) if kept.any() else (rows, weights)
