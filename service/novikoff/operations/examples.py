"""A dataset's rows as classifiers see them: encoded, weighted, with y = ±1."""

import hashlib
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Self

import numpy as np

from novikoff.errors import InvalidError, quoted
from novikoff.ingest.table import Label
from novikoff.learning.arrays import Floats, Integers, Rows, RowSource
from novikoff.learning.encoding import Encoding
from novikoff.operations.alignment import Alignment
from novikoff.operations.context import Context
from novikoff.operations.datasets import categories_of
from novikoff.operations.labels import labels_of
from novikoff.operations.params import class_weights
from novikoff.storage import states
from novikoff.storage.blocks import Block
from novikoff.storage.models import Dataset, Run

_MOST_COMMAS = 20


def fit_encoding(context: Context, dataset: Dataset, standardize: bool) -> Encoding:
    cells = context.blocks.whole(dataset).cells
    names, categories = dataset.feature_names, categories_of(dataset)
    encoding = replace(Encoding.fit(cells, names, categories), detected=dataset.detected)
    if categories and dataset.n_rows * encoding.width > context.limits.cells:
        raise InvalidError(
            f"One-hot encoding makes {dataset.n_rows:,} rows of {encoding.width:,} features, which "
            f"is over the limit of {context.limits.cells:,} cells (NOVIKOFF_MAX_CELLS). Upload "
            "the dataset again, with the columns that have the most categories in `drop`."
        )
    return encoding.standardizing(cells) if standardize else encoding


def features_named(encoding: Encoding, pieces: list[str]) -> Integers:
    """Find features in a list that was split at commas, which their names may hold too."""
    found, start = [], 0
    while start < len(pieces):
        for end in range(min(len(pieces), start + _MOST_COMMAS + 1), start, -1):
            if (feature := encoding.feature_named(",".join(pieces[start:end]))) is not None:
                break
        else:
            raise InvalidError(
                f"features: the run has no feature {quoted(pieces[start])}. Its route /features "
                "lists them."
            )
        found.append(feature)
        start = end
    return np.array(found, np.int64)


class Examples:
    """In the blocks that this gives, a label's code is its place in `labels`."""

    def __init__(
        self,
        context: Context,
        dataset: Dataset,
        encoding: Encoding,
        labels: list[Label] | None = None,
        class_weights: Floats | None = None,
    ) -> None:
        self.context, self.dataset, self.encoding = context, dataset, encoding
        self.labels = labels or labels_of(dataset)
        self.class_weights = class_weights
        self._alignment = Alignment.of(dataset, encoding, self.labels)

    @classmethod
    def of_run(cls, context: Context, dataset: Dataset, run: Run) -> Self:
        assert run.encoding is not None
        weights = class_weights(run.params, run.labels, dataset)
        return cls(context, dataset, states.unpack_encoding(run.encoding), run.labels, weights)

    @cached_property
    def whole(self) -> Block:
        blocks = self.context.blocks
        if not (self.encoding.changes() or self._alignment.changes_cells):
            return self._encoded(blocks.whole(self.dataset))
        recipe = states.pack_encoding(self.encoding) + self._alignment.label_codes.tobytes()
        key = (self.dataset.id, hashlib.sha256(recipe).digest())
        return blocks.cached(key, lambda: self._encoded(blocks.whole(self.dataset)))

    def rows(self, label_code: int) -> Rows:
        return self._signed(self.whole, label_code)

    def gather(self, rows: Integers) -> tuple[Block, Integers]:
        """Fetch rows that include `rows`, and say where each of those is among them."""
        if self._is_at_hand():
            return self.whole, rows
        distinct, places = np.unique(rows, return_inverse=True)
        return self._encoded(self.context.blocks.gather(self.dataset, distinct)), places

    def source(self, label_code: int) -> RowSource:
        all_rows = cache(partial(self.rows, label_code))

        def fetch(rows: Integers) -> tuple[Rows, Integers]:
            if self._is_at_hand():
                return all_rows(), rows
            block, places = self.gather(rows)
            return self._signed(block, label_code), places

        return fetch

    def _is_at_hand(self) -> bool:
        """Say whether all rows are loaded already, or would cost no more than a few."""
        is_small = self.dataset.n_rows <= self.dataset.block_rows and not self.encoding.categories
        return is_small or "whole" in vars(self)

    def _encoded(self, block: Block) -> Block:
        aligned = self._alignment.apply(block)
        return Block(self.encoding.apply(aligned.cells), aligned.label_codes)

    def _signed(self, block: Block, label_code: int) -> Rows:
        codes, weights = block.label_codes, self.class_weights
        signs = np.where(codes == label_code, 1.0, -1.0)
        return Rows(block.cells, signs, None if weights is None else weights[codes])
