"""Probabilities and thresholds on unseen rows, where one label is rare."""

from collections.abc import Iterator

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss, recall_score
from sklearn.svm import LinearSVC

from benchmarks.quality import models, tables
from benchmarks.results import Result
from benchmarks.service import Service

SEEDS = range(10)
RECALL = 0.9


def on_rare_labels(service: Service) -> Iterator[Result]:
    for name in ("mammography.csv", "Default.xlsx"):
        table = tables.read(name)
        figures = [_figures(service, *table.split(seed)) for seed in SEEDS]
        ours, peer, recall = np.mean(figures, axis=0)
        yield Result(f"Log loss on {name}", ours, peer, "CalibratedClassifierCV", "", 1 / 1.1)
        work = f"Recall there, with `min_recall: {RECALL}`"
        yield Result(work, recall, RECALL, "asked for", "", None, higher_is_better=True)


def _figures(service: Service, train: tables.Table, test: tables.Table) -> list[float]:
    labels, counts = np.unique(train.labels, return_counts=True)
    known, unseen = (service.upload(one.as_csv(), label_column="label") for one in (train, test))
    run = service.train(
        known,
        algorithm="soft_margin",
        standardize=True,
        validation={"folds": 5},
        threshold={"min_recall": RECALL},
    )
    answer = service.call("POST", f"/v1/runs/{run['id']}/predict", json={"dataset_id": unseen})
    same_model = models.standardized(train, LinearSVC(loss="hinge", max_iter=100_000))
    peer = CalibratedClassifierCV(same_model, cv=5).fit(train.cells, train.labels)
    return [
        log_loss(test.labels, answer["probabilities"], labels=run["labels"]),
        log_loss(test.labels, peer.predict_proba(test.cells)),
        recall_score(test.labels, answer["labels"], pos_label=labels[counts.argmin()]),
    ]
