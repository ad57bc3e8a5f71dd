"""Estimate which labels are wrong, from models that did not train on the row.

The models are logistic regressions, straight and on RBF landmarks. They expect a few labels to have
been changed at random: as in EM, each weighs a row by the last one's trust in its label. Each new
one is blended into the others as far as that explains the labels better. A row's suspicion is then
the chance that it was changed, by Bayes' rule.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import softmax

from novikoff.learning.arrays import Features, Floats, Integers, Rows
from novikoff.learning.audit.findings import Estimates
from novikoff.learning.fits.fit import start_fit
from novikoff.learning.landmarks import Landmarks
from novikoff.learning.loop.checkpoint import Checkpoint
from novikoff.learning.params import Kernel, KernelType
from novikoff.learning.rules import logistic, params_of
from novikoff.learning.validation.wild_cells import tamed

_EXPECTED_NOISE = 0.02
_NOISES = np.geomspace(0.001, 0.35, 36)
# The share of changed labels is taken as the least that is about as likely as the likeliest.
_SLACK = 2.0
_RIDGES = (1.0, 0.03, 30.0)
_CURVES = ((1.0, 0.1), (3.0, 0.03), (0.3, 0.003), (10.0, 0.1))
"""Gamma times the features' total variance, and the ridge."""
_MOST_LANDMARKS, _FEWEST_LANDMARKS, _LANDMARK_CELLS, _WIDEST_CURVED = 400, 50, 3_000_000, 2000
_TRAINING_WORK, _JUDGED_SCORES = 20_000_000, 200_000
_ROUGH_FIT = {"algorithm": logistic.RULE.name, "tolerance": 0.03, "max_epochs": 15}


def estimate(
    features: Features,
    classes: Integers,
    n_classes: int,
    folds: Integers,
    is_judged: NDArray[np.bool_],
    random: np.random.Generator,
) -> Iterator[Estimates | None]:
    """Yield better estimates after each model, and None after each of its folds."""
    count, order = len(classes), random.permutation(len(classes))
    judged = order[is_judged[order]][: max(1000, _JUDGED_SCORES // n_classes)]
    priors = np.log(np.bincount(classes, minlength=n_classes) + 0.5)
    blend = np.tile(priors, (count, 1))
    # Each fold has its own, or a held-out label would reach its judge through the others' weights.
    trusts = {fold: np.ones(count) for fold in np.unique(folds)}
    for inputs, ridge in _models(_scaled(tamed(features, classes)), int(random.integers(2**32))):
        logits = np.empty_like(blend)
        most = max(2000, _TRAINING_WORK * count // max(1, inputs.size + 10 * logits.size))
        for fold, trust in trusts.items():
            kept, held_out = order[folds[order] != fold][:most], np.flatnonzero(folds == fold)
            known = inputs[kept]
            weights = _fit(known, classes[kept], n_classes, trust[kept], ridge)
            trust[kept] = _trust(known @ weights[:-1] + weights[-1], classes[kept])
            logits[held_out] = inputs[held_out] @ weights[:-1] + weights[-1]
            yield None
        old, new = _mix(blend[judged], logits[judged], classes[judged])
        blend = old * blend + new * logits
        yield (found := _estimates(blend, classes, is_judged))
    yield replace(found, is_final=True)


def _models(features: Features, seed: int) -> Iterator[tuple[Features, float]]:
    count, width = features.shape
    landmarks = min(_MOST_LANDMARKS, max(_FEWEST_LANDMARKS, _LANDMARK_CELLS // count))
    variance = (features * features).sum() / count - np.square(features.mean(axis=0)).sum()
    may_bend = width <= _WIDEST_CURVED and count * landmarks <= 10 * _LANDMARK_CELLS
    yield from ((features, ridge) for ridge in _RIDGES)
    for gamma, ridge in _CURVES if may_bend and variance > 1e-9 else ():
        kernel = Kernel(KernelType.RBF, gamma / variance)
        yield Landmarks.fit(features, kernel, landmarks, seed).apply(features), ridge


def _scaled(features: Features) -> Features:
    """Standardize measurements. Leave words and categories on their common scale."""
    if not isinstance(features, np.ndarray):
        return csr_array(features / np.maximum(1, abs(features).max(axis=0).toarray()))
    is_flag = ((features == 0) | (features == 1)).all(axis=0)
    scaled: Floats = features / np.abs(features).max(axis=0).clip(1e-300)
    scaled -= scaled.mean(axis=0)
    scaled /= np.where(is_flag, 0.5, scaled.std(axis=0).clip(1e-12))
    return scaled


def _fit(
    inputs: Features, classes: Integers, n_classes: int, trust: Floats, ridge: float
) -> Floats:
    """Give a column of weights for each class, with the biases last."""
    # One classifier stands for two classes, whose weights are minus and plus half of its own.
    positives, cost = ([1], 2 / ridge) if n_classes == 2 else (list(range(n_classes)), 1 / ridge)
    rows = [Rows(inputs, np.where(classes == one, 1.0, -1.0), trust) for one in positives]
    params = params_of({**_ROUGH_FIT, "cost": cost})
    fit = start_fit(rows, params, [Checkpoint.start(one, params) for one in rows])
    while not fit.advance():
        pass
    weights = np.column_stack([one.checkpoint.vector for one in fit.learners])
    return weights * [-0.5, 0.5] if n_classes == 2 else weights


def _trust(logits: Floats, classes: Integers) -> Floats:
    """Give the chance that each label is the row's true one, and not there by accident."""
    kept, changed = _chances(_EXPECTED_NOISE, logits.shape[1])
    earned: Floats = (kept - changed) * softmax(logits, axis=1)[np.arange(len(classes)), classes]
    return earned / (changed + earned)


def _mix(old: Floats, new: Floats, classes: Integers) -> tuple[float, float]:
    """Choose how much of each set of logits to take."""

    def likelihood(parts: tuple[float, float]) -> float:
        own = softmax(parts[0] * old + parts[1] * new, axis=1)[np.arange(len(classes)), classes]
        return float(_likelihoods(own, old.shape[1], _NOISES[::5]).max())

    choices = product((0, 0.25, 0.5, 0.75, 1), (1, 1.25, 1.6, 2.5))
    return max((((1 - share) * scale, share * scale) for share, scale in choices), key=likelihood)


def _estimates(logits: Floats, classes: Integers, is_judged: NDArray[np.bool_]) -> Estimates:
    chances, rows = softmax(logits, axis=1), np.arange(len(classes))
    own = chances[rows, classes]
    chances[rows, classes] = -1
    likelihoods = _likelihoods(own[is_judged], logits.shape[1], _NOISES)
    noise = _NOISES[np.argmax(likelihoods >= likelihoods.max() - _SLACK)]
    kept, changed = _chances(noise, logits.shape[1])
    suspicion = changed * (1 - own) / (changed * (1 - own) + kept * own)
    suspicion[~is_judged] = noise  # With no evidence, it is as suspect as any row.
    return Estimates(own, chances.argmax(axis=1), chances.max(axis=1), suspicion)


def _likelihoods(own: Floats, n_classes: int, noises: Floats) -> Floats:
    pairs = (_chances(noise, n_classes) for noise in noises)
    return np.array([np.log(kept * own + changed * (1 - own)).sum() for kept, changed in pairs])


def _chances(noise: float, n_classes: int) -> tuple[float, float]:
    """Give the chance that a label was kept, and that it was changed into a given other one."""
    return 1 - noise, noise / (n_classes - 1)
