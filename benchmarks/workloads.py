"""The data that several benchmarks share: features, signs, and a cap on epochs."""

import os
from pathlib import Path

import numpy as np

from novikoff.learning.arrays import Floats

Workload = tuple[Floats, Floats, int]


def separable(rows: int = 100_000, width: int = 100) -> Workload:
    random = np.random.default_rng(0)
    features = random.normal(size=(rows, width))
    return features, np.where(features @ random.normal(size=width) > 0, 1.0, -1.0), 100


def noisy(rows: int = 100_000, width: int = 100) -> Workload:
    features, signs, epochs = separable(rows, width)
    flipped = np.random.default_rng(1).random(rows) < 0.05
    return features, np.where(flipped, -signs, signs), epochs


def sonar() -> Workload:
    folder = os.environ.get("NOVIKOFF_TEST_DATA")
    if not folder:
        raise SystemExit("Set NOVIKOFF_TEST_DATA to a folder that holds the UCI file sonar.csv.")
    cells = np.loadtxt(Path(folder, "sonar.csv"), str, delimiter=",")
    return cells[:, :-1].astype(float), np.where(cells[:, -1] == "R", 1.0, -1.0), 275_227
