"""How often drift is named where there is some and where there is none, and what that costs.

Each run trains on 70% of a table, and gets batches of the other rows, some more than once where
those are too few. A change is made to one column at a time, if it alters over a tenth of them.
"""

import io
import json
import statistics
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from subprocess import check_output

import numpy as np
import psutil

from benchmarks import workloads
from benchmarks.load import Request
from benchmarks.quality.tables import LABEL_COLUMNS
from benchmarks.results import Result
from tests.support.client import ROOT
from tests.support.drift import CHANGES, Trial
from tests.support.models import named
from tests.support.service import UNFORKED, Server

TABLES = LABEL_COLUMNS | {"superstore.csv": "Segment", "banking77_train.csv": None}
RUNS = [
    {"max_epochs": 5},
    {"algorithm": "logistic", "validation": {"folds": 3}},
    {"algorithm": "soft_margin", "validation": {"fraction": 0.2}},
]
# For each of those. The batches of one split share its luck, so it takes many splits.
SPLITS = 7
UNCHANGED_BATCHES = {100: 10, 10_000: 1}
UNWATCHED_COMMIT = "d9be7ed"
CONNECTIONS, ROUNDS = 8, 9


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as servers:
        server = servers.enter_context(watching_server(Path(folder, "now")))
        yield from findings(server)
        yield from costs(server, servers.enter_context(_unwatched_server(Path(folder, "then"))))


def findings(server: Server) -> Iterator[Result]:
    named_changes, alarms, far = defaultdict(list), defaultdict(list), []
    for name, label in TABLES.items():
        options = {"label_column": label} if label else {}
        dataset = server.api.upload(workloads.real_file(name).read_bytes(), **options)
        scaling = {"standardize": not (dataset["sparse"] or name.startswith("banking"))}
        runs = enumerate(RUNS * SPLITS)
        trials = [Trial.of(server, dataset, seed, **run, **scaling) for seed, run in runs]
        far.append(np.mean([trial.far_share() for trial in trials]))
        for size, count in UNCHANGED_BATCHES.items():
            batches = [(trial, trial.batch(size)) for trial in trials for _ in range(count)]
            alarms[size].append(np.mean([bool(one.drifted(rows)) for one, rows in batches]))
            for change in CHANGES:
                for trial in trials[: len(RUNS) if size == 100 else 1]:
                    columns = trial.columns_for(change)
                    named_changes[change, size] += [
                        trial.is_named(change, at, size) for at in columns
                    ]
    for (change, size), found in named_changes.items():
        work = f"Named among {size:,} rows: {change}, {len(found):,} trials"
        yield Result(work, 100 * np.mean(found), 100, "all", "%", None, higher_is_better=True)
    for size, shares in alarms.items():
        for which, share in (("all tables", np.mean(shares)), ("the worst table", max(shares))):
            work = f"Unchanged batches of {size:,} rows with no alarm, {which}"
            yield Result(work, 100 - 100 * share, 95, "19 in 20", "%", 1, higher_is_better=True)
    work = "Fresh rows that are not called far off, the worst table"
    yield Result(work, 100 - 100 * max(far), 100, "all", "%", None, higher_is_better=True)


def costs(server: Server, unwatched: Server) -> Iterator[Result]:
    """Go by the processor time of the API, which includes its counting in the background."""
    features, signs, _ = workloads.separable(2000, 60)
    telco = workloads.real_file("telco.csv").read_text()
    customer = dict(zip(*(line.split(",")[1:-1] for line in telco.splitlines()[:2]), strict=True))
    customer = {name: float(c) if c[0].isdigit() else c for name, c in customer.items()}
    numbers = json.dumps({"features": features.tolist(), "labels": signs.tolist()})
    tickets = workloads.real_file("banking77_train.csv").read_text()
    for what, file, row in [
        ("60 numbers", numbers, features[0].tolist()),
        ("telco.csv", telco, customer),
        ("a text", tickets, ["I am still waiting on my card, when will it arrive?"]),
    ]:
        pairs = [(one, _request(one, file, row)) for one in (server, unwatched)]
        rounds = [[_microseconds(*pair) for pair in pairs] for _ in range(ROUNDS)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        work = f"Predict one row by name: {what}"
        yield Result(work, ours, theirs, "before drift was watched", "µs", 1 / 1.05)


def _request(server: Server, file: str, row: object) -> Request:
    run = server.api.train(server.api.upload(file.encode())["id"], max_epochs=2)
    url = f"{server.url}/v1/models/{named(server.api, run)}/predict"
    request = Request(url, json.dumps({"features": [row]}).encode())
    if warnings := request.send().json()["warnings"]:
        raise RuntimeError(f"The row is to be an ordinary one: {warnings}")
    return request


def _microseconds(server: Server, request: Request) -> float:
    api = server.child("Serving at")
    before = _seconds_used(api)
    rate, _ = request.load(CONNECTIONS, seconds=2)
    server.api.get("/metrics")  # This has the last rows counted.
    return 1e6 * (_seconds_used(api) - before) / (2 * rate)


def _seconds_used(process: psutil.Process) -> float:
    return float(sum(process.cpu_times()[:2]))


def watching_server(folder: Path, **options: object) -> Server:
    folder.mkdir(exist_ok=True)
    return Server(folder, f"sqlite:///{folder}/novikoff.db", verdict_seconds=0, **options)


def _unwatched_server(folder: Path) -> Server:
    archive = check_output(["git", "-C", ROOT, "archive", UNWATCHED_COMMIT])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return watching_server(folder, command=["env", f"PYTHONPATH={folder / 'service'}", *UNFORKED])
