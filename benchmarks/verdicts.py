"""The time and the memory of a verdict on large and on wide data.

Memory includes the interpreter of the child process that searches, which on small data is most.
"""

import io
import threading
import time
from collections.abc import Iterator

import numpy as np

from benchmarks import workloads
from benchmarks.results import Result, agree
from benchmarks.service import MIB, Service, running
from novikoff.learning.arrays import Features, Floats

SHAPES = [(1_000_000, 50), (50_000, 1000), (2000, 5000), (50_000, 1_000_000), (10_000, 20)]
SEEDS = 4


def measure() -> Iterator[Result]:
    for rows, width in SHAPES:
        is_sparse, has_kernel = width == 1_000_000, width == 20
        features, signs, _ = (
            workloads.wide(rows, width, 100) if is_sparse else workloads.separable(rows, width)
        )
        for share in (0, 0.01):
            flipped = np.where(np.random.default_rng(1).random(rows) < share, -signs, signs)
            kind = "sparse " * is_sparse + "RBF on " * has_kernel
            work = f"Verdict: {kind}{rows:,} × {width:,}, {share:.0%} flipped"
            with running() as service:
                service.train(service.add(np.eye(2), np.arange(2.0)))
                took, memory, verdict = _verdict(
                    service, _add(service, features, flipped), has_kernel
                )
            agree(verdict, not share or has_kernel or width > rows)
            size = features.size * (12 if is_sparse else 8) / MIB
            yield Result(work, took, 60, "the default limit", "s", 1)
            yield Result("Its added memory", memory, size, "the data", "MiB", 1 / 3)
    yield from wide_and_noisy()


def wide_and_noisy() -> Iterator[Result]:
    """How soon some rows hold a witness is a matter of luck, so the slowest seed counts."""
    times = []
    for seed in range(SEEDS):
        features, signs, _ = workloads.noisy(40_000, 1100, 0.02, seed)
        with running() as service:
            took, _, verdict = _verdict(service, service.add(features, signs), has_kernel=False)
        agree(verdict, False)
        times.append(took)
    work = f"Verdict: 40,000 × 1,100, 2% flipped, the slowest of {SEEDS} seeds"
    yield Result(work, max(times), 20, "the aim", "s", 1)


def _add(service: Service, features: Features, signs: Floats) -> str:
    if isinstance(features, np.ndarray):
        return service.add(features, signs)
    file, parts = io.BytesIO(), {"indices": features.indices, "indptr": features.indptr}
    np.savez(file, data=features.data, shape=features.shape, y=signs, **parts)
    return service.upload(file.getvalue())


def _verdict(service: Service, dataset_id: str, has_kernel: bool) -> tuple[float, float, bool]:
    """Only a run can ask with a kernel. It is stopped at once, so the time is its verdict's."""
    before, peak, is_done = _memory(service), [0.0], threading.Event()

    def watch() -> None:
        while not is_done.wait(0.05):
            peak[0] = max(peak[0], _memory(service))

    (watcher := threading.Thread(target=watch)).start()
    began, path = time.perf_counter(), f"/v1/datasets/{dataset_id}/bound"
    if has_kernel:
        kernel = {"algorithm": "dual", "kernel": {"type": "rbf"}, "max_seconds": 0.001}
        found = service.train(dataset_id, **kernel)
    else:
        path = f"/v1/bounds/{(found := service.call('POST', path))['id']}"
    while found["separable"] is None and found["status"] != "succeeded":
        found = service.call("GET", path, headers={"Prefer": "wait=0.1"})
    took = time.perf_counter() - began
    is_done.set()
    watcher.join()
    return took, peak[0] - before, found["separable"]


def _memory(service: Service) -> float:
    """Of all its processes together, without the libraries that they share."""
    return sum(service.memory("RssAnon").values())
