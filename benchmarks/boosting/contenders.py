"""Get the figures of one split: ours from POST to a stored run, and a peer's for its `fit`."""

import json
import tempfile
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.metrics import log_loss, roc_auc_score

from benchmarks import peers
from benchmarks.quality.tables import Table
from benchmarks.results import seconds
from benchmarks.service import WAIT, Service
from novikoff.settings import usable_cores

_PEER_MODELS = Path(__file__).with_name("peer_models.py")


class Figures(NamedTuple):
    seconds: float
    accuracy: float
    log_loss: float
    auc: float
    """0 with more than two labels."""

    @classmethod
    def mean(cls, each: list[Self]) -> Self:
        return cls(*np.mean(each, axis=0))


def ours(service: Service, train: Table, test: Table) -> Figures:
    dataset_id, sweep = service.upload(train.as_csv(), label_column="label"), {}
    taken = seconds(lambda: sweep.update(service.sweep(dataset_id)))
    return judged(service, sweep, test.as_csv(), test.labels, taken)


def judged(service: Service, sweep: Any, file: bytes, labels: np.ndarray, taken: float) -> Figures:
    run = f"/v1/runs/{sweep['best_run_id']}"
    service.call("GET", f"{run}/terms", headers=WAIT)  # Or their job would slow the next contender.
    answer = service.call("POST", f"{run}/predict", content=file)
    chances, truth = np.array(answer["probabilities"]), np.unique(labels, return_inverse=True)[1]
    auc = roc_auc_score(truth, chances[:, 1]) if chances.shape[1] == 2 else 0
    return Figures(taken, np.mean(chances.argmax(axis=1) == truth), log_loss(truth, chances), auc)


def peer(who: str, train: Table, test: Table) -> Figures:
    found = json.loads(_fitted(who, train, test))
    taken = found["cpu_seconds"] / usable_cores() if who == "EBM" else found["seconds"]
    return Figures(taken, found["accuracy"], found["log_loss"], found["auc"] or 0)


def _fitted(who: str, train: Table, test: Table) -> str:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(
            Path(folder, "split.npz"),
            cells=np.vstack([train.cells, test.cells]),
            labels=np.unique(np.append(train.labels, test.labels), return_inverse=True)[1],
            n_trained=len(train.labels),
            category_columns=np.array(list(train.categories), int),
        )
        return peers.run_python(Path(folder), _PEER_MODELS.read_text(), who, "split.npz")
