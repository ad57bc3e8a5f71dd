"""Text as features: sublinear TF-IDF of its words, and of the pairs of neighbouring words.

Stored vocabularies depend on `terms_of`, so what it gives for a text must never change.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from novikoff.learning.arrays import Floats
from novikoff.learning.cells import Cells, Texts, parts_of
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.encoding.term import SPARSE_ROW_CELLS, STRING_BYTES, ColumnTerm
from novikoff.learning.flat import Flat

MOST_TERMS = 200_000
# Thai, Lao, Tibetan, Myanmar, Khmer, the Japanese kana, and Chinese characters.
_UNSPACED = (
    "\u0e00-\u0eff\u0f40-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\U00020000-\U000323af"
)
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
# Anything longer is several words run together, or a sequence such as DNA.
_LONGEST_WORD, _PIECE = 24, 4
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
    words = _word().findall(unicodedata.normalize("NFKC", text).casefold())
    if max(map(len, words), default=0) > _LONGEST_WORD:
        words = [piece for word in words for piece in _pieces(word)]
    return words + list(map(" ".join, pairwise(words)))


def _pieces(word: str) -> list[str]:
    if len(word) <= _LONGEST_WORD:
        return [word]
    return [word[start : start + _PIECE] for start in range(len(word) - _PIECE + 1)]


def split_texts(texts: Texts) -> Texts:
    """Put the list of its terms in place of each text, for rows that are encoded many times."""
    shared: dict[str, str] = {}
    lists = ([shared.setdefault(term, term) for term in terms_of(text)] for text in texts)
    return np.fromiter(lists, object, len(texts))


def _term_lists(texts: Iterable[str | list[str]]) -> Iterator[list[str]]:
    return (terms_of(text) if isinstance(text, str) else text for text in texts)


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
        rows = Counter(chain.from_iterable(map(set, _term_lists(texts))))
        terms = sorted(term for term, found in rows.items() if found > 1 or " " not in term)
        if len(terms) > MOST_TERMS:
            terms = sorted(sorted(terms, key=rows.__getitem__, reverse=True)[:MOST_TERMS])
        idf = [math.log((1 + len(texts)) / (1 + rows[term])) + 1 for term in terms]
        return cls(column, terms, np.array(idf))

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
        known = [
            np.array([at for at in map(self._places.get, terms) if at is not None], "i4")
            for terms in _term_lists(parts_of(cells)[1][self.column])
        ]
        places, starts = np.concatenate(known or [np.zeros(0, "i4")]), [0, *map(len, known)]
        parts = np.ones(len(places)), places, np.cumsum(starts)
        features = csr_array(parts, (len(known), self.width))
        features.sum_duplicates()
        # NumPy's own logarithm differs between CPUs.
        counts, which = np.unique(features.data, return_inverse=True)
        values = np.array([1 + math.log(n) for n in counts])[which] * self.idf[features.indices]
        rows = np.repeat(np.arange(len(known)), np.diff(features.indptr))
        features.data = values / np.sqrt(np.bincount(rows, values * values))[rows]
        return features

    def names(self, inputs: Inputs) -> list[str]:
        return [f"{inputs.column_name(self.column)}:{term}" for term in self.vocabulary]

    def store(self, stored: Flat) -> None:
        stored.setdefault("vocabularies", []).append((self.column, self.vocabulary, self.idf))

    def export(self, exported: Flat) -> None:
        idf = self.idf.tolist()
        exported["text"].append({"column": self.column, "terms": self.vocabulary, "idf": idf})
