"""Add text, weights and groups to datasets, validation to runs, and sweeps."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column(
        "datasets", sa.Column("text_columns", sa.JSON(), nullable=False, server_default="[]")
    )
    for name in ("has_weights", "has_groups"):
        op.add_column(
            "datasets", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column("runs", sa.Column("validation", sa.JSON()))
    op.add_column("runs", sa.Column("calibration", sa.JSON()))
    op.add_column("runs", sa.Column("folds", sa.LargeBinary()))
    op.add_column(
        "runs", sa.Column("validation_seconds", sa.Double(), nullable=False, server_default="0")
    )
    op.add_column("runs", sa.Column("validation_dataset_id", sa.Text()))
    op.create_index("runs_by_validation_dataset_id", "runs", ["validation_dataset_id"])
    op.add_column("classifiers", sa.Column("objective", sa.JSON()))
    _create_sweeps()
    _extend_summaries()


def _create_sweeps() -> None:
    op.create_table(
        "sweeps",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("dataset_id", sa.Text(), nullable=False),
        sa.Column("base", sa.JSON(), nullable=False),
        sa.Column("metric", sa.Text(), nullable=False),
        sa.Column("folds", sa.BigInteger(), nullable=False),
        sa.Column("split", sa.Text()),
        sa.Column("seed", sa.BigInteger(), nullable=False),
        sa.Column("max_seconds", sa.Double(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("candidates", sa.JSON(), nullable=False),
        sa.Column("heaviest", sa.JSON(), nullable=False),
        sa.Column("checkpoint", sa.LargeBinary()),
        sa.Column("best_checkpoint", sa.LargeBinary()),
        sa.Column("best_run_id", sa.Text()),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("job_id", sa.Text()),
        sa.Column("attempt", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name="sweeps_dataset_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="sweeps_key"),
    )
    op.create_index("sweeps_by_dataset_id", "sweeps", ["dataset_id"])
    op.create_index("sweeps_by_job_id", "sweeps", ["job_id"])


REAL = "DOUBLE PRECISION"
# The columns that `run_summaries` gains from a run's parameters: name, type, and path in the JSON.
_NEW_PARAMS = [
    ("max_seconds", REAL, "max_seconds"),
    ("positive_label", "JSON", "positive_label"),
    ("gamma", REAL, "kernel.gamma"),
    ("coef0", REAL, "kernel.coef0"),
    ("degree", "BIGINT", "kernel.degree"),
    ("landmarks", "BIGINT", "landmarks"),
    ("tolerance", REAL, "tolerance"),
    ("cost", REAL, "cost"),
    ("class_weight", "TEXT", "class_weight"),
    ("validation_fraction", REAL, "validation.fraction"),
    ("validation_folds", "BIGINT", "validation.folds"),
    ("validation_split", "TEXT", "validation.split"),
    ("patience", "BIGINT", "patience"),
    ("threshold", "TEXT", "threshold"),
    ("initial_weights", "TEXT", "initial_weights"),
    ("initial_bias", "TEXT", "initial_bias"),
]
_FIGURES = ["accuracy", "baseline_accuracy", "balanced_accuracy", "f1", "roc_auc"]
_FIGURES += ["average_precision", "log_loss"]


def _field(column: str, kind: str, path: str) -> str:
    """Read a value from JSON. A step of the path that is a number is a place in an array."""
    steps = path.split(".")
    if op.get_bind().dialect.name != "sqlite":
        return f"CAST({column} #>> '{{{','.join(steps)}}}' AS {'TEXT' if kind == 'JSON' else kind})"
    at = "$" + "".join(f"[{step}]" if step.isdigit() else f".{step}" for step in steps)
    value = f"json_extract({column}, '{at}')"
    if kind != "JSON":
        return f"CAST({value} AS {kind})"
    # A label of any type, as text. SQLite would give 1 for true.
    kind = f"json_type({column}, '{at}')"
    return f"CASE WHEN {kind} IN ('true', 'false') THEN {kind} ELSE CAST({value} AS TEXT) END"


def _param(kind: str, path: str) -> str:
    return _field("r.params", kind, path)


def _figures(column: str, prefix: str = "") -> str:
    paths = {name: name for name in _FIGURES}
    paths |= {"accuracy_low": "accuracy_interval.0", "accuracy_high": "accuracy_interval.1"}
    return ", ".join(f"{_field(column, REAL, at)} AS {prefix}{name}" for name, at in paths.items())


def _replace_view(name: str, query: str) -> None:
    """On Postgres this keeps the grants on it, and the views that users have built on it."""
    if op.get_bind().dialect.name == "sqlite":
        op.execute(f"DROP VIEW {name}")
        op.execute(f"CREATE VIEW {name} AS {query}")
    else:
        op.execute(f"CREATE OR REPLACE VIEW {name} AS {query}")


def _extend_summaries() -> None:
    params = ", ".join(f"{_param(kind, path)} AS {name}" for name, kind, path in _NEW_PARAMS)
    _replace_view(
        "run_summaries",
        f"""
        SELECT r.id AS run_id, r.name, r.dataset_id, d.name AS dataset_name, d.n_rows, d.n_features,
            {_param("TEXT", "algorithm")} AS algorithm,
            {_param(REAL, "learning_rate")} AS learning_rate,
            {_param("BOOLEAN", "fit_bias")} AS fit_bias,
            {_param("BIGINT", "max_epochs")} AS max_epochs,
            {_param("TEXT", "order")} AS row_order,
            {_param("BIGINT", "seed")} AS seed,
            {_param("TEXT", "kernel.type")} AS kernel,
            {_param("TEXT", "predictor")} AS predictor,
            {_param("BOOLEAN", "standardize")} AS standardize,
            {_param("TEXT", "continue_from")} AS continue_from,
            r.status, r.error, r.converged, r.separable, r.training_accuracy, r.explanation,
            (SELECT CAST(sum(updates) AS BIGINT) FROM classifiers WHERE run_id = r.id) AS updates,
            (SELECT max(epochs) FROM classifiers WHERE run_id = r.id) AS epochs,
            r.train_seconds, r.created_at, r.started_at, r.finished_at,
            {params}, r.validation_dataset_id,
            {_field("r.validation", "BIGINT", "n_rows")} AS validation_n_rows,
            {_figures("r.validation", "validation_")},
            {_field("r.validation", REAL, "threshold.probability")} AS threshold_probability
        FROM runs AS r JOIN datasets AS d ON d.id = r.dataset_id
        WHERE r.hidden_since IS NULL
        """,
    )
    _replace_view(
        "classifier_summaries",
        f"""
        SELECT c.run_id, c.classifier, c.classifier_index, c.updates, c.epochs, c.stop_reason,
            c.bias, c.training_errors, c.separable,
            {_field("c.objective", REAL, "primal")} AS primal,
            {_field("c.objective", REAL, "dual")} AS dual
        FROM classifiers AS c JOIN runs AS r ON r.id = c.run_id
        WHERE r.hidden_since IS NULL
        """,
    )
    op.execute(f"""
        CREATE VIEW evaluation_summaries AS
        SELECT e.id AS evaluation_id, e.run_id, e.dataset_id, d.name AS dataset_name, e.n_rows,
            {_figures("e.figures")}, e.created_at
        FROM evaluations AS e JOIN runs AS r ON r.id = e.run_id
            JOIN datasets AS d ON d.id = e.dataset_id
        WHERE e.status = 'succeeded' AND r.hidden_since IS NULL AND d.hidden_since IS NULL
    """)
