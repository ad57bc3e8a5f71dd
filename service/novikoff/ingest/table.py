"""What every reader produces, and what it must know to read rows for a trained run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias, TypedDict

from novikoff.ingest.categories import CategoryCodes, merged_categories
from novikoff.ingest.date_text import DateStyle
from novikoff.ingest.gaps import Gaps
from novikoff.ingest.optional import OptionalCells, OptionalColumn, used_columns
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.cells import Cells, Texts
from novikoff.learning.params import Label

Places: TypeAlias = tuple[int | None, ...]
"""Where a row has each of a run's columns. None is an optional one that it lacks."""


class Detected(TypedDict, total=False):
    """What was decided about a file. It is stored and shown."""

    like: str
    format: str
    gzip: bool
    encoding: str
    delimiter: str
    sheet: str
    arrays: list[str]
    index_base: int
    header: bool
    skip_lines: int
    decimal: str | None
    decimal_is_known: bool
    date_order: str
    label_column: str | int | None
    label_index: int
    respelled_labels: dict[str, Label | None]
    respelled_categories: dict[str, dict[str, str]]
    drop: list[str]
    categorical: list[str]
    text: list[str]
    weight_column: str
    group_column: str
    group_is_detected: bool
    ungrouped: bool
    id_column: str
    missing: str
    missing_values: list[str]
    missing_cells: int
    nan_is_missing: bool
    n_columns: int
    drop_indices: list[int]
    first_line: int
    empty_indices: list[int]
    date_styles: dict[str, str]
    counts: dict[str, dict[str, int]]
    is_like_sample: bool
    weightless_labels: list[Label]
    feedback_window: int


@dataclass(frozen=True)
class Table:
    cells: Cells
    feature_names: list[str] | None
    """None if the source names none. They are then x0, x1, and so on."""
    labels: list[Label]
    """The distinct labels, at least two, in sort order."""
    label_codes: Integers
    """Each row's place in `labels`."""
    lines: Integers | None = None
    """Each row's line in its file, from 1."""
    detected: Detected = field(default_factory=Detected)
    warnings: list[str] = field(default_factory=list)
    categories: dict[int, list[str]] = field(default_factory=dict)
    """The sorted categories of each category column, by its position in `cells`."""
    weights: Floats | None = None
    groups: Integers | None = None
    """Rows of one group have the same code."""
    ids: Texts | None = None
    """What the file calls each row. A missing id is the empty text."""
    optional: list[OptionalCells] = field(default_factory=list)
    other_readings: list[OptionalColumn] = field(default_factory=list)
    """The category features that a run may take as words or as dates."""
    group_names: list[str] = field(default_factory=list)
    """Those of the largest groups."""
    group_texts: Texts | None = None
    """What the file calls each row's group. It is empty where that is not known."""


@dataclass(frozen=True)
class Columns:
    """The features of a training dataset. Keep one per run: it caches its look-up tables."""

    count: int
    names: list[str] | None
    """None means x0, x1, and so on."""
    categories: dict[int, list[str]]
    texts: tuple[int, ...] = ()
    """The positions of the text columns."""
    sparse: bool = False
    takes_missing: bool = False
    """Whether a missing number is filled in, as it was or would have been in training."""
    detected: Mapping[str, Any] = field(default_factory=dict)
    """The training file's `Detected`, as it was stored."""
    keeps_extra: bool = False
    """Whether sparse cells keep the features past `count`. They have no weight, but they do add
    to a distance."""

    @property
    def has_words(self) -> bool:
        return bool(self.categories or self.texts or self.dates)

    @cached_property
    def dates(self) -> dict[int, DateStyle]:
        used = used_columns(self.detected)
        return {one["column"]: one["date_style"] for one in used if "date_style" in one}

    @cached_property
    def optional(self) -> dict[int, int]:
        """The last columns, which a row may leave out, each with its place in the training file."""
        return {
            one["column"]: one["index"] for one in used_columns(self.detected) if "index" in one
        }

    @cached_property
    def n_required(self) -> int:
        return self.count - len(self.optional)

    @cached_property
    def required_names(self) -> list[str] | None:
        return self.names and self.names[: self.n_required]

    @cached_property
    def coded(self) -> frozenset[int]:
        """The columns whose cells stand for something else than a quantity."""
        return frozenset({*self.categories, *self.dates})

    def holds_numbers(self, position: int) -> bool:
        return position not in self.coded and position not in self.texts

    def name(self, position: int) -> str:
        return f"x{position}" if self.names is None else self.names[position]

    def key(self, position: int) -> str | int:
        """How messages name a feature."""
        return position if self.names is None else self.names[position]

    def position(self, name: str) -> int | None:
        if self.names is not None:
            return self._positions.get(name)
        # Ten million unnamed features are too many to list.
        digits = name[1:]
        if digits.isdecimal() and len(digits) < 19 and name == f"x{int(digits)}":
            return int(digits) if int(digits) < self.count else None
        return None

    def feature_places(self, width: int, may_have_label: bool = True) -> set[Places]:
        """Each way in which a row of `width` cells can hold the features.

        It may lack the training file's label, and the columns that are no features: all of those,
        or all but the optional ones that the run uses.
        """
        left_out = set(self.detected.get("drop_indices", ()))
        label = self.detected.get("label_index", self.count + len(left_out))
        trained_width = self.detected.get("n_columns", self.count + len(left_out) + 1)
        unused, readings = left_out | {label}, set()
        ignored = left_out - set(self.optional.values())
        for absent in (set(), {label}, ignored, ignored | {label}, left_out, unused):
            if trained_width - len(absent) == width and (may_have_label or label in absent):
                layout = (column for column in range(trained_width) if column not in absent)
                places = {column: at for at, column in enumerate(layout)}
                features = (at for column, at in places.items() if column not in unused)
                readings.add((*features, *map(places.get, self.optional.values())))
        return readings

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names or ())}

    @cached_property
    def gaps(self) -> Gaps:
        return Gaps(self.detected.get("missing_values"))

    @cached_property
    def category_codes(self) -> dict[int, CategoryCodes]:
        return {
            at: CategoryCodes(listed, self.gaps, merged_categories(self.detected, self.name(at)))
            for at, listed in self.categories.items()
        }

    @cached_property
    def longest_category(self) -> int:
        return max(map(len, self.all_categories), default=0)

    @cached_property
    def all_categories(self) -> frozenset[str]:
        return frozenset(category for listed in self.categories.values() for category in listed)
