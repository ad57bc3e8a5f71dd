"""Refuses a small file that stands for a great deal of data.

Compression, shared strings, dictionaries and runs of one value all let a few kilobytes do that.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from novikoff.errors import TooLargeError
from novikoff.ingest.long_text import count_characters
from novikoff.ingest.sizes import check_table, check_unpacked
from novikoff.learning.cells import Texts
from novikoff.limits import Limits

FREE_ITEMS = 10_000_000
"""Cells, and characters that are parsed or split into words. Any file may have so many."""
FREE_BYTES = 100_000_000
"""Likewise for text that is only held, which costs far less."""
# Judging a column takes as long as reading this many of its cells.
_CELLS_OF_A_COLUMN = 100
# One-hot columns pack very well in Parquet, and past a row's first few cells they cost little.
_PARQUET_CELLS_TO_A_CELL = 4
# A value of JSON becomes objects that take as much memory as this many cells.
_CELLS_OF_A_JSON_VALUE = 8


@dataclass(frozen=True)
class ExpansionLimit:
    sent_bytes: int
    limits: Limits

    def check_table(self, rows: int, columns: int) -> None:
        check_table(rows, columns, self.limits)
        self.check_cells((rows + _CELLS_OF_A_COLUMN) * columns)

    def check_parquet_table(self, rows: int, columns: int) -> None:
        check_table(rows, columns, self.limits)
        further = max(0, columns - _PARQUET_CELLS_TO_A_CELL)
        counted = columns - further + further // _PARQUET_CELLS_TO_A_CELL
        self.check_cells(rows * counted + _CELLS_OF_A_COLUMN * columns)

    def check_json(self, pieces: Iterable[bytes]) -> None:
        """Keys and indentation repeat in every record, and cost next to nothing."""
        size = values = 0
        for piece in pieces:
            size, values = size + len(piece), values + sum(map(piece.count, b",[{"))
        self.check_held(size)
        self._check(values, FREE_ITEMS, "values", 1 / _CELLS_OF_A_JSON_VALUE)

    def check_cells(self, count: int) -> None:
        self._check(count, FREE_ITEMS, "cells")

    def check_parsed(self, size: int) -> None:
        """For a format whose reader makes an object of every few bytes."""
        self._check(size, FREE_ITEMS, "bytes")

    def check_held(self, size: int) -> None:
        check_unpacked(size, self.limits)
        self._check(size, FREE_BYTES, "bytes of text")

    def check_words(self, columns: Iterable[Texts]) -> None:
        count = count_characters(columns, self._most_words)
        self._check(count, FREE_ITEMS, "characters of text, counted for each row")
        check_unpacked(count, self.limits)

    def allows_words(self, count: int) -> bool:
        return count <= self._most_words

    @property
    def _most_words(self) -> int:
        return min(self._most(FREE_ITEMS), self.limits.body_bytes)

    def _most(self, free: int) -> int:
        return max(free, self.limits.expansion * self.sent_bytes)

    def _check(self, amount: int, free: int, what: str, times: float = 1) -> None:
        if amount > (most := int(times * self._most(free))):
            raise TooLargeError(
                f"The file stands for more than {most:,} {what}, which is the limit for a file of "
                f"{self.sent_bytes:,} bytes. Send less, send it as a CSV file that is not "
                "compressed, or raise NOVIKOFF_MAX_EXPANSION.",
                limit=most,
            )
