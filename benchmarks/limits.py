"""What the costliest small requests take, in a service whose memory is capped.

Each is sent at its limit, past it, and at ten times what users usually bring. Memory is how far
any one process rose. The cap is on address space, and ends a process that would pass it.
"""

import json
import resource
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks.results import Result, agree
from benchmarks.service import MIB, WAIT, Service, added_memory, running
from tests.support import packed_files as files
from tests.support.models import reviews
from tests.support.packed_files import LIGATURE, csv_of, gzipped, letters

CAP = 3000 * MIB
SHARED = ["a" * 32_000, "b" * 32_000]

Case = tuple[str, str, Callable[[], bytes], object]
"""Where the body goes, what it is, what makes it, and the status or the count of bad rows."""


def _prose(count: int, words: int) -> list[str]:
    random = np.random.default_rng(0)
    lexicon = np.array([letters(3 + n % 6, n) for n in range(20_000)], object)
    return [" ".join(lexicon[random.zipf(1.2, words) % len(lexicon)]) for _ in range(count)]


def _packed(*cells: str) -> Callable[[], bytes]:
    return lambda: gzipped(csv_of(*cells))


def _json(*cells: str) -> Callable[[], bytes]:
    return lambda: json.dumps({"features": [[one] for one in cells]}, ensure_ascii=False).encode()


def _cases() -> Iterator[Case]:
    most, page = "a" * 1_000_000, letters(10_000)
    yield "predict", "10× usual: a text of 20,000 characters", _packed(*_prose(1, 3300)), 200
    yield "predict", "10× usual: 10,000 texts of 1,000", _packed(*_prose(10_000, 170)), 200
    yield "predict", "a cell at the limit", _packed(most), 200
    yield "predict", "the same, of U+FDFA", _json(LIGATURE * 55_555), 200
    yield "predict", "a small file's text at the limit", _packed(*[most[1:]] * 9), 200
    yield "predict", "a request's text at the limit", _json(*_prose(5000, 1500)), 200
    yield "predict", "8,000,000 letters", _packed(most * 8), 413
    yield "predict", "90,000,000 letters", _packed(most * 90), 413
    yield "predict", "a line of 5,000,000 words", _packed("ab " * 5_000_000), 413
    yield "predict", "1,000,000 of U+FDFA", _json(LIGATURE * 1_000_000), 413
    yield "predict", "400 cells at the limit", _packed(*[most] * 400), 413
    yield "predict", "999,999 accents", _packed("e" + "\u0301\u0323" * 499_999), 413
    yield (
        "upload",
        "10× usual: 100,000 rows of xlsx",
        lambda: files.workbook(_prose(500, 30), 10**5),
        201,
    )
    yield "upload", "xlsx at the limit", lambda: files.workbook(SHARED, 3100), 201
    yield "upload", "xlsx, 30,000 rows of 32,000", lambda: files.workbook(SHARED, 30_000), 413
    yield (
        "upload",
        "the same in a dictionary",
        lambda: files.dictionary_parquet(SHARED, 30_000),
        201,
    )
    yield "upload", "the same in ARFF", lambda: files.sparse_arff(SHARED[0], 30_000), 201
    yield "upload", "the same in deltas", lambda: files.delta_parquet(SHARED[0], 30_000), 413
    yield (
        "upload",
        "long categories at the limit",
        _packed(*[f"{most[9:]}{n % 95}" for n in range(285)]),
        201,
    )
    yield "upload", "runs at the limit", lambda: _runs(4_999_000), 201
    yield "upload", "runs of 50,000,000 rows", lambda: _runs(50_000_000), 413
    yield "upload", "npz, strings of 400 MB", _padded_npz, 413
    yield "upload", "100,000,000 zeros", lambda: gzipped(b"0,0,0,0,n\n0,0,0,0,y\n" * 10**7), 413
    yield "upload", "JSON of 100,000,000 objects", lambda: gzipped(b"[" + b"{}," * 10**8), 413
    yield "train", "two cells at the limit", _packed(letters(10**6), letters(10**6, 1)), "succeeded"
    yield (
        "train",
        "a small file's text at the limit",
        _packed(*[f"{page[9:]} {n}" for n in range(999)]),
        "succeeded",
    )
    yield (
        "train for 1 s",
        "30 cells at the limit",
        _packed(*(letters(10**6, n) for n in range(30))),
        "failed",
    )
    yield "score", "90,000,000 letters among rows", _packed("good", most * 90, "bad"), 1
    yield "score", "30 lines at the limit", _packed("good", *[most * 16] * 30, *["bad"] * 9), 30
    yield (
        "score",
        "a dictionary, 1,000 rows of 32,000",
        lambda: files.dictionary_parquet(SHARED, 1000),
        0,
    )
    yield "score", "deltas, 1,000 rows of 32,000", lambda: files.delta_parquet(SHARED[0], 1000), 0


def _runs(count: int) -> bytes:
    return files.parquet({"size": np.ones(count, np.int8), "label": np.arange(count) > count // 2})


def _padded_npz() -> bytes:
    return files.npz(X=np.ones((100, 1)), y=(np.arange(100) % 2).astype("U1000000"))


def measure() -> Iterator[Result]:
    for way, what, make, expected in _cases():
        body = make()
        # A process that has freed memory would not rise as far.
        with running() as service:
            run = service.train(service.upload(reviews(), text="review", drop="stars"))
            _cap_memory(service)
            with added_memory(service) as rise:
                start = time.perf_counter()
                outcome = _send(service, way, body, run["id"])
                seconds = time.perf_counter() - start
        agree(outcome, expected)
        work = f"To {way} {what}: {len(body) / 1000:,.0f} kB gives {outcome} in {seconds:.2g} s"
        yield Result(work, max(1, rise[0]), 1e9 / MIB, "1 GB", "MiB", 1)


def _cap_memory(service: Service) -> None:
    for process, size in service.memory("VmSize").items():
        most = int(size * MIB) + CAP
        resource.prlimit(int(process), resource.RLIMIT_AS, (most, most))


def _send(service: Service, way: str, body: bytes, run_id: str) -> Any:
    if way == "score":
        scoring = service.finish("POST", "/v1/scorings", content=body, params={"run_id": run_id})
        return scoring["n_failed"]
    if way.startswith("train"):
        seconds = 60 if way == "train" else 1
        asked = {"dataset_id": service.upload(body, text="review"), "max_seconds": seconds}
        run = service.call("POST", "/v1/train", json=asked | {"max_epochs": 5}, headers=WAIT)
        return run["status"]
    path = f"/v1/runs/{run_id}/predict" if way == "predict" else "/v1/datasets"
    headers = {"Content-Type": "application/json"} if body.startswith(b"{") else {}
    return service.http.post(path, content=body, headers=headers).status_code
