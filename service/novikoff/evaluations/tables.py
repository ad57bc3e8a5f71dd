"""The table of evaluations."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from novikoff.db.tables import JSON
from novikoff.evaluations.schemas import Figures
from novikoff.jobs.tables import JobRow


class Evaluation(JobRow):
    """Neither a run that has ended nor a dataset changes, so no evaluation is made twice."""

    __tablename__ = "evaluations"
    __table_args__ = (sa.UniqueConstraint("run_id", "dataset_id", "by_column"),)

    run_id: Mapped[str] = mapped_column(sa.ForeignKey("runs.id", ondelete="CASCADE"))
    dataset_id: Mapped[str] = mapped_column(
        sa.ForeignKey("datasets.id", ondelete="CASCADE"), index=True
    )
    by_column: Mapped[str] = mapped_column(default="", server_default="")
    """Empty for none, since a unique constraint would take no two NULLs for equal."""
    deadline: Mapped[datetime]
    n_rows: Mapped[int]
    evaluated_rows: Mapped[int] = mapped_column(default=0)
    counts_blob: Mapped[bytes | None] = mapped_column("counts", deferred=True)
    """The job's checkpoint."""
    figures: Mapped[Figures | None] = mapped_column(JSON)
    error_facts: Mapped[dict[str, int] | None] = mapped_column(JSON)
    """What a problem adds to `error` for programs, such as the row at fault."""

    @property
    def progress_mark(self) -> float:
        return self.evaluated_rows
