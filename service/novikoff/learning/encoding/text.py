"""Text as features: sublinear TF-IDF of its words, and of the pairs of neighbouring words.

Stored vocabularies depend on `terms_of`, so what it gives for a text must never change.
"""

import math
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import count, pairwise, repeat
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, get_index_dtype

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.cells import Cells, Texts, parts_of
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.encoding.term import SPARSE_ROW_CELLS, STRING_BYTES, ColumnTerm, Term
from novikoff.learning.flat import Flat

MOST_TERMS = 200_000
# Thai, Lao, Tibetan, Myanmar, Khmer, the Japanese kana, and Chinese characters.
_UNSPACED = (
    "\u0e00-\u0eff\u0f40-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\U00020000-\U000323af"
)
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
# Anything longer is several words run together, or a sequence such as DNA.
_LONGEST_WORD, _PIECE = 24, 4
_ASCII_WORD = re.compile("[a-z0-9]+")
UNSPACED_TEXT = re.compile(f"[{_UNSPACED}].*[{_UNSPACED}]")


@cache
def _word() -> re.Pattern[str]:
    # To Python, the vowel signs of Indian scripts are no part of a word.
    marks = (one for one in map(chr, range(0x300, 0xE00)) if unicodedata.category(one)[0] == "M")
    letter = rf"[^\W_{_UNSPACED}]"
    return re.compile(f"[{_UNSPACED}{_EMOJI}]|{letter}+(?:[{''.join(marks)}]+{letter}*)*")


def terms_of(text: str) -> list[str]:
    """Give the words, and then the pairs. In a script without spaces, each character is a word.

    >>> terms_of("Not good!"), terms_of("好吃"), terms_of("हिन्दी")
    (['not', 'good', 'not good'], ['好', '吃', '好 吃'], ['हिन्दी'])
    """
    if text.isascii():  # The same words, in half the time.
        words = _ASCII_WORD.findall(text.lower())
    else:
        words = _word().findall(unicodedata.normalize("NFKC", text).casefold())
    if max(map(len, words), default=0) > _LONGEST_WORD:
        words = [piece for word in words for piece in _pieces(word)]
    return words + list(map(" ".join, pairwise(words)))


def _pieces(word: str) -> list[str]:
    if len(word) <= _LONGEST_WORD:
        return [word]
    return [word[start : start + _PIECE] for start in range(len(word) - _PIECE + 1)]


class SplitText(NamedTuple):
    lexicon: list[str]
    """The terms of all the texts that were split together."""
    terms: NDArray[np.int32]
    """Its own, as places in the lexicon."""


def split_texts(texts: Texts) -> Texts:
    """Put a `SplitText` in place of each text, for rows that are encoded many times."""
    places: dict[str, int] = defaultdict(count().__next__)
    each = [np.fromiter(map(places.__getitem__, terms_of(text)), np.int32) for text in texts]
    return np.fromiter(map(SplitText, repeat(list(places)), each), object, len(texts))


def _joined(texts: Texts) -> tuple[list[str], NDArray[np.int32], Integers]:
    """Give a lexicon, the terms of all texts in a row, and where each text's terms start."""
    if not len(texts):
        return [], np.zeros(0, np.int32), np.zeros(1, np.int64)
    split = split_texts(texts) if isinstance(texts[0], str) else texts
    each = [one.terms for one in split]
    return split[0].lexicon, np.concatenate(each), np.cumsum([0, *map(len, each)])


def _counted(columns: NDArray[np.int32], starts: Integers, width: int) -> csr_array:
    # Or SciPy would widen the columns, and each product would have to narrow them again.
    starts = starts.astype(get_index_dtype(maxval=len(columns)))
    counts = csr_array((np.ones(len(columns)), columns, starts), (len(starts) - 1, width))
    counts.sum_duplicates()
    return counts


@dataclass(frozen=True)
class TextTerm(ColumnTerm):
    vocabulary: list[str]
    idf: Floats
    row_cells = SPARSE_ROW_CELLS
    row_cost = 1000 * SPARSE_ROW_CELLS

    @classmethod
    def fit(cls, inputs: Inputs, cells: Cells) -> list[Self]:
        return [cls.of(column, parts_of(cells)[1][column]) for column in inputs.text_columns]

    @classmethod
    def read(cls, inputs: Inputs, stored: Flat) -> list[Self]:
        return [cls(*one) for one in stored.get("vocabularies", ())]

    @classmethod
    def of(cls, column: int, texts: Texts) -> Self:
        """Keep every word, and every pair that two texts have, up to a limit.

        >>> TextTerm.of(0, ["not good", "not good at all"]).vocabulary
        ['all', 'at', 'good', 'not', 'not good']
        """
        lexicon, places, starts = _joined(texts)
        found = np.bincount(_counted(places, starts, len(lexicon)).indices, minlength=len(lexicon))
        each = zip(lexicon, found.tolist(), strict=True)
        rows = {term: n for term, n in each if n > 1 or (n == 1 and " " not in term)}
        terms = sorted(rows)
        if len(terms) > MOST_TERMS:
            terms = sorted(sorted(terms, key=rows.__getitem__, reverse=True)[:MOST_TERMS])
        idf = {n: math.log((1 + len(texts)) / (1 + n)) + 1 for n in set(rows.values())}
        return cls(column, terms, np.array([idf[rows[term]] for term in terms]))

    def weighing_pairs(self, weight: float) -> Self:
        """Multiply the idf of each pair of words."""
        is_pair = [" " in term for term in self.vocabulary]
        return replace(self, idf=np.where(is_pair, weight * self.idf, self.idf))

    @property
    def width(self) -> int:
        return len(self.vocabulary)

    @property
    def nbytes(self) -> int:
        return STRING_BYTES * self.width

    @property
    def exported_numbers(self) -> int:
        return self.width

    @cached_property
    def _places(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.vocabulary)}

    def apply(self, cells: Cells, as_sparse: bool) -> csr_array:
        """Give (1 + ln count) × idf for each known term, with each row scaled to length 1."""
        lexicon, places, starts = _joined(parts_of(cells)[1][self.column])
        columns = np.fromiter(map(self._places.get, lexicon, repeat(-1)), np.int32)[places]
        known = np.flatnonzero(columns >= 0)
        features = _counted(columns[known], np.searchsorted(known, starts), self.width)
        # NumPy's own logarithm differs between CPUs.
        times = features.data.astype(np.int64)
        logs = np.array([1 + math.log(n + 1) for n in range(times.max(initial=0))])
        values = logs[times - 1] * self.idf[features.indices]
        rows = np.repeat(np.arange(features.shape[0]), np.diff(features.indptr))
        features.data = values / np.sqrt(np.bincount(rows, values * values))[rows]
        return features

    def names(self, inputs: Inputs) -> list[str]:
        return [f"{inputs.column_name(self.column)}:{term}" for term in self.vocabulary]

    def store(self, stored: Flat) -> None:
        stored.setdefault("vocabularies", []).append((self.column, self.vocabulary, self.idf))

    def export(self, exported: Flat) -> None:
        idf = self.idf.tolist()
        exported["text"].append({"column": self.column, "terms": self.vocabulary, "idf": idf})


def weigh_pairs(terms: list[Term], weight: float) -> list[Term]:
    return [one.weighing_pairs(weight) if isinstance(one, TextTerm) else one for one in terms]
