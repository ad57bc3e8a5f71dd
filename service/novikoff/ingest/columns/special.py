"""The columns that have a special use: text, weights, groups and ids."""

import hashlib
import heapq
import math
from collections.abc import Set
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np

from novikoff.errors import InvalidError, quoted
from novikoff.ingest.cell_text import number_text
from novikoff.ingest.columns import values
from novikoff.ingest.columns.ids import choose_group
from novikoff.ingest.columns.unnamed_ids import find_unnamed_ids
from novikoff.ingest.grid import UNSTORABLE, Column, Grid, Numbers
from novikoff.ingest.grid import Texts as WrittenCells
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.table import Detected, Table
from novikoff.learning.arrays import Floats
from novikoff.learning.cells import Texts
from novikoff.learning.params import Label
from novikoff.limits import Limits

NO_GROUP = 2**53 - 2**32
"""Groups go by numbers below this, so rows that have none can be given ones of their own."""
NAMED_GROUPS, _LONGEST_NAME = 100, 200


@dataclass(frozen=True)
class SpecialColumns:
    text: set[int]
    weights: int | None
    groups: int | None
    ids: int | None
    found_groups: bool = False
    """Whether the column of groups was detected. Then a row that has no id stands alone."""

    @classmethod
    def find(cls, grid: Grid, options: ReadOptions) -> Self:
        weights, groups, ids = (
            grid.find(name, option) if (name := getattr(options, option)) else None
            for option in ("weight_column", "group_column", "id_column")
        )
        return cls(grid.find_all(options.text, "text"), weights, groups, ids)

    @property
    def beside_features(self) -> set[int]:
        return {column for column in (self.weights, self.groups, self.ids) if column is not None}

    @property
    def all(self) -> set[int]:
        return self.text | self.beside_features

    def check_apart(self, grid: Grid, options: ReadOptions, label: int | None) -> None:
        ours: dict[str, Set[int | None]] = {
            "text": self.text,
            "weight_column": {self.weights},
            "group_column": {self.groups},
            "id_column": {self.ids} - {self.groups},
        }
        others: dict[str, Set[int | None]] = {
            "the label": {label},
            "categorical": grid.find_all(options.categorical, "categorical"),
        }
        pairs = [(a, b) for a, b in combinations((ours | others).items(), 2) if a[0] in ours]
        pairs.append((("text", self.text), ("drop", grid.find_all(options.drop, "drop"))))
        for (option, columns), (other, theirs) in pairs:
            for column in sorted(c for c in columns & theirs if c is not None):
                raise InvalidError(
                    f"{option} names {grid.title(column)}, which is also taken by {other}. Give "
                    "it one use.",
                    field=option,
                )

    def decisions(self, grid: Grid) -> Detected:
        found = Detected()
        if self.text:
            found["text"] = [str(grid.key(column)) for column in sorted(self.text)]
        if self.weights is not None:
            found["weight_column"] = str(grid.key(self.weights))
        if self.groups is not None:
            found["group_column"] = str(grid.key(self.groups))
        if self.found_groups:
            found["group_is_detected"] = True
        if self.ids is not None:
            found["id_column"] = str(grid.key(self.ids))
        return found

    def added_to(self, table: Table, grid: Grid, options: ReadOptions) -> Table:
        weights = (
            grid.weights if self.weights is None else read_weights(grid, self.weights, options)
        )
        ids = None if self.ids is None else read_text(grid, self.ids)
        table = with_groups(replace(table, weights=weights, ids=ids), self.groups_in(grid))
        if not options.line_numbers:
            return check_weights(table)
        # Other pieces of the file may give them weight, which the revision that joins them checks.
        if weightless := _weightless_labels(table):
            table.detected["weightless_labels"] = weightless
        return table

    def groups_in(self, grid: Grid) -> Column | None:
        if self.groups is None:
            return None
        cells = grid.columns[self.groups]
        gaps = np.isnan(cells.values) if isinstance(cells, Numbers) else cells.missing
        if gaps.any() and not self.found_groups:
            complaint = "is missing. Give each row a group, if need be its own."
            raise grid.fault(gaps, self.groups, complaint)
        return cells

    def or_detected_groups(self, grid: Grid, ids: list[int], options: ReadOptions) -> Self:
        """Unless the caller has spoken of groups, ids that repeat are the groups."""
        if options.group_column is not None:
            return self
        column = choose_group(grid, ids if self.ids is None else [self.ids, *ids])
        if column is None:
            return self
        grid.warnings.append(
            f"The ids in {grid.title(column)} repeat, so it is no feature, and rows with the same "
            "id stay on one side of every split. `group_column` names another column or, if it is "
            "empty, none."
        )
        return replace(self, groups=column, found_groups=True)

    def or_unnamed_groups(
        self, grid: Grid, features: list[int], label: int, options: ReadOptions
    ) -> Self:
        """Failing those, a feature whose values act as ids is the groups."""
        if options.group_column is not None or self.groups is not None:
            return self
        named = grid.find_all(options.keep, "keep") | self.text
        named |= grid.find_all(options.categorical, "categorical")
        column = find_unnamed_ids(grid, features, named | grid.nominal, label)
        if column is None:
            return self
        grid.warnings.append(
            f"The values in {grid.title(column)} seem to be ids: each repeats with one label, and "
            "their order says nothing about it. So it is no feature, and rows with the same id "
            "stay on one side of every split. `keep` overrides this."
        )
        return replace(self, groups=column, found_groups=True)

    def or_detected_ids(self, grid: Grid, found: list[int]) -> Self:
        """Of several columns of ids, take the first that has a name."""
        storable = [column for column in found if _may_name_rows(grid.columns[column])]
        best = min(storable, key=lambda column: grid.key(column) == column, default=None)
        return replace(self, ids=best) if self.ids is None else self


def _may_name_rows(cells: Column) -> bool:
    """Long cells that never repeat, such as sequences of DNA, are no ids."""
    if isinstance(cells, Numbers):
        return True
    is_short = max(map(len, cells.distinct)) <= Limits.name_characters
    return is_short and not UNSTORABLE.search("".join(cells.distinct))


def read_text(grid: Grid, column: int) -> Texts:
    """A missing cell is the empty text."""
    cells = grid.columns[column]
    if isinstance(cells, Numbers):
        return np.array(
            [number_text(x) if np.isfinite(x) else "" for x in cells.values.tolist()], object
        )
    if (rows := cells.where(UNSTORABLE.search)).any():
        raise grid.fault(rows, column, "holds a NUL or a broken character. Remove it.")
    return np.array(cells.distinct, object)[cells.codes]


def read_weights(grid: Grid, column: int, options: ReadOptions) -> Floats:
    weights = values.numbers(grid, column, replace(options, missing="mean"))
    for rows, fault in ((np.isnan(weights), "missing"), (weights < 0, "negative")):
        if rows.any():
            raise grid.fault(rows, column, f"is {fault}. Give each row a weight from 0 up.")
    return weights + 0.0


def with_groups(table: Table, cells: Column | None) -> Table:
    """A row whose cell is missing gets a group of its own."""
    if cells is None:
        return table
    largest = _largest_groups(cells)
    if isinstance(cells, Numbers):
        distinct, places = np.unique(cells.values, return_inverse=True)
        names = ["" if math.isnan(value) else number_text(value) for value in distinct.tolist()]
        cells = WrittenCells(names, places)
    numbers = np.array(list(map(group_number, cells.distinct)), np.int64)[cells.codes]
    alone = np.flatnonzero(cells.missing)
    numbers[alone] = NO_GROUP + alone
    texts = np.array([name.encode(errors="replace").decode() for name in cells.distinct], object)
    return replace(table, groups=numbers, group_names=largest, group_texts=texts[cells.codes])


def _largest_groups(cells: Column) -> list[str]:
    """Name them. Of groups that are as large, those whose names sort first come first."""
    if isinstance(cells, Numbers):
        values, sizes = np.unique(cells.values[~np.isnan(cells.values)], return_counts=True)
        largest = values[np.argsort(-sizes, kind="stable")[:NAMED_GROUPS]]
        return list(map(number_text, largest.tolist()))
    counts = cells.counts()
    names = heapq.nsmallest(NAMED_GROUPS, counts, key=lambda name: (-counts[name], name))
    return [name for name in names if len(name) <= _LONGEST_NAME and not UNSTORABLE.search(name)]


def group_number(name: str) -> int:
    """It is the same in every dataset, and small enough for any reader of JSON."""
    digest = hashlib.blake2b(name.encode(errors="replace"), digest_size=7).digest()
    return int.from_bytes(digest) >> 3


def check_weights(table: Table) -> Table:
    if weightless := _weightless_labels(table):
        raise InvalidError(weightless_complaint(weightless[0]))
    return table


def weightless_complaint(label: Label) -> str:
    return (
        f"Every row with the label {quoted(label)} has the weight 0. Give one of them a weight, "
        "or take those rows out."
    )


def _weightless_labels(table: Table) -> list[Label]:
    if table.weights is None:
        return []
    counts = np.bincount(table.label_codes[table.weights > 0], minlength=len(table.labels))
    return [table.labels[code] for code in np.flatnonzero(counts == 0)]
