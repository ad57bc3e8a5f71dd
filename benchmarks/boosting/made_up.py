"""A large table of 14 numbers and 6 columns of categories."""

import io

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.quality.tables import Table

_CATEGORIES = (3, 5, 12, 30, 80, 200)


def mixed(count: int, seed: int) -> Table:
    """Its log odds are curves, two pairs, and three columns that act together."""
    random, effects = np.random.default_rng(seed), np.random.default_rng(12345)
    x = random.normal(size=(count, 14))
    codes = np.column_stack([random.integers(size, size=count) for size in _CATEGORIES])
    odds = np.sin(2 * x[:, 0]) + 0.5 * x[:, 1] ** 2 - np.abs(x[:, 2]) + 0.8 * (x[:, 3] > 0.5)
    odds += x[:, 4:8] @ [0.6, -0.4, 0.3, 0.1] + 0.7 * x[:, 8] * x[:, 9] - 1
    odds += 0.5 * x[:, 4] * (codes[:, 0] == 1) + 0.6 * (x[:, 10:13] > 0).all(axis=1)
    for column, size in zip(codes.T, _CATEGORIES, strict=True):
        odds += effects.normal(0, 0.35, size)[column]
    x[:, 5:7] = np.exp(x[:, 5:7])
    x[random.random(count) < 0.05, 7] = np.nan
    categories = {14 + at: [f"v{n:03}" for n in range(size)] for at, size in enumerate(_CATEGORIES)}
    labels = (odds + random.logistic(size=count) > 0).astype(int)
    return Table(np.hstack([x, codes]), labels, [f"c{at}" for at in range(20)], categories)


def as_parquet(table: Table) -> bytes:
    columns = {
        name: pa.array(table.categories[at]).take(cells.astype(int))
        if at in table.categories
        else pa.array(cells, from_pandas=True)
        for at, (name, cells) in enumerate(zip(table.names, table.cells.T, strict=True))
    }
    pq.write_table(pa.table(columns | {"label": table.labels}), file := io.BytesIO())
    return file.getvalue()
