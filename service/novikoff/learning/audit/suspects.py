"""Estimate which labels are wrong, from models that did not train on the row.

The models, in `judges.py`, expect a few labels to have been changed at random: as in EM, each
weighs a row by the last one's trust in its label. Each new one is blended into the others as far as
that explains the labels better. A row's suspicion is then the chance that it was changed, by Bayes'
rule.

The blend gives the probability p of a row's label. If a share ρ of the labels were changed at
random to one of the K − 1 others, and c = ρ/(K − 1), then

    suspicion = c·(1 − p) / (c·(1 − p) + (1 − ρ)·p)

Where classes merely overlap, ρ is near its floor, and hardly any row is suspected.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from novikoff.learning.arrays import Features, Floats, Integers
from novikoff.learning.audit.findings import Estimates
from novikoff.learning.audit.judges import TableCells, TrainingRows, judges
from novikoff.learning.validation.wild_cells import tamed

_EXPECTED_NOISE = 0.02
_NOISES = np.geomspace(0.001, 0.35, 36)
# The share of changed labels is taken as the least that is about as likely as the likeliest.
_SLACK = 2.0
_TRAINING_WORK, _JUDGED_SCORES = 20_000_000, 200_000


def estimate(
    features: Features,
    classes: Integers,
    n_classes: int,
    folds: Integers,
    is_judged: NDArray[np.bool_],
    random: np.random.Generator,
    table: TableCells | None,
) -> Iterator[Estimates | None]:
    """Yield better estimates after each model, and None after each of its folds."""
    count, order = len(classes), random.permutation(len(classes))
    judged = order[is_judged[order]][: max(1000, _JUDGED_SCORES // n_classes)]
    priors = np.log(np.bincount(classes, minlength=n_classes) + 0.5)
    blend, in_vain = np.tile(priors, (count, 1)), 0
    # Each fold has its own, or a held-out label would reach its judge through the others' weights.
    trusts = {fold: np.ones(count) for fold in np.unique(folds)}
    for judge in judges(tamed(features, classes), table, int(random.integers(2**32))):
        logits = np.empty_like(blend)
        most = max(2000, _TRAINING_WORK * count // max(1, judge.size + 10 * logits.size))
        for fold, trust in trusts.items():
            kept, held_out = order[folds[order] != fold][:most], np.flatnonzero(folds == fold)
            logits_at = judge.fit(TrainingRows(fold, kept, classes[kept], trust[kept], n_classes))
            trust[kept] = _trust(logits_at(kept), classes[kept])
            logits[held_out] = logits_at(held_out)
            yield None
        old, new = _mix(blend[judged], logits[judged], classes[judged])
        blend = old * blend + new * logits
        yield (found := _estimates(blend, classes, is_judged))
        in_vain = in_vain + 1 if judge.is_dispensable and not new else 0
        if in_vain == 2:
            break
    yield replace(found, is_final=True)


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
