"""Keep a summary with each run, and counts of the rows that models are sent.

Each run that has ended is listed in `backfills`, for a worker to give it its summary.
"""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("runs", sa.Column("summary", sa.LargeBinary()))
    _create_backfills()
    _create_traffic()


def _create_backfills() -> None:
    op.create_table(
        "backfills",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False, server_default="default"),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("job_id", sa.Text()),
        sa.Column("attempt", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("is_named", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="backfills_key"),
        sa.ForeignKeyConstraint(["id"], ["runs.id"], name="backfills_id_fkey", ondelete="CASCADE"),
    )
    op.create_index("backfills_by_job_id", "backfills", ["job_id"])
    op.execute("""
        INSERT INTO backfills (id, workspace, status, attempt, created_at, is_named)
        SELECT id, workspace, 'queued', 0, created_at,
            EXISTS (SELECT 1 FROM model_names WHERE model_names.run_id = runs.id)
        FROM runs
        WHERE job_id IS NULL AND hidden_since IS NULL AND status IN ('succeeded', 'cancelled')
    """)


def _create_traffic() -> None:
    op.create_table(
        "traffic",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False, server_default="default"),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("first_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("drift", sa.JSON(), nullable=False),
        sa.Column("counts", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("name", "version", name="traffic_key"),
        sa.ForeignKeyConstraint(
            ["name", "version"],
            ["model_versions.name", "model_versions.version"],
            name="traffic_name_fkey",
            ondelete="CASCADE",
        ),
    )
    op.create_index("traffic_by_last_at", "traffic", ["last_at"])
