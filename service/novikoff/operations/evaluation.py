"""Measure a run on a dataset, whose rows are encoded as the run's own were."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from novikoff.errors import InvalidError, quoted
from novikoff.ingest.messages import listed
from novikoff.ingest.table import Label
from novikoff.learning.arrays import Features, Integers, Rows
from novikoff.learning.loss import Loss, figure, loss_of
from novikoff.learning.predictor import Predictor
from novikoff.learning.scores import choose
from novikoff.operations.alignment import Alignment, widened
from novikoff.operations.context import Context
from novikoff.operations.finding import find
from novikoff.operations.labels import counterparts, label_text, labels_of
from novikoff.operations.predictions import Model, Models
from novikoff.storage.models import Dataset, Run

View = dict[str, Any]

LISTED_ROWS = 100
# Encoded cells or scores that are in memory at once.
_BATCH_CELLS = 1 << 22


@dataclass(frozen=True)
class _Classes:
    """What is told apart: every label, or the positive one and the rest."""

    names: list[Label | None]
    of_label: Integers
    """The class of each of the run's labels, and then of each that it never saw."""
    of_choice: Integers
    """The class of each classifier's positive label and, last, of a lone one's no."""

    @classmethod
    def of(cls, run: Run, unseen: list[Label]) -> Self:
        labels: list[Label | None] = [*run.labels, *unseen]
        positives = [classifier.label_code for classifier in run.classifiers]
        if run.params["positive_label"] is not None and len(labels) > 2:
            is_positive = np.arange(len(labels)) == positives[0]
            return cls([None, labels[positives[0]]], is_positive.astype(int), np.array([1, 0]))
        # Beside booleans, an unseen label may be text.
        keys = [(isinstance(label, str), label) for label in (*run.labels, *unseen)]
        order = np.array(sorted(range(len(labels)), key=keys.__getitem__))
        places = order.argsort()
        return cls([labels[code] for code in order], places, places[[*positives, 1 - positives[0]]])


def evaluate(context: Context, models: Models, run_id: str, dataset_id: str) -> View:
    model = models.get(run_id)
    with context.database.read() as session:
        run, dataset = find(session, Run, run_id), find(session, Dataset, dataset_id)
    unseen = _unseen_labels(run, dataset)
    classes = _Classes.of(run, unseen)
    confusion = np.zeros((len(classes.names),) * 2, np.int64)
    losses: list[list[Loss]] = [[] for _ in run.classifiers]
    wrong_rows: list[int] = []
    for start, features, codes in _batches(context, dataset, model, unseen):
        actual = classes.of_label[codes]
        predicted = classes.of_choice[choose(model.encoded_scores(features, start))]
        np.add.at(confusion, (actual, predicted), 1)
        wrong = start + np.flatnonzero(actual != predicted)
        wrong_rows += wrong[: LISTED_ROWS - len(wrong_rows)].tolist()
        for parts, classifier, predictor in zip(
            losses, run.classifiers, model.predictors, strict=True
        ):
            signs = np.where(codes == classifier.label_code, 1.0, -1.0)
            parts.append(loss_of(predictor, Rows(features, signs)))
    classifiers = [
        {"positive_label": run.labels[classifier.label_code]} | _joined(parts, predictor)
        for parts, classifier, predictor in zip(
            losses, run.classifiers, model.predictors, strict=True
        )
    ]
    return {
        "run_id": run.id,
        "dataset_id": dataset.id,
        "n_rows": dataset.n_rows,
        "accuracy": int(confusion.trace()) / dataset.n_rows,
        "labels": classes.names,
        "confusion": confusion.tolist(),
        "per_label": [_rates(name, confusion, at) for at, name in enumerate(classes.names)],
        **{name: _total([one[name] for one in classifiers]) for name in ("loss", "distance_loss")},
        "classifiers": classifiers,
        "unseen_labels": unseen,
        "wrong_rows": wrong_rows,
    }


def _unseen_labels(run: Run, dataset: Dataset) -> list[Label]:
    theirs = labels_of(dataset)
    codes = counterparts(run.labels, theirs)
    unseen = [label for label, code in zip(theirs, codes, strict=True) if code is None]
    # Numbers beside text labels could not be put in one order.
    if isinstance(run.labels[0], str) and len(unseen) < len(theirs):
        unseen = list(map(label_text, unseen))
    same_kind = all(
        isinstance(theirs[0], kind) == isinstance(run.labels[0], kind) for kind in (str, bool)
    )
    has_a_rest = same_kind and run.params["positive_label"] is not None
    if len(unseen) == len(theirs) and not has_a_rest:
        raise InvalidError(
            f"dataset_id: none of the dataset's labels, {listed(theirs)}, is among the run's, "
            f"{listed(run.labels)}. Spell them alike, as in {quoted(run.labels[0])}, or upload it "
            "with another `label_column`."
        )
    return unseen


def _batches(
    context: Context, dataset: Dataset, model: Model, unseen: list[Label]
) -> Iterator[tuple[int, Features, Integers]]:
    encoding = model.encoding
    if model.columns.keeps_extra and not encoding.names:
        encoding = widened(encoding, dataset)
    alignment = Alignment.of(dataset, encoding, [*model.labels, *unseen])
    stays_sparse = dataset.sparse and encoding.sparse and encoding.scale is None
    row_cells = max(64 if stays_sparse else encoding.width, len(model.predictors))
    size = max(1, _BATCH_CELLS // row_cells)
    for start in range(0, dataset.n_rows, size):
        rows = np.arange(start, min(start + size, dataset.n_rows))
        block = alignment.apply(context.blocks.gather(dataset, rows))
        yield start, encoding.apply(block.cells), block.label_codes


def _joined(parts: list[Loss], predictor: Predictor) -> View:
    loss, norm = _total([part.loss for part in parts]), figure(predictor.weight_norm)
    return {
        "loss": loss,
        "distance_loss": figure(loss / norm) if norm and loss is not None else None,
    }


def _total(figures: list[Any]) -> float | None:
    return None if None in figures else figure(sum(figures))


def _rates(label: Label | None, confusion: Integers, at: int) -> View:
    hits, actual, predicted = (
        int(n.sum()) for n in (confusion[at, at], confusion[at], confusion[:, at])
    )
    return {
        "label": label,
        "count": actual,
        "precision": hits / predicted if predicted else None,
        "recall": hits / actual if actual else None,
        "f1": 2 * hits / (actual + predicted) if actual + predicted else None,
    }
