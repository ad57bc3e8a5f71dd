"""Score a request's rows a batch at a time, so that memory does not grow with the answer."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.errors import TooLargeError
from novikoff.learning.arrays import Features, Floats
from novikoff.learning.scores import choose
from novikoff.limits import Limits
from novikoff.serving.model import Model

# An answer with up to this many values is sent whole. A larger one is streamed.
WHOLE_VALUES = 100_000
# Scores, or encoded cells, that are in memory at once.
_BATCH_VALUES = 500_000
# Writing a piece holds the interpreter, and so other requests, for about a millisecond.
_PIECE_VALUES = 5000
# The characters that a score takes in JSON. A long label counts as several values.
_VALUE_LENGTH = 20


class Scoring:
    """Making one scores every row, so that any refusal comes before the answer begins."""

    def __init__(self, model: Model, cells: Features, limits: Limits) -> None:
        self._model, self._cells = model, cells
        count, classifiers, encoding = cells.shape[0], len(model.predictors), model.encoding
        if count * classifiers > limits.scores:
            raise TooLargeError(
                f"{count:,} rows on {classifiers:,} classifiers make more than {limits.scores:,} "
                "scores, which is the limit. Send fewer rows at a time, or raise "
                "NOVIKOFF_MAX_SCORES.",
                limit=limits.scores,
            )
        row_values = classifiers + model.longest_label // _VALUE_LENGTH
        self.is_small = count * row_values <= WHOLE_VALUES
        self._piece_rows = max(1, _PIECE_VALUES // row_values)
        width = 1 if encoding.sparse and encoding.scale is None else encoding.width
        self._batch_rows = max(1, _BATCH_VALUES // max(classifiers, width))
        self._kept: Floats | None = None
        if count <= self._batch_rows:
            self._kept = model.scores(cells)
        elif count * classifiers <= 2 * _BATCH_VALUES:
            self._kept = np.hstack(list(self._batches()))
        batches = list(map(choose, self._batches()))
        self.chosen = batches[0] if len(batches) == 1 else np.concatenate(batches)

    def shape(self, output: str) -> tuple[int, ...]:
        count = len(self.chosen)
        return (count,) if output == "labels" else (count, len(self._model.predictors))

    def dtype(self, output: str) -> np.dtype[Any]:
        return self._model.typed_answers.dtype if output == "labels" else np.dtype(np.float64)

    def arrays(self, output: str) -> Iterator[NDArray[Any]]:
        """Give `labels`, `scores` or `distances`, some rows at a time."""
        if output == "labels":
            return (self._model.typed_answers[chosen] for chosen in self._pieces(self.chosen))
        return (piece for batch in self._figures(output) for piece in self._pieces(batch))

    def lists(self, output: str) -> Iterator[list[Any]]:
        """Give the same for JSON, where a label keeps its own type."""
        if output != "labels":
            return (array.tolist() for array in self.arrays(output))
        answers = [*self._model.positives, self._model.rest]
        return ([answers[at] for at in chosen.tolist()] for chosen in self._pieces(self.chosen))

    def _figures(self, output: str) -> Iterator[Floats]:
        for scored in self._batches():
            yield scored.T if output == "scores" else self._model.distances(scored)

    def _pieces(self, array: NDArray[Any]) -> Iterator[NDArray[Any]]:
        return (array[at : at + self._piece_rows] for at in range(0, len(array), self._piece_rows))

    def _batches(self) -> Iterator[Floats]:
        """Scores that are too many to keep are computed again each time."""
        if self._kept is not None:
            yield self._kept
            return
        count = self._cells.shape[0]
        for start in range(0, count, self._batch_rows):
            numbers = range(start, min(start + self._batch_rows, count))
            yield self._model.scores(self._cells[start : numbers.stop], numbers)
