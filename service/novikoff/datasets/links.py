"""Which blocks hold a dataset's rows, and what the codes in them mean to it.

A block may outlive its *source*, the dataset that stored it, and codes its labels and categories by
that dataset's sorted lists. A link names consecutive blocks of one source, and recodes them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from novikoff.db import blobs
from novikoff.learning.arrays import Integers
from novikoff.learning.flat import narrowed

LABELS = "labels"


def feature_key(column: int) -> str:
    return f"feature {column}"


def optional_key(position: int) -> str:
    return f"optional {position}"


@dataclass(frozen=True, eq=False)
class Recoding:
    """Labels and categories go by their places in sort order, which shift as others come and go.

    >>> once = Recoding({}).then({LABELS: np.array([0, 2])})
    >>> Recoding.unpack(once.then({LABELS: np.array([1, -1, 0])}).blob).codes
    {'labels': array([1, 0])}
    """

    codes: Mapping[str, Integers]
    """For each coded column that differs, what each stored code now is, or -1 if it is gone."""

    def then(self, later: Mapping[str, Integers]) -> "Recoding":
        earlier = self.codes
        both = {
            key: np.append(codes, -1)[earlier[key]] if key in earlier else codes
            for key, codes in later.items()
        }
        return Recoding({k: one for k, one in both.items() if (one != np.arange(len(one))).any()})

    def apply(self, key: str, stored: Integers) -> Integers:
        return self.codes[key][stored] if key in self.codes else stored

    @cached_property
    def blob(self) -> bytes:
        """Most codes are one more than the last, so their differences compress well."""
        steps = {key: np.diff(codes, prepend=0) for key, codes in self.codes.items()}
        folded = {key: narrowed(2 * np.abs(one) - (one < 0)) for key, one in steps.items()}
        return blobs.pack(folded, compress=True)

    @classmethod
    def unpack(cls, blob: bytes) -> Self:
        folded = {key: one.astype(np.int64) for key, one in blobs.unpack(blob).items()}
        return cls({key: ((one >> 1) ^ -(one & 1)).cumsum() for key, one in folded.items()})


@dataclass(frozen=True)
class Link:
    """Consecutive blocks of one source. All but the last have `block_rows` rows."""

    source_id: str
    first_block: int
    block_rows: int
    n_rows: int
    recoding: Recoding | None = None
    """None if the blocks were stored for just these rows of this dataset."""

    @property
    def blocks(self) -> range:
        return range(self.first_block, self.first_block - (-self.n_rows // self.block_rows))

    def cut(self, first: int, end: int) -> "Link":
        """Keep the blocks from `first` up to `end`, counted from this link's first."""
        n_rows = min(self.n_rows, end * self.block_rows) - first * self.block_rows
        return replace(self, first_block=self.first_block + first, n_rows=n_rows)


class BlockLayout:
    """A dataset's blocks, numbered from 0 across its links.

    >>> layout = BlockLayout([Link("a", 0, 4, 6), Link("b", 7, 3, 5)])
    >>> layout.starts, layout.holding(5, 7)
    (array([ 0,  4,  6,  9, 11]), range(1, 3))
    >>> [(link.source_id, link.blocks) for link in layout.links_to(range(1, 3))]
    [('a', range(1, 2)), ('b', range(7, 8))]
    """

    def __init__(self, links: Sequence[Link]) -> None:
        self._links = links
        self._first_blocks = np.cumsum([0, *(len(link.blocks) for link in links)])
        rows = np.cumsum([0, *(link.n_rows for link in links)])
        each = (np.arange(rows[at], rows[at + 1], x.block_rows) for at, x in enumerate(links))
        self.starts: Integers = np.concatenate([*each, rows[-1:]])
        """Each block's first row, and then the number of rows."""
        self.blocks = range(len(self.starts) - 1)
        recodings = {link.recoding for link in links if link.recoding}
        self.nbytes = self.starts.nbytes + 200 * len(links)
        self.nbytes += sum(codes.nbytes for one in recodings for codes in one.codes.values())

    def block_of(self, rows: Integers) -> Integers:
        return self.starts.searchsorted(rows, "right") - 1

    def holding(self, start: int, stop: int) -> range:
        """Give the blocks that hold the rows from `start` up to `stop`."""
        first, last = self.block_of(np.array([start, stop - 1])).tolist()
        return range(first, last + 1)

    def rows_of(self, blocks: range) -> tuple[int, int]:
        return int(self.starts[blocks.start]), int(self.starts[blocks.stop])

    def links_to(self, blocks: range) -> Iterator[Link]:
        firsts, number = self._first_blocks, blocks.start
        while number < blocks.stop:
            at = int(firsts.searchsorted(number, "right")) - 1
            first, end = int(firsts[at]), min(blocks.stop, int(firsts[at + 1]))
            yield self._links[at].cut(number - first, end - first)
            number = end
