"""The data that a release is given."""

import numpy as np

from tests.support.client import XOR


def separable(seed, n_rows, width):
    """Give rows that keep clear of a plane, and the side that each is on."""
    features = np.random.default_rng(seed).normal(size=(n_rows, width)).round(3)
    labels = np.where(features.sum(axis=1) > 0, 1, -1)
    features[:, 0] += labels
    return features, labels


def as_json(features, labels):
    return {"features": features.tolist(), "labels": labels.tolist()}


def noisy(seed, n_rows, width, flipped):
    features, labels = separable(seed, n_rows, width)
    labels[np.argsort(-np.abs(features.sum(axis=1)))[:flipped]] *= -1
    return as_json(features, labels)


def three_labels():
    features = np.random.default_rng(5).normal(size=(45, 3)) + np.tile(np.eye(3) * 2, (15, 1))
    return as_json(features, np.tile(["ash", "élan", "oak"], 15))


def shirts():
    """Give a CSV file with a column of categories, and gaps in both kinds of column."""
    random = np.random.default_rng(6)
    lines = ["size,colour,price,sold"]
    for row in range(40):
        size, price = random.uniform(1, 9, 2).round(2)
        colour = ["red", "blue", "green", "red", "blue", "", "green"][row % 7]
        lines.append(
            f"{size if row % 9 else ''},{colour},{price},{'yes' if size > price else 'no'}"
        )
    return "\n".join(lines).encode()


def sparse(n_rows):
    """Give a LIBSVM file. Most of its columns are empty, so that weights are stored sparse too."""
    random = np.random.default_rng(7)
    lines = []
    for row in range(n_rows):
        columns = sorted(random.choice(40, 4, replace=False) * 5 + 1)
        cells = " ".join(f"{column}:{random.normal():.3f}" for column in columns)
        lines.append(f"{row % 2 * 2 - 1} {cells}")
    return "\n".join(lines).encode()


def add_large(api):
    """Add rows that fill several blocks, too many for a verdict within a request."""
    lines = [
        ",".join(map(str, [*features, label]))
        for features, label in zip(*noisy(8, 26_000, 8, flipped=3).values(), strict=True)
    ]
    return api.upload("\n".join(lines).encode(), format="csv")["id"]


def add_all(api):
    """Give the id of each dataset, by name."""
    named = {"name": "Clean rows", "feature_names": ["a", "b", "c"]}
    return {
        "clean": api.add(as_json(*separable(1, 40, 3)) | named)["id"],
        "more clean": api.add(as_json(*separable(2, 30, 3)) | named)["id"],
        "noisy": api.add(noisy(3, 60, 2, flipped=4))["id"],
        "tall": api.add(noisy(4, 2000, 6, flipped=2))["id"],
        "xor": api.add(XOR | {"labels": [False, True, True, False]})["id"],
        "three labels": api.add(three_labels())["id"],
        "shirts": api.upload(shirts(), format="csv", name="Shirts")["id"],
        "sparse": api.upload(sparse(50), format="libsvm")["id"],
        "tall sparse": api.upload(sparse(500), format="libsvm")["id"],
        "large": add_large(api),
    }
