"""The table of terms."""

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from novikoff.db.tables import JSON
from novikoff.jobs.tables import JobRow
from novikoff.terms.schemas import TermList


class Description(JobRow):
    """A trained run's terms. The views `term_summaries` and `term_points` unfold them."""

    __tablename__ = "descriptions"

    run_id: Mapped[str] = mapped_column(sa.ForeignKey("runs.id", ondelete="CASCADE"), unique=True)
    terms: Mapped[TermList | None] = mapped_column(JSON, deferred=True)
    average_blob: Mapped[bytes | None] = mapped_column("average", deferred=True)
