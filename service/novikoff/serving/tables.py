"""The tables of named models."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from novikoff.db.tables import JSON, Base, now, owner_key
from novikoff.db.workspaces import InWorkspace


class ModelName(InWorkspace, Base):
    __tablename__ = "model_names"

    name: Mapped[str] = mapped_column(primary_key=True)
    """Outside the default workspace it is qualified, as in `team/spam`."""
    version: Mapped[int]
    run_id: Mapped[str | None] = mapped_column(sa.ForeignKey("runs.id"), index=True)
    """NULL once the name is deleted. The row stays, so that no version number is used twice."""
    first_version: Mapped[int] = mapped_column(default=1, server_default="1")
    """Above 1 if the name once belonged to a model that was deleted."""
    trusted_version: Mapped[int] = mapped_column(default=1, server_default="1")
    """The newest version that a person has answered for. Only a guard has passed those after it."""
    is_guarded: Mapped[bool] = mapped_column(default=True, server_default=sa.true())
    guard_dataset_id: Mapped[str | None]
    guard_metric: Mapped[str | None]
    guard_max_drop: Mapped[float | None]
    """Each of these three is NULL where the guard has its default."""

    @property
    def counter_labels(self) -> tuple[str, str]:
        """What its counters go by. Other processes may yet add to those of a deleted model."""
        name = plain_name(self.name)
        return self.workspace, name if self.first_version == 1 else f"{name}@{self.first_version}"


class ModelVersion(Base):
    __tablename__ = "model_versions"

    name: Mapped[str] = owner_key("model_names.name")
    version: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[str] = mapped_column(index=True)
    """No foreign key, since the history outlives its runs."""
    created_at: Mapped[datetime] = mapped_column(default=now)
    cause: Mapped[str | None]
    rollback_to: Mapped[int | None]
    key: Mapped[str | None]
    warnings: Mapped[list[str]] = mapped_column(JSON, default=list, server_default="[]")
    added_rows: Mapped[list[int] | None] = mapped_column(JSON)
    """If the job of feedback made it, how many rows of each label it has that are new."""
    dataset_ids: Mapped[list[str] | None] = mapped_column(JSON)
    """All that its run learned from, which holds even once a run that it continues is deleted."""


def plain_name(qualified_name: str) -> str:
    return qualified_name.rpartition("/")[2]
