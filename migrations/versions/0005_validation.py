"""Add text, weights and groups to datasets, validation to runs, and sweeps."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column(
        "datasets", sa.Column("text_columns", sa.JSON(), nullable=False, server_default="[]")
    )
    for name in ("has_weights", "has_groups"):
        op.add_column(
            "datasets", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column("runs", sa.Column("validation", sa.JSON()))
    op.add_column("runs", sa.Column("calibration", sa.JSON()))
    op.add_column("runs", sa.Column("folds", sa.LargeBinary()))
    op.add_column("classifiers", sa.Column("objective", sa.JSON()))
