"""Give `run_summaries` the parameters that choose a run's terms, as its last columns."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

# Each with its type, and what a run that was stored without it reads as.
_PARAMETERS = [
    ("curves", "BOOLEAN", "FALSE"),
    ("pairs", "BIGINT", "0"),
    ("monotone", "TEXT", "NULL"),
    ("use", "TEXT", "NULL"),
    ("word_pair_weight", "DOUBLE PRECISION", "1.0"),
]


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name == "sqlite":
        stored = sa.text("SELECT sql FROM sqlite_master WHERE name = 'run_summaries'")
        query = re.sub(r"^CREATE VIEW \w+ AS", "", connection.scalar(stored))
        op.execute("DROP VIEW run_summaries")
        create, field = "CREATE VIEW run_summaries", "json_extract(runs.params, '$.{name}')"
    else:
        query = connection.scalar(sa.text("SELECT pg_get_viewdef('run_summaries')"))
        # Replacing a view keeps the grants on it, but not its barrier.
        create = "CREATE OR REPLACE VIEW run_summaries WITH (security_barrier)"
        field = "CAST(runs.params ->> '{name}' AS {kind})"
    columns = ", ".join(
        f"coalesce({field.format(name=name, kind=kind)}, {default}) AS {name}"
        for name, kind, default in _PARAMETERS
    )
    op.execute(f"""
        {create} AS
        SELECT earlier.*, {columns}
        FROM ({query.removesuffix(";")}) AS earlier JOIN runs ON runs.id = earlier.run_id
    """)
