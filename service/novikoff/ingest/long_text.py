"""Refuses text that is past the limits: one cell, a name, a line, or all of a table's text."""

from collections.abc import Collection, Iterable, Iterator
from typing import IO, TypeVar

from novikoff.errors import InvalidError, TooLargeError, quoted
from novikoff.ingest.compression import size_of
from novikoff.ingest.grid import CellsError, Grid, Texts
from novikoff.ingest.text import line_at
from novikoff.learning.cells import Texts as RowTexts
from novikoff.learning.text_length import (
    MOST_ACCENTS,
    MOST_GROWTH,
    has_piled_accents,
    normalized_length,
    row_lengths,
    text_batches,
)
from novikoff.limits import MIB, Limits

SHOWN_CHARACTERS = 1000
_GLANCE_BYTES = 1 << 16

Cell = TypeVar("Cell")


class TooLongError(TooLargeError, InvalidError):
    """The fault is that of one place in the data, so a scoring can pass over its row."""


class LongCellsError(TooLongError, CellsError):
    pass


def cell_complaint(text: str, limits: Limits) -> str | None:
    """Say what is wrong with a cell's length, to end a sentence that names the cell."""
    most = limits.cell_characters
    if len(text) <= MOST_ACCENTS and len(text) * MOST_GROWTH <= most:
        return None
    if len(text) > most or normalized_length(text) > most:
        counting = "" if len(text) > most else " once they are normalized"
        return (
            f"has more than {most:,} characters{counting}, which is the limit for a cell. Shorten "
            "it, or raise NOVIKOFF_MAX_CELL_CHARACTERS."
        )
    if has_piled_accents(text):
        return f"has more than {MOST_ACCENTS} accents on one letter. Remove them."
    return None


def name_complaint(text: str, limits: Limits) -> str | None:
    """Likewise for a column's name, a label or an id, which answers repeat many times."""
    if len(text) <= limits.name_characters:
        return None
    return (
        f"has more than {limits.name_characters:,} characters, which is the limit for a name, a "
        "label or an id. Shorten it, or raise NOVIKOFF_MAX_NAME_CHARACTERS."
    )


def long_cell_fault(row: int, column: int | str, complaint: str) -> TooLongError:
    detail = f"Row {row}, column {quoted(column)} of features {complaint}"
    return TooLongError(detail, row=row, column=column)


def check_columns(grid: Grid, columns: Iterable[int], limits: Limits, as_ids: bool = False) -> None:
    complaint_of = name_complaint if as_ids else cell_complaint
    for column in columns:
        if isinstance(cells := grid.columns[column], Texts):
            found = {cell: why for cell in cells.distinct if (why := complaint_of(cell, limits))}
            if found and (rows := cells.where(found.get)).any():
                raise grid.fault(rows, column, lambda row: found[cells.cell(row)], LongCellsError)  # noqa: B023


def check_names(names: Iterable[object], what: str, limits: Limits) -> None:
    for name in names:
        if isinstance(name, str) and (complaint := name_complaint(name, limits)):
            raise TooLongError(f"The {what} {quoted(name)} {complaint}")


def count_characters(columns: Iterable[RowTexts], enough: int) -> int:
    """Count a text for each row that has it, as it is normalized. Stop once past `enough`."""
    count = 0
    for texts in columns:
        lengths = row_lengths([texts], len(texts))
        if count + lengths.sum() > enough:
            return count + int(lengths.sum())
        for rows in text_batches(lengths):
            count += normalized_length("".join(texts[rows]))
    return count


def check_predicted_text(columns: Collection[RowTexts], limits: Limits) -> None:
    most = limits.predicted_characters
    if MOST_GROWTH * sum(sum(map(len, texts)) for texts in columns) <= most:
        return
    if count_characters(columns, most) > most:
        raise TooLargeError(
            f"The rows have more than {most:,} characters of text, which is the limit for one "
            "request. Send fewer at a time, score them with POST /v1/scorings, or raise "
            "NOVIKOFF_MAX_PREDICTED_CHARACTERS.",
            limit=most,
        )


def long_lines(file: IO[bytes], limits: Limits) -> Iterator[range]:
    """Give the bytes of each line that is too long, without holding any such line."""
    most, size = limits.line_bytes, size_of(file)
    start = offset = 0
    while size - start > most:
        # If a line ends just short of the limit from here, none before it is too long.
        if offset - start < most - 2 * _GLANCE_BYTES:
            file.seek(glanced := start + most - _GLANCE_BYTES)
            if (last := file.read(_GLANCE_BYTES).rfind(b"\n")) >= 0:
                start = offset = glanced + last + 1
                continue
        file.seek(offset)
        block = file.read(min(MIB, most)).replace(b"\r", b"\n")
        if (first := block.find(b"\n")) >= 0 or not block:
            if (end := offset + max(first, 0)) - start > most:
                yield range(start, end)
            start = offset + block.rfind(b"\n") + 1
        if not block:
            return
        offset += len(block)


def line_complaint(limits: Limits) -> str:
    return (
        f"has more than {limits.line_bytes:,} bytes, which is the limit for a line. Shorten its "
        "cells, or raise NOVIKOFF_MAX_LINE_BYTES."
    )


def check_lines(file: IO[bytes], limits: Limits) -> None:
    for span in long_lines(file, limits):
        line = line_at(file, span.start)
        raise TooLongError(f"Line {line} {line_complaint(limits)}", line=line)


def shortened(cell: Cell, most: int = SHOWN_CHARACTERS) -> Cell | str:
    """Cut a cell that an answer would repeat many times.

    >>> shortened("a" * 5000) == "a" * 1000 + "…", shortened("a"), shortened(2.5)
    (True, 'a', 2.5)
    """
    return f"{cell[:most]}…" if isinstance(cell, str) and len(cell) > most else cell
