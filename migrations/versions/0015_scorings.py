"""Add scorings, with the files that they score and the rows that they give."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "scorings",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False, server_default="default"),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("job_id", sa.Text()),
        sa.Column("attempt", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("model", sa.Text()),
        sa.Column("version", sa.BigInteger()),
        sa.Column("dataset_id", sa.Text()),
        sa.Column("file_bytes", sa.BigInteger()),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("wanted", sa.JSON(), nullable=False),
        sa.Column("max_seconds", sa.Double(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("progress", sa.Double(), nullable=False),
        sa.Column("n_rows", sa.BigInteger(), nullable=False),
        sa.Column("n_failed", sa.BigInteger(), nullable=False),
        sa.Column("n_warned", sa.BigInteger(), nullable=False),
        sa.Column("warnings", sa.JSON(), nullable=False),
        sa.Column("drift", sa.JSON()),
        sa.Column("checkpoint", sa.LargeBinary()),
        sa.Column("hidden_since", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("id", name="scorings_key"),
    )
    for column in ("job_id", "run_id", "hidden_since"):
        op.create_index(f"scorings_by_{column}", "scorings", [column])
    for table, number in (("scoring_chunks", "chunk"), ("scoring_blocks", "end_row")):
        op.create_table(
            table,
            sa.Column("scoring_id", sa.Text(), nullable=False),
            sa.Column(number, sa.BigInteger(), nullable=False),
            sa.Column("content", sa.LargeBinary(), nullable=False),
            sa.PrimaryKeyConstraint("scoring_id", number, name=f"{table}_key"),
            sa.ForeignKeyConstraint(
                ["scoring_id"], ["scorings.id"], name=f"{table}_scoring_id_fkey", ondelete="CASCADE"
            ),
        )
        if op.get_bind().dialect.name == "postgresql":
            # Its own compression would take longer than the scoring does.
            op.execute(f"ALTER TABLE {table} ALTER COLUMN content SET STORAGE EXTERNAL")
