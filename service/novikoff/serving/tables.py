"""The tables of named models."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from novikoff.db.tables import Base, now, owner_key


class ModelName(Base):
    __tablename__ = "model_names"

    name: Mapped[str] = mapped_column(primary_key=True)
    version: Mapped[int]
    run_id: Mapped[str | None] = mapped_column(sa.ForeignKey("runs.id"), index=True)
    """NULL once the name is deleted. The row stays, so that no version number is used twice."""


class ModelVersion(Base):
    __tablename__ = "model_versions"

    name: Mapped[str] = owner_key("model_names.name")
    version: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[str]
    """No foreign key, since the history outlives its runs."""
    created_at: Mapped[datetime] = mapped_column(default=now)
