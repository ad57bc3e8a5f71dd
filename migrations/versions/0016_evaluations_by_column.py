"""Let a run have an evaluation for each column of a dataset, and keep the names of groups."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

_KEY = ["run_id", "dataset_id", "by_column"]


def upgrade() -> None:
    op.add_column(
        "datasets", sa.Column("group_names", sa.JSON(), nullable=False, server_default="[]")
    )
    # A checkpoint lacks the probabilities of the answers, so its evaluation starts again.
    op.execute("UPDATE evaluations SET counts = NULL, evaluated_rows = 0 WHERE counts IS NOT NULL")
    connection, view = op.get_bind(), None
    if connection.dialect.name == "sqlite":  # It makes the table anew, which a view would hinder.
        view = connection.scalar(
            sa.text("SELECT sql FROM sqlite_master WHERE name = 'evaluation_summaries'")
        )
        op.execute("DROP VIEW evaluation_summaries")
    with op.batch_alter_table("evaluations") as table:
        table.add_column(sa.Column("by_column", sa.Text(), nullable=False, server_default=""))
        table.drop_constraint("evaluations_one_run_id_dataset_id", type_="unique")
        table.create_unique_constraint("evaluations_one_run_id_dataset_id_by_column", _KEY)
    if view:
        op.execute(view)
