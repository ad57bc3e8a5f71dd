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
    guard_dataset_id: Mapped[str | None]
    guard_metric: Mapped[str | None]
    guard_max_drop: Mapped[float | None]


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
