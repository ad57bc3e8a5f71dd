"""Make a table of a file's columns, each with the use that it had in an earlier file."""

from dataclasses import replace
from typing import Any

import numpy as np

from novikoff.errors import listed, quoted
from novikoff.ingest.cell_text import distinct_names
from novikoff.ingest.columns.optional import as_written, date_style
from novikoff.ingest.columns.roles import ColumnRole
from novikoff.ingest.date_text import DATE_ORDERS
from novikoff.ingest.grid import Grid, Numbers, Texts
from novikoff.ingest.label.column import named_label
from novikoff.ingest.like.matching import find_slots, lacking_columns_fault
from novikoff.ingest.like.spellings import Spellings, categories_alike, labels_alike
from novikoff.ingest.like.template import Slot, Template
from novikoff.ingest.optional import OptionalColumn
from novikoff.ingest.options import COLUMN_LISTS, SPECIAL_COLUMNS, ReadOptions
from novikoff.ingest.sample import counts_of_part, unsampled
from novikoff.ingest.table import Table
from novikoff.ingest.training_table import Settled, checked_grid, settled_table
from novikoff.limits import Limits

Uses = dict[str, set[int]]
"""The columns that each option names, and under `label` the label."""


def dense_table_like(grid: Grid, options: ReadOptions, template: Template, limits: Limits) -> Table:
    grid, slots, uses = _in_earlier_order(checked_grid(grid), options, template)
    reading = _Reading(grid, options, template, uses)
    for column, slot in enumerate(slots):
        reading.settle(column, slot)
    table = settled_table(
        reading.finished_grid(), reading.finished_options(), limits, reading.settled
    )
    if reading.is_part:
        table.detected["is_like_sample"] = True
    if options.line_numbers:
        table.detected["counts"] = counts_of_part(table, grid, reading.written)
    if merged := reading.merged | table.detected.get("respelled_categories", {}):
        table.detected["respelled_categories"] = merged
    offered = [one for one in template.optional if "index" not in one]
    return replace(table, other_readings=[one for one in offered if one["name"] in reading.worded])


def _in_earlier_order(
    grid: Grid, options: ReadOptions, template: Template
) -> tuple[Grid, list[Slot], Uses]:
    """Give the columns their earlier order and names. New ones come last."""
    # A column that the file lacks may be in `drop`, to say that this is known.
    absent = {slot.name for slot in template.slots if slot.name in (options.drop or ())}
    absent = {name for name in absent if not grid.search(name)}
    options = replace(options, drop=[name for name in options.drop or () if name not in absent])
    uses = {option: grid.find_all(vars(options)[option], option) for option in COLUMN_LISTS}
    for option in SPECIAL_COLUMNS:
        if (name := vars(options)[option]) is not None:
            uses[option] = {grid.find(name, option)} if name else set()
    if grid.weights is not None:
        uses.setdefault("weight_column", set())
    named = named_label(grid, options)
    label = grid.label if named is None else named
    places = find_slots(grid, template, label, uses["drop"])
    pairs = list(zip(template.slots, places, strict=True))
    lacking = [slot for slot, place in pairs if place is None and slot.name not in absent]
    _check_none_is_needed(grid, lacking, uses)
    found = {place: slot for slot, place in pairs if place is not None}
    if label is None:
        slot, label = next((slot, place) for slot, place in pairs if slot.is_label)
        if label is None:
            advice = "Add it, or name the label with `label_column`."
            raise lacking_columns_fault([slot.name], grid.names or [], advice)
    own_names = distinct_names(grid.names or [""] * len(grid.columns))
    extra = [column for column in range(len(grid.columns)) if column not in found]
    if named in found and found[named].is_label and grid.names:
        found[named] = Slot(own_names[named], is_label=True)
    found |= {column: Slot(own_names[column]) for column in extra}
    uses["label"] = {label}
    if unused := [grid.key(c) for c in extra if not any(c in one for one in uses.values())]:
        grid.warnings.append(
            f"Left out {listed(unused)}, which the dataset in `like` does not have. `keep` "
            "overrides this."
        )
    moved = {column: at for at, column in enumerate(found)}
    grid = replace(
        grid,
        columns=[grid.columns[column] for column in found],
        names=template.features.names
        and ["" if slot.is_unnamed else slot.name for slot in found.values()],
        nominal=frozenset(moved[column] for column in grid.nominal),
        numeric=frozenset(moved[column] for column in grid.numeric),
        label=None,
    )
    return grid, list(found.values()), {n: {moved[c] for c in one} for n, one in uses.items()}


def _check_none_is_needed(grid: Grid, lacking: list[Slot], uses: Uses) -> None:
    """Row numbers without a name, as pandas and R write them, may come and go."""
    needed = [
        slot.name
        for slot in lacking
        if slot.feature is not None
        or slot.optional
        or (set(slot.special) - uses.keys() and not slot.is_unnamed)
    ]
    if needed:
        advice = "Add or rename columns. To do without one, name it in `drop`."
        raise lacking_columns_fault(needed, grid.names or [], advice)


class _Reading:
    """Collects the use of each column. One that the caller has given outranks the earlier one."""

    def __init__(self, grid: Grid, options: ReadOptions, template: Template, uses: Uses) -> None:
        self._grid = replace(grid, columns=list(grid.columns))
        self._options, self._template, self._uses = options, template, uses
        self._given = {option: set(columns) for option, columns in uses.items()}
        self._spoken_for = set[int]().union(*(one for n, one in uses.items() if n != "keep"))
        is_detected = "group_column" not in uses and "group_is_detected" in template.detected
        self.settled = Settled(groups_are_detected=is_detected)
        self.is_part = template.is_sample and bool(options.line_numbers)
        self.merged: dict[str, Spellings] = {}
        self.written: dict[int, Texts] = {}
        """In a part, the categories and labels before they were spelled as in the sample."""
        self.worded: set[str] = set()
        """The names of the features that are categories, as they were."""

    def settle(self, column: int, slot: Slot) -> None:
        if column in self._given["label"]:
            if slot.is_label:
                self._settle_label(column)
        elif slot.feature is not None:
            if column not in self._spoken_for:
                self._settle_feature(column, slot.name, slot.feature)
        elif not any(column in self._given[option] for option in COLUMN_LISTS):
            self._check_is_still_empty(column)
            self._uses["drop"].add(column)
            for option in set(slot.special) - self._given.keys():
                self._uses[option] = {column}
            if slot.optional and column not in self._spoken_for:
                self.settled.optional[column] = self._optional(column, slot.optional)

    def finished_grid(self) -> Grid:
        grid, earlier, roles = self._grid, self._template.detected, self.settled.roles
        worded = {column for column, role in roles.items() if role is ColumnRole.CATEGORIES}
        # A column that was read with the other mark has not kept its text, to be read again.
        is_read = any(isinstance(cells, Numbers) and cells.unsure for cells in grid.columns)
        is_alike = "skip_lines" in grid.detected and grid.detected.get("delimiter") == earlier.get(
            "delimiter"
        )
        if is_alike and earlier.get("decimal_is_known") and not is_read:
            self.settled.decimal = earlier["decimal"]
        return replace(grid, nominal=(grid.nominal - roles.keys()) | worded)

    def finished_options(self) -> ReadOptions:
        keys = {option: list(map(self._key, sorted(one))) for option, one in self._uses.items()}
        chosen: dict[str, Any] = {option: keys[option] for option in COLUMN_LISTS}
        chosen |= {option: next(iter(keys.get(option, ())), "") for option in SPECIAL_COLUMNS}
        (label,) = self._uses["label"]
        return replace(self._options, label_column=None, label_index=label, **chosen)

    def _check_is_still_empty(self, column: int) -> None:
        cells = self._grid.columns[column]
        if column in self._template.detected.get("empty_indices", ()):
            has_value = (
                ~np.isnan(cells.values)
                if isinstance(cells, Numbers)
                else cells.where(cells.counts().__contains__)
            )
            if has_value.any():
                complaint = "has a value, but none in the sample. Name it in `keep` or `drop`."
                raise unsampled(self._grid.fault(has_value, column, complaint), self._grid.lines)

    def _note_written(self, column: int) -> None:
        if self.is_part:
            written = as_written(self._grid.columns[column])
            self.written[column] = Texts(written.values, written.codes)

    def _key(self, column: int) -> str:
        """An option takes a position only if no column has that as its name."""
        return str(self._grid.key(column) if self._grid.search(str(column)) else column)

    def _settle_label(self, column: int) -> None:
        grid, template = self._grid, self._template
        merges = self._options.merge_labels
        is_spoken_for = merges is not None or column in self._given["categorical"]
        if is_spoken_for and not (merges and self.is_part):
            return
        if template.has_text_labels:
            self._note_written(column)
        grid.columns[column] = labels_alike(grid, column, template, self._options.gaps)
        if template.has_text_labels:
            self._uses["categorical"].add(column)
        else:
            self._options = replace(self._options, merge_labels=True)

    def _settle_feature(self, column: int, name: str, feature: int) -> None:
        grid, template = self._grid, self._template
        if feature in template.features.texts:
            self._uses["text"].add(column)
        elif feature in template.features.categories:
            self.settled.roles[column] = ColumnRole.CATEGORIES
            self.worded.add(name)
            self._note_written(column)
            cells, merged = categories_alike(grid, column, template, feature, self._options.gaps)
            grid.columns[column] = cells
            if merged:
                self.merged[name] = merged
            if new := sorted(cells.counts().keys() - template.features.categories[feature]):
                grid.warnings.append(
                    f"Column {quoted(name)} has categories that the dataset in `like` does not: "
                    f"{listed(new, 5)}."
                )
        else:
            self.settled.roles[column] = ColumnRole.NUMBERS

    def _optional(self, column: int, earlier: OptionalColumn) -> OptionalColumn:
        """Dates keep their style, unless a file of its own can only be read in another."""
        described = earlier.copy()
        described["index"] = column
        if (style := earlier.get("date_style")) is None or self.is_part:
            return described
        order = self._options.date_order or (style if style in DATE_ORDERS else None)
        own = date_style(self._grid, column, order)
        if own is not None and not (own == "plain" and style in DATE_ORDERS):
            described["date_style"] = own
        if own != style and {own, style} <= set(DATE_ORDERS):
            self._grid.warnings.append(
                f"The dates in {self._grid.title(column)} are read as {own}, where those of the "
                f"dataset in `like` were {style}."
            )
        return described
