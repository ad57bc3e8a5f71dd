"""How well heavy sweeps keep to `max_seconds`, and how soon a cancel frees their slot."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.fairness import LANDMARKS, noisy
from benchmarks.results import Result, seconds
from benchmarks.service import WAIT, Service, running
from novikoff.validation import latest_end
from tests.support.service import eventually

CANCEL_SECONDS = 2
Fields = dict[str, Any]


def texts(service: Service) -> str:
    words = np.random.default_rng(0).zipf(1.2, size=(20_000, 80)) % 50_000
    lines = (" ".join(f"w{word}x" for word in row) + f",{'ab'[row[0] % 2]}\n" for row in words)
    return service.upload("".join(["text,label\n", *lines]).encode())


def table(*shape: int) -> Callable[[Service], str]:
    return lambda service: noisy(service, *shape)


DUAL = {"algorithm": "dual", "kernel": LANDMARKS["kernel"]}
COORDINATE = {"algorithm": "soft_margin", "solver": "coordinate"}
CASES: dict[str, tuple[Callable[[Service], str], Fields, float]] = {
    "2,000 landmarks": (table(6000, 20), {"base": LANDMARKS}, 2),
    "500 landmarks": (table(6000, 20), {"base": LANDMARKS | {"landmarks": 500}}, 6),
    "a dual kernel": (table(10_000, 20), {"base": DUAL}, 3),
    "30 labels": (table(5000, 20, 30), {}, 3),
    "30 labels and pockets": (table(5000, 20, 30), {"grid": {"predictor": ["pocket"]}}, 3),
    "2,000 columns": (table(3000, 2000), {}, 3),
    "text": (texts, {}, 3),
    "coordinate descent": (table(200_000, 20), {"base": COORDINATE}, 10),
}


def until_it_ends(service: Service, body: Fields) -> tuple[float, str]:
    start, sweep = time.perf_counter(), service.call("POST", "/v1/sweeps", json=body)
    while sweep["status"] in ("queued", "running"):
        sweep = service.call("GET", f"/v1/sweeps/{sweep['id']}", headers=WAIT)
    return time.perf_counter() - start, sweep["status"]


def until_it_is_dropped(service: Service, body: Fields) -> float | None:
    """Give None if the sweep had done its own work by the time of the cancel."""
    dropped = partial(service.events, "Dropping the job")
    before, sweep = len(dropped()), service.call("POST", "/v1/sweeps", json=body)
    time.sleep(1)
    if service.call("POST", f"/v1/sweeps/{sweep['id']}/cancel")["best_run_id"]:
        return None
    return seconds(lambda: eventually(lambda: len(dropped()) > before))


def measure(names: tuple[str, ...] = tuple(CASES)) -> Iterator[Result]:
    with running() as service:
        service.sweep(noisy(service, 300, 4))
        for name in names:
            upload, fields, cap = CASES[name]
            body = {"dataset_id": upload(service)} | fields
            if freed := until_it_is_dropped(service, body):
                work = f"Cancel a sweep on {name}, until its slot is free"
                yield Result(work, freed, CANCEL_SECONDS, "the aim", "s", target=1)
            # Another dataset, so that nothing of it is cached.
            body |= {"dataset_id": upload(service), "max_seconds": cap}
            taken, status = until_it_ends(service, body)
            work = f"A sweep of {cap} s on {name}, until it has {status}"
            yield Result(work, taken, latest_end(cap), "the aim", "s", target=1)
