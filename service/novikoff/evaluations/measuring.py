"""Measure a run on selected rows of a dataset, which are encoded as the run's own were."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from novikoff import datasets
from novikoff.context import Context
from novikoff.datasets import Dataset, Selection
from novikoff.errors import InvalidError, listed, quoted
from novikoff.evaluations.schemas import LISTED_ROWS, ClassifierLosses, Figures, LabelRates
from novikoff.learning.arrays import Integers
from novikoff.learning.loss import figure, loss_of_scores
from novikoff.learning.params import Label
from novikoff.learning.predictor import Predictor
from novikoff.learning.scores import choose
from novikoff.runs import EncodedRows, Run, widened
from novikoff.serving import Models

# Encoded cells or scores that are in memory at once.
_BATCH_CELLS = 1 << 22
# In multiplications: some tenths of a second, after which a job can look at the clock.
_BATCH_COST = 1 << 28


@dataclass
class Counts:
    """What the rows so far come to."""

    n_rows: int
    confusion: Integers
    losses: list[float | None]
    wrong_rows: list[int]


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
        if run.params.positive_label is not None and len(labels) > 2:
            is_positive = np.arange(len(labels)) == positives[0]
            return cls([None, labels[positives[0]]], is_positive.astype(int), np.array([1, 0]))
        # Beside booleans, an unseen label may be text.
        keys = [(isinstance(label, str), label) for label in (*run.labels, *unseen)]
        order = np.array(sorted(range(len(labels)), key=keys.__getitem__))
        places = order.argsort()
        return cls([labels[code] for code in order], places, places[[*positives, 1 - positives[0]]])


class Measurement:
    """Making one raises if the run cannot predict, or the dataset does not fit it."""

    def __init__(
        self,
        context: Context,
        run_id: str,
        dataset_id: str,
        selection: Selection = datasets.ALL_ROWS,
    ) -> None:
        self._model = model = context.instance(Models).get(run_id)
        self._run = context.database.load(Run, run_id)
        dataset = context.database.load(Dataset, dataset_id)
        self._unseen = _unseen_labels(self._run, dataset)
        self._classes = _Classes.of(self._run, self._unseen)
        encoding = replace(model.encoding, matches_loosely=True)
        if model.columns.keeps_extra and not encoding.names:
            encoding = widened(encoding, dataset)
        labels = [*model.labels, *self._unseen]
        self._rows = EncodedRows(context, dataset, selection, encoding, labels)
        self.n_rows = self._rows.count

        stays_sparse = dataset.sparse and encoding.sparse and encoding.scale is None
        cells = 64 if stays_sparse else encoding.width
        vectors = sum(len(one.support.rows) if one.support else 1 for one in model.predictors)
        row_cost = max(1, cells * vectors)
        self.cost = self.n_rows * (row_cost + cells * datasets.LOADING_PASSES)
        in_memory = _BATCH_CELLS // max(cells, len(model.predictors))
        self._batch_rows = max(1, min(in_memory, _BATCH_COST // row_cost))

    def start(self) -> Counts:
        confusion = np.zeros((len(self._classes.names),) * 2, np.int64)
        return Counts(0, confusion, [0.0] * len(self._model.predictors), [])

    def add_batch(self, counts: Counts) -> None:
        places = np.arange(counts.n_rows, min(counts.n_rows + self._batch_rows, self.n_rows))
        block, numbers = self._rows.fetch(places), self._rows.selection.numbers(places.tolist())
        scored = self._model.encoded_scores(block.cells, numbers)
        actual = self._classes.of_label[block.label_codes]
        predicted = self._classes.of_choice[choose(scored)]
        np.add.at(counts.confusion, (actual, predicted), 1)
        wrong = np.flatnonzero(actual != predicted)[: LISTED_ROWS - len(counts.wrong_rows)]
        counts.wrong_rows += [numbers[place] for place in wrong]
        for index, classifier in enumerate(self._run.classifiers):
            signs = np.where(block.label_codes == classifier.label_code, 1.0, -1.0)
            loss = loss_of_scores(scored[index], signs, norm=0).loss
            counts.losses[index] = _total([counts.losses[index], loss])
        counts.n_rows += len(places)

    def figures(self, counts: Counts) -> Figures:
        names, confusion, model = self._classes.names, counts.confusion, self._model
        classifiers = list(map(_losses, model.positives, counts.losses, model.predictors))
        return {
            "accuracy": int(confusion.trace()) / counts.n_rows,
            "labels": names,
            "confusion": confusion.tolist(),
            "per_label": [_rates(name, confusion, at) for at, name in enumerate(names)],
            "loss": _total(counts.losses),
            "distance_loss": _total([one["distance_loss"] for one in classifiers]),
            "classifiers": classifiers,
            "unseen_labels": self._unseen,
            "wrong_rows": counts.wrong_rows,
        }


def _unseen_labels(run: Run, dataset: Dataset) -> list[Label]:
    theirs = dataset.label_values
    codes = datasets.counterparts(run.labels, theirs)
    unseen = [label for label, code in zip(theirs, codes, strict=True) if code is None]
    # Numbers beside text labels could not be put in one order.
    if isinstance(run.labels[0], str) and len(unseen) < len(theirs):
        unseen = list(map(datasets.label_text, unseen))
    same_kind = all(
        isinstance(theirs[0], kind) == isinstance(run.labels[0], kind) for kind in (str, bool)
    )
    has_a_rest = same_kind and run.params.positive_label is not None
    if len(unseen) == len(theirs) and not has_a_rest:
        raise InvalidError(
            f"dataset_id: none of the dataset's labels, {listed(theirs)}, is among the run's, "
            f"{listed(run.labels)}. Spell them alike, as in {quoted(run.labels[0])}, or upload it "
            "with another `label_column`."
        )
    return unseen


def _losses(label: Label, loss: float | None, predictor: Predictor) -> ClassifierLosses:
    norm = figure(predictor.weight_norm)
    distance_loss = figure(loss / norm) if norm and loss is not None else None
    return {"positive_label": label, "loss": loss, "distance_loss": distance_loss}


def _total(figures: list[Any]) -> float | None:
    return None if None in figures else figure(sum(figures))


def _rates(label: Label | None, confusion: Integers, at: int) -> LabelRates:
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
