"""Kinds of served models whose truth is known, and batches of feedback for them, good and bad."""

import csv
import io
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tests.support.models import named

MARGIN = {"algorithm": "soft_margin", "standardize": True}
FOLDS = {"validation": {"folds": 5}}


def two_labels(random, count, offset=0.0):
    features = random.normal(size=(count, 6))
    scores = features @ [2, -1, 1, 0.5, 0, 0] + 0.6 * random.normal(size=count) + offset
    return features, (scores > 0).astype(int)


def one_rare(random, count):
    return two_labels(random, count, offset=-4.6)


def one_in_twelve(random, count):
    features = random.normal(size=(count, 3))
    return features, (features @ [1, 1, 0] + 0.3 * random.normal(size=count) > 2).astype(int)


def categories(random, count):
    """Each of the 64 patterns comes many times, and some come with both labels."""
    codes = random.integers(4, size=(count, 3))
    logits = np.array([-4, -2, 2, 4])[codes[:, 0]] + np.array([-3, 0, 0, 3])[codes[:, 1]]
    labels = (logits + random.logistic(size=count) > 0).astype(int)
    return np.array(list("ABCD"), object)[codes], labels


def many_categories(random, count):
    """A fourth column tells nothing, but has enough values to learn rows by heart."""
    features, labels = categories(random, count)
    shops = np.array([f"shop {one}" for one in random.integers(40, size=count)], object)
    return np.column_stack([features, shops]), labels


def twelve_labels(random, count, width=20, spread=0.8):
    centres = spread * np.random.default_rng(0).normal(size=(12, width))
    labels = random.integers(12, size=count)
    return centres[labels] + random.normal(size=(count, width)), labels


def crowded_labels(random, count):
    """No hyperplane parts some of these from the rest, so a fit of those is a matter of luck."""
    return twelve_labels(random, count, width=8, spread=1.5)


def a_ring(random, count):
    features = random.normal(size=(count, 2))
    return features, (np.hypot(*features.T) + 0.1 * random.normal(size=count) > 1.2).astype(int)


def messages(random, count):
    """Each has three words that lean to its label, among nine that say nothing."""
    labels = random.integers(2, size=count)
    sides = np.where(random.random((count, 3)) < 0.9, labels[:, None], 1 - labels[:, None])
    telling = 40 * sides + random.integers(40, size=(count, 3))
    words = np.hstack([telling, 80 + random.integers(600, size=(count, 9))])
    texts = [[" ".join(f"w{word}" for word in random.permutation(row))] for row in words]
    return np.array(texts, object), labels


@dataclass(frozen=True)
class World:
    draw: Callable
    count: int
    params: dict | None
    """None takes the winner of a sweep."""
    has_weights: bool = False

    def train(self, api, random):
        dataset_id = self._add_dataset(api, random)["id"]
        if self.params is None:
            return api.run({"id": api.sweep(dataset_id)["best_run_id"]})
        return api.train(dataset_id, **self.params)

    def _add_dataset(self, api, random):
        features, labels = self.draw(random, self.count)
        if features.dtype == object:
            file, names = io.StringIO(), [f"x{at}" for at in range(features.shape[1])]
            csv.writer(file).writerows([(*names, "label"), *np.column_stack([features, labels])])
            return api.upload(file.getvalue(), **({"text": "x0"} if self.draw is messages else {}))
        dataset = {"features": features.tolist(), "labels": labels.tolist()}
        if self.has_weights:
            dataset["row_weights"] = random.integers(1, 10, self.count).tolist()
        return api.add(dataset)

    def ordinary_rows(self, api, run, random):
        return self.draw(random, self.count // 5)

    def corrections(self, api, run, random, share=0.5):
        """The rows that it gets wrong, among half as many as it has learned. At most 5% as many."""
        features, labels = self.draw(random, max(round(share * self.count), 200))
        wrong = np.flatnonzero(api.predict(run, features.tolist())["labels"] != labels)
        wrong = wrong[: self.count // 20] if len(wrong) else [0]
        return features[wrong], labels[wrong]

    def many_corrections(self, api, run, random):
        """Even a good model gets its full 5% of these."""
        return self.corrections(api, run, random, share=4)

    def inverted_labels(self, api, run, random, share=1.0):
        features, labels = self.draw(random, round(share * self.count))
        return features, np.array(run["labels"])[::-1][labels]

    def random_labels(self, api, run, random):
        features, _ = self.draw(random, 2 * self.count // 3)
        return features, random.choice(run["labels"], len(features))

    def denied_label(self, api, run, random, share=0.5):
        """Rows of the last label, which is the rare one if any, sent as the first."""
        features, labels = self.draw(random, round(share * self.count))
        denied = features[labels == run["labels"][-1]]
        return denied, np.full(len(denied), run["labels"][0])

    def huge_row(self, api, run, random):
        features, labels = self.draw(random, 1)
        return np.full(features.shape, 999999), labels

    def serve(self, api, seed):
        random = np.random.default_rng(seed)
        run = self.train(api, random)
        return named(api, run), run, random


WORLDS = {
    "small": World(two_labels, 60, MARGIN),
    "small, validated": World(two_labels, 100, MARGIN | FOLDS),
    "plain perceptron": World(two_labels, 500, {"max_epochs": 50}),
    "large": World(two_labels, 5000, MARGIN),
    "validated": World(two_labels, 600, MARGIN | FOLDS),
    "a fraction held out": World(two_labels, 600, MARGIN | {"validation": {"fraction": 0.25}}),
    "with patience": World(
        two_labels, 600, {"standardize": True, "validation": {"fraction": 0.2}, "patience": 5}
    ),
    "imbalanced": World(one_rare, 1500, MARGIN | FOLDS),
    "class weights": World(one_rare, 1500, MARGIN | {"class_weight": "balanced"}),
    "a threshold": World(one_rare, 1500, MARGIN | FOLDS | {"threshold": {"maximize": "f1"}}),
    "many labels": World(twelve_labels, 600, MARGIN),
    "many labels, validated": World(twelve_labels, 600, MARGIN | FOLDS),
    "crowded labels, validated": World(crowded_labels, 600, MARGIN | FOLDS),
    "weighted": World(two_labels, 600, MARGIN | FOLDS, has_weights=True),
    "a kernel": World(
        a_ring, 300, {"algorithm": "dual", "kernel": {"type": "rbf"}, "max_epochs": 30}
    ),
    "text": World(messages, 600, {"algorithm": "soft_margin"}),
    "text, perceptron": World(messages, 600, {"max_epochs": 50}),
    "text, validated": World(messages, 600, {"algorithm": "soft_margin"} | FOLDS),
    "categories": World(categories, 400, MARGIN | FOLDS),
    "swept": World(two_labels, 400, None),
    "swept, categories": World(categories, 400, None),
    "swept, many categories": World(many_categories, 400, None),
    "swept, text": World(messages, 400, None),
    "swept, weighted": World(two_labels, 400, None, has_weights=True),
    "swept, imbalanced": World(one_in_twelve, 400, None),
}


def truth(api, run_id, features, labels):
    """Measure a run on fresh rows, without the service's own figures."""
    answer = api.predict({"id": run_id}, features.tolist())
    is_right = np.array(answer["labels"]) == labels
    found = {
        "accuracy": is_right.mean(),
        "balanced_accuracy": np.mean([is_right[labels == one].mean() for one in set(labels)]),
        "recall": is_right[labels == labels.max()].mean(),
        "log_loss": 0.0,
    }
    if "probabilities" in answer:
        given = np.array(answer["probabilities"])[np.arange(len(labels)), labels]
        found["log_loss"] = -np.log(given.clip(1e-15)).mean()
    return found
