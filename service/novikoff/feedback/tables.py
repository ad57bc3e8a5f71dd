"""The table of feedback."""

from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from novikoff.db.tables import JSON, now
from novikoff.db.workspaces import current_workspace
from novikoff.jobs.tables import PENDING, JobRow, Status


class FeedbackOutcome(StrEnum):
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
    """Its place among the model's batches. One that is queued again goes to the end."""
    is_orphan: Mapped[bool] = mapped_column(default=False, server_default=sa.false())
    """Whether its model has been deleted. Another may have the name by now."""
    key: Mapped[str | None]
    n_rows: Mapped[int]
    rows_blob: Mapped[bytes] = mapped_column("rows", deferred=True)
    warnings: Mapped[list[str]] = mapped_column(JSON)
    is_alone: Mapped[bool] = mapped_column(default=False)
    """Whether it is to be learned and judged by itself, as it is once it has been held."""
    is_forced: Mapped[bool] = mapped_column(default=False, server_default=sa.false())
    """Whether a person has asked to publish it, whatever the guard says."""
    base_run_id: Mapped[str | None]
    members: Mapped[list[str] | None] = mapped_column(JSON)
    """Once it leads: the run that is being improved on, and the batches that are learned."""
    run_id: Mapped[str | None]
    held_run_id: Mapped[str | None]
    """The run in which it was last held. This stays when the batch is learned again."""
    trials_blob: Mapped[bytes | None] = mapped_column("trials", deferred=True)
    """While it leads, the checkpoint of any cross-validation that the guard needs."""
    guard_seconds: Mapped[float] = mapped_column(default=0.0, server_default="0")
    """The time that this has taken."""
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
        return len(self.members or ()) + self.guard_seconds

    def end(self, status: Status = Status.SUCCEEDED, error: str | None = None) -> None:
        super().end(status, error)
        self.finished_at, self.trials_blob = now(), None


def batches_of(model: str) -> sa.Select[Feedback]:
    return sa.select(Feedback).filter_by(
        workspace=current_workspace(), model=model, is_orphan=False
    )


def pending_batches(model: str) -> sa.Select[Feedback]:
    """In the order in which they are to be learned."""
    return batches_of(model).where(Feedback.status.in_(PENDING)).order_by(Feedback.number)
