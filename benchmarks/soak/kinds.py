"""The work that a soak disturbs, and what must stay true of each kind."""

import hashlib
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
from tests.support.subscribers import CURVES, as_file, subscribers

# Long enough to span a few checkpoints.
WORK_SECONDS = 1.5
PATIENCE_SECONDS = 180


class Kind(NamedTuple):
    table: str
    """It gains one row for each time that the work is asked for."""
    start: Callable[..., Any]
    """Asks for the work with these `headers`, and gives the response."""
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
    return Kind("runs", start, lambda run: _run_outcome(api, run["id"]))


def solver_runs(api: Client) -> Kind:
    features, labels = _noisy(20_000, 65)
    fields = {"algorithm": "logistic", "curves": True, "validation": {"folds": 3}}
    start = partial(api.start, _add(api, features.round(3), labels), **fields)
    first = finished(api, start().headers["Location"])
    (calm,) = first["classifiers"]

    def check(run: Any) -> None:
        """After a kill a solver need only be within its gap, and its trace has each step once."""
        (found,) = run["classifiers"]
        ours, theirs = found["objective"], calm["objective"]
        agree(True, ours["dual"] <= theirs["primal"], theirs["dual"] <= ours["primal"])
        agree(calm["stop_reason"], found["stop_reason"])
        agree(True, abs(run["validation"]["log_loss"] - first["validation"]["log_loss"]) < 1e-3)
        agree(list(range(1, found["updates"] + 1)), [one["step"] for one in api.steps(run)])

    return Kind("runs", start, check)


def scorings(api: Client) -> Kind:
    run = api.train(api.upload(as_file(subscribers(2000)))["id"], **CURVES)
    lines = subscribers(300_000, seed=1)
    lines[1000::3000] = [line.rsplit(",", 2)[0] for line in lines[1000::3000]]

    def outcome(scoring: Any) -> object:
        path = f"/v1/scorings/{scoring['id']}"
        rows = api.get(f"{path}/rows", params={"format": "csv"}).raise_for_status().content
        api.delete(path)
        facts = [scoring[name] for name in ("n_rows", "n_failed", "warnings", "drift")]
        return facts, hashlib.sha256(rows).hexdigest()

    start = partial(api.start_scoring, as_file(lines), run_id=run["id"], reasons=3)
    return Kind("scorings", start, outcome)


def sweeps(api: Client) -> Kind:
    # So wide that no verdict is tried, since whether one comes in time would depend on the load.
    dataset_id, grid = _add(api, *_noisy(3000, 65)), {"cost": [0.5, 1, 2, 4]}
    # Row by row, since only such a fit promises the same bits after a kill.
    base = {"algorithm": "soft_margin", "solver": "coordinate", "tolerance": 0, "max_epochs": 25}
    for _ in range(10):
        if api.sweep(dataset_id, base=base, grid=grid)["progress"]["seconds"] > WORK_SECONDS / 2:
            break
        base["max_epochs"] *= 2  # type: ignore[operator]

    def outcome(sweep: Any) -> object:
        best = finished(api, f"/v1/runs/{sweep['best_run_id']}")
        return sweep["candidates"], best["classifiers"], best["validation"]

    return Kind("sweeps", partial(api.start_sweep, dataset_id, base=base, grid=grid), outcome)


def solver_sweeps(api: Client) -> Kind:
    start = partial(api.start_sweep, api.upload(as_file(subscribers(15_000)))["id"])

    def figures(sweep: Any) -> tuple[list[object], list[float]]:
        best = finished(api, f"/v1/runs/{sweep['best_run_id']}")
        tried = [(one["params"], one["status"]) for one in sweep["candidates"]]
        means = [one["mean"] for one in sweep["candidates"] if one["status"] == "succeeded"]
        return [tried, best["params"]], [*means, best["validation"]["log_loss"]]

    choices, calm = figures(finished(api, start().headers["Location"]))

    def check(sweep: Any) -> None:
        own_choices, own = figures(sweep)
        agree(choices, own_choices)
        agree(True, np.allclose(own, calm, rtol=0, atol=1e-3))

    return Kind("sweeps", start, check)


def audits(api: Client) -> Kind:
    features, labels = _noisy(300, 5)
    path = f"/v1/datasets/{_add(api, features, labels)}/audit"

    def check(audit: Any) -> None:
        """How far an audit gets depends on time, but what it says must be proved."""
        (found,) = audit["classifiers"]
        signs = np.where(labels == found["positive_label"], 1, -1)
        documented_check(found["fewest_rows"], features, signs)

    return Kind("audits", partial(api.post, path, json={"max_seconds": WORK_SECONDS}), check)


def feedback(api: Client) -> Kind:
    features, labels = _noisy(2200, 10)
    base = api.train(_add(api, features[:2000], labels[:2000]), max_epochs=5)

    def start(headers: dict[str, str]) -> Any:
        if api.get(f"/v1/models/{(name := headers['Idempotency-Key'])}").is_error:
            point(api, name, base)
        return api.send_feedback(name, features[2000:], labels[2000:], headers)

    def outcome(batch: Any) -> object:
        model = ok(api.get(f"/v1/models/{batch['model']}"))
        facts = [batch[name] for name in ("outcome", "version", "errors_before")]
        return facts, model["version"], _run_outcome(api, model["run_id"])

    return Kind("feedback", start, outcome)
