"""Give the public tables a `workspace`, and on Postgres show each role only its own workspaces."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_VIEWS = ["run_summaries", "classifier_summaries", "evaluation_summaries", "model_summaries"]
_IS_READABLE = """
    '*' IN (SELECT workspace FROM readable_workspaces)
    OR workspace IN (SELECT workspace FROM readable_workspaces)
"""


def upgrade() -> None:
    op.add_column(
        "trace_steps", sa.Column("workspace", sa.Text(), nullable=False, server_default="default")
    )
    op.execute("""
        UPDATE trace_steps SET workspace = (SELECT workspace FROM runs WHERE id = run_id)
        WHERE run_id IN (SELECT id FROM runs WHERE workspace <> 'default')
    """)
    if op.get_bind().dialect.name == "sqlite":
        _extend_sqlite_views()
    else:
        _create_readable_workspaces()
        _extend_postgres_views()
        op.execute("ALTER TABLE trace_steps ENABLE ROW LEVEL SECURITY")
        op.execute(f"CREATE POLICY readable ON trace_steps USING ({_IS_READABLE})")


def _with_workspace(query: str) -> str:
    """Add the column at the end, so that the others keep their places."""
    return f"""
        SELECT summary.*, runs.workspace
        FROM ({query}) AS summary JOIN runs ON runs.id = summary.run_id
    """


def _extend_sqlite_views() -> None:
    connection = op.get_bind()
    for view in _VIEWS:
        statement = connection.scalar(
            sa.text(f"SELECT sql FROM sqlite_master WHERE name = '{view}'")
        )
        query = re.sub(r"^CREATE VIEW \w+ AS", "", statement)
        op.execute(f"DROP VIEW {view}")
        op.execute(f"CREATE VIEW {view} AS {_with_workspace(query)}")


def _extend_postgres_views() -> None:
    """Replacing a view keeps the grants on it, and the views that users have built on it."""
    connection = op.get_bind()
    for view in _VIEWS:
        query = connection.scalar(sa.text(f"SELECT pg_get_viewdef('{view}')")).removesuffix(";")
        # Without the barrier, a reader's own condition could be tried on rows that it may not
        # see, and quote them in an error.
        op.execute(f"""
            CREATE OR REPLACE VIEW {view} WITH (security_barrier) AS
            {_with_workspace(query)} WHERE {_IS_READABLE}
        """)


def _create_readable_workspaces() -> None:
    op.execute("""
        CREATE TABLE analyst_workspaces (
            role TEXT, workspace TEXT,
            CONSTRAINT analyst_workspaces_key PRIMARY KEY (role, workspace)
        )
    """)
    # A role that may read `runs` itself, as Novikoff's own does, has nothing to be kept from.
    # The cast fixes which table that is, or a reader's temporary `runs` would pass for it.
    op.execute("""
        CREATE VIEW readable_workspaces WITH (security_barrier) AS
        WITH given AS (
            SELECT workspace FROM analyst_workspaces JOIN pg_roles ON rolname = role
            WHERE pg_has_role(pg_roles.oid, 'USAGE')
            UNION
            SELECT '*' WHERE has_table_privilege(CAST('runs' AS regclass), 'SELECT')
        )
        SELECT workspace FROM given
        UNION ALL
        SELECT 'default' WHERE NOT EXISTS (SELECT FROM given)
    """)
    # The policy on `trace_steps` reads it with the rights of whoever asks.
    op.execute("GRANT SELECT ON readable_workspaces TO PUBLIC")
