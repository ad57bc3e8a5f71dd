"""Text as features: sublinear TF-IDF of its words, and of the pairs of neighbouring words.

Stored vocabularies depend on `terms_of`, so what it gives for a text must never change.
"""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain, count, pairwise, repeat
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, get_index_dtype, vstack

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.cells import Cells, Texts, parts_of
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.encoding.term import SPARSE_ROW_CELLS, STRING_BYTES, ColumnTerm, Term
from novikoff.learning.flat import Flat
from novikoff.learning.interrupting import check_in
from novikoff.learning.text_length import row_lengths, text_batches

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
    return list(_terms(text))


def _terms(text: str) -> Iterator[str]:
    """The pairs are made one by one, as those of a long text would take much room."""
    if text.isascii():  # The same words, in half the time.
        words = _ASCII_WORD.findall(text.lower())
    else:
        words = _word().findall(unicodedata.normalize("NFKC", text).casefold())
    if max(map(len, words), default=0) > _LONGEST_WORD:
        words = [piece for word in words for piece in _pieces(word)]
    return chain(words, map(" ".join, pairwise(words)))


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
    found: dict[str, NDArray[np.int32]] = {}
    for text in dict.fromkeys(texts):
        check_in()
        found[text] = np.fromiter(map(places.__getitem__, _terms(text)), np.int32)
    each = map(found.__getitem__, texts)
    return np.fromiter(map(SplitText, repeat(list(places)), each), object, len(texts))


def _in_batches(each: list[NDArray[np.int32]]) -> Iterator[tuple[NDArray[np.int32], Integers]]:
    """Give the terms of some texts in a row, and where each text's terms start."""
    lengths = np.fromiter(map(len, each), np.int64, len(each))
    for rows in text_batches(lengths):
        check_in()
        yield np.concatenate(each[rows]), np.append(0, lengths[rows].cumsum())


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
        split = split_texts(texts) if len(texts) and isinstance(texts[0], str) else texts
        lexicon = split[0].lexicon if len(split) else []
        found = np.zeros(len(lexicon), np.int64)
        for places, starts in _in_batches([one.terms for one in split]):
            np.add.at(found, _counted(places, starts, len(lexicon)).indices, 1)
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
        parts = [self._features(*one) for one in self._batches(parts_of(cells)[1][self.column])]
        if len(parts) > 1:
            return vstack(parts, "csr")
        return parts[0] if parts else csr_array((0, self.width))

    def _batches(self, texts: Texts) -> Iterator[tuple[NDArray[np.int32], Integers]]:
        """As `_in_batches`, with each term as its column."""
        if len(texts) and isinstance(texts[0], SplitText):
            columns = self._columns(texts[0].lexicon)
            for places, starts in _in_batches([one.terms for one in texts]):
                yield columns[places], starts
            return
        for rows in text_batches(row_lengths([texts], len(texts))):
            found = {text: self._columns(_terms(text)) for text in set(texts[rows])}
            yield from _in_batches(list(map(found.__getitem__, texts[rows])))

    def _columns(self, terms: Iterable[str]) -> NDArray[np.int32]:
        """An unknown term gets -1."""
        return np.fromiter(map(self._places.get, terms, repeat(-1)), np.int32)

    def _features(self, columns: NDArray[np.int32], starts: Integers) -> csr_array:
        known = np.flatnonzero(columns >= 0)
        features = _counted(columns[known], np.searchsorted(known, starts), self.width)
        # NumPy's own logarithm differs between CPUs.
        times = features.data.astype(np.int64)
        logs = np.zeros(times.max(initial=0) + 1)
        occurring = np.flatnonzero(np.bincount(times))
        logs[occurring] = [1 + math.log(n) for n in occurring.tolist()]
        values = logs[times] * self.idf[features.indices]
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
