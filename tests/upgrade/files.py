"""Files for sweeps, audits and validated runs, and files that a later release reads otherwise."""

import numpy as np


def csv_of(**columns):
    rows = zip(*columns.values(), strict=True)
    return "".join(",".join(map(str, row)) + "\n" for row in [columns, *rows]).encode()


def points(seed, n_rows, noise, cut=0.0, labels=("fraud", "ok")):
    """Give columns in which the first label lies beyond `cut`, give or take the noise."""
    a, b, error = np.random.default_rng(seed).normal(size=(3, n_rows)).round(3)
    return {"a": a, "b": b, "label": np.where(a + b + noise * error > cut, *labels)}


def rare(seed, n_rows):
    """The label that matters is the rarer one, and comes first in the alphabet."""
    return csv_of(**points(seed, n_rows, noise=0.7, cut=1.5))


def overlapping():
    """Three uneven labels, on which the largest score is often not the most probable label."""
    codes = np.arange(180) % 6 // 2 * (np.arange(180) % 5 > 0)
    a, b = (np.random.default_rng(1).normal(size=(2, 180)) + np.eye(3)[:2, codes] * 1.5).round(3)
    return csv_of(a=a, b=b, label=np.array(["ash", "elm", "oak"])[codes])


def visits():
    """Rows with an id, a group, a weight and text, each of them there twice."""
    columns, rows = points(2, 60, noise=0.5), np.arange(120) // 2
    notes = [f"{'late' if a > 0 else 'early'} at gate {n % 4}" for n, a in enumerate(columns["a"])]
    columns |= {"ward": np.arange(60) // 3, "count": np.arange(60) % 4, "note": np.array(notes)}
    return csv_of(id=np.arange(120) + 500, **{name: one[rows] for name, one in columns.items()})


FLIPPED = list(range(10, 60, 5))


def mislabelled(n_rows, noise):
    """The rows in FLIPPED have the wrong label, and lie scattered well clear of the boundary."""
    columns = points(3, n_rows, noise)
    sides, along = np.resize([1, -1], len(FLIPPED)), np.linspace(-1, 1, len(FLIPPED)).round(2)
    columns["a"][FLIPPED], columns["b"][FLIPPED] = sides + along, sides - along
    columns["label"][FLIPPED] = np.where(sides > 0, "ok", "fraud")
    return csv_of(**columns)


def shops(n_rows):
    """A run makes 900 features of the shop, so that it takes many batches to evaluate."""
    rows = np.arange(n_rows)
    names = [f"shop {number}" for number in rows % 900]
    return csv_of(shop=names, count=rows % 3 + 1, **points(n_rows, n_rows, noise=0.5))


def _cycle(*cells):
    return [cells[row % len(cells)] for row in range(60)]


def _with(**columns):
    plain = points(4, 60, noise=0.3)
    return csv_of(**{"a": plain["a"]} | columns | {"label": columns.get("label", plain["label"])})


# Name: file, options
FILES = {
    "rare": (rare(5, 200), {}),
    "more rare": (rare(6, 100), {}),
    "tall rare": (rare(7, 2000), {}),
    "overlapping": (overlapping(), {}),
    "visits": (visits(), {"group_column": "ward", "weight_column": "count", "text": "note"}),
    "mislabelled": (mislabelled(100, noise=0), {}),
    "noisy and mislabelled": (mislabelled(600, noise=0.5), {}),
    "shops": (shops(2000), {"drop": "count"}),
    "many shops": (shops(12_000), {"weight_column": "count"}),
}

# What 0.2.0 made of each of these is what its datasets and its runs must keep.
COLUMNS_READ_OTHERWISE = {
    "codes as quantities": _with(zip=_cycle("02139", "10001", "00501", "94105")),
    "repeating ids as quantities": _with(patient_id=np.arange(60) // 2 + 1000),
    "ids as quantities": _with(PID=np.arange(60) * 7 + 5000, StoreID=_cycle(11, 12, 13)),
    "a row counter as a quantity": _with(n=np.arange(60) + 1),
    "days as quantities": _with(day=_cycle(20210105, 20210212, 20211130, 20220101)),
    "months as categories": _with(month=_cycle("Jan 2021", "Feb 2021", "Mar 2021")),
    "True and 1 as two categories": _with(flag=_cycle("True", "1", "False", "0", "maybe")),
    "a category NA as missing": _with(region=_cycle("NA", "EU", "APAC")),
}
LABELS_READ_OTHERWISE = {
    "a class NA dropped": _with(label=_cycle("NA", "EU", "APAC")),
    "labels merged as numbers": _with(label=_cycle("1.1", "1.10", "2")),
    "labels merged by case": _with(label=_cycle("hid", "hId", "had")),
    "True apart from 1": _with(label=_cycle("True", "False", "1", "0")),
    "the last of two likely labels": csv_of(
        survived=_cycle(0, 1), age=np.arange(60) * 7 % 50 + 0.5, port=_cycle("C", "Q", "S")
    ),
}
READ_OTHERWISE = COLUMNS_READ_OTHERWISE | LABELS_READ_OTHERWISE
