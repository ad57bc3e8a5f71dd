"""Held-out accuracy on tables, text and noise, and how near the soft margin is to the best."""

from collections.abc import Iterator

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

from benchmarks.quality import reviews, tables
from benchmarks.results import Result
from benchmarks.service import Service

SEEDS = range(3)


def on_text(service: Service) -> Iterator[Result]:
    (texts, labels), figures = reviews.read(), []
    for seed in SEEDS:
        train, test = parts = tables.split_rows(labels, seed)
        files = (
            tables.as_csv(["review", "label"], zip(texts[rows], labels[rows], strict=True))
            for rows in parts
        )
        figures.append([_swept(service, *files, text="review")])
        for longest in (1, 2):
            words = TfidfVectorizer(sublinear_tf=True, ngram_range=(1, longest), min_df=longest)
            peer = make_pipeline(words, LinearSVC()).fit(texts[train], labels[train])
            figures[-1].append(peer.score(texts[test], labels[test]))
    ours, *peers = np.mean(figures, axis=0)
    work = f"A sweep on {len(texts):,} film reviews"
    yield _accuracy(work, ours, max(peers), "TF-IDF and LinearSVC", 0.01)


def on_shuffled_labels(service: Service) -> Iterator[Result]:
    random = np.random.default_rng(0)
    features, labels = random.normal(size=(200, 5000)), random.permutation(200) % 2.0
    fields = {"algorithm": "soft_margin", "standardize": True, "validation": {"folds": 5}}
    run = service.train(service.add(features, labels), **fields)
    peer = cross_val_score(LinearSVC(), features, labels).mean()
    work = "Validation on 200 × 5,000 with random labels, where chance gets 50%"
    yield _accuracy(work, run["validation"]["accuracy"], peer, "LinearSVC", None)


def objectives(service: Service) -> Iterator[Result]:
    """The dual lies below every primal, so the second ratio must be at least 1."""
    for name in ("sonar.csv", "banknote_authentication.csv", "diabetes.arff"):
        table = tables.read(name)
        features = scale(table.cells)
        signs = np.where(table.labels == max(table.labels), 1.0, -1.0)
        run = service.train(service.add(features, signs), algorithm="soft_margin", max_epochs=10**6)
        ours = run["classifiers"][0]["objective"]
        peer = LinearSVC(loss="hinge", tol=1e-10, max_iter=10**7, random_state=0)
        losses = np.maximum(0, 1 - signs * peer.fit(features, signs).decision_function(features))
        primal = np.square([*peer.coef_[0], *peer.intercept_]).sum() / 2 + losses.sum()
        within = ours["dual"] / ours["primal"]
        yield Result(f"Primal on {name}", ours["primal"], primal, "LinearSVC", "", within)
        yield Result("Its dual", ours["dual"], primal, "that primal", "", 1)


def _swept(service: Service, train: bytes, test: bytes, **options: str) -> float:
    options["label_column"] = "label"
    run_id = service.sweep(service.upload(train, **options))["best_run_id"]
    unseen = {"dataset_id": service.upload(test, **options)}
    return float(service.call("POST", f"/v1/runs/{run_id}/evaluate", json=unseen)["accuracy"])


def _accuracy(work: str, ours: float, peer: float, peer_name: str, slack: float | None) -> Result:
    target = None if slack is None else 1 - slack / peer
    return Result(work, 100 * ours, 100 * peer, peer_name, "%", target, higher_is_better=True)
