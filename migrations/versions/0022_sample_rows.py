"""Let a dataset remember the size of its sample, which its streamed runs depend on."""

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    op.add_column("datasets", sa.Column("sample_rows", sa.BigInteger()))
