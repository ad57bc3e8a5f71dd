"""The table of bounds."""

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from novikoff.bounds.questions import Question, Terms
from novikoff.datasets import Selection
from novikoff.db import blobs
from novikoff.db.tables import JSON
from novikoff.jobs.tables import JobRow
from novikoff.learning.margin.findings import Certificate


class Bound(JobRow):
    __tablename__ = "bounds"
    __table_args__ = (sa.UniqueConstraint("dataset_id", "fingerprint"),)

    dataset_id: Mapped[str] = mapped_column(sa.ForeignKey("datasets.id", ondelete="CASCADE"))
    terms: Mapped[Terms] = mapped_column("question", JSON)
    encoding_blob: Mapped[bytes | None] = mapped_column("encoding", deferred=True)
    selection_blob: Mapped[bytes | None] = mapped_column("selection")
    fingerprint: Mapped[str]
    """Of the question, which is made of the three columns before this one."""
    certificate_blob: Mapped[bytes | None] = mapped_column("certificate")
    search_seconds: Mapped[int | None]
    """The time that the search for the certificate was allowed, or -1 if it is provisional."""

    def question(self) -> Question:
        return Question(self.terms, Selection.unpack(self.selection_blob), self.encoding_blob)

    def certificate(self) -> Certificate | None:
        """Its rows are places in the selection."""
        blob = self.certificate_blob
        return None if blob is None else Certificate.from_dict(blobs.unpack(blob))
