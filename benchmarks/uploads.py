"""Uploading large files, against pandas; and wide sparse data, against a cap on memory."""

import io
from collections.abc import Iterator

import numpy as np

from benchmarks import peers, workloads
from benchmarks.results import Result, agree, in_turn, seconds
from benchmarks.service import MIB, Service, added_memory, running

ROWS, WIDTH = 200_000, 50

_READ_CSV = """
import time, pandas
start = time.perf_counter()
table = pandas.read_csv("data.csv", header=None)
print(time.perf_counter() - start, *table.iloc[-1, :-1])
"""


def measure() -> Iterator[Result]:
    yield from large_csv()
    with running() as service:
        yield _sparse(service)


def large_csv() -> Iterator[Result]:
    with running() as service:
        yield from _csv(service)


def _csv(service: Service) -> Iterator[Result]:
    features, signs, _ = workloads.separable(ROWS, WIDTH)
    path = service.folder / "data.csv"
    np.savetxt(path, np.column_stack([features, signs]), ["%.6f"] * WIDTH + ["%d"], ",")
    content = path.read_bytes()
    tenth = b"".join(content.splitlines(keepends=True)[: ROWS // 10])
    service.upload(tenth)
    with added_memory(service) as rise:
        dataset_id = service.upload(content)

    def read_csv() -> list[float]:
        return list(map(float, peers.run_python(service.folder, _READ_CSV).split()))

    (last,) = service.call("GET", f"/v1/datasets/{dataset_id}/rows?row={ROWS - 1}")["rows"]
    agree(last["features"], read_csv()[1:])
    whole, part, peer = in_turn(
        lambda: seconds(lambda: service.upload(content)),
        lambda: seconds(lambda: service.upload(tenth)),
        lambda: read_csv()[0],
    )
    yield Result(
        "Upload and store a 200,000 × 50 CSV", whole, peer, "`pandas.read_csv`", "s", 1 / 2
    )
    yield Result("The same", whole, 10 * part, "10 × a tenth of the rows", "s", None)
    yield Result("Its added memory", rise[0], features.nbytes / MIB, "the matrix", "MiB", 1 / 4)


def _sparse(service: Service) -> Result:
    random, file = np.random.default_rng(0), io.StringIO()
    for _ in range(100_000):
        columns = np.sort(random.choice(1_000_000, 50, replace=False)) + 1
        cells = map("{}:{:.4f}".format, columns.tolist(), random.normal(size=50).tolist())
        print(random.choice([-1, 1]), *cells, file=file)
    run = service.train(service.upload(file.getvalue().encode()), fit_bias=False)
    agree(run["training_accuracy"], 1)
    peak = max(service.memory("VmHWM").values())
    work = "Peak memory of any process, to upload and train 100,000 × 1,000,000 sparse"
    return Result(work, peak, 1e9 / MIB, "1 GB", "MiB", 1)
