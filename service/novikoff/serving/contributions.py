"""Say which columns, pairs and words made each row's score."""

import threading
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, NotRequired, TypedDict

import numpy as np
from cachetools import LRUCache

from novikoff.context import Context
from novikoff.ingest.long_text import shortened
from novikoff.learning.arrays import Integers
from novikoff.learning.cells import Cells, parts_of
from novikoff.predicting.model import Model
from novikoff.serving.sent_cells import SentCells
from novikoff.terms import Breakdown, Weights, breakdown_of
from novikoff.web.fields import CELL

MOST_TERMS = 10
REST = "(the rest)"
# A rest below this share of the score is only rounding.
_ROUNDING = 1e-12
_CELLS = {"type": "array", "items": CELL}


class Contribution(TypedDict):
    feature: Annotated[str, f"Its name, or `{REST}` for all that the other entries leave."]
    columns: Annotated[list[str], "Two for a pair, and none for the rest."]
    cells: Annotated[
        list[object], "The row's own in those columns, cut to 1000 characters.", _CELLS
    ]
    word: NotRequired[Annotated[str, "For a text, the word or pair of words."]]
    value: Annotated[float, "The encoded feature. It is 1 where the entry is no single feature."]
    weight: float
    contribution: Annotated[float, "Their product."]
    is_estimate: NotRequired[Annotated[bool, "True where a kernel has a share in it."]]


class Breakdowns:
    """Those of the runs in use. They hold for any step and any classifier."""

    def __init__(self, context: Context) -> None:
        self._context, self._lock = context, threading.Lock()
        self._cache: LRUCache[str, Breakdown] = LRUCache(
            context.settings.cache_bytes, lambda breakdown: breakdown.nbytes
        )

    def get(self, model: Model) -> Breakdown:
        with self._lock:
            found = self._cache.get(model.run_id)
        if found is None:
            has_kernel = model.predictors[0].weights is None
            found = breakdown_of(self._context, model.run_id, model.encoding, has_kernel)
            if found.nbytes <= self._cache.maxsize:
                with self._lock:
                    self._cache[model.run_id] = found
        return found


class Explaining:
    """Each row is explained by the classifier that won it, or by the only one."""

    def __init__(self, model: Model, breakdown: Breakdown, sent: SentCells) -> None:
        self._model, self._breakdown, self._sent = model, breakdown, sent
        self._weights: dict[int, Weights] = {}
        self._bases: dict[int, float] = {}

    def base(self, classifier: int) -> float:
        if classifier not in self._bases:
            self._bases[classifier] = self._breakdown.base(self._weights_of(classifier))
        return self._bases[classifier]

    def _weights_of(self, classifier: int) -> Weights:
        if classifier not in self._weights:
            self._weights[classifier] = self._breakdown.weights(self._model.predictors[classifier])
        return self._weights[classifier]

    def contributions(
        self, cells: Cells, first: int, winners: Integers
    ) -> list[list[Contribution]]:
        """Explain these rows, which the request has from its row `first` on."""
        found: dict[int, list[Contribution]] = {}
        scores = self._model.scores(cells)
        for classifier in np.unique(winners).tolist():
            places = np.flatnonzero(winners == classifier)
            each = self._largest(cells[places], (first + places).tolist(), classifier)
            for place, entries in zip(places.tolist(), each, strict=True):
                score, base = float(scores[classifier, place]), self.base(classifier)
                found[place] = entries + _rest(score, base, entries)
        return [found[place] for place in range(len(winners))]

    def _largest(
        self, cells: Cells, numbers: list[int], classifier: int
    ) -> Iterator[list[Contribution]]:
        breakdown, weights = self._breakdown, self._weights_of(classifier)
        with np.errstate(all="ignore"):
            rows = breakdown.encode(cells)
            amounts = breakdown.contributions(rows, weights)
        # Where an estimate overflows although the score does not, the rest takes its share.
        amounts.data[~np.isfinite(amounts.data)] = 0
        amounts.eliminate_zeros()
        values = rows.values
        for row, (start, end) in enumerate(pairwise(amounts.indptr)):
            order = start + np.argsort(-np.abs(amounts.data[start:end]), kind="stable")[:MOST_TERMS]
            own, entries = slice(*values.indptr[row : row + 2]), []
            for part, amount in zip(amounts.indices[order], amounts.data[order], strict=True):
                entry = self._entry(int(part), float(amount), numbers[row], cells, row)
                if self._is_one_feature(part):
                    feature = breakdown.first_values[part]
                    entry["value"] = float(values.data[own][values.indices[own] == feature][0])
                    entry["weight"] = float(weights.of_values[feature])
                entries.append(entry)
            yield entries

    def _is_one_feature(self, part: int) -> bool:
        breakdown = self._breakdown
        is_line = not breakdown.encoding.shaped and self._model.columns.holds_numbers(part)
        return (is_line or part >= breakdown.parts.n_terms) and not breakdown.is_estimate[part]

    def _entry(self, part: int, amount: float, number: int, cells: Cells, row: int) -> Contribution:
        parts, encoding = self._breakdown.parts, self._model.encoding
        columns = parts.columns(part)
        names = list(map(encoding.column_name, columns))
        entry = Contribution(
            feature=" × ".join(names),
            columns=names,
            cells=[shortened(self._sent(number, column)) for column in columns],
            value=1.0,
            weight=amount,
            contribution=amount,
        )
        if part >= parts.n_terms:
            entry["word"] = parts.word(part)
            entry["feature"] += f":{entry['word']}"
        elif part in encoding.categories:
            code = parts_of(cells)[0][row, part]
            if np.isnan(code):
                entry["feature"] += "=(missing)"
            else:
                name = entry["cells"][0] if code < 0 else encoding.categories[part][int(code)]
                entry["feature"] += f"={shortened(name)}"
        if self._breakdown.is_estimate[part]:
            entry["is_estimate"] = True
        return entry


def _rest(score: float, base: float, entries: list[Contribution]) -> list[Contribution]:
    amounts = [base, *(one["contribution"] for one in entries)]
    rest = score - sum(amounts)
    if abs(rest) <= _ROUNDING * max(map(abs, amounts)):
        return []
    return [
        Contribution(feature=REST, columns=[], cells=[], value=1.0, weight=rest, contribution=rest)
    ]
