"""Many labels and many categories, at one size and at ten times that."""

import threading
import time
from collections.abc import Iterator

import httpx
import numpy as np

from benchmarks.results import Result, agree, seconds
from benchmarks.service import Service, added_memory, running

EPOCHS = 5


def measure() -> Iterator[Result]:
    with running() as service:
        service.train(service.add(np.eye(2), np.arange(2.0)))
        yield from _large_answers(service)
        yield from _many_verdicts(service)
        yield from _many_categories(service)


def _tenfold(work: str, small: list[float], large: list[float]) -> Iterator[Result]:
    yield Result(work, large[0], 10 * small[0], "10 × a tenth of the rows", "s", None)
    yield Result("Its added memory", large[1], small[1], "a tenth of the rows", "MiB", None)


def _large_answers(service: Service) -> Iterator[Result]:
    dataset_id = service.add(np.arange(100.0)[:, None] / 7, np.arange(100.0))
    url = f"{service.url}/v1/runs/{service.train(dataset_id, max_epochs=EPOCHS)['id']}/predict"

    def predict(rows: int) -> None:
        body = b'{"features":[' + b",".join([b"[3]"] * rows) + b"]}"
        with service.http.stream("POST", url, content=body) as answer:
            lists = sum(piece.count(b"[") for piece in answer.raise_for_status().iter_raw())
        agree(lists, 2 * rows + 4)

    figures = []
    for rows in (100_000, 1_000_000):
        with added_memory(service) as rise:
            took = seconds(lambda: predict(rows))  # noqa: B023
        figures.append([took, *rise])
    yield from _tenfold("Predict 1,000,000 rows on 100 labels, as JSON", *figures)

    large = threading.Thread(target=predict, args=[100_000])
    with httpx.Client(trust_env=False) as client:

        def one_row() -> float:
            return seconds(lambda: client.post(url, json={"features": [[3]]}).raise_for_status())

        idle, beside = [one_row() for _ in range(500)], []
        large.start()
        while large.is_alive():
            beside.append(one_row())
    work = "The slowest one-row predict, beside one of 100,000 rows"
    yield Result(work, 1000 * max(beside), 1000 * max(idle), "idle", "ms", None)


def _run(service: Service, dataset_id: str) -> list[float]:
    with added_memory(service) as rise:
        began = time.perf_counter()
        run = service.train(dataset_id, max_epochs=EPOCHS)
        took = time.perf_counter() - began
    agree(None in [one["separable"] for one in run["classifiers"]], False)
    return [took, *rise]


def _many_verdicts(service: Service) -> Iterator[Result]:
    random = np.random.default_rng(0)
    figures = [
        _run(service, service.add(random.normal(size=(rows, 5)), np.arange(rows) % 1000.0))
        for rows in (1000, 10_000)
    ]
    yield from _tenfold("A run and its 1,000 verdicts: 1,000 labels, 10,000 rows", *figures)


def _many_categories(service: Service) -> Iterator[Result]:
    def upload(rows: int) -> str:
        content = "code,label\n" + "".join(f"c{n},{n % 2}\n" for n in range(rows))
        return str(service.call("POST", "/v1/datasets?categorical=code", content=content)["id"])

    figures = [_run(service, upload(rows)) for rows in (10_000, 100_000)]
    yield from _tenfold("A run and its verdict: 100,000 rows, each of its own category", *figures)
