"""Fixed models in worlds that can be drawn from without end, so that each true figure is known."""

from functools import cache

import numpy as np
from scipy.special import expit, softmax

from novikoff.evaluations.group_figures import group_figures
from novikoff.evaluations.groups import GroupKind, Subgroup
from novikoff.learning.validation.calibration import Calibration
from novikoff.learning.validation.classes import Classes
from novikoff.learning.validation.estimates import Estimator
from novikoff.learning.validation.figures import Answers
from novikoff.learning.validation.grouping import Grouping
from novikoff.learning.validation.reliability import reliability

COSTS = {"false_positive": 1, "false_negative": 5}


def _of_two(logits, labels, grouping, slope=1.0):
    calibration = Calibration([1], [slope], [0.0, 0.0], cut=-1.0)
    return Answers.of(Classes.of([0, 1], [1]), labels * 1, logits[None], calibration, grouping)


def even(random, count):
    logits = random.normal(0, 2, count)
    return _of_two(logits, random.random(count) < expit(logits), Grouping.plain(count))


def rare(random, count):
    logits = random.normal(-4.5, 2.5, count)
    return _of_two(logits, random.random(count) < expit(logits), Grouping.plain(count))


def overconfident(random, count):
    logits = random.normal(0, 3, count)
    return _of_two(logits, random.random(count) < expit(logits), Grouping.plain(count), slope=2.0)


def grouped(random, count):
    """Five visits of a patient look alike, and mostly share their label."""
    patients = np.arange(count) // 5
    logits = random.normal(0, 2, count)[patients]
    labels = (random.random(count)[patients] < expit(logits)) ^ (random.random(count) < 0.03)
    return _of_two(
        logits + random.normal(0, 0.3, count), labels, Grouping(patients, np.ones(count))
    )


def weighted(random, count):
    """The hard rows weigh most."""
    logits = random.normal(0, 2, count)
    weights = random.lognormal(0, 0.7, count) * (1 + 2 * (abs(logits) < 1))
    grouping = Grouping(np.arange(count), weights)
    return _of_two(logits, random.random(count) < expit(logits), grouping)


def several(random, count):
    logits = random.normal(0, 2, (4, count))
    labels = (random.random(count) > softmax(logits, axis=0).cumsum(axis=0)[:-1]).sum(axis=0)
    codes = [0, 1, 2, 3]
    calibration = Calibration(codes, [1.0] * 4, [0.0] * 4, label_weights=[1.0] * 4)
    return Answers.of(Classes.of(codes, codes), labels, logits, calibration, Grouping.plain(count))


MODELS = [even, rare, overconfident, grouped, weighted, several]


def estimates(answers):
    """Give each figure with its interval, by its kind and its band or level."""
    estimator, whole = Estimator(answers), Subgroup("", GroupKind.VALUE, np.arange(answers.n_rows))
    tables = reliability(estimator)
    records = [(None, group_figures(whole, estimator, None if answers.positive is None else COSTS))]
    records += [(one["band"][0], one) for one in tables["calibration"]]
    records += [(one["min_probability"], one) for one in tables["coverage"]]
    return {
        (name if place is None else f"{name} in a table", place): (value, one[f"{name}_interval"])
        for place, one in records
        for name, value in one.items()
        if one.get(f"{name}_interval")
    }


@cache
def _truth(model):
    return {key: one[0] for key, one in estimates(model(np.random.default_rng(0), 200_000)).items()}


def intervals_held(model, count, seeds):
    """Give for each kind of figure whether each of its intervals held the truth."""
    truth, held = _truth(model), {}
    for seed in seeds:
        for key, (_, (low, high)) in estimates(model(np.random.default_rng(seed), count)).items():
            if key in truth:
                held.setdefault(key[0], []).append(low <= truth[key] <= high)
    return held
