"""What a run keeps of its training rows: bins for each column, and how many rows fell in each.

New rows are counted into the same bins. Counts are one flat array, which adds up over batches:
first the rows by their hash, then the bins of the score, then those of each watched column.
"""

import sys
import zlib
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.cells import Cells, Texts, parts_of
from novikoff.learning.encoding.term import STRING_BYTES
from novikoff.learning.encoding.text import terms_of
from novikoff.learning.flat import Flat
from novikoff.learning.histograms import BINS, BUCKETS, EDGES, NO_BUCKET, count_bins

LARGEST = sys.float_info.max
TEXT_EDGES = np.arange(1.0, EDGES + 1)
"""A text is counted as a number, whose whole part is its bin."""

# The start of a text says enough, and a long one would be slow to split.
_TEXT_LENGTH = 200
_FAMILIAR_SHARES = (0.3, 0.6, 0.85)
_DENSE_CELLS = 1_000_000
_NO_TABLE = np.full(1, -1), np.zeros(0, np.uint8)


@dataclass(frozen=True)
class TextBins:
    """A text's bin goes by its length, and by how many of its words are familiar."""

    familiar: frozenset[str]
    """Words that several training texts have."""
    lengths: tuple[int, int]
    """The most words of a short text, and of a middling one."""

    def place(self, text: str) -> float:
        """Give its bin, plus a fraction that tells it from other texts."""
        if not text:
            return np.nan
        words = first_words(text)
        share = sum(map(self.familiar.__contains__, words)) / max(1, len(words))
        whole = 3 * bisect_left(_FAMILIAR_SHARES, share) + bisect_left(self.lengths, len(words))
        return whole + (1 + zlib.crc32(text.encode(errors="replace"))) / 2**33


def first_words(text: str) -> list[str]:
    terms = terms_of(text[:_TEXT_LENGTH])
    return terms[: (len(terms) + 1) // 2]  # The pairs follow them.


@dataclass(frozen=True, eq=False)
class Summary:
    ranges: Floats
    """Two rows: each column's least and greatest cell. The last holds for all further columns."""
    fences: Floats
    """Likewise, the limits beyond which a cell is far off."""
    watched: Integers
    """The columns that have bins, ascending. In dense rows they are the first."""
    edges: Floats
    """A row for each watched column."""
    category_bins: dict[int, NDArray[np.uint8]]
    """For a column of categories, the bin of each."""
    text_bins: dict[int, TextBins]
    needs_text: list[int]
    """The text columns in which an empty text is odd."""
    needs_word: list[int]
    """Those in which a text with no known word is."""
    references: list[Integers] = field(default_factory=list)
    """The counts of a sample of the training rows. Rows have drifted only if they differ from any
    others too: those of a sample drawn by the rows' weights, and those with held-out scores."""
    score_edges: Floats | None = None
    """None until the run is trained. Those of several classifiers part the winners' numbers."""
    score_tolerance: float = 1.0
    """The distance that the scores of fresh rows may keep from those that were counted."""

    @property
    def nbytes(self) -> int:
        arrays: list[NDArray[Any]] = [self.edges, *self.references, *self.category_bins.values()]
        words = sum(len(one.familiar) for one in self.text_bins.values())
        return sum(one.nbytes for one in arrays) + STRING_BYTES * words

    @property
    def is_complete(self) -> bool:
        return self.score_edges is not None

    @property
    def n_counts(self) -> int:
        return BUCKETS + BINS * (1 + len(self.watched))

    def seen(self, column: int) -> list[float]:
        return list(self.ranges[:, min(column, self.ranges.shape[1] - 1)].tolist())

    def count(self, cells: Cells, scores: Floats | None = None) -> Integers:
        """`scores` has a row for each classifier."""
        counts = np.zeros(self.n_counts, np.int64)
        buckets, bins = split_counts(counts)
        for more_bins, of_rows in self._counted_parts(cells):
            bins[1:] += more_bins
            buckets += np.bincount(of_rows, minlength=BUCKETS)[:NO_BUCKET]
        if scores is not None:
            bins[0] = self.count_scores(scores)
        return counts

    def buckets_of(self, cells: Cells) -> Integers:
        return np.concatenate([of_rows for _, of_rows in self._counted_parts(cells)])

    def _counted_parts(self, cells: Cells) -> Iterator[tuple[Integers, Integers]]:
        numbers, texts = parts_of(cells)
        step = _DENSE_CELLS // max(1, len(self.watched))
        for start in range(0, numbers.shape[0], step):
            rows = slice(start, start + step)
            part = watched_cells(numbers[rows], self.watched)
            if texts:
                part = self._with_texts(part, {at: one[rows] for at, one in texts.items()})
            yield count_bins(part, self.edges, *self._tables)

    def count_scores(self, scores: Floats) -> Integers:
        if self.score_edges is None:
            return np.zeros(BINS, np.int64)
        bins, _ = count_bins(score_cells(scores)[:, None], self.score_edges[None], *_NO_TABLE)
        return bins.ravel()

    def _with_texts(self, numbers: Floats, texts: dict[int, Texts]) -> Floats:
        numbers = numbers.copy()
        for column, bins in self.text_bins.items():
            numbers[:, column] = list(map(bins.place, texts[column]))
        return numbers

    @cached_property
    def _tables(self) -> tuple[Integers, NDArray[np.uint8]]:
        tables, starts = self.category_bins, np.full(len(self.watched), -1)
        starts[list(tables)] = np.cumsum([0, *map(len, tables.values())])[:-1]
        return starts, np.concatenate([np.zeros(0, np.uint8), *tables.values()])

    def to_dict(self) -> Flat:
        stored: Flat = {one.name: getattr(self, one.name) for one in fields(self)}
        stored["category_bins"] = list(self.category_bins.items())
        stored["text_bins"] = [
            (column, sorted(one.familiar), one.lengths) for column, one in self.text_bins.items()
        ]
        return stored

    def to_json(self) -> dict[str, Any]:
        """Give plain lists and finite numbers."""
        return dict(msgspec.to_builtins(self.to_dict(), enc_hook=np.ndarray.tolist))

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Take what `to_dict` or `to_json` gave."""
        score_edges = stored["score_edges"]
        return cls(
            np.array(stored["ranges"], np.float64),
            np.array(stored["fences"], np.float64),
            np.array(stored["watched"], np.int64),
            np.array(stored["edges"], np.float64).reshape(-1, EDGES),
            {at: np.array(bins, np.uint8) for at, bins in stored["category_bins"]},
            {at: TextBins(frozenset(words), (*cuts,)) for at, words, cuts in stored["text_bins"]},
            list(stored["needs_text"]),
            list(stored["needs_word"]),
            [np.array(one, np.int64) for one in stored["references"]],
            None if score_edges is None else np.array(score_edges, np.float64),
            stored["score_tolerance"],
        )


def split_counts(counts: Integers) -> tuple[Integers, Integers]:
    """Give views of the rows by their hash, and of the bins: the score's, then each column's."""
    return counts[:BUCKETS], counts[BUCKETS:].reshape(-1, BINS)


def score_cells(scores: Floats) -> Floats:
    """Give each row one number: its score, or which of several classifiers scores it highest."""
    cells: Floats = scores[0] if len(scores) == 1 else scores.argmax(axis=0).astype(np.float64)
    return cells


def watched_cells(numbers: Floats | csr_array, watched: Integers) -> Floats:
    if isinstance(numbers, np.ndarray):
        return numbers[:, : len(watched)]
    # SciPy's own indexing takes memory for every column, and there may be ten million.
    found = np.flatnonzero(np.isin(numbers.indices, watched, kind="sort"))
    rows = np.searchsorted(numbers.indptr, found, "right") - 1
    cells = np.zeros((numbers.shape[0], len(watched)))
    cells[rows, np.searchsorted(watched, numbers.indices[found])] = numbers.data[found]
    return cells
