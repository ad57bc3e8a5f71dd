"""Fit a calibration: Platt's sigmoid (1999), and for several labels its softmax form."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.validation.calibration import Calibration, log_softmax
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
    scored, codes, count = scored[:, rows], codes[rows], len(label_codes)
    each = [moments(s, codes == code, weights) for s, code in zip(scored, label_codes, strict=True)]
    scale = float(np.mean([deviation for _, deviation in each]))
    centre = each[0][0] if count == 1 else float(np.median(scored.max(axis=0)))
    scaled, belief = (scored.T - centre) / scale, _ALIKE / weights.sum()
    shares = (weights / weights.sum())[:, None]
    # As Platt does, doubt each label, so that rows which are all right give no certainty.
    # The doubt goes to the other labels by how common they are.
    targets = np.tile(1 / doubt - 1, (len(codes), 1))
    targets[np.arange(len(codes)), codes] = 0
    targets *= (doubt[codes] / targets.sum(axis=1))[:, None]
    targets[np.arange(len(codes)), codes] = 1 - doubt[codes]
    targets *= shares

    objective = _Likelihood(scaled, targets, shares, label_codes, belief if count > 1 else 0.0)
    best = objective.maximum(np.append(np.ones(count), np.log(targets.sum(axis=0))))
    slopes, offsets = best[:count] / scale, best[count:]
    offsets[label_codes] -= slopes * centre
    return Calibration(label_codes, slopes.tolist(), offsets.tolist())


@dataclass(frozen=True)
class _Likelihood:
    """It is a function of a *guess*: each classifier's slope, and then each label's offset."""

    scaled: Floats
    targets: Floats
    """Rows × classifiers, and rows × labels."""
    shares: Floats
    label_codes: list[int]
    belief: float

    def maximum(self, guess: Floats) -> Floats:
        """Take Newton's steps, each halved until it gains. A slope at its least stays out."""
        least = np.where(np.arange(len(guess)) < len(self.label_codes), _LEAST_SLOPE, -np.inf)
        loss, logs = self._loss(guess)
        for _ in range(_MOST_STEPS):
            gradient, hessian = self._derivatives(guess, np.exp(logs))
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
            guess, (loss, logs) = moved, found
        return guess

    def _loss(self, guess: Floats) -> tuple[float, Floats]:
        count = len(self.label_codes)
        logits = np.tile(guess[count:], (len(self.scaled), 1))
        logits[:, self.label_codes] += self.scaled * guess[:count]
        logs = log_softmax(logits)
        return float(guess @ self._prior @ guess / 2 - np.vdot(self.targets, logs)), logs

    def _derivatives(self, guess: Floats, chances: Floats) -> tuple[Floats, Floats]:
        slopes, codes = np.arange(len(self.label_codes)), self.label_codes
        expected = np.hstack([chances[:, codes] * self.scaled, chances])
        means, weights = self.shares.ravel() @ expected, self.shares.ravel()
        squares = np.einsum("i,ik,ik->k", weights, expected[:, : len(slopes)], self.scaled)
        expected *= np.sqrt(self.shares)
        hessian = self._prior - expected.T @ expected
        hessian[np.diag_indices_from(hessian)] += np.append(squares, means[len(slopes) :])
        own_offsets = len(slopes) + np.array(codes)
        hessian[slopes, own_offsets] += means[slopes]
        hessian[own_offsets, slopes] += means[slopes]
        return means - self._observed + self._prior @ guess, hessian

    @cached_property
    def _observed(self) -> Floats:
        of_slopes = (self.targets[:, self.label_codes] * self.scaled).sum(axis=0)
        return np.append(of_slopes, self.targets.sum(axis=0))

    @cached_property
    def _prior(self) -> Floats:
        """It draws the slopes to their mean, and the offsets to theirs."""
        apart = (np.eye(size) - 1 / size for size in (len(self.label_codes), self.targets.shape[1]))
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
    pairs = zip(scored[:, rows], label_codes, strict=True)
    kept = np.all([is_ordinary(scores, codes[rows] == code) for scores, code in pairs], axis=0)
    return (rows[kept], weights[kept]) if kept.any() else (rows, weights)
