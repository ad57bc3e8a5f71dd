"""Hold the rows that named models are sent for a moment, and then count them together.

Counting one row costs as much as counting a thousand, so a request only leaves its rows here.
"""

import threading
from collections import deque
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from novikoff.context import Context
from novikoff.db.workspaces import current_workspace, working_in
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.cells import Cells, TextCells, parts_of, with_texts
from novikoff.predicting.drift import count_rows
from novikoff.serving.caches import Served
from novikoff.serving.prediction import Prediction
from novikoff.serving.watching.window import add_traffic

# With more numbers than this in hand, the request that brought the last has them all counted.
_MOST_VALUES = 2_000_000
# What a request's arrays take beyond their numbers, reckoned in numbers.
_REQUEST_VALUES = 60
_FEWEST_SAMPLED = 500


@dataclass
class _Sent:
    """What one version has been sent since the last flush."""

    served: Served
    workspace: str = field(default_factory=current_workspace)
    requests: deque[tuple[Cells, Floats]] = field(default_factory=deque)
    n_rows: int = 0
    counts: Integers | None = None
    """Those of rows that are no longer held."""

    def count(self) -> None:
        requests, self.requests, self.n_rows = self.requests, deque(), 0
        if requests:
            cells, scores = zip(*requests, strict=True)
            self.keep(count_rows(self.served.model, _joined(cells), np.concatenate(scores, axis=1)))

    def keep(self, counts: Integers | None) -> None:
        if counts is not None:
            self.counts = counts if self.counts is None else self.counts + counts


class Watcher:
    def __init__(self, context: Context) -> None:
        self._context, self._window = context, context.settings.drift_rows
        self._sent: dict[tuple[str, int], _Sent] = {}
        self._n_values = 0
        self._adding, self._flushing = threading.Lock(), threading.Lock()

    def note(self, served: Served, prediction: Prediction) -> None:
        cells = prediction.cells
        if prediction.is_small and cells.size < _MOST_VALUES and cells.shape[0] <= self._window:
            scores, *more = prediction.batches()
            scores = np.hstack([scores, *more]) if more else scores
        else:
            cells, scores = self._sample(prediction)
        with self._adding:
            sent = self._sent_to(served)
            sent.requests.append((cells, scores))
            sent.n_rows += scores.shape[1]
            added = _values(cells, scores)
            # Rows that the window would forget at once are not worth counting.
            while sent.n_rows - sent.requests[0][1].shape[1] >= self._window:
                oldest = sent.requests.popleft()
                sent.n_rows -= oldest[1].shape[1]
                added -= _values(*oldest)
            self._n_values += added
            if self._n_values > _MOST_VALUES:
                self._n_values = 0
                for one in self._sent.values():
                    one.count()

    def _sent_to(self, served: Served) -> _Sent:
        key = served.qualified_name, served.version
        sent = self._sent.get(key) or self._sent.setdefault(key, _Sent(served))
        sent.served = served  # Its summary may have been completed meanwhile.
        return sent

    def _sample(self, prediction: Prediction) -> tuple[Cells, Floats]:
        """Take no more rows of a large request than the window holds, or than is quick."""
        cells, count = prediction.cells, len(prediction.chosen)
        row_values = cells.size // count + len(prediction.model.predictors)
        size = min(count, self._window, max(_FEWEST_SAMPLED, _MOST_VALUES // 4 // row_values))
        rows = np.sort(np.random.default_rng(count).choice(count, size, replace=False))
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
                for sent in unstored:
                    sent.count()
                while unstored:
                    self._store(unstored[-1])
                    unstored.pop()
            finally:
                for sent in unstored:
                    with self._adding, working_in(sent.workspace):
                        self._sent_to(sent.served).keep(sent.counts)

    def _store(self, sent: _Sent) -> None:
        served = sent.served
        if sent.counts is not None:
            with working_in(sent.workspace):
                name, version = served.qualified_name, served.version
                add_traffic(self._context, name, version, served.model, sent.counts)


def _values(cells: Cells, scores: Floats) -> int:
    return int(cells.size + scores.size + _REQUEST_VALUES)


def _joined(parts: tuple[Cells, ...]) -> Cells:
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
