"""Made-up sources of rows, from which a table and any number of fresh rows can be drawn."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

FRESH = 4000


@dataclass
class Draw:
    features: np.ndarray
    labels: np.ndarray
    fresh_features: np.ndarray
    fresh_labels: np.ndarray
    fresh_weights: np.ndarray | None = None
    extra: dict = field(default_factory=dict)
    """A column beside the features, by the option that names it."""
    split: dict = field(default_factory=dict)

    def dataset(self):
        columns = [*self.features.T.tolist(), *(one.tolist() for one in self.extra.values())]
        named = dict.fromkeys(self.extra, str(self.features.shape[1]))
        return {
            "features": list(zip(*columns, strict=True)),
            "labels": self.labels.tolist(),
        } | named

    def true_accuracy(self, predicted):
        return np.average(predicted == self.fresh_labels, weights=self.fresh_weights)


def _tossed(random, logits):
    return (random.random(len(logits)) < expit(logits)).astype(int)


def _line(random, count, width):
    """Give rows and their logits. The signal may be anything from none to strong."""
    features, direction = random.normal(size=(count, width)), random.normal(size=width)
    strength = random.choice([0, 1, 2, 4])
    return features, features @ direction * strength / np.linalg.norm(
        direction
    ) + random.normal() / 2


def _cut(features, labels, count, **more):
    return Draw(features[:count], labels[:count], features[count:], labels[count:], **more)


def plain(random):
    features, logits = _line(random, 150 + FRESH, 4)
    return _cut(features, _tossed(random, logits), 150)


def bent(random):
    """A curve and a pair, among columns that tell nothing."""
    x = random.normal(size=(400 + FRESH, 5))
    logits = random.choice([1, 2]) * (np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2])
    return _cut(x, _tossed(random, logits), 400)


def shuffled(random):
    draw = bent(random)
    draw.labels, draw.fresh_labels = map(random.permutation, (draw.labels, draw.fresh_labels))
    return draw


def copied(random):
    features, logits = _line(random, 70 + FRESH, 6)
    draw, rows = _cut(features, _tossed(random, logits), 70), np.arange(70)
    rows = random.permutation(rows.repeat(random.integers(1, 5, 70)))
    draw.features, draw.labels = draw.features[rows], draw.labels[rows]
    return draw


def grouped(random):
    """A patient's visits look alike, and mostly share their label."""
    looks, logits = _line(random, 40 + FRESH, 5)
    patients = np.append(np.arange(40).repeat(random.integers(2, 7, 40)), 40 + np.arange(FRESH))
    features = looks[patients] + random.normal(0, 0.1, (len(patients), 5))
    labels = _tossed(random, logits)[patients] ^ (random.random(len(patients)) < 0.05)
    count = len(patients) - FRESH
    return _cut(features, labels, count, extra={"group_column": patients[:count]})


def weighted(random):
    """The rows near the boundary, which are the hard ones, weigh most."""
    features, logits = _line(random, 150 + FRESH, 4)
    weights = np.ceil(random.lognormal(1, 0.7, len(logits)) * (1 + 2 * (abs(logits) < 1)))
    more = {"fresh_weights": weights[150:], "extra": {"weight_column": weights[:150]}}
    return _cut(features, _tossed(random, logits), 150, **more)


def categories(random, count=150):
    sizes = random.integers(2, 7, random.integers(1, 4))
    codes = random.integers(0, sizes, (count + FRESH, len(sizes)))
    logits = sum(
        random.permutation(np.linspace(-2, 2, n))[c] for n, c in zip(sizes, codes.T, strict=True)
    )
    return _cut(np.char.add("v", codes.astype(str)), _tossed(random, logits), count)


def tallied(random):
    """The same, with a row and a count for each pattern and label."""
    draw = categories(random, 400)
    rows = np.column_stack([draw.features, draw.labels])
    rows, counts = np.unique(rows, axis=0, return_counts=True)
    draw.features, draw.labels = rows[:, :-1], rows[:, -1].astype(int)
    draw.extra = {"weight_column": counts}
    return draw


def drifting(random):
    """The boundary turns as time goes by. The fresh rows are those of the next fifth."""
    times = np.append(np.linspace(0, 1, 300), np.linspace(1, 1.2, FRESH))
    angles, features = times * random.uniform(0, 2.5), random.normal(size=(len(times), 3))
    logits = 5 * (features[:, 0] * np.cos(angles) + features[:, 1] * np.sin(angles))
    return _cut(features, _tossed(random, logits), 300, split={"split": "last"})


WORLDS = [plain, bent, shuffled, copied, grouped, weighted, categories, tallied, drifting]


def interval_holds(api, world, seed, is_sweep):
    """Say whether the interval of a run, or of a sweep with no options, holds the true accuracy."""
    draw = world(np.random.default_rng(seed))
    dataset_id = api.add(draw.dataset())["id"]
    if is_sweep:
        run = api.run({"id": api.sweep(dataset_id, **draw.split)["best_run_id"]})
    else:
        fields = {"algorithm": "soft_margin", "standardize": True}
        run = api.train(dataset_id, **fields, validation={"folds": 5} | draw.split)
    low, high = run["validation"]["accuracy_interval"]
    predicted = api.predict(run, draw.fresh_features.tolist())["labels"]
    return bool(low <= draw.true_accuracy(np.array(predicted)) <= high)
