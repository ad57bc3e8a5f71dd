"""Load rows to be encoded."""

import hashlib
from dataclasses import replace
from typing import NamedTuple, Self

from novikoff.context import Context
from novikoff.datasets import Block, Blocks, Dataset, Selection
from novikoff.learning.cells import parts_of, with_texts
from novikoff.learning.encoding.text import split_texts


def load_for_encoding(context: Context, dataset: Dataset, selection: Selection) -> Block:
    """Like `Selection.load`, but each text comes as its words, which are found only once."""
    if not dataset.text_columns:
        return selection.load(context, dataset)
    blocks = context.instance(Blocks)
    key = dataset.cache_key, "words"
    whole = blocks.cached(key, lambda: _Words.of(blocks.whole(dataset))).block
    return whole if selection.rows is None else whole.take(selection.rows)


class _Words(NamedTuple):
    block: Block
    nbytes: int

    @classmethod
    def of(cls, block: Block) -> Self:
        numbers, texts = parts_of(block.cells)
        words = {column: split_texts(one) for column, one in texts.items()}
        # The lists take about as much as the texts do, and the distinct words a few times that.
        return cls(replace(block, cells=with_texts(numbers, words)), 4 * block.nbytes)


def selection_digest(selection: Selection) -> bytes:
    """It stands for the selection in the keys of caches."""
    parts = (b"" if one is None else one.tobytes() for one in (selection.rows, selection.weights))
    return b"".join(hashlib.sha256(part).digest() for part in parts)
