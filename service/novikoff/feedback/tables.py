"""The table of feedback."""

from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from novikoff.db.tables import JSON, now
from novikoff.jobs.tables import PENDING, JobRow, Status


class Outcome(StrEnum):
    PUBLISHED = "published"
    HELD = "held"


class Feedback(JobRow):
    """A batch. Of a model's pending batches only the first has a job, which leads the others."""

    __tablename__ = "feedback"
    __table_args__ = (
        sa.UniqueConstraint("workspace", "model", "number"),
        sa.Index("feedback_by_status", "status"),
    )

    model: Mapped[str]
    number: Mapped[int]
    """Its place among the model's batches."""
    key: Mapped[str | None]
    n_rows: Mapped[int]
    rows_blob: Mapped[bytes] = mapped_column("rows", deferred=True)
    warnings: Mapped[list[str]] = mapped_column(JSON)
    is_alone: Mapped[bool] = mapped_column(default=False)
    """Whether it was held together with others, and so is to be judged by itself."""
    base_run_id: Mapped[str | None]
    members: Mapped[list[str] | None] = mapped_column(JSON)
    """While it leads: the run that is being improved on, and the batches that are learned."""
    run_id: Mapped[str | None]
    errors_before: Mapped[int | None]
    outcome: Mapped[str | None]
    version: Mapped[int | None]
    explanation: Mapped[str | None]
    finished_at: Mapped[datetime | None]

    @classmethod
    def has_work_left(cls) -> sa.ColumnElement[bool]:
        return cls.status.in_(PENDING)

    @property
    def progress_mark(self) -> float:
        return len(self.members or ())

    def end(self, status: Status = Status.SUCCEEDED, error: str | None = None) -> None:
        super().end(status, error)
        self.finished_at = now()
