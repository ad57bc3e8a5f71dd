"""The table of recent traffic."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from novikoff.db.tables import JSON, Base
from novikoff.db.workspaces import InWorkspace
from novikoff.predicting.drift import Drift


class Traffic(InWorkspace, Base):
    """Counts of the rows that one version of a model was sent lately."""

    __tablename__ = "traffic"
    __table_args__ = (
        sa.ForeignKeyConstraint(
            ["name", "version"],
            ["model_versions.name", "model_versions.version"],
            ondelete="CASCADE",
        ),
    )

    name: Mapped[str] = mapped_column(primary_key=True)
    """As in `model_names`."""
    version: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[str]
    first_at: Mapped[datetime]
    last_at: Mapped[datetime] = mapped_column(index=True)
    drift: Mapped[Drift] = mapped_column(JSON)
    window_blob: Mapped[bytes] = mapped_column("counts", deferred=True)
