"""Measure a run on selected rows of a dataset, which are encoded as the run's own were."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from novikoff import datasets
from novikoff.context import Context
from novikoff.datasets import Dataset, Selection
from novikoff.errors import InvalidError, listed, quoted
from novikoff.evaluations.schemas import LISTED_ROWS, ClassifierLosses, Figures, LabelRates
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.loss import figure, loss_of_scores
from novikoff.learning.params import Label
from novikoff.learning.predictor import Predictor
from novikoff.learning.validation.classes import Classes
from novikoff.learning.validation.figures import Quality, Ranking, log_loss, quality_of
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
    surprise: float = 0.0
    """The sum of the rows' log losses."""
    actual: list[Integers] = field(default_factory=list)
    scored: list[Floats] = field(default_factory=list)
    """Each batch's classes and scores, unless there are too many to rank."""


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
        encoding = replace(model.encoding, matches_loosely=True)
        if model.columns.keeps_extra and not encoding.names:
            encoding = widened(encoding, dataset)
        labels = [*model.labels, *self._unseen]
        has_rest = self._run.params.positive_label is not None
        self._classes = Classes.of(labels, self._run.positive_codes, has_rest)
        self._rows = EncodedRows(context, dataset, selection, encoding, labels)
        self.n_rows = self._rows.count

        self._ranks = self.n_rows * len(model.predictors) <= context.limits.validated_scores

        cells = (
            encoding.row_cells if dataset.sparse else max(encoding.row_cells, encoding.n_columns)
        )
        vectors = sum(len(one.support.rows) if one.support else 1 for one in model.predictors)
        row_cost = max(1, cells * vectors + encoding.row_cost)
        self.cost = self.n_rows * (row_cost + cells * datasets.LOADING_PASSES)
        in_memory = _BATCH_CELLS // max(cells, len(model.predictors))
        self._batch_rows = max(1, min(in_memory, _BATCH_COST // row_cost))

    def start(self) -> Counts:
        confusion = np.zeros((len(self._classes.names),) * 2, np.int64)
        return Counts(0, confusion, [0.0] * len(self._model.predictors), [])

    def add_batch(self, counts: Counts) -> None:
        places = np.arange(counts.n_rows, min(counts.n_rows + self._batch_rows, self.n_rows))
        block, numbers = self._rows.fetch(places), self._rows.selection.numbers(places.tolist())
        scored = self._model.encoded_scores(block.features, numbers)
        actual = self._classes.of_label[block.label_codes]
        predicted = self._classes.of_choice[self._model.choose(scored)]
        np.add.at(counts.confusion, (actual, predicted), 1)
        wrong = np.flatnonzero(actual != predicted)[: LISTED_ROWS - len(counts.wrong_rows)]
        counts.wrong_rows += [numbers[place] for place in wrong]
        for index, classifier in enumerate(self._run.classifiers):
            signs = np.where(block.label_codes == classifier.label_code, 1.0, -1.0)
            loss = loss_of_scores(scored[index], signs, norm=0).loss
            counts.losses[index] = _total([counts.losses[index], loss])
        if calibration := self._model.calibration:
            likelihoods = self._classes.likelihoods(calibration.probabilities(scored), actual)
            counts.surprise += log_loss(likelihoods) * len(places)
        if self._ranks:
            counts.actual.append(actual)
            counts.scored.append(scored)
        counts.n_rows += len(places)

    def figures(self, counts: Counts) -> Figures:
        names, confusion, model = self._classes.names, counts.confusion, self._model
        classifiers = list(map(_losses, model.positives, counts.losses, model.predictors))
        figures: Figures = {
            **self._quality(counts),  # type: ignore[typeddict-item]
            "labels": names,
            "confusion": confusion.tolist(),
            "per_label": [_rates(name, confusion, at) for at, name in enumerate(names)],
            "loss": _total(counts.losses),
            "distance_loss": _total([one["distance_loss"] for one in classifiers]),
            "classifiers": classifiers,
            "unseen_labels": self._unseen,
            "wrong_rows": counts.wrong_rows,
        }
        if (dataset := self._rows.dataset).has_ids:
            figures["wrong_ids"] = datasets.row_ids(self._rows.context, dataset, counts.wrong_rows)
        return figures

    def _quality(self, counts: Counts) -> Quality:
        positives, ranking = self._classes.positives, None
        if sum(map(len, counts.actual)) == counts.n_rows:
            ranking = Ranking(np.concatenate(counts.actual), np.hstack(counts.scored), positives)
        surprise = counts.surprise / counts.n_rows if self._model.calibration else None
        return quality_of(counts.confusion, positives, ranking, surprise)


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
