"""The tables of scorings."""

from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, Session, mapped_column

from novikoff.db.tables import JSON, Base, owner_key
from novikoff.jobs.tables import JobRow, Status


class Scoring(JobRow):
    """Its rows outlive its run and its dataset, so neither is a foreign key."""

    __tablename__ = "scorings"

    name: Mapped[str | None]
    run_id: Mapped[str] = mapped_column(index=True)
    model: Mapped[str | None]
    version: Mapped[int | None]
    dataset_id: Mapped[str | None]
    file_bytes: Mapped[int | None]
    options: Mapped[dict[str, Any]] = mapped_column(JSON)
    """How to read the file, as `ReadOptions`."""
    wanted: Mapped[dict[str, Any]] = mapped_column(JSON)
    max_seconds: Mapped[float]
    seconds: Mapped[float] = mapped_column(default=0.0)
    progress: Mapped[float] = mapped_column(default=0.0)
    n_rows: Mapped[int] = mapped_column(default=0)
    n_failed: Mapped[int] = mapped_column(default=0)
    n_warned: Mapped[int] = mapped_column(default=0)
    warnings: Mapped[list[str]] = mapped_column(JSON, default=list)
    drift: Mapped[dict[str, Any] | None] = mapped_column(JSON)
    checkpoint_blob: Mapped[bytes | None] = mapped_column("checkpoint", deferred=True)
    hidden_since: Mapped[datetime | None] = mapped_column(index=True)
    """Set while its file is being stored, and while it is being deleted."""

    @property
    def progress_mark(self) -> float:
        return self.n_rows

    def abandon(self, session: Session) -> None:
        self.end(Status.FAILED, "Its run or its dataset was deleted before it had finished.")


class ScoringChunk(Base):
    """Some bytes of the file to score. They are deleted once the scoring has ended."""

    __tablename__ = "scoring_chunks"
    __table_args__ = ({"info": {"purged_at_once": 16}},)

    scoring_id: Mapped[str] = owner_key("scorings.id")
    chunk: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class ScoringBlock(Base):
    """Some consecutive rows of the result."""

    __tablename__ = "scoring_blocks"
    __table_args__ = ({"info": {"purged_at_once": 16}},)

    scoring_id: Mapped[str] = owner_key("scorings.id")
    end_row: Mapped[int] = mapped_column(primary_key=True)
    """The first row after them. Below 0 while a task has set the block aside."""
    content: Mapped[bytes]
