"""Measure a run on selected rows of a dataset, which are encoded as the run's own were."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from novikoff import datasets
from novikoff.context import Context
from novikoff.datasets import Block, Dataset, Selection
from novikoff.errors import InvalidError, counted, listed, quoted
from novikoff.evaluations.columns import find_column, groups_by
from novikoff.evaluations.group_figures import group_figures
from novikoff.evaluations.schemas import LISTED_ROWS, ClassifierLosses, Figures, GroupFigures
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.encoding import Encoding
from novikoff.learning.flat import Flat
from novikoff.learning.interrupting import check_in
from novikoff.learning.loss import figure, loss_of_scores
from novikoff.learning.params import Label
from novikoff.learning.predictor import Predictor
from novikoff.learning.validation.classes import Classes
from novikoff.learning.validation.estimates import Estimator, Mask
from novikoff.learning.validation.figures import Answers
from novikoff.learning.validation.grouping import Grouping
from novikoff.learning.validation.reliability import reliability
from novikoff.predicting.work import row_work
from novikoff.runs import WITH_ENCODING, EncodedRows, Run, grouping_of, lacking_columns
from novikoff.serving import Models, encoding_for
from novikoff.validation import count_seen_rows

# Encoded cells or scores that are in memory at once.
_BATCH_CELLS = 1 << 22
# In multiplications: some tenths of a second, after which a job can look at the clock.
_BATCH_COST = 1 << 28
_ARRAYS = ("actual", "predicted", "scored", "likelihoods", "confidences")


@dataclass
class Counts:
    """What the rows so far come to."""

    n_rows: int
    losses: list[float | None]
    batches: list[Flat] = field(default_factory=list)
    """Each batch's part of the arrays of `Answers`."""


class Measurement:
    """Making one raises if the run cannot predict, or the dataset does not fit it."""

    def __init__(
        self,
        context: Context,
        run_id: str,
        dataset: Dataset,
        selection: Selection = datasets.ALL_ROWS,
        by: str | None = None,
    ) -> None:
        self._model = model = context.instance(Models).get(run_id)
        self._run = context.database.load(Run, run_id, *WITH_ENCODING)
        self._unseen = _unseen_labels(self._run, dataset)
        encoding = encoding_for(model, dataset)
        self._by = find_column(dataset.stored, by) if by else None
        self.by_name = self._by.name if self._by else ""
        if self._by:
            encoding = _passing_over_other_columns(encoding, dataset)
        labels = [*model.labels, *self._unseen]
        self._classes = Classes.of(labels, self._run.positive_codes, _has_rest(self._run))
        self._lacking = lacking_columns(dataset, encoding)
        self._rows = EncodedRows(context, dataset, selection, encoding, labels).kept_for_scoring()
        self.n_rows = self._rows.count

        self._ranks = self.n_rows * len(model.predictors) <= context.limits.validated_scores

        cells, row_cost = row_work(encoding, model.predictors, dataset.sparse)
        # The run's own rows are loaded too, to see whether any of these are among them.
        loaded = self.n_rows + context.database.load(Dataset, self._run.dataset_id).n_rows
        self.cost = self.n_rows * row_cost + loaded * cells * datasets.LOADING_PASSES
        in_memory = _BATCH_CELLS // max(cells, len(model.predictors))
        self._batch_rows = max(1, min(in_memory, _BATCH_COST // row_cost))

    def start(self) -> Counts:
        return Counts(0, [0.0] * len(self._model.predictors))

    def add_batch(self, counts: Counts) -> None:
        places = np.arange(counts.n_rows, min(counts.n_rows + self._batch_rows, self.n_rows))
        numbers = np.array(self._rows.selection.numbers(places.tolist()))
        found = self._answer(counts, self._rows.fetch(places), numbers, self._grouping.at(places))
        batch = {name: vars(found)[name] for name in _ARRAYS}
        counts.batches.append(batch if self._ranks else batch | {"scored": None})

    def count_all(self, check: Callable[[], None] = check_in) -> Counts:
        counts = self.start()
        while counts.n_rows < self.n_rows:
            check()
            self.add_batch(counts)
        return counts

    def _answer(
        self, counts: Counts, block: Block, numbers: Integers, grouping: Grouping
    ) -> Answers:
        """Count some encoded rows and their losses."""
        scored = self._model.encoded_scores(block.features, numbers.tolist())
        found = Answers.of(
            self._classes, block.label_codes, scored, self._model.calibration, grouping
        )
        has_label = block.label_codes == np.array(self._run.positive_codes)[:, None]
        self._add_losses(counts, scored, has_label, grouping.weights)
        counts.n_rows += len(numbers)
        return found

    def _add_losses(self, counts: Counts, scored: Floats, has_label: Mask, weights: Floats) -> None:
        """`scored` and `has_label` have a row for each classifier."""
        for index, scores in enumerate(scored):
            signs = np.where(has_label[index], 1.0, -1.0)
            with np.errstate(over="ignore"):
                loss = loss_of_scores(scores * weights, signs, norm=0).loss
            counts.losses[index] = _total([counts.losses[index], loss])

    def answers(self, counts: Counts) -> Answers:
        parts = {name: [batch[name] for batch in counts.batches] for name in _ARRAYS}
        arrays: Flat = {
            name: None if one[0] is None else np.concatenate(one, axis=-1)
            for name, one in parts.items()
        }
        return Answers(self._classes, grouping=self._grouping, **arrays)

    def figures(self, counts: Counts) -> Figures:
        answers, rows = self.answers(counts), self._rows
        counted_rows = np.flatnonzero(answers.grouping.weights)
        wrong = counted_rows[~answers.is_right[counted_rows]][:LISTED_ROWS]
        estimator, costs = Estimator(answers.at(counted_rows)), self._run.params.error_costs
        figures: Figures = {
            **estimator.answers.quality(),
            **reliability(estimator),
            **self._losses(counts),
            **self._wrong_rows(rows.selection.numbers(wrong.tolist())),
            **self._doubts(count_seen_rows(self._run, rows), rows),  # type: ignore[typeddict-item]
        }
        if costs:
            figures["threshold"] = estimator.cost_figures(costs)
        if self._by:
            numbers = rows.selection.all_numbers(rows.dataset)[counted_rows]
            figures["groups"] = self._groups(estimator, rows.dataset.plain, numbers)
            figures["is_held_out"] = False
        if self._lacking:
            figures["warnings"].append(
                f"The dataset lacks the run's optional columns {listed(self._lacking)}, so their "
                "cells count as missing."
            )
        return figures

    def _doubts(self, seen: int, rows: EncodedRows) -> Any:
        warnings = [_flattered(seen, rows)] if seen else []
        return {"unseen_labels": self._unseen, "seen_rows": seen, "warnings": warnings}

    def _losses(self, counts: Counts) -> Any:
        each = list(map(_losses, self._model.positives, counts.losses, self._model.predictors))
        distance_loss = _total([one["distance_loss"] for one in each])
        return {"loss": _total(counts.losses), "distance_loss": distance_loss, "classifiers": each}

    def _wrong_rows(self, numbers: list[int]) -> Any:
        context, dataset = self._rows.context, self._rows.dataset
        ids = {"wrong_ids": datasets.row_ids(context, dataset, numbers)} if dataset.has_ids else {}
        return {"wrong_rows": numbers, **ids}

    def _groups(self, estimator: Estimator, dataset: Dataset, rows: Integers) -> list[GroupFigures]:
        """The estimator has an answer for each of these rows of the dataset."""
        assert self._by is not None
        groups = groups_by(self._rows.context, dataset, self._by, rows)
        if dataset.has_groups and self.by_name == (dataset.detected.get("group_column") or "group"):
            # The figures of one site are for more rows of that site, and not for other sites.
            alone = replace(estimator.answers.grouping, groups=np.arange(len(rows)))
            estimator = replace(estimator, answers=replace(estimator.answers, grouping=alone))
        return [group_figures(one, estimator, self._run.params.error_costs) for one in groups]

    @cached_property
    def _grouping(self) -> Grouping:
        rows = self._rows
        whole = grouping_of(rows.context, rows.dataset, self._run.params.validation)
        return whole.at(rows.selection.rows, rows.selection.weights)


def answers_of(
    context: Context,
    run_id: str,
    dataset: Dataset,
    selection: Selection = datasets.ALL_ROWS,
    check: Callable[[], None] = lambda: None,
) -> Answers:
    """Measure within a job. It calls `check` between batches, which may raise to stop it."""
    measurement = Measurement(context, run_id, dataset, selection)
    return measurement.answers(measurement.count_all(check))


def _passing_over_other_columns(encoding: Encoding, dataset: Dataset) -> Encoding:
    """Columns to compare the rows by may have been added to the file for just that purpose."""
    unused = [*encoding.detected.get("drop", ()), *(dataset.feature_names or ())]
    return replace(encoding, detected=encoding.detected | {"drop": unused})


def _flattered(seen: int, rows: EncodedRows) -> str:
    count = counted(rows.count, "sampled row" if rows.dataset.sampled else "row")
    return (
        f"The run was trained on {seen:,} of these {count}, or on their copies or "
        "groups, which flatters the figures. For honest ones, evaluate it on other rows."
    )


def _has_rest(run: Run) -> bool:
    """A run of two labels answers one of them, which is wrong for any third."""
    return len(run.classifiers) == 1 and len(run.labels) > 2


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
    if len(unseen) == len(theirs) and not (same_kind and _has_rest(run)):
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
