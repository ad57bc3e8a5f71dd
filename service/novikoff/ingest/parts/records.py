"""Cuts the bytes of a text into records. A record is a line, unless a quote joins several."""

import csv
import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from novikoff.ingest.grid import Mask
from novikoff.learning.arrays import Integers

_LONE_RETURN = re.compile(rb"\r(?!\n)")
_ALL_BUT_QUOTES_AND_ENDS = bytes(set(range(256)) - set(b'"\n'))


@dataclass(frozen=True)
class Records:
    data: bytes
    """Each record ends in a line feed."""
    ends: Integers
    lines: Integers
    """The number of each record's first line in the file."""
    has_open_quote: Mask
    """For each record, whether its first line has an odd number of quotes."""

    @classmethod
    def of(cls, data: bytes, first_line: int, delimiter: str | None, is_last: bool) -> Self:
        """Leave out a last record that may be unfinished. Only with a delimiter do lines join."""
        if b"\r" in data:
            data = _LONE_RETURN.sub(b"\n", data if is_last else data.removesuffix(b"\r"))
        if is_last and not data.endswith(b"\n"):
            data += b"\n"
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1
        is_open = np.zeros(len(ends), np.bool_)
        if delimiter and b'"' in data:
            left = data.translate(None, _ALL_BUT_QUOTES_AND_ENDS).replace(b'""', b"")
            lengths = np.diff(np.flatnonzero(np.frombuffer(b"\n" + left, np.uint8) == ord("\n")))
            is_open = lengths > 1
        is_end = np.ones(len(ends), np.bool_)
        if delimiter and is_open.any():
            is_end = _record_ends(data, ends, is_open, delimiter, is_last)
        lasts = np.flatnonzero(is_end)
        firsts = np.append(0, lasts + 1)[:-1]
        size = int(ends[lasts[-1]]) if len(lasts) else 0
        return cls(data[:size], ends[lasts], first_line + firsts, is_open[firsts])

    def __len__(self) -> int:
        return len(self.ends)

    @property
    def starts(self) -> Integers:
        return np.append(0, self.ends)[:-1]

    @property
    def next_line(self) -> int:
        return int(self.lines[-1]) + self.data.count(b"\n", int(self.starts[-1]))

    def take(self, chosen: Mask) -> "Records":
        if chosen.all():
            return self
        bounds = np.append(0, self.ends)
        runs = bounds[np.flatnonzero(np.diff(chosen, prepend=False, append=False))].reshape(-1, 2)
        data = b"".join(self.data[start:end] for start, end in runs.tolist())
        ends = np.diff(bounds)[chosen].cumsum()
        return Records(data, ends, self.lines[chosen], self.has_open_quote[chosen])

    def between(self, start: int, stop: int) -> "Records":
        places = np.arange(len(self))
        return self.take((places >= start) & (places < stop))

    def holding(self, pattern: bytes) -> Mask:
        """The records that have these bytes."""
        found = np.zeros(len(self), np.bool_)
        if pattern[:1] in self.data:  # One byte is found far quicker than several.
            places = [match.start() for match in re.finditer(re.escape(pattern), self.data)]
            found[np.searchsorted(self.ends, places, "right")] = True
        return found

    def numbered_lines(self) -> list[tuple[int, bytes]]:
        spans = zip(self.lines.tolist(), self.starts.tolist(), self.ends.tolist(), strict=True)
        return [
            numbered
            for first, start, end in spans
            for numbered in enumerate(self.data[start:end].splitlines(keepends=True), first)
        ]


def _record_ends(data: bytes, ends: Integers, is_open: Mask, delimiter: str, is_last: bool) -> Mask:
    """Say which lines end a record. A quote joins lines only if it is closed as a cell's is."""
    mark = re.escape(delimiter.encode())
    closed = rb'" *+(?=%s|[\r\n]|\Z)' % mark + (b"" if is_last else rb"|\Z")
    cell = rb' *+"(?:[^"]++|"")*+(?:%s)|(?:(?!%s)[^\n])*+' % (closed, mark)
    record = re.compile(rb"(?:%s)(?:%s(?:%s))*+\r?\n?" % (cell, mark, cell))
    is_end = np.ones(len(ends), np.bool_)
    joined_until = -1
    for line in np.flatnonzero(is_open).tolist():
        start = int(ends[line - 1]) if line else 0
        found = record.match(data, start) if line > joined_until else None
        # Past the length that a cell may have, a quote was not meant to run on.
        if found and found.end() - start <= 4 * csv.field_size_limit():
            is_unfinished = found.end() == len(data) and not is_last
            joined_until = len(ends) if is_unfinished else int(np.searchsorted(ends, found.end()))
            is_end[line:joined_until] = False
    return is_end
