"""Made-up rows whose truth is known, and ways to look at what a model has learned."""

import numpy as np

from tests.support.client import ok

MARGIN = {"algorithm": "soft_margin", "standardize": True}


def table(count, seed, has_categories=False, noise=1.0):
    random = np.random.default_rng(seed)
    numbers, shop = random.normal(size=(count, 4)), random.integers(3, size=count)
    scores = (
        numbers @ [2, -1, 1, 0] + (shop - 1) * has_categories + noise * random.normal(size=count)
    )
    rows = [
        [*row, *["abc"[at]] * has_categories]
        for row, at in zip(numbers.tolist(), shop, strict=True)
    ]
    return np.array(rows, object), (scores > 0).astype(int)


def inverted(count, seed, **options):
    features, labels = table(count, seed, **options)
    return features, 1 - labels


def as_dataset(*parts):
    features, labels = map(np.concatenate, zip(*parts, strict=True))
    return {"features": features.tolist(), "labels": labels.tolist()}


def answers(api, name, features):
    body = {"features": features.tolist()}
    return np.array(ok(api.post(f"/v1/models/{name}/predict", json=body))["labels"])


def accuracy(api, name, features, labels):
    return np.mean(answers(api, name, features) == labels)


def last_rows(api, run_id, count):
    rows = api.pages(f"/v1/datasets/{api.run({'id': run_id})['dataset_id']}/rows", "rows")
    return [(row["features"], row["label"]) for row in rows[-count:]]


def served_rows(api, name):
    """Give the rows that the current version was trained on."""
    return last_rows(api, ok(api.get(f"/v1/models/{name}"))["run_id"], 10**9)


def rows_of(*parts):
    return [
        row for features, labels in parts for row in zip(features.tolist(), labels, strict=True)
    ]
