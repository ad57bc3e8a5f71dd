"""The data that several benchmarks share: features, signs, and a cap on epochs."""

import os
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sklearn.datasets import load_digits
from sklearn.feature_extraction.text import TfidfTransformer

from novikoff.learning.arrays import Floats, Integers

Workload = tuple[Floats, Floats, int]
SparseWorkload = tuple[csr_array, Floats, int]


def separable(rows: int = 100_000, width: int = 100, seed: int = 0) -> Workload:
    random = np.random.default_rng(seed)
    features = random.normal(size=(rows, width))
    return features, np.where(features @ random.normal(size=width) > 0, 1.0, -1.0), 100


def noisy(rows: int = 100_000, width: int = 100, flips: float = 0.05, seed: int = 0) -> Workload:
    features, signs, epochs = separable(rows, width, seed)
    flipped = np.random.default_rng(seed + 1).random(rows) < flips
    return features, np.where(flipped, -signs, signs), epochs


def with_categories(rows: int = 500_000) -> tuple[Floats, Integers, Floats]:
    """Give 14 columns of numbers, 6 of categories with 3 to 200 values, and noisy signs."""
    random = np.random.default_rng(0)
    numbers, sizes = random.normal(size=(rows, 14)).round(4), (3, 7, 20, 30, 50, 200)
    codes = np.column_stack([(size * random.random(rows) ** 2).astype(int) for size in sizes])
    effects = (
        random.normal(size=size)[column] for size, column in zip(sizes, codes.T, strict=True)
    )
    logits = (numbers @ random.normal(size=14) + sum(effects)) / 2
    return numbers, codes, np.where(logits > random.logistic(size=rows), 1.0, -1.0)


def real_file(name: str) -> Path:
    folder = os.environ.get("NOVIKOFF_TEST_DATA")
    if not (folder and Path(folder, name).exists()):
        raise SystemExit(f"Set NOVIKOFF_TEST_DATA to a folder that holds the public file {name}.")
    return Path(folder, name)


def sonar() -> Workload:
    cells = np.loadtxt(real_file("sonar.csv"), str, delimiter=",")
    return cells[:, :-1].astype(float), np.where(cells[:, -1] == "R", 1.0, -1.0), 275_227


def wide(rows: int = 100_000, width: int = 1_000_000, per_row: int = 50) -> SparseWorkload:
    random = np.random.default_rng(0)
    # One column from each band, so that none comes twice in a row.
    band = width // per_row
    columns = random.integers(0, band, (rows, per_row)) + band * np.arange(per_row)
    starts = per_row * np.arange(rows + 1, dtype=np.int32)
    parts = random.normal(size=columns.size), columns.ravel().astype(np.int32), starts
    features = csr_array(parts, (rows, width))
    return features, np.where(features @ random.normal(size=width) > 0, 1.0, -1.0), 100


def documents(rows: int = 50_000, terms: int = 50_000, words: int = 150) -> SparseWorkload:
    """Give the TF-IDF of made-up texts, whose words follow Zipf's law. 5% of labels are flipped."""
    random = np.random.default_rng(0)
    used = (terms ** random.random(rows * words)).astype(np.int32) - 1
    places = np.repeat(np.arange(rows, dtype=np.int32), words), used
    counts = csr_array((np.ones(len(used)), places), (rows, terms))
    features = csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
    scores = features @ random.normal(size=terms)
    is_positive = (scores > np.median(scores)) != (random.random(rows) < 0.05)
    return features, np.where(is_positive, 1.0, -1.0), 1000


def digits(rows: int = 100_000) -> tuple[Floats, Integers, int]:
    """Give ten labels in place of signs."""
    features, labels = load_digits(return_X_y=True)
    return np.resize(features, (rows, features.shape[1])), np.resize(labels, rows), 20
