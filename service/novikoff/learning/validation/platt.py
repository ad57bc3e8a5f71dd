"""Fit a calibration: Platt's sigmoid (1999), and for several labels its softmax form."""

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.validation.calibration import Calibration, log_softmax
from novikoff.learning.validation.scales import is_ordinary, moments

# A fit has two numbers for each label, which more rows than these would not change.
_MOST_SCORES, _MOST_ROWS_OF_A_LABEL = 2_000_000, 20_000
# In deviations of the scores. Above 0, so that a higher score is always more probable.
_LEAST_SLOPE = 1e-6
# How many rows' worth of belief there is that all classifiers have one slope and one offset.
_ALIKE = 1.0


def fit_calibration(
    scored: Floats, codes: Integers, weights: Floats, label_codes: list[int], n_labels: int
) -> Calibration:
    """Maximize the likelihood of the rows' label `codes`, given their held-out scores."""
    from scipy.optimize import minimize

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

    def loss(guess: Floats) -> tuple[float, Floats]:
        logits = np.tile(guess[count:], (len(codes), 1))
        logits[:, label_codes] += scaled * guess[:count]
        logs = log_softmax(logits)
        excess = np.exp(logs) * shares - targets
        gradient = np.append((excess[:, label_codes] * scaled).sum(axis=0), excess.sum(axis=0))
        apart = np.zeros_like(guess)
        if count > 1:
            apart = (guess.reshape(2, -1) - guess.reshape(2, -1).mean(axis=1)[:, None]).ravel()
        value = belief * np.square(apart).sum() / 2 - (targets * logs).sum()
        return float(value), gradient + belief * apart

    best = minimize(
        loss,
        np.append(np.ones(count), np.log(targets.sum(axis=0))),
        jac=True,
        method="L-BFGS-B",
        bounds=[(_LEAST_SLOPE, None)] * count + [(None, None)] * n_labels,
        options={"ftol": 1e-10, "gtol": 1e-7, "maxiter": 200},
    ).x
    slopes, offsets = best[:count] / scale, best[count:]
    offsets[label_codes] -= slopes * centre
    return Calibration(label_codes, slopes.tolist(), offsets.tolist())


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
