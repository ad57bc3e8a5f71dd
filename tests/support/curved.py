"""Runs with `curves` of every kind, and rows that reach every slot of their tables."""

import numpy as np

from novikoff.learning.rules import RULES
from tests.support.models import IRIS, SPECIES
from tests.support.planted import CURVES, as_csv, planted

_RBF = {"kernel": {"type": "rbf", "gamma": 0.2}, "landmarks": 8}
_POLYNOMIAL = {"kernel": {"type": "polynomial", "degree": 2}, "landmarks": 8}
_SPARSE = b"1 1:3 3:2\n-1 2:1\n1 1:1\n-1 2:4 3:1\n1 1:2 2:1\n"
_COLUMNS = ["constant", "age", "plan", "a", "b", "shop"]


def _mixed():
    """It has gaps, a constant, rare categories, and pairs of numbers and of either kind."""
    rows, labels, _ = planted(1500)
    shops = [f"stall {n}" if n % 9 == 0 else f"shop {n % 2}" for n in range(len(rows))]
    rows = [[7, age, *cells, shop] for (age, _, *cells, _), shop in zip(rows, shops, strict=True)]
    for n, row in enumerate(rows):
        if row[2] == "pro":
            labels[n] = "yes" if row[3] > 0 else "no"
        elif row[2] == "plus" and n % 3:
            labels[n] = "yes" if n % 2 else "no"
        if n % 7 == 0:
            row[1 + n % 4] = None
    odd = [
        [None] * 6,
        [0, -1e6, "new", 1e6, -1e6, "market"],
        [7, 79, "pro", -1e6, None, "stall 9"],
        [7, 20, None, 0, 1e6, "shop 1"],
    ]
    return as_csv(rows, labels, _COLUMNS), rows[:60] + odd


def _categories():
    rows = [[f"shop {n % 3}", f"stall {n}" if n % 4 else None] for n in range(40)]
    return as_csv(rows, [n % 3 == 0 for n in range(40)], ["shop", "stall"]), [*rows, ["x", "y"]]


def _flowers(dataset):
    return lambda: (dataset, (np.array(IRIS["features"][::5]) * [1, 1.3, 0.7, 1.01]).tolist())


def _sparse():
    return _SPARSE, [[3, 0, 2], [0, 0.5, 0], [9, -1, 1.5]]


CURVED_RUNS = {
    "pairs": (_mixed, {"pairs": 6}),
    "monotone": (_mixed, {"pairs": 1, "monotone": {"age": "down"}, "validation": {"folds": 2}}),
    "landmarks": (_mixed, _RBF | {"pairs": 1, "standardize": True}),
    "polynomial landmarks": (_flowers(IRIS), _POLYNOMIAL),
    "several labels": (_flowers(SPECIES), {"pairs": 2}),
    "against the rest": (_flowers(IRIS), {"positive_label": 1}),
    "categories alone": (_categories, {}),
    "categories and landmarks": (_categories, _RBF),
    "sparse": (_sparse, {}),
    "sparse with landmarks": (_sparse, _RBF | {"landmarks": 3}),
    **{rule: (_flowers(SPECIES), {"algorithm": rule, "pairs": 1}) for rule in RULES},
}


def curved_run(api, kind):
    """Give a run and rows for it."""
    make, params = CURVED_RUNS[kind]
    content, rows = make()
    if isinstance(content, bytes):
        named = {"categorical": "stall"} if make is _categories else {}
        content = api.upload(content, **named)["id"]
    return api.train(content, max_epochs=20, **CURVES | params), rows
