"""The table of audits."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from novikoff.audits.schemas import SuspectCounts
from novikoff.db.tables import JSON, now
from novikoff.jobs.tables import JobRow, Status


class Audit(JobRow):
    __tablename__ = "audits"

    dataset_id: Mapped[str] = mapped_column(
        sa.ForeignKey("datasets.id", ondelete="CASCADE"), index=True
    )
    positive_code: Mapped[int | None]
    """The place of the label that it was asked about, among the dataset's."""
    fit_bias: Mapped[bool]
    seed: Mapped[int]
    max_seconds: Mapped[float]
    seconds: Mapped[float] = mapped_column(default=0.0)
    explanation: Mapped[str | None]
    suspects: Mapped[SuspectCounts | None] = mapped_column(JSON)
    checkpoint_blob: Mapped[bytes | None] = mapped_column("checkpoint", deferred=True)
    classifiers_blob: Mapped[bytes | None] = mapped_column("classifiers", deferred=True)
    ranking_blob: Mapped[bytes | None] = mapped_column("ranking", deferred=True)
    """These two hold what has been found so far, ready to be shown."""
    finished_at: Mapped[datetime | None]

    @property
    def progress_mark(self) -> float:
        return self.seconds

    def end(self, status: Status = Status.SUCCEEDED, error: str | None = None) -> None:
        super().end(status, error)
        self.finished_at, self.checkpoint_blob = now(), None
