"""Text as features: sublinear TF-IDF of its words, and of the pairs of neighbouring words.

Stored vocabularies depend on `terms_of`, so what it gives for a text must never change.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from novikoff.learning.arrays import Floats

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


@dataclass(frozen=True)
class Vocabulary:
    terms: list[str]
    idf: Floats

    @classmethod
    def fit(cls, texts: Iterable[str]) -> Self:
        """Keep every word, and every pair that two texts have, up to a limit.

        >>> Vocabulary.fit(["not good", "not good at all"]).terms
        ['all', 'at', 'good', 'not', 'not good']
        """
        rows, count = Counter[str](), 0
        for text in texts:
            rows.update(set(terms_of(text)))
            count += 1
        terms = sorted(term for term, found in rows.items() if found > 1 or " " not in term)
        if len(terms) > MOST_TERMS:
            terms = sorted(sorted(terms, key=rows.__getitem__, reverse=True)[:MOST_TERMS])
        return cls(terms, np.array([math.log((1 + count) / (1 + rows[t])) + 1 for t in terms]))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.terms)}

    def apply(self, texts: Iterable[str]) -> csr_array:
        """Give (1 + ln count) × idf for each known term, with each row scaled to length 1."""
        known = [
            np.array([at for at in map(self._places.get, terms_of(text)) if at is not None], "i4")
            for text in texts
        ]
        places, starts = np.concatenate(known or [np.zeros(0, "i4")]), [0, *map(len, known)]
        parts = np.ones(len(places)), places, np.cumsum(starts)
        features = csr_array(parts, (len(known), len(self.terms)))
        features.sum_duplicates()
        # NumPy's own logarithm differs between CPUs.
        counts, which = np.unique(features.data, return_inverse=True)
        values = np.array([1 + math.log(n) for n in counts])[which] * self.idf[features.indices]
        rows = np.repeat(np.arange(len(known)), np.diff(features.indptr))
        features.data = values / np.sqrt(np.bincount(rows, values * values))[rows]
        return features
