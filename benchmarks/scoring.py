"""Scoring a large file, against pandas reading, LightGBM predicting and pandas writing it.

Our time covers sending the file, storing it, scoring it and fetching the rows. Our large file has
some bad rows, and the peer's has none. Only as a script does the peer's time include starting
Python. At the end the worker is killed amid the large file, and every row must come once, in order.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks import peers
from benchmarks.boosting.made_up import mixed
from benchmarks.results import Result, agree, in_turn, seconds
from benchmarks.service import WAIT, Service, running

ROWS, TRAINING_ROWS, BAD_ROWS = 1_000_000, 50_000, 100

_FIT = """
import lightgbm, pandas
table = pandas.read_csv("train.csv", dtype={f"c{at}": "category" for at in range(14, 20)})
model = lightgbm.LGBMClassifier(verbose=-1).fit(table.iloc[:, 1:-1], table["label"])
model.booster_.save_model("lightgbm.txt")
"""
# Its file has no bad rows, and its time leaves out starting Python.
_SCORE = """
import sys, time, lightgbm, pandas
start = time.perf_counter()
model = lightgbm.Booster(model_file="lightgbm.txt")
table = pandas.read_csv(sys.argv[1], dtype={f"c{at}": "category" for at in range(14, 20)})
chance = model.predict(table.iloc[:, 1:21])
columns = {"label": (chance > 0.5) * 1, "probability_0": 1 - chance, "probability_1": chance}
table[["customer_id"]].assign(**columns).to_csv("peer.csv", index=False)
print(time.perf_counter() - start)
"""


def measure() -> Iterator[Result]:
    with running() as service:
        folder = service.folder
        (folder / "train.csv").write_bytes(b"".join(_lines(TRAINING_ROWS, seed=0)))
        run_id = service.sweep(service.upload((folder / "train.csv").read_bytes()))["best_run_id"]
        service.call("PUT", "/v1/models/churn", json={"run_id": run_id})
        peers.run_python(folder, _FIT)
        lines = _lines(ROWS, seed=1)
        (folder / "clean.csv").write_bytes(b"".join(lines))
        (folder / "small.csv").write_bytes(b"".join(lines[:5001]))
        bad = _spoil(lines)
        (folder / "all.csv").write_bytes(b"".join(lines))
        (folder / "tenth.csv").write_bytes(b"".join(lines[: ROWS // 10 + 1]))
        del lines

        _score(service, "small.csv")
        of_tenth, of_all = (_peak(service, name) for name in ("tenth.csv", "all.csv"))
        yield from _times(service)
        yield Result(
            "The service's memory, 1,000,000 rows", of_all, of_tenth, "100,000", "MiB", None
        )
        _score(service, "all.csv", kills=True)
        _check(folder / "scored.csv", bad)


def _times(service: Service) -> Iterator[Result]:
    def peer(name: str) -> float:
        return float(peers.run_python(service.folder, _SCORE, name))

    def command(name: str) -> float:
        words = ["predict", "churn", name, "--output", "scored.csv", "--url", service.url]
        run = [sys.executable, "-m", "novikoff", *words]
        return seconds(
            lambda: subprocess.run(run, cwd=service.folder, capture_output=True, check=True)
        )

    for title, ours, theirs in (("1,000,000", "all", "clean"), ("5,000", "small", "small")):
        http, whole, with_reasons, inside, outside = in_turn(
            lambda name=ours: seconds(lambda: _score(service, f"{name}.csv")),
            lambda name=ours: command(f"{name}.csv"),
            lambda name=ours: seconds(lambda: _score(service, f"{name}.csv", reasons=3)),
            lambda name=theirs: peer(f"{name}.csv"),
            lambda name=theirs: seconds(lambda: peer(f"{name}.csv")),
        )
        name = "pandas and LightGBM"
        yield Result(f"Score {title} × 20 over HTTP, file to file", http, inside, name, "s", 2)
        yield Result("The same by the command", whole, outside, "the same as a script", "s", 2)
        yield Result(
            "Over HTTP, with three reasons", with_reasons, inside, "the same, with none", "s", None
        )


def _lines(count: int, seed: int) -> list[bytes]:
    table = mixed(count, seed)
    columns = {"customer_id": pa.array([f"C{row:08}" for row in range(count)])}
    for at, (name, cells) in enumerate(zip(table.names, table.cells.T, strict=True)):
        if at in table.categories:
            columns[name] = pa.array(table.categories[at]).take(cells.astype(int))
        else:
            columns[name] = pa.array(cells.round(4), from_pandas=True)
    sink, plain = pa.BufferOutputStream(), pa.csv.WriteOptions(quoting_style="none")
    pa.csv.write_csv(pa.table(columns | {"label": table.labels}), sink, plain)
    return list(sink.getvalue().to_pybytes().replace(b'"', b"").splitlines(keepends=True))


def _spoil(lines: list[bytes]) -> list[int]:
    """Give some rows a word for a number, some too few cells, and some a quote that stays open."""
    bad = sorted(np.random.default_rng(2).choice(ROWS, BAD_ROWS, replace=False).tolist())
    for number, row in enumerate(bad):
        id_, first, rest = lines[row + 1].split(b",", 2)
        cells = [(b"n.a.", rest), (first, b"\n"), (b'"' + first, rest)][number % 3]
        lines[row + 1] = b",".join([id_, *cells])
    return bad


def _score(service: Service, name: str, kills: bool = False, **query: Any) -> None:
    with (service.folder / name).open("rb") as file:
        scoring = service.call(
            "POST", "/v1/scorings", content=file, params=query | {"model": "churn"}
        )
    path = f"/v1/scorings/{scoring['id']}"
    if kills:
        while not (scoring := service.call("GET", path))["n_rows"]:
            time.sleep(0.01)
        os.kill(service.worker_pid(), signal.SIGKILL)
        agree("running", service.call("GET", path)["status"])
    while scoring["status"] in ("queued", "running"):
        scoring = service.call("GET", path, headers=WAIT)
    with (
        service.http.stream("GET", f"{path}/rows?format=csv") as answer,
        (service.folder / "scored.csv").open("wb") as output,
    ):
        output.writelines(answer.raise_for_status().iter_bytes())


def _peak(service: Service, name: str) -> float:
    service.forget_peaks()
    _score(service, name)
    return sum(service.memory("VmHWM").values())


def _check(path: Path, bad: list[int]) -> None:
    table = pa.csv.read_csv(path)
    agree([f"C{row:08}" for row in range(ROWS)], table["customer_id"].to_pylist())
    agree(bad, np.flatnonzero(table["label"].is_null().to_numpy()).tolist())
