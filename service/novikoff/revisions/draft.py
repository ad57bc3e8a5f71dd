"""A new dataset, made of the rows of others. It links to every block that does not change.

A block with a dropped or relabelled row is stored anew, so that a dropped row leaves the database
once no other dataset has it. So are the blocks of a part with other columns, since a link recodes
only labels and categories. Short neighbours are joined, so that rows that come one at a time end in
a few blocks.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.datasets import (
    Block,
    Blocks,
    Dataset,
    Link,
    NewTable,
    Recoding,
    describe_table,
    publishing,
)
from novikoff.errors import TooLargeError, quoted
from novikoff.ingest.optional import OptionalCells, Written
from novikoff.ingest.table import Table
from novikoff.learning.arrays import Integers
from novikoff.revisions.appending import conformed, has_columns_of, widened
from novikoff.revisions.census import Census, Codes
from novikoff.revisions.editing import head_of, table_of, with_rows
from novikoff.revisions.grouping import grouped
from novikoff.revisions.optional import has_other_styles, with_settled_styles

_BLOCKS_AT_ONCE = 16
# Some ten thousand million cells.
_MOST_BLOCKS = 100_000
_MOST_GROUP_NAMES = 1000


def _no_rows() -> Integers:
    return np.zeros(0, np.int64)


@dataclass(eq=False)
class DraftPart:
    """A stored dataset among the rows of the new one. Its rows go by their own numbers."""

    dataset: Dataset
    label_codes: Integers
    """The place of each of its labels among the draft's."""
    dropped: Integers = field(default_factory=_no_rows)
    relabelled: Integers = field(default_factory=_no_rows)
    """Both ascend."""
    new_labels: Integers = field(default_factory=_no_rows)


class _Stretch(NamedTuple):
    """Consecutive rows of a part, in whole blocks."""

    part: DraftPart
    start: int
    stop: int
    link: Link | None
    """None if they change."""

    def among(self, rows: Integers) -> slice:
        return slice(*rows.searchsorted([self.start, self.stop]))


class Draft:
    def __init__(self, context: Context, parent: Dataset) -> None:
        self._context, self._parent, self._blocks = context, parent, context.instance(Blocks)
        self.head = head_of(parent)
        """It has no rows. Its labels are the parent's, and then those that come."""
        self.parts = [DraftPart(parent, np.arange(len(parent.labels)))]
        self.group_column: str | None = None
        """If it is set, a part that has this column and no groups gets them from it."""
        self._tables: list[Table] = []

    def append(self, dataset: Dataset, label_codes: Integers) -> None:
        if has_other_styles(self.head, head_of(dataset)):
            ours, theirs = (
                table_of(self._context, one, 0, _BLOCKS_AT_ONCE * one.block_rows)
                for one in (self._parent, dataset)
            )
            self.head = with_settled_styles(self.head, ours, theirs)
        self.parts.append(DraftPart(dataset, label_codes))

    def append_rows(self, table: Table, label_codes: Integers) -> None:
        """These come after all the parts."""
        self._tables.append(replace(table, label_codes=label_codes[table.label_codes]))

    def finish(self, name: str | None, sha256: str, is_in_request: bool = False) -> "Finished":
        """Describe the dataset, or refuse it. No more than a few blocks are held at once."""
        if sum(len(self._blocks.layout(one.dataset).blocks) for one in self.parts) > _MOST_BLOCKS:
            raise TooLargeError(
                f"append: the dataset would have over {_MOST_BLOCKS:,} blocks of rows, which is "
                "the limit. Append fewer rows.",
                limit=_MOST_BLOCKS,
            )
        heads = {part: head_of(part.dataset) for part in self.parts}
        for one in (*heads.values(), *self._tables):
            self.head = widened(self.head, self._conformed(one))
        shared = [part for part in self.parts if self._is_shared(heads[part])]
        stretches = [x for part in self.parts for x in self._stretches(part, part in shared)]
        if is_in_request:
            self._check_rewritten([one for one in stretches if not one.link])
        census = self._census(stretches, shared)
        if self.group_column:
            self.head.detected["group_column"] = self.group_column
        if census.missing_cells or "missing_cells" in self.head.detected:
            self.head.detected["missing_cells"] = max(0, census.missing_cells)
        codes = census.codes(self.head, self._parent, self._context.limits)
        dataset = self._described(NewTable(codes.head, name, sha256), census, codes)
        pieces = self._pieces(_merged([*stretches, *self._tables], dataset.block_rows), codes)
        lenders = [part.dataset.id for part in self.parts]
        return Finished(dataset, publishing(self._context, dataset, pieces, lenders))

    def _check_rewritten(self, stretches: list[_Stretch]) -> None:
        """A request stores no more than an upload could."""
        each = ((one.stop - one.start, one.part.dataset) for one in stretches)
        cells = sum(count * whose.n_cells // whose.n_rows for count, whose in each)
        if cells <= (limit := self._context.limits.cells):
            return
        advice = "Change fewer rows at a time, and upload what you append `like` the parent"
        if self.group_column:
            advice = f"Its ids repeat, so upload with group_column={quoted(self.group_column)}"
        raise TooLargeError(
            f"The revision would store {cells:,} cells anew, and the limit is {limit:,}. {advice}, "
            "or raise NOVIKOFF_MAX_CELLS.",
            limit=limit,
        )

    def _conformed(self, table: Table) -> Table:
        return conformed(self.head, grouped(table, self.group_column, self.head))

    def _is_shared(self, head: Table) -> bool:
        is_grouped = grouped(head, self.group_column, self.head) is head
        return is_grouped and has_columns_of(self.head, head)

    def _stretches(self, part: DraftPart, is_shared: bool) -> Iterator[_Stretch]:
        layout = self._blocks.layout(part.dataset)
        changes = np.full(len(layout.blocks), not is_shared)
        changes[layout.block_of(np.concatenate([part.dropped, part.relabelled]))] = True
        for is_changed, numbers in groupby(layout.blocks, changes.__getitem__):
            first, *others = numbers
            blocks = range(first, first + 1 + len(others))
            if is_changed:
                for at in range(0, len(blocks), _BLOCKS_AT_ONCE):
                    yield _Stretch(part, *layout.rows_of(blocks[at:][:_BLOCKS_AT_ONCE]), None)
                continue
            start = layout.rows_of(blocks)[0]
            for link in layout.links_to(blocks):
                yield _Stretch(part, start, start := start + link.n_rows, link)

    def _load(self, part: DraftPart, start: int, stop: int, with_ids: bool = True) -> Table:
        table = table_of(self._context, part.dataset, start, stop)
        table = table if with_ids else replace(table, ids=None)
        return self._conformed(replace(table, label_codes=part.label_codes[table.label_codes]))

    def _census(self, stretches: list[_Stretch], shared: list[DraftPart]) -> Census:
        census, changed = Census(self.head.labels), [one for one in stretches if not one.link]
        for stretch in changed:
            # Making groups of ids is slow, and a part's first rows will do for their names.
            table = self._load(*stretch[:3], with_ids=stretch.start == 0)
            if stretch.part in shared:
                census.take_out(table)
            census.add(_edited(table, stretch))
            self.head = widened(self.head, table)
        for table in self._tables:
            census.add(self._conformed(table))
        changing = {one.part for one in changed}
        for part in shared:
            head = head_of(part.dataset)
            census.add_dataset(part.dataset, head, part.label_codes, part in changing)
        # A dropped row may have been the last of its category. The first other one ends the search.
        for part, start, stop, link in stretches:
            size = link.block_rows if link and part in changing else 0
            while size and start < stop and census.has_doubts:
                census.look_in(self._load(part, start, start := min(stop, start + size)))
                size = min(2 * size, _BLOCKS_AT_ONCE * part.dataset.block_rows)
        return census

    def _described(self, new: NewTable, census: Census, codes: Codes) -> Dataset:
        dataset, parent = describe_table(new), self._parent
        for code, count in zip(codes.labels.tolist(), census.counts.tolist(), strict=True):
            dataset.labels[code]["count"] += count  # A label that is gone adds 0.
        dataset.n_rows, dataset.parent_id = int(census.counts.sum()), parent.id
        dataset.n_cells = census.n_cells
        dataset.block_rows = max(self.parts, key=lambda x: x.dataset.n_rows).dataset.block_rows
        dataset.group_names = dataset.group_names[:_MOST_GROUP_NAMES]
        if dataset.optional_categories == parent.optional_categories:
            dataset.optional_categories_id = parent.optional_categories_id
        return dataset

    def _pieces(self, merged: list[list["_Rows"]], codes: Codes) -> Iterator[Table | Link]:
        @cache
        def recoding(part: DraftPart, earlier: Recoding | None) -> Recoding:
            later = codes.of_dataset(head_of(part.dataset), part.label_codes)
            return (earlier or Recoding({})).then(later)

        def table(rows: _Rows) -> Table:
            if isinstance(rows, Table):
                return codes.recoded(self._conformed(rows))
            return codes.recoded(_edited(self._load(*rows[:3]), rows))

        for first, *others in merged:
            if isinstance(first, _Stretch) and first.link and not others:
                yield replace(first.link, recoding=recoding(first.part, first.link.recoding))
            else:
                yield _joined([table(one) for one in (first, *others)])


class Finished(NamedTuple):
    dataset: Dataset
    publishing: AbstractContextManager[Session]
    """Stores it, and yields the transaction that makes it visible."""


_Rows = _Stretch | Table


def _n_rows(rows: _Rows) -> int:
    if isinstance(rows, Table):
        return len(rows.label_codes)
    return rows.stop - rows.start - len(rows.part.dropped[rows.among(rows.part.dropped)])


def _merged(pieces: list[_Rows], block_rows: int) -> list[list[_Rows]]:
    """Put short neighbours in one block, if the first has less than twice the rows of the second.

    So rows that come one at a time are stored a few times each, and stay in a few blocks.
    """
    merged: list[tuple[int, list[_Rows]]] = []
    for piece in filter(_n_rows, pieces):
        count, together = _n_rows(piece), [piece]
        while merged and merged[-1][0] < 2 * count and merged[-1][0] + count <= block_rows:
            earlier_count, earlier = merged.pop()
            count, together = earlier_count + count, earlier + together
        merged.append((count, together))
    return [together for _, together in merged]


def _edited(table: Table, stretch: _Stretch) -> Table:
    part, start = stretch.part, stretch.start
    codes, some = table.label_codes.copy(), stretch.among(part.relabelled)
    codes[part.relabelled[some] - start] = part.new_labels[some]
    kept = np.delete(np.arange(len(codes)), part.dropped[stretch.among(part.dropped)] - start)
    rows = replace(Block.of(table), label_codes=codes).take(kept)
    return with_rows(table, rows, [one.take(kept) for one in table.optional])


def _joined(tables: list[Table]) -> Table:
    optional = [
        OptionalCells(column[0].column, Written.joined([one.cells for one in column]))
        for column in zip(*(table.optional for table in tables), strict=True)
    ]
    return with_rows(tables[0], Block.joined(list(map(Block.of, tables))), optional)
