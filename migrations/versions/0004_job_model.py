"""Fence every kind of job alike, and add row selections, inherited traces and evaluations."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for table in ("bounds", "materializations"):
        op.add_column(
            table, sa.Column("attempt", sa.BigInteger(), nullable=False, server_default="0")
        )
    for table in ("bounds", "runs"):
        op.add_column(table, sa.Column("selection", sa.LargeBinary()))
    op.add_column("runs", sa.Column("trace_source_id", sa.Text()))
    op.create_index("runs_by_trace_source_id", "runs", ["trace_source_id"])
    op.create_table(
        "evaluations",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("dataset_id", sa.Text(), nullable=False),
        sa.Column("deadline", sa.DateTime(timezone=True), nullable=False),
        sa.Column("n_rows", sa.BigInteger(), nullable=False),
        sa.Column("evaluated_rows", sa.BigInteger(), nullable=False),
        sa.Column("counts", sa.LargeBinary()),
        sa.Column("figures", sa.JSON()),
        sa.Column("error_facts", sa.JSON()),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("job_id", sa.Text()),
        sa.Column("attempt", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="evaluations_run_id_fkey", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name="evaluations_dataset_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="evaluations_key"),
        sa.UniqueConstraint("run_id", "dataset_id", name="evaluations_one_run_id_dataset_id"),
    )
    op.create_index("evaluations_by_dataset_id", "evaluations", ["dataset_id"])
    op.create_index("evaluations_by_job_id", "evaluations", ["job_id"])
