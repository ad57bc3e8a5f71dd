"""Let a worker say that it is behind a connection pooler."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.add_column(
        "workers", sa.Column("is_pooled", sa.Boolean(), nullable=False, server_default=sa.false())
    )
