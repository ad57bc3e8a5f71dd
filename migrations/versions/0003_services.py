"""Add what other services and analysts build on: model names, materializations and summaries."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "model_names",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("run_id", sa.Text()),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="model_names_run_id_fkey"),
        sa.PrimaryKeyConstraint("name", name="model_names_key"),
    )
    op.create_index("model_names_by_run_id", "model_names", ["run_id"])
    op.create_table(
        "model_versions",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["name"], ["model_names.name"], name="model_versions_name_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("name", "version", name="model_versions_key"),
    )
    op.create_table(
        "materializations",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("from_step", sa.BigInteger(), nullable=False),
        sa.Column("every", sa.BigInteger(), nullable=False),
        sa.Column("counts", sa.JSON(), nullable=False),
        sa.Column("written_steps", sa.BigInteger(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("job_id", sa.Text()),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="materializations_run_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="materializations_key"),
    )
    op.create_index("materializations_by_run_id", "materializations", ["run_id"])
    op.create_index("materializations_by_job_id", "materializations", ["job_id"])
    _create_summaries()


def _param(kind: str, *path: str) -> str:
    if op.get_bind().dialect.name == "sqlite":
        value = f"json_extract(r.params, '$.{'.'.join(path)}')"
    else:
        value = f"r.params #>> '{{{','.join(path)}}}'"
    return f"CAST({value} AS {kind})"


def _create_summaries() -> None:
    op.execute(f"""
        CREATE VIEW run_summaries AS
        SELECT r.id AS run_id, r.name, r.dataset_id, d.name AS dataset_name, d.n_rows, d.n_features,
            {_param("TEXT", "algorithm")} AS algorithm,
            {_param("DOUBLE PRECISION", "learning_rate")} AS learning_rate,
            {_param("BOOLEAN", "fit_bias")} AS fit_bias,
            {_param("BIGINT", "max_epochs")} AS max_epochs,
            {_param("TEXT", "order")} AS row_order,
            {_param("BIGINT", "seed")} AS seed,
            {_param("TEXT", "kernel", "type")} AS kernel,
            {_param("TEXT", "predictor")} AS predictor,
            {_param("BOOLEAN", "standardize")} AS standardize,
            {_param("TEXT", "continue_from")} AS continue_from,
            r.status, r.error, r.converged, r.separable, r.training_accuracy, r.explanation,
            (SELECT CAST(sum(updates) AS BIGINT) FROM classifiers WHERE run_id = r.id) AS updates,
            (SELECT max(epochs) FROM classifiers WHERE run_id = r.id) AS epochs,
            r.train_seconds, r.created_at, r.started_at, r.finished_at
        FROM runs AS r JOIN datasets AS d ON d.id = r.dataset_id
        WHERE r.hidden_since IS NULL
    """)
    op.execute("""
        CREATE VIEW classifier_summaries AS
        SELECT c.run_id, c.classifier, c.classifier_index, c.updates, c.epochs, c.stop_reason,
            c.bias, c.training_errors, c.separable
        FROM classifiers AS c JOIN runs AS r ON r.id = c.run_id
        WHERE r.hidden_since IS NULL
    """)
    op.execute("""
        CREATE VIEW model_summaries AS
        SELECT name, version, run_id FROM model_names WHERE run_id IS NOT NULL
    """)
