"""What the upload of a dataset decided, as a pattern for later files."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from novikoff.ingest.cell_text import distinct_names
from novikoff.ingest.optional import OptionalColumn
from novikoff.ingest.options import SPECIAL_COLUMNS, ReadOptions
from novikoff.ingest.table import Columns
from novikoff.learning.params import Label


@dataclass(frozen=True)
class Slot:
    """A column of the earlier file. One that has none of these uses was left out."""

    name: str
    is_label: bool = False
    feature: int | None = None
    """Its position among the features."""
    optional: OptionalColumn | None = None
    special: tuple[str, ...] = ()
    """Those of `SPECIAL_COLUMNS` that it was."""
    is_unnamed: bool = False
    """Whether its `name` is made up."""

    @property
    def is_stored(self) -> bool:
        return self.is_label or self.feature is not None or bool(self.optional or self.special)


@dataclass(frozen=True)
class Template:
    dataset_id: str
    features: Columns
    labels: list[Label]
    optional: list[OptionalColumn]

    @property
    def detected(self) -> Mapping[str, Any]:
        return self.features.detected

    @property
    def is_sample(self) -> bool:
        """Whether it was uploaded with `line_numbers`, and like no other dataset."""
        return "first_line" in self.detected and "like" not in self.detected

    @property
    def has_text_labels(self) -> bool:
        return isinstance(self.labels[0], str)

    @cached_property
    def slots(self) -> list[Slot]:
        """Give them in the order of the earlier file."""
        detected, features, left_out = self.detected, self.features, self._left_out()
        width = features.count + len(left_out) + 1
        label = detected.get("label_index", width - 1)
        optional = {one["index"]: one for one in self.optional if "index" in one}
        slots, positions = [], iter(range(features.count))
        for at in range(width):
            if at == label:
                slots.append(Slot(str(detected.get("label_column") or "label"), is_label=True))
            elif (key := left_out.get(at)) is not None:
                special = tuple(one for one in SPECIAL_COLUMNS if detected.get(one) == key)
                name = "" if key == str(at) and not self._has_numbers_as_names else key
                slots.append(Slot(name, optional=optional.get(at), special=special))
            else:
                position = next(positions)
                slots.append(Slot(features.name(position), feature=position))
        names = distinct_names([slot.name for slot in slots])
        return [
            replace(slot, name=name, is_unnamed=not slot.name)
            for slot, name in zip(slots, names, strict=True)
        ]

    def options_for(self, given: ReadOptions) -> ReadOptions:
        """Fill in those options that are not about single columns."""
        detected = self.detected
        inherited: dict[str, Any] = {
            "one_label": True,
            "header": detected.get("header"),
            "missing": detected["missing"] if detected.get("nan_is_missing") else None,
            **{name: detected.get(name) for name in ("missing_values", "date_order", "index_base")},
        }
        return replace(given, **{n: one for n, one in inherited.items() if vars(given)[n] is None})

    def hints_for(self, options: ReadOptions) -> ReadOptions:
        """Tell a format's reader which cells to keep as they are written, where 01 is not 1."""
        is_named = self.features.names is not None
        if is_named and options.label_column is None and options.label_index is None:
            options = replace(options, label_column=self.detected.get("label_column"))
        if self.features.sparse:
            return replace(options, has_hints=True)
        by_name = is_named and options.header is not False
        written, left_out = [], []
        for at, slot in enumerate(self.slots):
            is_worded = slot.feature is not None and not self.features.holds_numbers(slot.feature)
            if is_worded or "id_column" in slot.special or (slot.is_label and self.has_text_labels):
                written.append(slot.name if by_name else str(at))
            elif not slot.is_stored:
                left_out.append(slot.name)
        categorical, drop = (
            [*(options.categorical or ()), *written],
            [*(options.drop or ()), *left_out],
        )
        return replace(options, categorical=categorical, drop=drop, has_hints=True)

    @property
    def _has_numbers_as_names(self) -> bool:
        """Then a column that goes by its position had that name, and did not lack one."""
        return all(map(str.isdecimal, self.features.names or [""]))

    def _left_out(self) -> dict[int, str]:
        """Give the columns beside the features and the label, by their positions."""
        keys = self.detected.get("drop", [])
        if "n_columns" in self.detected:
            return dict(zip(self.detected["drop_indices"], keys, strict=True))
        # Rows that were sent as JSON have kept their positions only if they had no names.
        if self.features.names is None:
            return {int(key): key for key in keys}
        return dict(enumerate(keys, self.features.count))
