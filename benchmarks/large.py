"""A sweep on tables that do not fit in its worker's memory, on both databases, beside LightGBM.

LightGBM's time is that of `fit`, and its memory includes its frame. Beside its solver's passes, a
streamed run makes three: for the sample, for the ranges of its columns, and to count its errors.
"""

import json
import resource
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks import peers
from benchmarks.boosting import made_up
from benchmarks.boosting.contenders import judged
from benchmarks.results import Result, seconds
from benchmarks.service import MIB, Service, running
from tests.support import postgres
from tests.support.service import Process

_PART_ROWS, _SIZES = 500_000, (2_000_000, 20_000_000)
_CAP = 2 * 10**9

_LIGHTGBM = """
import json, resource, sys, time
import lightgbm, pyarrow.parquet as pq
from sklearn.metrics import roc_auc_score
def read(files):
    rows = pq.read_table(files).to_pandas(strings_to_categorical=True, self_destruct=True)
    return rows, rows.pop("label")
rows, labels = read(sys.argv[1:])
start = time.perf_counter()
model = lightgbm.LGBMClassifier(verbose=-1).fit(rows, labels)
taken, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
rows, labels = read("fresh.parquet")
print(json.dumps([taken, peak / 1024, roc_auc_score(labels, model.predict_proba(rows)[:, 1])]))
"""

Figures = tuple[float, float, float]
"""Seconds, the peak of memory in MiB, and the AUC on fresh rows."""


def measure() -> Iterator[Result]:
    for size, contest in contests():
        taken, peak, auc = contest.pop("LightGBM")
        for database, (own_time, own_peak, own_auc) in contest.items():
            work = f"A sweep on {size:,} × 20 on {database}"
            yield Result(work, own_time, taken, "LightGBM", "s", 2)
            yield Result("Its worker's peak memory", own_peak, peak, "LightGBM", "MiB", 1)
            yield Result("Its AUC", 100 * own_auc, 100 * auc, "LightGBM", "%", 1, True)


def contests() -> Iterator[tuple[int, dict[str, Figures]]]:
    """For each number of rows, give our figures on each database, and LightGBM's."""
    with tempfile.TemporaryDirectory() as name, postgres.Cluster() as cluster:
        folder = Path(name)
        parts = [folder / f"{number}.parquet" for number in range(_SIZES[-1] // _PART_ROWS)]
        for number, path in enumerate(parts):
            path.write_bytes(made_up.as_parquet(made_up.mixed(_PART_ROWS, seed=100 + number)))
        ours = {
            "SQLite": _sweeps(f"sqlite:///{folder / 'large.db'}", parts),
            "Postgres": _sweeps(cluster.url, parts),
        }
        (folder / "fresh.parquet").write_bytes(made_up.as_parquet(made_up.mixed(200_000, seed=1)))
        for size in _SIZES:
            files = [one.name for one in parts[: size // _PART_ROWS]]
            theirs = json.loads(peers.run_python(folder, _LIGHTGBM, *files))
            yield size, {name: one[size] for name, one in ours.items()} | {"LightGBM": theirs}


def _sweeps(database_url: str, parts: list[Path]) -> dict[int, Figures]:
    with running("--no-worker", database_url=database_url) as service:
        first = service.upload(parts[0].read_bytes())
        others = [service.upload(one.read_bytes(), like=first) for one in parts[1:]]

        def joined(size: int) -> str:
            body = {"append": others[: size // _PART_ROWS - 1]}
            return str(service.call("POST", f"/v1/datasets/{first}/revisions", json=body)["id"])

        return {size: _sweep(service, database_url, joined(size)) for size in _SIZES}


def _sweep(service: Service, database_url: str, dataset_id: str) -> Figures:
    """Each gets a new worker, with nothing in its caches."""
    fresh, sweep = made_up.mixed(200_000, seed=1), {}
    with (
        tempfile.TemporaryDirectory() as cache,
        Process(service.folder, database_url, "worker", disk_cache_folder=cache) as worker,
    ):
        process = worker.child("Worker is ready")
        process.rlimit(resource.RLIMIT_DATA, (_CAP, _CAP))
        taken = seconds(lambda: sweep.update(service.sweep(dataset_id)))
        found = judged(service, sweep, made_up.as_parquet(fresh), fresh.labels, taken)
        return taken, _peak(process) / MIB, found.auc


def _peak(process: psutil.Process) -> int:
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return next(1024 * int(line.split()[1]) for line in lines if line.startswith("VmHWM"))
