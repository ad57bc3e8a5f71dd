"""The work that a soak disturbs, and what must stay true of each kind."""

import hashlib
import itertools
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.datasets import make_classification

from benchmarks.results import agree
from tests.support.audits import documented_check
from tests.support.client import NO_CAP, WAIT, Client, ok, slow_and_sparing
from tests.support.models import point

# Long enough to span a few checkpoints.
WORK_SECONDS = 1.5
PATIENCE_SECONDS = 180


class Kind(NamedTuple):
    start: Callable[[], Any]
    """Asks for the work, and gives the response."""
    outcome: Callable[[Any], object]
    """Gives all of the finished work that a kill must not change."""


def finished(api: Client, location: str) -> Any:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (work := api.get(location, headers=WAIT).json())["status"] in ("queued", "running"):
        if time.monotonic() > deadline:
            raise RuntimeError(f"{location} never ended")
    agree(("succeeded", None), (work["status"], work["error"]))
    return work


def _run_outcome(api: Client, run_id: str) -> object:
    run, digest = finished(api, f"/v1/runs/{run_id}"), hashlib.sha256()
    for part in ("trace", "epochs"):
        stream = api.get(f"/v1/runs/{run_id}/{part}", params={"format": "csv"})
        digest.update(stream.raise_for_status().content)
    return run["classifiers"], run["validation"], digest.hexdigest()


def _noisy(rows: int, width: int) -> tuple[Any, Any]:
    return make_classification(rows, width, flip_y=0.2, random_state=0)  # type: ignore[no-any-return]


def _add(api: Client, features: Any, labels: Any) -> str:
    return str(api.add({"features": features.tolist(), "labels": labels.tolist()})["id"])


def runs(api: Client) -> Kind:
    dataset_id = api.add(slow_and_sparing())["id"]
    epochs = api.train(dataset_id, max_epochs=NO_CAP, max_seconds=WORK_SECONDS)["progress"]["epoch"]
    start = partial(api.start, dataset_id, max_epochs=epochs)
    return Kind(start, lambda run: _run_outcome(api, run["id"]))


def sweeps(api: Client) -> Kind:
    # So wide that no verdict is tried, since whether one comes in time would depend on the load.
    dataset_id, grid = _add(api, *_noisy(3000, 65)), {"cost": [0.5, 1, 2, 4]}
    base = {"algorithm": "soft_margin", "tolerance": 0, "max_epochs": 25}
    for _ in range(10):
        if api.sweep(dataset_id, base=base, grid=grid)["progress"]["seconds"] > WORK_SECONDS / 2:
            break
        base["max_epochs"] *= 2  # type: ignore[operator]

    def outcome(sweep: Any) -> object:
        best = finished(api, f"/v1/runs/{sweep['best_run_id']}")
        return sweep["candidates"], best["classifiers"], best["validation"]

    return Kind(partial(api.start_sweep, dataset_id, base=base, grid=grid), outcome)


def audits(api: Client) -> Kind:
    features, labels = _noisy(300, 5)
    path = f"/v1/datasets/{_add(api, features, labels)}/audit"

    def check(audit: Any) -> None:
        """How far an audit gets depends on time, but what it says must be proved."""
        (found,) = audit["classifiers"]
        signs = np.where(labels == found["positive_label"], 1, -1)
        documented_check(found["fewest_rows"], features, signs)

    return Kind(partial(api.post, path, json={"max_seconds": WORK_SECONDS}), check)


def feedback(api: Client) -> Kind:
    features, labels = _noisy(2200, 10)
    base, numbers = (
        api.train(_add(api, features[:2000], labels[:2000]), max_epochs=5),
        itertools.count(),
    )

    def start() -> Any:
        point(api, name := f"model-{next(numbers)}", base)
        return api.send_feedback(name, features[2000:], labels[2000:])

    def outcome(batch: Any) -> object:
        model = ok(api.get(f"/v1/models/{batch['model']}"))
        facts = [batch[name] for name in ("outcome", "version", "errors_before")]
        return facts, model["version"], _run_outcome(api, model["run_id"])

    return Kind(start, outcome)
