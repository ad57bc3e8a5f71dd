"""Chooses a file's label column, and reads its labels."""

import re
from collections import Counter, defaultdict

import numpy as np

from novikoff.errors import InvalidError, listed, quoted
from novikoff.ingest.cell_text import LABEL_NAMES, is_number, shortest_form
from novikoff.ingest.columns import values
from novikoff.ingest.columns.labels import code_labels
from novikoff.ingest.columns.roles import is_empty
from novikoff.ingest.grid import Grid, Numbers, Texts
from novikoff.ingest.options import ReadOptions
from novikoff.learning.arrays import Integers
from novikoff.learning.params import Label
from novikoff.limits import Limits

_MOST_UNNAMED_CLASSES = 30


def named_label(grid: Grid, options: ReadOptions) -> int | None:
    """The label column that the request names."""
    index = options.label_index
    if index is not None and not 0 <= index < len(grid.columns):
        raise InvalidError(
            f"label_index is {index}, but the file's columns count from 0 to "
            f"{len(grid.columns) - 1}. Give one of those.",
            field="label_index",
        )
    if options.label_column is None:
        return index
    if options.label_column in grid.detected.get("arrays", ())[1:]:
        return grid.label
    if grid.names is None:
        raise InvalidError(
            f"label_column names {quoted(options.label_column)}, but the file has no header. Give "
            "label_index, a position from 0, or header=true if its first row holds names.",
            field="label_column",
        )
    if index is not None and index not in grid.search(options.label_column):
        raise InvalidError(
            "label_column and label_index name different columns. Give only one of them.",
            field="label_index",
        )
    return grid.find(options.label_column, "label_column") if index is None else index


def choose_label(grid: Grid, options: ReadOptions, dropped: set[int]) -> int:
    named = named_label(grid, options)
    if named in dropped:
        raise InvalidError("drop names the label column. Take it out of drop.", field="drop")
    if named is not None:
        return named
    if grid.label is not None:
        return grid.label
    usable = [c for c in range(len(grid.columns)) if c not in dropped and not _is_blank(grid, c)]
    if len(usable) < 2:
        raise InvalidError(
            "The file needs a label column and at least one feature column, but fewer than two "
            "columns are left to use. Check `delimiter` and `drop`."
        )
    called = [c for name in LABEL_NAMES for c in grid.search(name) if c not in dropped]
    column = called[0] if called else usable[-1]
    if _looks_continuous(grid, column):
        likely = [grid.key(c) for c in usable[:5000] if _could_be_label(grid, c)]
        raise InvalidError(
            f"The label would be {grid.title(column)}, but that looks continuous: it has "
            f"{_distinct(grid, column):,} different values. Name the label with `label_column` or "
            "`label_index`. "
            + (f"Likely columns: {listed(likely)}." if likely else "No column looks like one."),
            column=grid.key(column),
            likely_columns=likely[:100],
        )
    rival = _rival(grid, called, usable)
    if rival is not None and rival != column and _could_be_label(grid, rival):
        grid.warnings.append(
            f"The label is {grid.title(column)}, {'by its name' if called else 'the last'}. If it "
            f"should be {grid.title(rival)} or another, give `label_column` or `label_index`."
        )
    return column


def _rival(grid: Grid, called: list[int], usable: list[int]) -> int | None:
    """A column that may have been meant instead: y is also a coordinate, and class a ticket's."""
    if not called:
        first = grid.columns[usable[0]]
        repeats_words = isinstance(first, Texts) and len(first.distinct) < len(grid.lines)
        return usable[0] if repeats_words else None
    name, last = str(grid.key(called[0])).casefold(), usable[-1]
    if name == "y":
        return last if any(x < called[0] for x in grid.search("x")) else None
    if name == "class" and len(called) == 1:
        return last if _distinct(grid, last) == 2 < _distinct(grid, called[0]) else None
    return next((column for column in called[1:] if column not in grid.search("y")), None)


def _is_blank(grid: Grid, column: int) -> bool:
    """An empty column with a name may be the label of a test file: that must not pass unseen."""
    name = grid.names[column] if grid.names else ""
    return (not name or name.startswith("Unnamed: ")) and is_empty(grid.columns[column])


def _distinct(grid: Grid, column: int) -> int:
    cells = grid.columns[column]
    if isinstance(cells, Texts):
        return len({cell.casefold() for cell in cells.counts()})
    return len(np.unique(cells.values[~np.isnan(cells.values)]))


def _looks_continuous(grid: Grid, column: int) -> bool:
    cells = grid.columns[column]
    distinct = _distinct(grid, column)
    mostly_unique = 2 * distinct > len(grid.lines)
    if isinstance(cells, Numbers):
        numeric, fractions = True, bool((cells.values > np.floor(cells.values)).any())
    else:
        numeric = all(map(is_number, cells.counts()))
        fractions = numeric and any(re.search(r"[.,]\d*[1-9]", cell) for cell in cells.distinct)
    if fractions and distinct > 2 and (distinct > 10 or mostly_unique):
        return True
    is_called_label = str(grid.key(column)).casefold() in LABEL_NAMES[:2]
    too_many = numeric and distinct > _MOST_UNNAMED_CLASSES and not is_called_label
    return too_many or (distinct > 10 and mostly_unique)


def _could_be_label(grid: Grid, column: int) -> bool:
    return 2 <= _distinct(grid, column) <= 10 and not _looks_continuous(grid, column)


def has_number_labels(grid: Grid, column: int, options: ReadOptions) -> bool:
    cells = grid.columns[column]
    if isinstance(cells, Numbers):
        return True
    if column in grid.nominal or column in grid.find_all(options.categorical, "categorical"):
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
        distinct, codes = np.unique(values.numbers(grid, column, options), return_inverse=True)
        labels = [_whole_if_exact(number) for number in distinct.tolist()]
    else:
        cells = values.texts(grid, column, options)
        labels, codes = _text_labels(grid, column, cells, options), cells.codes
    by_row = list(map(labels.__getitem__, codes.tolist()))
    return code_labels(by_row, limits, grid.title(column), bool(options.one_label))


def _whole_if_exact(number: float) -> Label:
    return int(number) if number.is_integer() and abs(number) < 1e16 else number


def _text_labels(grid: Grid, column: int, cells: Texts, options: ReadOptions) -> list[Label]:
    """The label that each of the distinct cells stands for."""
    if cells.booleans:
        return [cell == "true" for cell in cells.distinct]
    counts = cells.counts()
    rows = len(grid.lines)
    word_rows = sum(count for cell, count in counts.items() if not is_number(cell))
    is_stray = rows >= 5 and word_rows <= max(1, rows // 100)
    as_text = column in grid.find_all(options.categorical, "categorical")
    if column in grid.nominal:
        merges = len({shortest_form(cell) or cell for cell in counts}) < len(counts)
        as_text = as_text or merges or word_rows > 0
    if (word_rows == 0 or is_stray) and not as_text:
        read = np.empty(len(cells.distinct))
        advice = ", or name the column in `categorical` to take its labels as text"
        read[cells.codes] = values.numbers(grid, column, options, advice)
        return [
            int(cell) if re.fullmatch("[+-]?[0-9]{1,400}", cell) else _whole_if_exact(number)
            for cell, number in zip(cells.distinct, read.tolist(), strict=True)
        ]
    _refuse_doubtful(grid, column, cells, options)
    cells_read = _without_periods(grid, cells.distinct)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for cell, written in zip(cells_read, cells.distinct, strict=True):
        spellings[cell.casefold()][cell] += counts.get(written, 0)
    commonest = {key: group.most_common(1)[0][0] for key, group in spellings.items()}
    for key in [key for key, group in spellings.items() if len(group) > 1][:10]:
        grid.warnings.append(
            f"The labels {listed(list(spellings[key]))} differ only by case, and are taken as "
            f"one: {quoted(commonest[key])}."
        )
    if cells.padded:
        grid.warnings.append("Labels that differ only by surrounding spaces are taken as one.")
    return [commonest[cell.casefold()] for cell in cells_read]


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
