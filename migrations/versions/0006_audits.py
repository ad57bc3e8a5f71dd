"""Add ids and parents to datasets, and audits."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column(
        "datasets", sa.Column("has_ids", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("datasets", sa.Column("parent_id", sa.Text()))
    op.add_column("datasets", sa.Column("changes", sa.JSON()))
    op.create_table(
        "audits",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("dataset_id", sa.Text(), nullable=False),
        sa.Column("positive_code", sa.BigInteger()),
        sa.Column("fit_bias", sa.Boolean(), nullable=False),
        sa.Column("seed", sa.BigInteger(), nullable=False),
        sa.Column("max_seconds", sa.Double(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("explanation", sa.Text()),
        sa.Column("suspects", sa.JSON()),
        sa.Column("checkpoint", sa.LargeBinary()),
        sa.Column("classifiers", sa.LargeBinary()),
        sa.Column("ranking", sa.LargeBinary()),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("job_id", sa.Text()),
        sa.Column("attempt", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name="audits_dataset_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="audits_key"),
    )
    op.create_index("audits_by_dataset_id", "audits", ["dataset_id"])
    op.create_index("audits_by_job_id", "audits", ["job_id"])
    # The search that ran out of time on these was a slower one, so they are to be tried again.
    op.execute("UPDATE bounds SET search_seconds = 0 WHERE search_seconds IS NOT NULL")
