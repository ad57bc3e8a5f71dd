"""How long a small sweep takes while another workspace has 200 long jobs queued."""

import time
from collections.abc import Iterator

import numpy as np

from benchmarks.results import Result, seconds
from benchmarks.service import Service, running
from tests.support.client import ENDLESS, NO_CAP
from tests.support.everything import OPERATOR, bearer
from tests.support.service import eventually

JOBS, TRIES, START_SECONDS = 200, 8, 5
DAY = 86_400
LANDMARKS = {"landmarks": 2000, "kernel": {"type": "rbf", "gamma": 0.05}}


def noisy(service: Service, n_rows: int, width: int, labels: int = 2) -> str:
    random = np.random.default_rng(0)
    features = random.normal(size=(n_rows, width)).round(3)
    logits = features @ random.normal(size=(width, labels)) / np.sqrt(width)
    return service.add(features, (logits + random.normal(size=logits.shape)).argmax(axis=1))


def key_of(service: Service, workspace: str) -> dict[str, str]:
    body = {"name": "member", "role": "admin", "workspace": workspace}
    key = service.call("POST", "/v1/keys", json=body, headers=bearer(OPERATOR))["key"]
    return dict(bearer(key))


def queue_long_jobs(service: Service) -> None:
    endless = service.call("POST", "/v1/datasets", json=ENDLESS)["id"]
    rows, labels = noisy(service, 6000, 20), noisy(service, 5000, 20, labels=30)
    kinds = [
        ("/v1/sweeps", {"dataset_id": rows, "base": LANDMARKS, "max_seconds": DAY}),
        ("/v1/train", {"dataset_id": endless, "max_epochs": NO_CAP, "order": "shuffle"}),
        ("/v1/sweeps", {"dataset_id": labels, "max_seconds": DAY}),
        (f"/v1/datasets/{noisy(service, 400, 70)}/audit", {"max_seconds": DAY}),
    ]
    for seed in range(JOBS):
        path, fields = kinds[seed % len(kinds)]
        service.call("POST", path, json=fields | {"seed": seed})


def small_sweep(service: Service, dataset_id: str) -> tuple[float, float]:
    """Give the seconds until it starts, and until it ends."""
    start = time.perf_counter()
    path = f"/v1/sweeps/{service.call('POST', '/v1/sweeps', json={'dataset_id': dataset_id})['id']}"

    def has_left(*statuses: str) -> float:
        eventually(lambda: service.call("GET", path)["status"] not in statuses, seconds=900)
        return time.perf_counter() - start

    times = has_left("queued"), has_left("queued", "running")
    if (sweep := service.call("GET", path))["status"] != "succeeded":
        raise RuntimeError(sweep["error"])
    return times


def measure(tries: int = TRIES) -> Iterator[Result]:
    with running(api_keys=OPERATOR) as service:
        own_key, busy_key = key_of(service, "small"), key_of(service, "busy")
        service.http.headers.update(own_key)
        small = noisy(service, 300, 4)
        idle = seconds(lambda: service.sweep(small))
        service.http.headers.update(busy_key)
        queue_long_jobs(service)
        service.http.headers.update(own_key)
        times = []
        for number in range(tries):
            time.sleep(1 + number % 3)  # So that it meets the long jobs at different points.
            times.append(small_sweep(service, small))
    start, end = map(max, zip(*times, strict=True))
    work = f"A small sweep behind another workspace's {JOBS} long jobs, worst of {tries}"
    yield Result(f"{work}: until it starts", start, START_SECONDS, "the aim", "s", target=1)
    yield Result(f"{work}: until it ends", end, idle, "idle", "s", target=None)
