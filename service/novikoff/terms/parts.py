"""Number the parts that a score is broken into: the columns, then the pairs, then the words."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from novikoff.learning.arrays import Integers
from novikoff.learning.encoding import Encoding
from novikoff.learning.encoding.landmarks import OnLandmarks
from novikoff.learning.encoding.line import Line
from novikoff.learning.encoding.pair import Pair
from novikoff.learning.encoding.shaped import Shaped
from novikoff.learning.encoding.standardized import Standardized
from novikoff.learning.encoding.table_term import TableTerm
from novikoff.learning.encoding.term import ColumnTerm, Joined, Term
from novikoff.learning.encoding.text import TextTerm


class Parts:
    """A column or a pair is a *term*. A word is a part of its column's term."""

    def __init__(self, encoding: Encoding) -> None:
        self.encoding = encoding
        self.tables = encoding.shaped.table_terms if encoding.shaped else []
        self.pairs = [one for one in self.tables if isinstance(one, Pair)]
        self.n_terms = self.count = encoding.n_columns + len(self.pairs)
        self.texts: dict[int, tuple[TextTerm, range]] = {}
        """Each column of text, with the parts that are its words."""
        for term in column_terms(encoding.joined):
            if isinstance(term, TextTerm):
                self.texts[term.column] = term, range(self.count, self.count + term.width)
                self.count += term.width

    def of_features(self, term: Term) -> Integers:
        """Give the part to which each feature belongs."""
        return np.concatenate([np.zeros(0, np.int64), *map(self._of_term, column_terms(term))])

    def _of_term(self, term: ColumnTerm) -> Integers:
        if isinstance(term, Line):
            return np.arange(term.column, term.end)
        if isinstance(term, TextTerm):
            words = self.texts[term.column][1]
            return np.arange(words.start, words.stop)
        return np.full(term.width, term.column)

    def of_entries(self) -> Integers:
        """Give the part to which each entry of the tables belongs."""
        pairs = iter(range(self.encoding.n_columns, self.n_terms))
        parts = [
            next(pairs) if isinstance(term, Pair) else term.table.axes[0].column
            for term in self.tables
        ]
        sizes = [term.table.basis.shape[0] for term in self.tables]
        return np.repeat(np.array(parts, np.int64), sizes)

    @cached_property
    def terms(self) -> Integers:
        """The term of each part."""
        words = (np.full(len(words), column) for column, (_, words) in self.texts.items())
        return np.concatenate([np.arange(self.n_terms), *words])

    def columns(self, part: int) -> list[int]:
        if part < self.encoding.n_columns:
            return [part]
        if part < self.n_terms:
            return [axis.column for axis in self.pairs[part - self.encoding.n_columns].table.axes]
        return [int(self.terms[part])]

    def word(self, part: int) -> str:
        term, words = self.texts[int(self.terms[part])]
        return term.vocabulary[part - words.start]

    def table(self, term: int) -> TableTerm | None:
        return self._tables.get(term)

    @cached_property
    def _tables(self) -> dict[int, TableTerm]:
        alone = {one.table.axes[0].column: one for one in self.tables if not isinstance(one, Pair)}
        return alone | dict(enumerate(self.pairs, self.encoding.n_columns))


def column_terms(term: Term) -> Iterator[ColumnTerm]:
    """Give the terms that read cells, in the order of their features, whatever wraps them."""
    if isinstance(term, ColumnTerm):
        yield term
    elif isinstance(term, Standardized | OnLandmarks):
        yield from column_terms(term.inner)
    elif isinstance(term, Joined):
        for one in term.terms:
            yield from column_terms(one)
    elif isinstance(term, Shaped):
        for one in term.others:
            if not isinstance(one, OnLandmarks):  # Those read the columns of the tables again.
                yield from column_terms(one)
