"""Runs of every kind, for the tests of what serves and exports them."""

import io
import secrets

import numpy as np
from sklearn.datasets import load_breast_cancer, load_iris

from tests.support.client import XOR, bundled, ok

IRIS = bundled(load_iris)
CANCER = bundled(load_breast_cancer)
SPECIES = IRIS | {"labels": [["setosa", "vérsicolor", "virginica"][n] for n in IRIS["labels"]]}
SHIRTS = b"size,colour,label\n1,red,no\n2,blue,no\n?,red,yes\n5,?,yes\n6,green,yes\n1.5,blue,no\n"
SHIRT_ROWS = [[1, "red"], [None, "blue"], [5.5, None], [2, "mauve"], [7, "green"]]

_FAR = IRIS | {"features": (np.array(IRIS["features"]) + 1e6).tolist()}
_NARROW = {"features": [[0.1], [0.4], [0.8], [1.1]], "labels": [0.5, 0.5, 2, 2]}
NUMERIC_RUNS = {
    "binary": (CANCER, {}),
    "standardized": (CANCER, {"standardize": True}),
    "several labels": (SPECIES, {}),
    "several labels, standardized": (IRIS, {"standardize": True, "predictor": "averaged"}),
    "one feature": (_NARROW, {"standardize": True, "learning_rate": 0.1}),
    "booleans": (
        CANCER | {"labels": [bool(n) for n in CANCER["labels"]]},
        {"positive_label": False},
    ),
    "against the rest": (IRIS, {"positive_label": 2}),
    "a tie": (XOR, {}),
    "linear dual": (IRIS, {"algorithm": "dual"}),
    "polynomial": (IRIS, {"algorithm": "dual", "kernel": {"type": "polynomial", "gamma": 0.3}}),
    "validated": (SPECIES, {"algorithm": "soft_margin", "validation": {"folds": 3}}),
    "validated, against the rest": (IRIS, {"positive_label": 1, "validation": {"fraction": 0.3}}),
    "threshold": (
        CANCER,
        {"standardize": True, "validation": {"folds": 3}, "threshold": {"probability": 0.9}},
    ),
    "logistic": (CANCER, {"algorithm": "logistic", "standardize": True}),
    "multinomial": (SPECIES, {"algorithm": "logistic", "class_weight": {"virginica": 5}}),
    "logistic, against the rest": (IRIS, {"algorithm": "logistic", "positive_label": 1}),
    "landmarks": (IRIS, {"kernel": {"type": "rbf", "gamma": 0.5}, "landmarks": 20}),
    "polynomial landmarks": (
        IRIS,
        {"kernel": {"type": "polynomial"}, "landmarks": 10, "standardize": True},
    ),
    "rbf": (_FAR, {"algorithm": "dual", "kernel": {"type": "rbf", "gamma": 0.7}}),
}


def reviews(count=120, seed=0):
    """Give a CSV file in which only the pairs "not good" and "not bad" tell some rows apart."""
    generator = np.random.default_rng(seed)
    filler = [
        "the",
        "film,",
        "a",
        "plot;",
        "its",
        "actors",
        "and",
        "music",
        "were:",
        "long",
        "short",
        "new",
        "old",
    ]
    phrases = [("good", "pos"), ("bad", "neg"), ("not good", "neg"), ("not bad", "pos")]
    lines = ["stars,review,label"]
    for row in range(count):
        phrase, label = phrases[row % 4]
        before, after = (" ".join(generator.choice(filler, 3)) for _ in range(2))
        lines.append(f'{generator.integers(1, 6)},"{before} {phrase} {after}",{label}')
    return "\n".join(lines).encode()


def numeric_run(api, kind):
    """Give a run and rows for it."""
    dataset, params = NUMERIC_RUNS[kind]
    return api.train(dataset, max_epochs=20, **params), dataset["features"]


def named(api, run):
    name = f"model-{secrets.token_hex(4)}"
    point(api, name, run)
    return name


def point(api, name, run, **more):
    return ok(api.put(f"/v1/models/{name}", json={"run_id": run["id"]} | more))


def as_typed(labels, run):
    """Spell predict's labels as an array has them."""
    if len(run["labels"]) > 2 and len(run["classifiers"]) == 1:
        return ["" if label is None else str(label) for label in labels]
    return labels


def saved(array, **options):
    file = io.BytesIO()
    np.save(file, array, **options)
    return file.getvalue()
