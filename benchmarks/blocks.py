"""What shared blocks save: in room for feedback, and in time for joining and revising."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.results import Result, agree, in_turn, seconds
from benchmarks.upkeep import DATABASES, new_database
from novikoff.datasets import Blocks, Dataset
from tests.support.block_store import dataset_bytes
from tests.support.client import ok
from tests.support.embedded import embedded_with_worker
from tests.support.sql import querying

BATCHES, PARTS, PART_ROWS, SPAN_ROWS = 100, 8, 250_000, 100_000


def mixed_table(n_rows: int, seed: int) -> pa.Table:
    """Twelve measurements, four counts, four columns of categories, and a label."""
    rng = np.random.default_rng(seed)
    columns = {f"size{n}": rng.normal(size=n_rows) for n in range(12)}
    columns |= {f"count{n}": rng.poisson(3 + 40 * n, n_rows) for n in range(4)}
    names = np.array([f"kind {chr(97 + (n + seed) % 26)}" for n in range(8)])
    columns |= {f"kind{n}": names[rng.integers(0, 8, n_rows)] for n in range(4)}
    return pa.table(columns | {"label": (columns["size0"] + rng.normal(size=n_rows) > 0) * 1})


def as_parquet(table: pa.Table) -> bytes:
    file = pa.BufferOutputStream()
    pq.write_table(table, file)
    return bytes(file.getvalue())


def measure() -> Iterator[Result]:
    for name in DATABASES:
        yield _feedback(name)
        yield from _large(name)


def _feedback(name: str) -> Result:
    with (
        new_database(name) as (folder, url),
        embedded_with_worker(folder, url, verdict_seconds=0) as api,
        querying(url) as sql,
    ):
        empty, dataset = dataset_bytes(sql), api.upload(as_parquet(mixed_table(100_000, 0)))
        before = dataset_bytes(sql)
        run = api.train(dataset["id"], algorithm="logistic")
        ok(api.put("/v1/models/kept", json={"run_id": run["id"]}))
        for row in mixed_table(BATCHES, 1).to_pylist():
            *features, label = row.values()
            agree(api.teach("kept", [features], [label])["outcome"], "published")
        added, size = (dataset_bytes(sql) - before) / 1e6, (before - empty) / 1e6
    work = f"Room for the datasets of {BATCHES} feedback batches of one row, {name}"
    return Result(work, added, size, "Their dataset of 100,000 × 20", "MB", 10)


def _large(name: str) -> Iterator[Result]:
    with (
        new_database(name) as (folder, url),
        embedded_with_worker(folder, url, cache_bytes=2**26, disk_cache_folder=folder) as api,
    ):
        first = api.upload(as_parquet(mixed_table(PART_ROWS, 0)))["id"]
        files = [as_parquet(mixed_table(PART_ROWS, seed)) for seed in range(1, PARTS)]
        parts: list[str] = []
        upload = min(
            seconds(lambda file=file: parts.append(api.upload(file, like=first)["id"]))
            for file in files
        )
        joined = api.revise(first, append=parts)
        edits = {"drop_rows": [5], "relabel": [{"row": 1_000_000, "label": 1}]}
        join, edit = in_turn(
            lambda: seconds(lambda: api.revise(first, append=parts)),
            lambda: seconds(lambda: api.revise(joined["id"], **edits)),
        )
        size, peer = f"{joined['n_rows']:,} × 20", f"Upload of {PART_ROWS:,} rows"
        yield Result(f"Join {PARTS} parts into {size}, {name}", join, upload, peer, "s", 1)
        yield Result(f"Drop a row and relabel one, in {size}, {name}", edit, upload, peer, "s", 1)
        blocks = api.context.instance(Blocks)
        dataset = api.context.database.load(Dataset, joined["id"])
        whole = pa.concat_tables(mixed_table(PART_ROWS, seed) for seed in range(PARTS))
        pq.write_table(whole, folder / "whole.parquet", SPAN_ROWS)

        def ours() -> None:
            for start in range(0, dataset.n_rows, SPAN_ROWS):
                blocks.span(dataset, start, start + SPAN_ROWS)

        def theirs() -> None:
            for _ in pq.ParquetFile(folder / "whole.parquet").iter_batches(SPAN_ROWS):
                pass

        times = in_turn(lambda: seconds(ours), lambda: seconds(theirs))
        yield Result(f"A pass over {size}, {name}", *times, "pyarrow, from Parquet", "s", None)
