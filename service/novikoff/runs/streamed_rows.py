"""The rows that a streaming solver fits: all of a table, but for those that must stay unseen.

Everything else about its run is done on the table's sample. The rows of the sample that it does not
train on stay unseen, and so do their copies and their groups elsewhere in the table.

The sample is a `Dataset` that is not stored, so the code for small datasets selects, encodes,
validates and describes on it. What the run stores has the table's own row numbers, which
`Selection.within` and `as_stored` translate. Only the fit, the summary and the count of errors go
through all rows.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from novikoff.context import Context
from novikoff.datasets import Block, Blocks, Dataset, Selection, in_parts
from novikoff.learning.arrays import Floats, Integers, Rows
from novikoff.learning.params import Copies, Params, Validation
from novikoff.learning.validation.identical_rows import fingerprints
from novikoff.learning.validation.wild_cells import cells_beyond, wild_fences
from novikoff.runs.alignment import view_for
from novikoff.runs.encoded_rows import EncodedRows
from novikoff.runs.grouping import grouping_of
from novikoff.runs.loading import selection_digest

T = TypeVar("T")

# About how many numbers a pass makes of a row for each classifier.
_NUMBERS_PER_SCORE = 5


class TrainedRows:
    """Says which rows of a table are trained on, from those of its sample that are."""

    def __init__(
        self, context: Context, sample: Dataset, trained: Selection, validation: Validation | None
    ) -> None:
        self._context, self._sample, self._validation = context, sample.plain, validation
        assert self._sample.sampled is not None
        self.dataset, numbers, self._rows, is_stratified = self._sample.sampled
        self._is_trained = np.zeros(len(numbers), bool)
        self._is_trained[trained.all_numbers(sample)] = True
        self._unseen = numbers[~self._is_trained]
        self._end = self.dataset.n_rows
        if validation and validation.split == "last" and not self._is_trained[-1]:
            self._end = int(numbers[self._is_trained][-1]) + 1
        is_scattered = len(self._unseen) > 0 and self._end == self.dataset.n_rows
        self.skews_labels = is_stratified and is_scattered
        """A fifth of the sample may hold a fifth of a rare label, but hardly any of the others."""

    def among(self, numbers: Integers, part: Block) -> NDArray[np.bool_]:
        """Take some of the plain dataset's rows, with their numbers."""
        return self.sort_out(numbers, part)[0]

    def sort_out(self, numbers: Integers, part: Block) -> tuple[NDArray[np.bool_], dict[int, int]]:
        """Like `among`. It also gives the column of each row that is left out for a wild cell."""
        is_trained = (numbers < self._end) & ~_is_among(numbers, self._unseen)
        if part.weights is not None:
            is_trained &= part.weights > 0
        if self._validation is None:
            return is_trained, {}
        if part.groups is not None:
            is_trained &= ~_is_among(part.groups, self._unseen_groups)
        elif len(self._unseen_marks):
            is_trained &= ~_is_among(fingerprints(part.cells), self._unseen_marks)
        wild = {}
        for place, column in cells_beyond(part.cells, self._fences).items():
            if is_trained[place]:
                is_trained[place], wild[int(numbers[place])] = False, column
        return is_trained, wild

    @cached_property
    def _unseen_groups(self) -> Integers:
        groups, is_trained = self._rows.groups, self._is_trained
        assert groups is not None
        return np.setdiff1d(groups[~is_trained], groups[is_trained])

    @cached_property
    def _unseen_marks(self) -> Floats:
        """Where identical rows are mostly different cases, only proven copies stay unseen."""
        grouping = grouping_of(self._context, self._sample, self._validation)
        marks, is_unseen = fingerprints(self._rows.cells), ~self._is_trained
        if grouping.copies == Copies.APART:
            is_unseen &= np.bincount(grouping.groups)[grouping.groups] > 1
        return np.setdiff1d(marks[is_unseen], marks[self._is_trained])

    @cached_property
    def _fences(self) -> Floats:
        cells = self._rows.cells[np.flatnonzero(self._is_trained)]
        return wild_fences(cells, self._sample.categories_by_column)


def _is_among(values: NDArray[np.generic], ascending: NDArray[np.generic]) -> NDArray[np.bool_]:
    if not len(ascending):
        return np.zeros(len(values), bool)
    return np.asarray(ascending.take(ascending.searchsorted(values), mode="clip") == values)


@dataclass
class _Found:
    """What a pass has worked out of each part, which later ones need not do again."""

    nbytes: int
    masks: dict[tuple[int, int], NDArray[np.uint8]] = field(default_factory=dict)
    """A bit for each row, by the part's first row and its length."""
    wild: dict[int, int] = field(default_factory=dict)
    makeweights: Floats | None = None


class StreamedRows:
    """They are encoded and weighted as the run's rows of the `sample` are."""

    def __init__(self, sample: EncodedRows, validation: Validation | None) -> None:
        context, dataset, selection = sample.context, sample.dataset, sample.selection
        self.sample, self._trained = sample, TrainedRows(context, dataset, selection, validation)
        key = dataset.id, selection_digest(selection), validation, "streamed"
        self._found = context.instance(Blocks).cached(
            key, lambda: _Found(dataset.stored.n_rows // 4)
        )
        self.wild = self._found.wild
        """The column of each row's wild cell, for the rows outside the sample that were met."""

    @classmethod
    def of(cls, rows: EncodedRows, params: Params) -> Self | None:
        return cls(rows, params.validation) if params.is_streamed and rows.dataset.sampled else None

    def map(self, work: Callable[[Block], T], n_classifiers: int = 1) -> Iterator[T]:
        """Do the work on the stored cells of each part."""
        makeweights = self._makeweights() if self._trained.skews_labels else None

        def do(part: Block, places: Integers) -> list[T]:
            part = part.take(places)
            if makeweights is not None:
                own = 1.0 if part.weights is None else part.weights
                part = replace(part, weights=own * makeweights[part.label_codes])
            return [work(part)] if len(places) else []

        return (one for found in self._in_parts(do, n_classifiers) for one in found)

    def _makeweights(self) -> Floats:
        """Give the weights with which each label has its share of the whole table again."""

        def weigh(part: Block, places: Integers) -> Floats:
            count, both = len(self._trained.dataset.labels), (part, part.take(places))
            return np.array([np.bincount(one.label_codes, one.weights, count) for one in both])

        if self._found.makeweights is None:
            of_all, trained = np.array(list(self._in_parts(weigh, 1)), float).sum(axis=0)
            ratios = np.divide(of_all, trained, out=np.ones_like(of_all), where=trained > 0)
            self._found.makeweights = ratios * trained.sum() / of_all.sum()
        return self._found.makeweights

    def _in_parts(self, work: Callable[[Block, Integers], T], n_classifiers: int) -> Iterator[T]:
        """The work also gets the places of the rows that are trained on."""
        context, dataset, masks = self.sample.context, self._trained.dataset, self._found.masks
        view, blocks = view_for(dataset, self.sample.encoding), context.instance(Blocks)

        def do(start: int, part: Block) -> T:
            count = len(part.label_codes)
            if (start, count) not in masks:
                plain = part if view is dataset else blocks.span(dataset, start, start + count)
                is_trained, wild = self._trained.sort_out(start + np.arange(count), plain)
                self.wild.update(wild)
                masks[start, count] = np.packbits(is_trained)
            return work(part, np.flatnonzero(np.unpackbits(masks[start, count])))

        row_cells = max(self.sample.row_cells, _NUMBERS_PER_SCORE * n_classifiers)
        return in_parts(context, view, do, row_cells)

    def signed(self, label_codes: list[int]) -> "_Signed":
        return _Signed(self, label_codes)


class _Signed(NamedTuple):
    rows: StreamedRows
    label_codes: list[int]

    def map(self, work: Callable[[list[Rows]], T]) -> Iterator[T]:
        sample = self.rows.sample

        def do(part: Block) -> T:
            encoded = sample.encoded(part)
            with np.errstate(all="ignore"):
                return work([sample.sign(encoded, part.weights, one) for one in self.label_codes])

        return self.rows.map(do, len(self.label_codes))
