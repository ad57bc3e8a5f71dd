"""Reads the labels of a file's label column."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from novikoff.errors import quoted
from novikoff.ingest.cell_text import is_number, shortest_form
from novikoff.ingest.columns import values
from novikoff.ingest.columns.labels import code_labels, doubts_about
from novikoff.ingest.columns.spellings import respelled
from novikoff.ingest.grid import Grid, Numbers, Texts
from novikoff.ingest.label.spellings import (
    has_spare_zero,
    is_categorical,
    merged_spellings,
    note_spellings,
)
from novikoff.ingest.long_text import check_names
from novikoff.ingest.options import ReadOptions
from novikoff.learning.arrays import Integers
from novikoff.learning.params import Label
from novikoff.limits import Limits


def has_number_labels(grid: Grid, column: int, options: ReadOptions) -> bool:
    cells = grid.columns[column]
    if isinstance(cells, Numbers):
        return True
    if column in grid.nominal or is_categorical(grid, column, options):
        return False
    filled = cells.counts().keys() - {"."}
    return len(filled) > 1 and all(map(is_number, filled))


def read_labels(
    grid: Grid, column: int, options: ReadOptions, limits: Limits
) -> tuple[list[Label], Integers]:
    """Every row of `grid` has a label."""
    cells = grid.columns[column]
    labels: list[Label]
    if isinstance(cells, Numbers):
        numbers = values.numbers(grid, column, options)
        distinct = np.unique(numbers)
        codes = np.searchsorted(distinct, numbers)
        labels = [_whole_if_exact(number) for number in distinct.tolist()]
    else:
        cells = values.texts(grid, column, options)
        labels, codes = _text_labels(grid, column, cells, options), cells.codes
    used, by_place = _in_order_of_use(codes), np.zeros(len(labels), np.int64)
    labels, by_place[used] = code_labels(
        [labels[at] for at in used], limits, grid.title(column), bool(options.one_label), len(codes)
    )
    check_names(labels, "label", limits)
    codes = by_place[codes]
    grid.warnings.extend(doubts_about(labels, codes, grid.title(column)))
    if not isinstance(labels[0], str | bool):
        _warn_of_first_row(grid, codes, options)
    return labels, codes


def _in_order_of_use(codes: Integers) -> list[int]:
    """
    >>> _in_order_of_use(np.array([3, 0, 3, 1]))
    [3, 0, 1]
    """
    first_rows = np.full(codes.max() + 1, len(codes))
    np.minimum.at(first_rows, codes, np.arange(len(codes)))
    return list(codes[np.sort(first_rows[first_rows < len(codes)])].tolist())


def _warn_of_first_row(grid: Grid, codes: Integers, options: ReadOptions) -> None:
    """A header of numbers need not show itself in any other way."""
    counts = np.bincount(codes)
    is_guess = grid.detected.get("header") is False and options.header is None
    if is_guess and len(counts) > 2 and counts[codes[0]] == 1 and np.sort(counts)[1] >= 5:
        grid.warnings.append(
            f"Line {grid.lines[0]} is read as a row, but no other row has its label. If it is the "
            "header, give header=true."
        )


def _whole_if_exact(number: float) -> Label:
    return int(number) if number.is_integer() and abs(number) < 1e16 else number


def _text_labels(grid: Grid, column: int, cells: Texts, options: ReadOptions) -> list[Label]:
    """The label that each of the distinct cells stands for."""
    if cells.booleans:
        return [cell == "true" for cell in cells.distinct]
    if not all(map(is_number, cells.distinct)) and options.merge_labels is not False:
        read = dict(zip(cells.distinct, _without_periods(grid, cells.distinct), strict=True))
    else:
        read = {cell: cell for cell in cells.distinct}
    usual = merged_spellings(grid, column, respelled(cells, read), options)
    if usual is not None:
        read = {cell: usual.get(spelling, spelling) for cell, spelling in read.items()}
    merged = respelled(cells, read)
    labels: dict[str, Label]
    if _are_numbers(grid, column, merged, options):
        labels = _number_labels(grid, column, merged, options)
    else:
        _refuse_doubtful(grid, column, cells, options)
        if cells.padded:
            grid.warnings.append("Labels that differ only by surrounding spaces are taken as one.")
        labels = {cell: cell for cell in merged.distinct}
    as_read = {cell: labels[spelling] for cell, spelling in read.items()}
    changed: dict[str, Label | None] = {
        cell: label
        for cell, label in as_read.items()
        if cell != label and (has_spare_zero(cell) or not is_number(cell))
    }
    note_spellings(grid, changed)
    return list(as_read.values())


def _are_numbers(grid: Grid, column: int, cells: Texts, options: ReadOptions) -> bool:
    """A stray word among them does not make labels text: it is refused."""
    counts, rows = cells.counts(), len(grid.lines)
    word_rows = sum(count for cell, count in counts.items() if not is_number(cell))
    forms = {shortest_form(cell.replace(",", ".")) or cell for cell in counts}
    if is_categorical(grid, column, options):
        return False
    if len(forms) < len(counts) and column in grid.nominal:
        return False
    if options.merge_labels is False and any(map(has_spare_zero, counts)):
        return False
    is_stray = rows >= 5 and word_rows <= max(1, rows // 100) and column not in grid.nominal
    return word_rows == 0 or is_stray


def _number_labels(grid: Grid, column: int, cells: Texts, options: ReadOptions) -> dict[str, Label]:
    read = np.empty(len(cells.distinct))
    advice = ", or name the column in `categorical` to take its labels as text"
    columns = [cells if at == column else other for at, other in enumerate(grid.columns)]
    read[cells.codes] = values.numbers(replace(grid, columns=columns), column, options, advice)
    return {
        cell: int(cell) if re.fullmatch("[+-]?[0-9]{1,400}", cell) else _whole_if_exact(number)
        for cell, number in zip(cells.distinct, read.tolist(), strict=True)
    }


def _without_periods(grid: Grid, labels: list[str]) -> list[str]:
    """Joined files may differ in whether they end a line with a period, as C4.5 does."""
    folded = {label.casefold() for label in labels}
    read = [
        cell[:-1] if cell.endswith(".") and cell[:-1].casefold() in folded else cell
        for cell in labels
    ]
    if read != labels:
        grid.warnings.append("Labels that differ only by a final period are taken as one.")
    return read


def _refuse_doubtful(grid: Grid, column: int, cells: Texts, options: ReadOptions) -> None:
    if "delimiter" in grid.detected and (rows := cells.where(lambda cell: "\n" in cell)).any():
        raise grid.fault(rows, column, "runs over several lines. Close or remove its quote.")
    counts = Counter[str]()
    for cell, count in cells.counts().items():
        counts[cell.casefold()] += count
    first = cells.cell(0)
    guessed = grid.detected.get("header") is False and options.header is None
    if (
        guessed
        and first.casefold().rstrip(".") not in counts.keys() - {first.casefold()}
        and counts.pop(first.casefold()) == 1
        and len(counts) > 1
        and min(counts.values()) >= 5
    ):
        raise grid.fault(
            cells.where(lambda cell: cell == first),
            column,
            f"is {quoted(first)}, which is the label of no other row. Give header=true if that "
            "row is the header, or header=false if it is not.",
        )
