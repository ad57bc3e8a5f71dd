"""A dataset's rows as classifiers see them: encoded, with y = ±1."""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from novikoff.learning.arrays import Features, Floats, Integers, Rows
from novikoff.learning.encoding import Encoding
from novikoff.learning.replay import RowSource
from novikoff.operations.context import Context
from novikoff.operations.datasets import categories_of
from novikoff.storage import states
from novikoff.storage.blocks import Block
from novikoff.storage.models import Dataset


@dataclass(frozen=True)
class Examples:
    context: Context
    dataset: Dataset
    encoding: Encoding

    @classmethod
    def fitted(cls, context: Context, dataset: Dataset, standardize: bool) -> Self:
        cells = context.blocks.whole(dataset).cells
        encoding = Encoding.fit(cells, dataset.feature_names, categories_of(dataset), standardize)
        return cls(context, dataset, encoding)

    def whole(self) -> Block:
        blocks = self.context.blocks
        if not self.encoding.changes():
            return blocks.whole(self.dataset)
        key = (self.dataset.id, hashlib.sha256(states.pack_encoding(self.encoding)).digest())
        return blocks.cached(key, lambda: self._encoded(blocks.whole(self.dataset)))

    def rows(self, label_code: int) -> Rows:
        return _signed(self.whole(), label_code)

    def gather(self, rows: Integers) -> tuple[Block, Integers]:
        """Fetch rows that include `rows`, and say where each of those is among them."""
        if self.dataset.n_rows <= self.dataset.block_rows and not self.encoding.changes():
            return self.whole(), rows
        distinct, places = np.unique(rows, return_inverse=True)
        return self._encoded(self.context.blocks.gather(self.dataset, distinct)), places

    def source(self, label_code: int) -> RowSource:
        def fetch(rows: Integers) -> tuple[Rows, Integers]:
            block, places = self.gather(rows)
            return _signed(block, label_code), places

        return fetch

    def _encoded(self, block: Block) -> Block:
        return Block(self.encoding.apply(block.cells), block.label_codes)


def _signed(block: Block, label_code: int) -> Rows:
    return Rows(dense(block.cells), np.where(block.label_codes == label_code, 1.0, -1.0))


def dense(features: Features) -> Floats:
    return features if isinstance(features, np.ndarray) else features.toarray()
