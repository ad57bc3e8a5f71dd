"""Give `run_summaries` a last column, `solver`."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name == "sqlite":
        stored = sa.text("SELECT sql FROM sqlite_master WHERE name = 'run_summaries'")
        query = re.sub(r"^CREATE VIEW \w+ AS", "", connection.scalar(stored))
        op.execute("DROP VIEW run_summaries")
        create, solver = "CREATE VIEW run_summaries", "json_extract(runs.params, '$.solver')"
    else:
        query = connection.scalar(sa.text("SELECT pg_get_viewdef('run_summaries')"))
        # Replacing a view keeps the grants on it, but not its barrier.
        create = "CREATE OR REPLACE VIEW run_summaries WITH (security_barrier)"
        solver = "runs.params ->> 'solver'"
    # A soft margin from before there were solvers went row by row.
    op.execute(f"""
        {create} AS
        SELECT earlier.*, coalesce(
            {solver}, CASE earlier.algorithm WHEN 'soft_margin' THEN 'coordinate' END
        ) AS solver
        FROM ({query.removesuffix(";")}) AS earlier JOIN runs ON runs.id = earlier.run_id
    """)
