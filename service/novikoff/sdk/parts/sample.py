"""Rows from all over a file, by which its columns can be judged however it is sorted."""

import heapq
import random
from collections import deque
from collections.abc import Collection

from novikoff.sdk.parts.cutting import Cutter, FileStretch

# Totals and notes may stand there, which are known as such only below the rest of their table.
_LAST_LINES = 30
_FIRST_LINES = 30


class FileSample:
    """The head of the file, a stretch near its end, and random ones between, half a part in all.

    Rows come in stretches, since a counter or an id that repeats shows only among neighbours.
    The same file always gives the same sample.
    """

    def __init__(self, cutter: Cutter, wanted_lines: Collection[int] = ()) -> None:
        self._cutter, self._wanted_lines = cutter, wanted_lines
        self.head: list[FileStretch] = []
        self.has_head = False
        self._waiting: deque[FileStretch] = deque()
        self._wanted: list[FileStretch] = []
        self._latest: list[FileStretch] = []
        self._drawn: list[tuple[float, int, FileStretch]] = []
        self._size, self._least_luck, self._random = 0, 0.0, random.Random(0)

    def add(self, stretch: FileStretch) -> FileStretch:
        """Take note of the file's next stretch, and give it back."""
        if not self.has_head:
            self.head.append(self._cutter.kept(stretch))
            self.has_head = self._cutter.is_head(self.head)
        if any(stretch.line <= line < stretch.next_line for line in self._wanted_lines):
            self._wanted.append(self._cutter.kept(stretch))
        self._waiting.append(stretch)
        while self._waiting[0].next_line + _LAST_LINES <= stretch.next_line:
            self._latest = [self._waiting.popleft()]
            self._draw(*self._latest)
        return stretch

    def _draw(self, stretch: FileStretch) -> None:
        if (luck := self._random.random()) > self._least_luck:
            heapq.heappush(self._drawn, (luck, stretch.line, self._cutter.kept(stretch)))
            self._size += stretch.size
            while self._size > self._cutter.part_bytes // 2:
                self._least_luck, _, dropped = heapq.heappop(self._drawn)
                self._size -= dropped.size

    @property
    def tail(self) -> list[FileStretch]:
        """The end of the file, with some rows above any totals and notes."""
        return [*self._latest, *self._waiting]

    def stretches(self) -> list[FileStretch]:
        return self._with_drawn([*self.head, *self._wanted, *self._latest])

    def fair_stretches(self) -> list[FileStretch]:
        """Give the random ones, below only as much of the head as holds its titles and header."""
        end = _FIRST_LINES + self._cutter.skipped_lines
        return self._with_drawn([one for one in self.head if one.line <= end])

    def _with_drawn(self, others: list[FileStretch]) -> list[FileStretch]:
        by_line = {one.line: one for one in [*others, *(one for *_, one in self._drawn)]}
        return [by_line[line] for line in sorted(by_line)]
