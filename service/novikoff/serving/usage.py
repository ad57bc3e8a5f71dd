"""Count what a named model is asked, and what it answers."""

import time
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote

import numpy as np

from novikoff.datasets import label_text
from novikoff.ingest.categories import UNSEEN
from novikoff.learning.arrays import Integers
from novikoff.learning.cells import parts_of
from novikoff.learning.params import Label
from novikoff.serving.caches import Served
from novikoff.serving.prediction import Prediction
from novikoff.serving.watching.watcher import Watcher
from novikoff.web.current import context


class Usage:
    """One call, whose time counts from here. Only calls that are answered are counted."""

    def __init__(self, served: Served) -> None:
        self._served, self._series = served, served.counter_labels
        self._began = time.perf_counter()

    def record(self, prediction: Prediction, has_warnings: bool) -> None:
        model, cells, chosen = prediction.model, prediction.cells, prediction.chosen
        process = context()
        tally, answers = process.tally, [*model.positives, model.rest]
        # A request for one classifier or an earlier step is no part of the model's traffic.
        if model is self._served.model and model.summary:
            process.instance(Watcher).note(self._served, prediction)
        for at, count in _counted(chosen):
            tally.add("model_predictions", *self._series, _series_label(answers[at]), amount=count)
        if has_warnings and (coded := list(model.columns.categories)):
            unknown = np.count_nonzero(parts_of(cells)[0][:, coded] == UNSEEN)
            tally.add("model_unknown_categories", *self._series, amount=int(unknown))
        tally.add("model_calls", *self._series)
        tally.observe("model", *self._series, seconds=time.perf_counter() - self._began)


def _counted(chosen: Integers) -> Iterable[tuple[int, int]]:
    """Making a Counter takes a hundredth of a one-row request."""
    return [(chosen.item(), 1)] if len(chosen) == 1 else Counter(chosen.tolist()).items()


@lru_cache(maxsize=4096, typed=True)
def _series_label(label: Label | None) -> str:
    """A counter's labels are never empty, and hold no space."""
    return quote("(rest)" if label is None else label_text(label)[:200] or '""', errors="replace")
