"""The tables of traces."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, Session, mapped_column

from novikoff.db.tables import JSON, Base, find, owner_key
from novikoff.db.workspaces import InWorkspace
from novikoff.jobs.tables import JobRow
from novikoff.runs import Run


class TraceChunk(Base):
    __tablename__ = "trace_chunks"
    __table_args__ = (
        sa.Index(
            "trace_chunks_by_epoch", "run_id", "classifier_index", "closed_epochs", "last_step"
        ),
        {"info": {"purged_at_once": 500}},
    )

    run_id: Mapped[str] = owner_key("runs.id")
    classifier_index: Mapped[int] = mapped_column(primary_key=True)
    last_step: Mapped[int] = mapped_column(primary_key=True)
    closed_epochs: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class TraceStep(InWorkspace, Base):
    __tablename__ = "trace_steps"
    __table_args__ = ({"info": {"purged_at_once": 5000}},)

    run_id: Mapped[str] = owner_key("runs.id")
    classifier_index: Mapped[int] = mapped_column(primary_key=True)
    step: Mapped[int] = mapped_column(primary_key=True)
    classifier: Mapped[str]
    epoch: Mapped[int]
    row_index: Mapped[int | None]
    score: Mapped[float | None]
    weights: Mapped[list[float] | None] = mapped_column(JSON)
    bias: Mapped[float]


class Materialization(JobRow):
    """A request to write steps from_step, from_step + every, … into `trace_steps`."""

    __tablename__ = "materializations"

    run_id: Mapped[str] = mapped_column(sa.ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    from_step: Mapped[int]
    every: Mapped[int]
    counts: Mapped[list[int]] = mapped_column(JSON)
    """How many steps to write of each of the run's classifiers."""
    written_steps: Mapped[int] = mapped_column(default=0)

    @property
    def total_steps(self) -> int:
        return sum(self.counts)

    @property
    def to_step(self) -> int | None:
        return self.from_step + (max(self.counts) - 1) * self.every if self.total_steps else None

    @property
    def progress_mark(self) -> float:
        return self.written_steps

    def lock_owner(self, session: Session) -> None:
        find(session, Run, self.run_id, with_for_update={"read": True, "key_share": True})


class UpdateCount(JobRow):
    """How often a classifier of a run that has ended corrected each row."""

    __tablename__ = "update_counts"
    __table_args__ = (sa.UniqueConstraint("run_id", "classifier_index"),)

    run_id: Mapped[str] = mapped_column(sa.ForeignKey("runs.id", ondelete="CASCADE"))
    classifier_index: Mapped[int]
    deadline: Mapped[datetime]
    counted_steps: Mapped[int] = mapped_column(default=0)
    counts_blob: Mapped[bytes | None] = mapped_column("counts", deferred=True)

    @property
    def progress_mark(self) -> float:
        return self.counted_steps
