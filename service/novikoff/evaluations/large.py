"""Measure a run on a dataset that does not fit in memory.

What adds up row by row is counted on all rows. What needs the rows side by side is measured on the
dataset's sample: the figures of ranks, the tables, and how wide an interval is.
"""

from dataclasses import replace

import numpy as np

from novikoff.datasets import Blocks, sample_of
from novikoff.evaluations.measuring import Counts, Measurement
from novikoff.evaluations.schemas import LISTED_ROWS, Figures
from novikoff.learning.validation.figures import Answers, Metric
from novikoff.learning.validation.grouping import Grouping


class LargeMeasurement(Measurement):
    """Its `Counts` have a single batch, of sums."""

    def start(self) -> Counts:
        size = len(self._classes.names)
        sums = {"confusion": np.zeros((size, size)), "log_loss": 0.0, "wrong_rows": []}
        return replace(super().start(), batches=[sums])

    def add_batch(self, counts: Counts) -> None:
        rows, first, (sums,) = self._rows, counts.n_rows, counts.batches
        part = rows.context.instance(Blocks).span(rows.dataset, first, first + self._batch_rows)
        grouping = Grouping.plain(len(part.label_codes)).at(None, part.weights)
        numbers = first + grouping.groups
        found = self._answer(counts, rows.encoded(part), numbers, grouping)
        sums["confusion"] = sums["confusion"] + found.confusion
        if (losses := found.log_losses) is not None:
            sums["log_loss"] += float(losses @ grouping.weights)
        wrong = numbers[~found.is_right & (grouping.weights > 0)]
        sums["wrong_rows"] += wrong[: LISTED_ROWS - len(sums["wrong_rows"])].tolist()

    def figures(self, counts: Counts) -> Figures:
        context, dataset, (sums,) = self._rows.context, self._rows.dataset.plain, counts.batches
        sample = Measurement(context, self._run.id, sample_of(context, dataset), by=self.by_name)
        figures = sample.figures(sample.count_all())
        actual, predicted = sums["confusion"].nonzero()
        weights = Grouping.plain(len(actual)).at(None, sums["confusion"][actual, predicted])
        answers = Answers(self._classes, actual, predicted, None, None, weights)
        ends = np.add(figures["accuracy_interval"], answers.accuracy - figures["accuracy"])
        of_all = answers.quality()
        for name in ("accuracy", "baseline_accuracy", "balanced_accuracy"):
            figures[name] = of_all[name]
        figures["f1"], figures["per_label"] = answers.figure(Metric.F1), of_all["per_label"]
        figures["confusion"], figures["accuracy_interval"] = (
            of_all["confusion"],
            ends.clip(0, 1).tolist(),
        )
        if figures["log_loss"] is not None:
            figures["log_loss"] = sums["log_loss"] / float(sums["confusion"].sum())
        figures["sampled_rows"] = sample.n_rows
        figures.update(self._losses(counts) | self._wrong_rows(sums["wrong_rows"]))
        return figures
