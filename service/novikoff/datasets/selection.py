"""Some of a dataset's rows, each with a weight."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from novikoff.context import Context
from novikoff.datasets.block import Block
from novikoff.datasets.blocks import Blocks
from novikoff.datasets.tables import Dataset
from novikoff.db import blobs
from novikoff.learning.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class Selection:
    """The mathematics counts the selected rows from 0, and such a count is a *place*.

    Users only ever see a row's *number*, which is its own in the dataset.

    >>> selection = Selection(np.array([2, 5, 7]))
    >>> selection.numbers([0, 2]), selection.places([5, 6])
    ([2, 7], [1])
    """

    rows: Integers | None = None
    """Their numbers, ascending. None is all rows."""
    weights: Floats | None = None
    """What each one's steps are multiplied by. None is 1 throughout."""

    @classmethod
    def usable(cls, context: Context, dataset: Dataset) -> "Selection":
        """Give a dataset's rows with their own weights. A row of weight 0 is left out."""
        blocks = context.instance(Blocks)
        weights = blocks.whole(dataset.plain).weights if dataset.has_weights else None
        if weights is None or (weights == 1).all():
            return ALL_ROWS
        return cls(None, weights) if weights.all() else cls(None, weights).at(weights.nonzero()[0])

    def at(self, places: Integers) -> "Selection":
        """Keep the rows at these ascending places."""
        rows = places if self.rows is None else self.rows[places]
        return Selection(rows, None if self.weights is None else self.weights[places])

    def within(self, dataset: Dataset) -> "Selection":
        """Number the rows as this sample does, which may lack some. Any other changes nothing."""
        if dataset.sampled is None or self.rows is None:
            return self
        _, rows, own = np.intersect1d(dataset.sampled.numbers, self.rows, True, True)
        return Selection(rows, None if self.weights is None else self.weights[own])

    def as_stored(self, dataset: Dataset) -> "Selection":
        """Undo `within`."""
        if dataset.sampled is None:
            return self
        return Selection(dataset.stored_numbers(self.all_numbers(dataset)), self.weights)

    def count(self, dataset: Dataset) -> int:
        return dataset.n_rows if self.rows is None else len(self.rows)

    def numbers(self, places: list[int]) -> list[int]:
        return places if self.rows is None else list(self.rows[places].tolist())

    def all_numbers(self, dataset: Dataset) -> Integers:
        return np.arange(dataset.n_rows) if self.rows is None else self.rows

    def places(self, numbers: list[int]) -> list[int]:
        """Give the places of those of these rows that are selected, if `numbers` ascend."""
        if self.rows is None:
            return numbers
        return list(np.flatnonzero(np.isin(self.rows, numbers)).tolist())

    def load(self, context: Context, dataset: Dataset) -> Block:
        whole = context.instance(Blocks).whole(dataset)
        return whole if self.rows is None else whole.take(self.rows)

    def gather(self, context: Context, dataset: Dataset, places: Integers) -> Block:
        """Fetch the rows at these ascending places, without loading the others."""
        numbers = places if self.rows is None else self.rows[places]
        return context.instance(Blocks).gather(dataset, numbers)

    def label_counts(self, context: Context, dataset: Dataset) -> list[int]:
        if self.rows is None:
            return [entry["count"] for entry in dataset.labels]
        codes = self.label_codes(context, dataset)
        return list(np.bincount(codes, minlength=len(dataset.labels)).tolist())

    def label_codes(self, context: Context, dataset: Dataset) -> Integers:
        codes = context.instance(Blocks).whole(dataset.plain).label_codes
        return codes if self.rows is None else codes[self.rows]

    def pack(self) -> bytes | None:
        """All rows with no weights are stored as NULL."""
        content = {name: value for name, value in vars(self).items() if value is not None}
        return blobs.pack(content) if content else None

    @classmethod
    def unpack(cls, blob: bytes | None) -> Self:
        return cls(**blobs.unpack(blob)) if blob else cls()


ALL_ROWS = Selection()
