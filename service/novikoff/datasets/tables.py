"""The tables of datasets."""

from datetime import datetime
from typing import Annotated, Any, TypedDict

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from novikoff.db.tables import JSON, Base, new_id, now, owner_key
from novikoff.db.workspaces import InWorkspace
from novikoff.learning.params import Label


class LabelCount(TypedDict):
    label: Label
    count: int


class Relabelling(TypedDict):
    row: int
    label: Label
    previous_label: Label


class Changes(TypedDict):
    """What a revision changed. Rows go by their numbers in the parent."""

    drop_rows: list[int]
    relabel: list[Relabelling]
    append: Annotated[str | None, "The dataset whose rows now come last."]
    appended_rows: int


class Dataset(InWorkspace, Base):
    __tablename__ = "datasets"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    name: Mapped[str | None]
    hidden_since: Mapped[datetime | None] = mapped_column(index=True)
    """Set while its blocks are being written or deleted."""
    n_rows: Mapped[int]
    n_features: Mapped[int]
    block_rows: Mapped[int]
    sparse: Mapped[bool]
    feature_names: Mapped[list[str] | None] = mapped_column(JSON)
    categories: Mapped[dict[str, list[str]]] = mapped_column(JSON)
    """The values of each category column, by its position."""
    text_columns: Mapped[list[int]] = mapped_column(JSON, default=list, server_default="[]")
    """Their positions."""
    has_weights: Mapped[bool] = mapped_column(default=False, server_default=sa.false())
    has_groups: Mapped[bool] = mapped_column(default=False, server_default=sa.false())
    has_ids: Mapped[bool] = mapped_column(default=False, server_default=sa.false())
    parent_id: Mapped[str | None]
    """For a revision. The parent may have been deleted since."""
    changes: Mapped[Changes | None] = mapped_column(JSON, deferred=True)
    labels: Mapped[list[LabelCount]] = mapped_column(JSON)
    """In sort order. Elsewhere a label is its place here: its code."""
    sha256: Mapped[str]
    detected: Mapped[dict[str, Any]] = mapped_column(JSON)
    warnings: Mapped[list[str]] = mapped_column(JSON)
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def label_values(self) -> list[Label]:
        return [entry["label"] for entry in self.labels]

    @property
    def categories_by_column(self) -> dict[int, list[str]]:
        return {int(column): values for column, values in self.categories.items()}

    def column_name(self, column: int) -> str:
        return self.feature_names[column] if self.feature_names else f"x{column}"


class DatasetBlock(Base):
    __tablename__ = "dataset_blocks"
    __table_args__ = ({"info": {"purged_at_once": 16}},)

    dataset_id: Mapped[str] = owner_key("datasets.id")
    block: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]
