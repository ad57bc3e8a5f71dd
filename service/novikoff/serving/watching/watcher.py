"""Hold the rows that named models are sent for a moment, and then count them together.

Counting one row costs as much as counting a thousand, so a request only leaves its rows here.
"""

import threading
from collections import deque
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from novikoff.context import Context
from novikoff.db.workspaces import working_in
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.cells import Cells, TextCells, parts_of, with_texts
from novikoff.predicting.drift import count_traffic
from novikoff.serving.caches import Served
from novikoff.serving.prediction import Prediction
from novikoff.serving.watching.window import add_traffic, stored_counts

# With more numbers than this in hand, the request that brought the last has them all counted.
_MOST_VALUES = 2_000_000
# What a request's arrays take beyond their numbers, reckoned in numbers.
_REQUEST_VALUES = 60
_FEWEST_SAMPLED = 500


@dataclass(slots=True)
class _Sent:
    """What one version has been sent since the last flush."""

    served: Served
    cells: deque[Cells] = field(default_factory=deque)
    scores: deque[Floats] = field(default_factory=deque)
    n_rows: int = 0
    counts: Integers | None = None
    """Those of rows that are no longer held."""

    def count(self, stored: Integers | None = None) -> None:
        cells, scores = list(self.cells), list(self.scores)
        self.cells, self.scores, self.n_rows = deque(), deque(), 0
        if cells:
            known = [one for one in (stored, self.counts) if one is not None]
            model, earlier = self.served.model, np.sum(known, axis=0) if known else None
            self.keep(count_traffic(model, _joined(cells), np.hstack(scores), earlier))

    def keep(self, counts: Integers | None) -> None:
        if counts is not None:
            self.counts = counts if self.counts is None else self.counts + counts

    def drop_all_but(self, n_rows: int) -> int:
        """Drop the oldest requests, and give the numbers that they held."""
        dropped = 0
        while (rest := self.n_rows - self.scores[0].shape[1]) >= n_rows:
            dropped += self.cells.popleft().size + self.scores.popleft().size + _REQUEST_VALUES
            self.n_rows = rest
        return dropped


class Watcher:
    def __init__(self, context: Context) -> None:
        self._context, self._window = context, context.settings.drift_rows
        self._sent: dict[tuple[str, int], _Sent] = {}
        self._n_values = 0
        self._adding, self._flushing = threading.Lock(), threading.Lock()

    def note(self, served: Served, prediction: Prediction) -> None:
        if len(prediction.chosen) == 1:
            cells, (scores,) = prediction.cells, prediction.batches()
        else:
            cells, scores = self._sample(prediction)
        with self._adding:
            sent = self._sent.get(served.key) or self._sent.setdefault(served.key, _Sent(served))
            sent.served = served  # Its summary may have been completed meanwhile.
            sent.cells.append(cells)
            sent.scores.append(scores)
            sent.n_rows += scores.shape[1]
            self._n_values += cells.size + scores.size + _REQUEST_VALUES
            if sent.n_rows > 2 * self._window:  # The window would forget the older half at once.
                self._n_values -= sent.drop_all_but(self._window)
            if self._n_values > _MOST_VALUES:
                self._n_values = 0
                for one in self._sent.values():
                    one.count()

    def _sample(self, prediction: Prediction) -> tuple[Cells, Floats]:
        """Take no more rows of a large request than the window holds, or than is quick."""
        cells, count = prediction.cells, len(prediction.chosen)
        row_values = cells.size // count + len(prediction.model.predictors)
        size = min(count, self._window, max(_FEWEST_SAMPLED, _MOST_VALUES // 4 // row_values))
        if size == count:
            return cells, np.hstack(list(prediction.batches()))
        rows = np.sort(np.random.default_rng(count).choice(count, size, replace=False))
        if count > 10 * size:  # The scores of so many rows may not have been kept.
            return cells[rows], prediction.model.scores(cells[rows])
        scores, start = [], 0
        for batch in prediction.batches():
            first, last = np.searchsorted(rows, [start, start + batch.shape[1]])
            scores.append(batch[:, rows[first:last] - start])
            start += batch.shape[1]
        return cells[rows], np.hstack(scores)

    def flush(self) -> None:
        """Add all that is in hand to the database. What cannot be stored now is kept as counts."""
        with self._flushing:
            with self._adding:
                unstored, self._sent, self._n_values = list(self._sent.values()), {}, 0
            try:
                while unstored:
                    self._store(unstored[-1])
                    unstored.pop()
            finally:
                for sent in unstored:
                    sent.count()
                with self._adding:
                    for sent in unstored:
                        self._sent.setdefault(sent.served.key, _Sent(sent.served)).keep(sent.counts)

    def _store(self, sent: _Sent) -> None:
        served = sent.served
        workspace, _ = served.counter_labels
        with working_in(workspace):
            sent.count(stored_counts(self._context, *served.key))
            if sent.counts is not None:
                add_traffic(self._context, *served.key, served.model, sent.counts)


def _joined(parts: list[Cells]) -> Cells:
    """As `stacked`, which takes several times as long for thousands of one-row parts."""
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts)  # type: ignore[arg-type]
    numbers, texts = zip(*map(parts_of, parts), strict=True)
    if isinstance(parts[0], TextCells):
        columns = {at: np.concatenate([one[at] for one in texts]) for at in texts[0]}
        return with_texts(np.concatenate(numbers), columns)
    # SciPy would refuse rows of different widths, which a run that goes by distance is sent.
    values = np.concatenate([one.data for one in numbers])
    places = np.concatenate([one.indices for one in numbers])
    lengths = np.diff(np.concatenate([[0], *(one.indptr for one in numbers)]))
    firsts = np.cumsum([0, *(len(one.indptr) for one in numbers[:-1])])
    starts = np.cumsum(np.append(0, np.delete(lengths, firsts)))
    width = max(one.shape[1] for one in numbers)
    return csr_array((values, places, starts), (len(starts) - 1, width))
