"""Keep a dataset's optional columns."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column(
        "datasets", sa.Column("optional_columns", sa.JSON(), nullable=False, server_default="[]")
    )
    op.add_column("datasets", sa.Column("optional_categories", sa.LargeBinary()))
    op.create_table(
        "optional_blocks",
        sa.Column("dataset_id", sa.Text(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("block", sa.BigInteger(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"],
            ["datasets.id"],
            name="optional_blocks_dataset_id_fkey",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("dataset_id", "position", "block", name="optional_blocks_key"),
    )
