"""Let a webhook be disabled, and index a long tag by its digest."""

import hashlib

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("webhooks", sa.Column("disabled_at", sa.DateTime(timezone=True)))
    op.add_column("webhooks", sa.Column("disabled_reason", sa.Text()))
    connection = op.get_bind()
    long = sa.text("SELECT DISTINCT term FROM run_terms WHERE length(term) > 500")
    for term in connection.scalars(long).all():
        connection.execute(
            sa.text("UPDATE run_terms SET term = :digest WHERE term = :term"),
            {"digest": hashlib.sha256(term.encode()).hexdigest(), "term": term},
        )
