"""The tables of datasets."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, NotRequired, TypedDict

import msgspec
import sqlalchemy as sa
from sqlalchemy.orm import Mapped, column_property, mapped_column

from novikoff.db import blobs
from novikoff.db.tables import JSON, Base, new_id, now, owner_key
from novikoff.db.workspaces import InWorkspace
from novikoff.errors import InvalidError, listed, quoted
from novikoff.ingest.optional import OptionalColumn, UsedColumn, used_columns
from novikoff.learning.arrays import Integers
from novikoff.learning.params import Label

if TYPE_CHECKING:
    from novikoff.datasets.block import Block


class LabelCount(TypedDict):
    label: Label
    count: int


class Relabelling(TypedDict):
    row: int
    label: Label
    previous_label: Label


class AppendedDataset(TypedDict):
    dataset_id: str
    n_rows: int


class Changes(TypedDict):
    """What a revision changed. Rows go by their numbers in the parent."""

    drop_rows: list[int]
    relabel: list[Relabelling]
    append: Annotated[str | None, "The dataset whose rows now come last, unless it was a list."]
    appended_rows: int
    appended: NotRequired[Annotated[list[AppendedDataset], "The datasets of a list, in order."]]


class OptionalCategories(Base):
    """Those of a dataset's optional columns. Revisions that change none of them share the row."""

    __tablename__ = "optional_categories"

    id: Mapped[str] = mapped_column(primary_key=True)
    """That of the dataset that stored them."""
    content: Mapped[bytes]


class Sampled(NamedTuple):
    """Where the rows of a sample come from."""

    source: "Dataset"
    numbers: Integers
    """Those that they have in the source."""
    rows: "Block"
    is_stratified: bool
    """Whether some label has more than its share."""


class Dataset(InWorkspace, Base):
    """One that is not stored may be a *view*, which has optional columns among its features."""

    __tablename__ = "datasets"
    __allow_unmapped__ = True

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    name: Mapped[str | None]
    hidden_since: Mapped[datetime | None] = mapped_column(index=True)
    """Set while its blocks are being written or deleted."""
    n_rows: Mapped[int]
    n_features: Mapped[int]
    n_cells: Mapped[int] = mapped_column(server_default="0")
    """As the limit on cells counts them."""
    block_rows: Mapped[int]
    """About how many rows a block has."""
    sample_rows: Mapped[int | None]
    """About how many rows its sample has, once one has been drawn."""
    sparse: Mapped[bool]
    feature_names: Mapped[list[str] | None] = mapped_column(JSON)
    categories: Mapped[dict[str, list[str]]] = mapped_column(JSON)
    """The values of each category column, by its position."""
    text_columns: Mapped[list[int]] = mapped_column(JSON, default=list, server_default="[]")
    """Their positions."""
    optional_columns: Mapped[list[OptionalColumn]] = mapped_column(
        JSON, default=list, server_default="[]"
    )
    optional_categories_id: Mapped[str | None] = mapped_column(index=True)
    optional_categories: Mapped[bytes | None] = column_property(
        sa.select(OptionalCategories.content)
        .where(OptionalCategories.id == optional_categories_id)
        .correlate_except(OptionalCategories)
        .scalar_subquery(),
        expire_on_flush=False,
    )
    """Their categories by name, which stay compressed until a view needs them."""
    has_weights: Mapped[bool] = mapped_column(default=False, server_default=sa.false())
    has_groups: Mapped[bool] = mapped_column(default=False, server_default=sa.false())
    group_names: Mapped[list[str]] = mapped_column(JSON, default=list, server_default="[]")
    """Those of its largest groups."""
    has_ids: Mapped[bool] = mapped_column(default=False, server_default=sa.false())
    id_sample: Mapped[bytes | None] = mapped_column(deferred=True)
    """For many ids and no groups: enough of them to tell whether they repeat in another dataset."""
    parent_id: Mapped[str | None]
    """For a revision. The parent may have been deleted since."""
    changes: Mapped[Changes | None] = mapped_column(JSON, deferred=True)
    labels: Mapped[list[LabelCount]] = mapped_column(JSON)
    """In sort order. Elsewhere a label is its place here: its code."""
    sha256: Mapped[str]
    detected: Mapped[dict[str, Any]] = mapped_column(JSON)
    warnings: Mapped[list[str]] = mapped_column(JSON)
    created_at: Mapped[datetime] = mapped_column(default=now)

    sampled: Sampled | None = None
    """Set if it is the sample of a large dataset, or a view of that."""
    _viewed: "Dataset | None" = None
    _borrowed: dict[str, list[str]] | None = None
    """The categories that a view was given, by column."""

    @property
    def label_values(self) -> list[Label]:
        return [entry["label"] for entry in self.labels]

    @property
    def stored(self) -> "Dataset":
        """The dataset that it is a view or a sample of, or else itself."""
        return self.sampled.source if self.sampled else self.plain

    def stored_numbers(self, rows: Integers) -> Integers:
        """Give the numbers that these rows have in the `stored` dataset."""
        return self.sampled.numbers[rows] if self.sampled else rows

    @property
    def origin(self) -> tuple[object, ...]:
        """Two datasets that share it hold the same rows, in the same order."""
        return self.sha256, self.detected.get("sheet"), self.n_rows

    @property
    def categories_by_column(self) -> dict[int, list[str]]:
        return {int(column): values for column, values in self.categories.items()}

    def column_name(self, column: int) -> str:
        return self.feature_names[column] if self.feature_names else f"x{column}"

    @property
    def plain(self) -> "Dataset":
        """The dataset itself, which a view is of."""
        return self._viewed or self

    @property
    def stored_columns(self) -> list[OptionalColumn]:
        """The optional columns that have blocks. They come first in `optional_columns`."""
        return [one for one in self.optional_columns if "index" in one]

    @property
    def usable_columns(self) -> list[OptionalColumn]:
        return [one for one in self.optional_columns if one.get("date_style") != "unsettled"]

    @property
    def used_columns(self) -> list[UsedColumn]:
        return used_columns(self.detected)

    @property
    def date_columns(self) -> list[int]:
        return sorted(one["column"] for one in self.used_columns if one["kind"] == "date")

    @cached_property
    def cache_key(self) -> str:
        """A view has the id of its dataset, but other cells."""
        if self._viewed is None:
            return self.id
        made_of = self.used_columns, self.feature_names, self._borrowed
        return f"{self.id} {hashlib.sha256(msgspec.json.encode(made_of)).hexdigest()}"

    def using(self, names: Sequence[str] | None) -> "Dataset":
        """Give a view with just these optional columns, or for none the plain dataset.

        They follow the features in the file's order. One that is a feature too stays in its place.
        A view is not stored and has the `id` of its dataset, so a cache must go by `cache_key`.
        """
        usable = {one["name"] for one in self.usable_columns}
        for name in names or ():
            if name not in usable:
                raise InvalidError(
                    f"use: {self._why_not_usable(name)}", fields=["use"], column=name
                )
        return self.viewed([one for one in self.optional_columns if one["name"] in (names or ())])

    def viewed(
        self, wanted: Sequence[OptionalColumn], categories: Mapping[str, list[str]] = {}
    ) -> "Dataset":
        """Give a view with these columns, of these kinds, whatever the dataset took them for.

        One that it lacks is missing. `categories` serve for a column that has none of its own.
        """
        plain = self.plain
        if not wanted:
            return plain
        names = list(map(plain.column_name, range(plain.n_features)))
        places = {name: at for at, name in enumerate(names)}
        coded, texts = dict(plain.categories), set(plain.text_columns)
        used, borrowed = [], {}
        for one in wanted:
            name = one["name"]
            if (at := places.setdefault(name, len(names))) == len(names):
                names.append(name)
            used.append(UsedColumn(**one, column=at))
            own = coded.pop(str(at), None) or plain.categories_of(name)
            texts.discard(at)
            if one["kind"] == "text":
                texts.add(at)
            elif one["kind"] == "category":
                if own is None:
                    own = borrowed[name] = categories[name]
                coded[str(at)] = own
        view = plain.copied()
        view.n_features, view.categories, view.text_columns = len(names), coded, sorted(texts)
        if len(names) > plain.n_features:
            view.feature_names = names
        view.detected = plain.detected | {"used": used}
        if view.feature_names and not plain.feature_names:
            view.detected["names_are_made_up"] = True
        view._viewed, view._borrowed = plain, borrowed
        return view

    def copied(self) -> "Dataset":
        """Give one that is not stored."""
        mapped = sa.inspect(Dataset).column_attrs.keys()
        copy = Dataset(**{key: value for key, value in vars(self).items() if key in mapped})
        copy.sampled = self.sampled
        return copy

    def categories_of(self, name: str) -> list[str] | None:
        """Give those of an optional column, if it is stored as categories."""
        found = self._optional_categories.get(name)
        if isinstance(found, bytes):
            found = self._optional_categories[name] = blobs.unpack(found)["values"]
        return found

    @cached_property
    def _optional_categories(self) -> dict[str, bytes | list[str]]:
        return blobs.unpack(self.optional_categories) if self.optional_categories else {}

    def _why_not_usable(self, name: str) -> str:
        names = [one["name"] for one in self.optional_columns]
        if name in names:
            return (
                f"the dates in column {quoted(name)} do not show whether the day or the month "
                "comes first. Upload the file again with date_order=dmy or date_order=mdy, or with "
                "date_order=ymd if they start with the year."
            )
        known = f"Its optional columns are {listed(names)}." if names else "It has none."
        if name in (self.plain.feature_names or ()):
            return f"{quoted(name)} is a feature already, and no optional column. {known}"
        return f"the dataset has no optional column {quoted(name)}. {known}"


class BlockLink(Base):
    """Consecutive blocks that hold consecutive rows of a dataset. See `links.Link`."""

    __tablename__ = "block_links"

    dataset_id: Mapped[str] = owner_key("datasets.id")
    place: Mapped[int] = mapped_column(primary_key=True)
    source_id: Mapped[str] = mapped_column(index=True)
    first_block: Mapped[int]
    block_rows: Mapped[int]
    n_rows: Mapped[int]
    recoding: Mapped[bytes | None]


class DatasetBlock(Base):
    __tablename__ = "dataset_blocks"

    dataset_id: Mapped[str] = mapped_column(primary_key=True)
    """Its *source*: the dataset that stored it, which it may outlive."""
    block: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class OptionalBlock(Base):
    """The cells that one optional column has in the rows of a `DatasetBlock`."""

    __tablename__ = "optional_blocks"

    dataset_id: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    """The column's place in `optional_columns`."""
    block: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]
