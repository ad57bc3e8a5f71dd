"""Add tasks, which are the pieces of a job's work that other workers may do."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.create_table(
        "tasks",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False, server_default="default"),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("job_id", sa.Text()),
        sa.Column("attempt", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("owner_job_id", sa.Text(), nullable=False),
        sa.Column("input", sa.LargeBinary(), nullable=False),
        sa.Column("output", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("id", name="tasks_key"),
    )
    for column in ("job_id", "owner_job_id"):
        op.create_index(f"tasks_by_{column}", "tasks", [column])
    if op.get_bind().dialect.name == "postgresql":
        # An output is read once, so compressing it would only take time.
        op.execute("ALTER TABLE tasks ALTER COLUMN output SET STORAGE EXTERNAL")
