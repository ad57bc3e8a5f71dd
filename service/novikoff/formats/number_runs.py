"""The fast way through delimited text: many lines' adjacent numbers, parsed in one call.

They are parsed as JSON, since msgspec rounds as float() does at several times its speed. Lines
with anything unusual in them are declined, and take the general way.
"""

import re
import struct
from itertools import groupby, starmap

import msgspec
import numpy as np

from novikoff.formats.column_builder import ColumnBuilder
from novikoff.formats.delimiters import CANDIDATES, WHITESPACE

_ROWS = msgspec.json.Decoder(list[list[float]])
_WHOLE_CELL = re.compile(r"""(?!#)(?:"[^"\0]*+"|'[^'"\0]*+'|[^'"\0]*+)""")


def add_plain_lines(lines: list[str], delimiter: str, builders: list[ColumnBuilder]) -> bool:
    """Add every line as a row, or else nothing."""
    run = _longest_run(builders)
    if len(run) < 2 or delimiter not in (*CANDIDATES, WHITESPACE):
        return False
    before, after = builders[: run.start], builders[run.stop :]
    separator = None if delimiter == WHITESPACE else delimiter
    edges: list[tuple[str, ...]] = []
    if before:
        edges = list(zip(*(line.split(separator, len(before)) for line in lines), strict=False))
        if len(edges) != len(before) + 1:
            return False
        lines = list(edges.pop())
    if after:
        split = (line.rstrip("\n").rsplit(separator, len(after)) for line in lines)
        tails = list(zip(*split, strict=False))
        if len(tails) != len(after) + 1:
            return False
        lines, edges = list(tails[0]), edges + tails[1:]
    if not all(_WHOLE_CELL.fullmatch(cell) for cells in edges for cell in set(cells)):
        return False
    packed = _packed(lines, delimiter, builders[0].decimal, len(run))
    if packed is None:
        return False
    numbers = np.frombuffer(packed).reshape(len(lines), len(run))
    for column, values in zip(run, numbers.T, strict=True):
        builders[column].numbers.frombytes(values.tobytes())
    for builder, cells in zip(before + after, edges, strict=True):
        builder.add(cells)
    return True


def _longest_run(builders: list[ColumnBuilder]) -> range:
    longest, start = range(0), 0
    for is_plain, group in groupby(builder.is_plain for builder in builders):
        run = range(start, start + len(list(group)))
        if is_plain and len(run) > len(longest):
            longest = run
        start = run.stop
    return longest


def _packed(lines: list[str], delimiter: str, decimal: str, width: int) -> bytes | None:
    if delimiter == WHITESPACE:
        lines, delimiter = [line.strip().replace("\t", " ") for line in lines], " "
    if delimiter == "," and decimal == ".":
        text = "],[".join(lines)
    else:
        text = "\0".join(lines)
        if delimiter == "," or ("." if decimal == "," else ",") in text:
            return None
        text = text.replace(",", ".").replace(delimiter, ",").replace("\0", "],[")
    try:
        rows = _ROWS.decode(f"[[{text}]]")
        packed = b"".join(starmap(struct.Struct(f"{width}d").pack, rows))
    except (msgspec.DecodeError, UnicodeError, struct.error):
        return None
    return packed if len(rows) == len(lines) else None
