"""What the reader of a file format is given, what it gives back, and how it is chosen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

import msgspec

from novikoff.ingest.expansion import ExpansionLimit
from novikoff.ingest.grid import Grid, Layout, SparseGrid
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.table import Columns
from novikoff.limits import Limits

RequestFields = dict[str, msgspec.Raw]
"""The fields of a file that holds the JSON body of a request."""

Content = Grid | SparseGrid | RequestFields


@dataclass(frozen=True)
class ReadContext:
    options: ReadOptions
    limits: Limits
    trained: Columns | None = None
    """The features of the run, if the file holds rows to predict."""
    ragged: dict[int, str] | None = None
    """If it is given, a line with the wrong number of cells is noted here, and not refused."""
    layout: Layout | None = None
    """That of the file, if the text is a part of it below a copy of its first lines."""
    with_points: frozenset[int] | None = None
    """In such a part, the columns in which a point is known to be the decimal mark."""
    is_cut: bool = False
    """Whether the table goes on below the text, whose last lines are then no notes."""
    sent_bytes: int = 0
    """The size of the file as it came, which `read_content` fills in."""

    @property
    def expansion(self) -> ExpansionLimit:
        return ExpansionLimit(self.sent_bytes, self.limits)


@dataclass(frozen=True)
class TextFormat:
    read: Callable[[IO[str], ReadContext], Content]
    matches: Callable[[str], bool]
    """Whether a file that starts with this text is in the format."""
    suffixes: tuple[str, ...] = ()
    """The ends of file names that choose the format where the text matches only CSV."""


@dataclass(frozen=True)
class BinaryFormat:
    read: Callable[[IO[bytes], ReadContext], Content]
    magic: bytes
    """The bytes that every such file starts with."""
    member: str | None = None
    """For a zip archive, a pattern that the name of one of its members matches."""
