"""Score a request's rows a batch at a time, so that memory does not grow with the answer."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from novikoff.errors import TooLargeError
from novikoff.ingest.columns.row_ids import Ids
from novikoff.ingest.long_text import SHOWN_CHARACTERS
from novikoff.learning.arrays import Floats
from novikoff.learning.cells import Cells, parts_of
from novikoff.learning.text_length import row_lengths, text_batches
from novikoff.limits import Limits
from novikoff.predicting.answer_columns import Wanted, answer_columns, as_table
from novikoff.predicting.likeliest import are_unsure, likeliest, require_probabilities
from novikoff.predicting.model import Model
from novikoff.serving.contributions import MOST_TERMS, Explaining

# An answer with up to this many values is sent whole. A larger one is streamed.
WHOLE_VALUES = 100_000
# Scores, or encoded cells, that are in memory at once.
_BATCH_VALUES = 500_000
# Writing a piece holds the interpreter, and so other requests, for about a millisecond.
_PIECE_VALUES = 5000
# The characters that a score takes in JSON. A long label counts as several values.
_VALUE_LENGTH = 20


class Prediction:
    """Making one scores every row, so that any refusal comes before the answer begins."""

    def __init__(self, model: Model, cells: Cells, limits: Limits, explains: bool = False) -> None:
        self.model, self.cells = model, cells
        count, classifiers, terms = cells.shape[0], len(model.predictors), model.encoding.joined
        if count * classifiers > limits.scores:
            raise TooLargeError(
                f"{count:,} rows on {classifiers:,} classifiers make more than {limits.scores:,} "
                "scores, which is the limit. Send fewer rows at a time, or raise "
                "NOVIKOFF_MAX_SCORES.",
                limit=limits.scores,
            )
        chances = len(model.labels) if model.calibration else 0
        row_values = classifiers + chances + model.longest_label // _VALUE_LENGTH
        if explains:
            row_values += _explaining_values(cells, model)
        self.is_small = count * row_values <= WHOLE_VALUES
        self._piece_rows = max(1, _PIECE_VALUES // row_values)
        self._batch_rows = max(1, _BATCH_VALUES // max(classifiers + chances, terms.row_cells))
        self._kept = model.scores(cells) if len(self._slices(self._batch_rows)) == 1 else None
        if self._kept is None and count * classifiers <= 2 * _BATCH_VALUES:
            self._kept = np.hstack(list(self.batches()))
        if self._kept is None:
            self.chosen = np.concatenate(list(map(model.choose, self.batches())))
        else:
            self.chosen = model.choose(self._kept)

    def shape(self, output: str) -> tuple[int, ...]:
        count, model = len(self.chosen), self.model
        if output != "probabilities":
            return (count,) if output == "labels" else (count, len(model.predictors))
        require_probabilities(model, "probabilities")
        return count, len(model.labels)

    def dtype(self, output: str) -> np.dtype[Any]:
        return self.model.typed_answers.dtype if output == "labels" else np.dtype(np.float64)

    def arrays(self, output: str) -> Iterator[NDArray[Any]]:
        """Give `labels`, `scores`, `distances` or `probabilities`, some rows at a time."""
        if output == "labels":
            return (self.model.typed_answers[chosen] for chosen in self._pieces(self.chosen))
        batches = (self._figures(output, scored) for scored in self.batches())
        return (piece for batch in batches for piece in self._pieces(batch))

    def for_json(self, output: str) -> list[Any] | Iterator[list[Any]]:
        """Give the same as a list or, if the answer is large, as its parts."""
        if output == "labels":
            answers = [*self.model.positives, self.model.rest]
            if self.is_small:
                return [answers[at] for at in self.chosen.tolist()]
            return ([answers[at] for at in part.tolist()] for part in self._pieces(self.chosen))
        if self.is_small and self._kept is not None:
            return list(self._figures(output, self._kept).tolist())
        return (array.tolist() for array in self.arrays(output))

    def top(self, count: int) -> Iterator[list[Any]]:
        labels = self.model.labels
        for probabilities in self.arrays("probabilities"):
            places, chances = (one.tolist() for one in likeliest(probabilities, count))
            yield [
                [{"label": labels[at], "probability": p} for at, p in zip(*row, strict=True)]
                for row in zip(places, chances, strict=True)
            ]

    def unsure(self, least: float) -> Iterator[list[bool]]:
        for rows, scored in self._numbered_batches():
            probabilities = self._figures("probabilities", scored)
            yield are_unsure(self.model, probabilities, self.chosen[rows], least).tolist()

    def ids(self, ids: Ids) -> Iterator[list[str | None]]:
        return ([one or None for one in piece] for piece in self._pieces(ids.values))

    def tables(self, wanted: Wanted, ids: Ids | None) -> Iterator[Any]:
        for rows, scored in self._numbered_batches():
            columns = answer_columns(self.model, scored, self.chosen[rows], wanted)
            yield as_table(columns, ids and (ids.name, pa.array(ids.values[rows], pa.string())))

    def explained(self, explaining: Explaining) -> dict[str, Iterator[list[Any]]]:
        """Give the fields that `include=contributions` adds, each as its parts."""
        winners, labels = np.maximum(self.chosen, 0), self.model.positives

        def for_each(of: Callable[[int], object]) -> Iterator[list[Any]]:
            return (list(map(of, part.tolist())) for part in self._pieces(winners))

        batches = self._slices(min(self._batch_rows, self._piece_rows))
        return {
            "contributions": (
                explaining.contributions(self.cells[rows], rows.start, winners[rows])
                for rows in batches
            ),
            "base_scores": for_each(explaining.base),
            "explained_labels": for_each(labels.__getitem__),
        }

    def _figures(self, output: str, scored: Floats) -> Floats:
        if output == "probabilities" and self.model.calibration:
            return self.model.calibration.probabilities(scored)
        return scored.T if output == "scores" else self.model.distances(scored)

    def _pieces(self, array: NDArray[Any]) -> Iterator[NDArray[Any]]:
        return (array[at : at + self._piece_rows] for at in range(0, len(array), self._piece_rows))

    def _numbered_batches(self) -> Iterator[tuple[slice, Floats]]:
        start = 0
        for scored in self.batches():
            yield slice(start, start := start + scored.shape[1]), scored

    def batches(self) -> Iterator[Floats]:
        """Scores that are too many to keep are computed again each time."""
        if self._kept is not None:
            yield self._kept
            return
        for rows in self._slices(self._batch_rows):
            yield self.model.scores(self.cells[rows], range(rows.start, rows.stop))

    def _slices(self, most_rows: int) -> list[slice]:
        count, texts = self.cells.shape[0], parts_of(self.cells)[1]
        if texts and count > 1:
            return list(text_batches(row_lengths(texts.values(), count), most_rows))
        return [slice(at, min(at + most_rows, count)) for at in range(0, count, most_rows)]


def _explaining_values(cells: Cells, model: Model) -> int:
    """Reckon a row's contributions in values. The entry of each word repeats its text."""
    texts = parts_of(cells)[1].values()
    longest = max((max(map(len, column)) for column in texts), default=0)
    longest = max(longest, model.columns.longest_category)
    return MOST_TERMS * (4 + min(longest, SHOWN_CHARACTERS) // _VALUE_LENGTH)
