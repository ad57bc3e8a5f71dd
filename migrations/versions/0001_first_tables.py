"""Create the tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "datasets",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("hidden_since", sa.DateTime(timezone=True)),
        sa.Column("n_rows", sa.BigInteger(), nullable=False),
        sa.Column("n_features", sa.BigInteger(), nullable=False),
        sa.Column("block_rows", sa.BigInteger(), nullable=False),
        sa.Column("sparse", sa.Boolean(), nullable=False),
        sa.Column("feature_names", sa.JSON()),
        sa.Column("categories", sa.JSON(), nullable=False),
        sa.Column("labels", sa.JSON(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("detected", sa.JSON(), nullable=False),
        sa.Column("warnings", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="datasets_key"),
    )
    op.create_index("datasets_by_hidden_since", "datasets", ["hidden_since"])
    op.create_table(
        "workers",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("beat_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="workers_key"),
    )
    op.create_table(
        "bounds",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("dataset_id", sa.Text(), nullable=False),
        sa.Column("question", sa.JSON(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("encoding", sa.LargeBinary()),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("job_id", sa.Text()),
        sa.Column("certificate", sa.LargeBinary()),
        sa.Column("search_seconds", sa.BigInteger()),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name="bounds_dataset_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="bounds_key"),
        sa.UniqueConstraint("dataset_id", "fingerprint", name="bounds_one_dataset_id_fingerprint"),
    )
    op.create_index("bounds_by_job_id", "bounds", ["job_id"])
    op.create_table(
        "dataset_blocks",
        sa.Column("dataset_id", sa.Text(), nullable=False),
        sa.Column("block", sa.BigInteger(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"],
            ["datasets.id"],
            name="dataset_blocks_dataset_id_fkey",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("dataset_id", "block", name="dataset_blocks_key"),
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("hidden_since", sa.DateTime(timezone=True)),
        sa.Column("dataset_id", sa.Text(), nullable=False),
        sa.Column("params", sa.JSON(), nullable=False),
        sa.Column("labels", sa.JSON(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("job_id", sa.Text()),
        sa.Column("attempt", sa.BigInteger(), nullable=False),
        sa.Column("encoding", sa.LargeBinary()),
        sa.Column("own_encoding", sa.Boolean(), nullable=False),
        sa.Column("zero_start", sa.Boolean(), nullable=False),
        sa.Column("train_seconds", sa.Double(), nullable=False),
        sa.Column("converged", sa.Boolean()),
        sa.Column("separable", sa.Boolean()),
        sa.Column("training_accuracy", sa.Double()),
        sa.Column("explanation", sa.Text()),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True)),
        sa.Column("finished_at", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], name="runs_dataset_id_fkey"),
        sa.PrimaryKeyConstraint("id", name="runs_key"),
    )
    op.create_index("runs_by_dataset_id", "runs", ["dataset_id"])
    op.create_index("runs_by_hidden_since", "runs", ["hidden_since"])
    op.create_index("runs_by_job_id", "runs", ["job_id"])
    op.create_index("runs_by_status", "runs", ["status"])
    op.create_table(
        "classifiers",
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("classifier_index", sa.BigInteger(), nullable=False),
        sa.Column("classifier", sa.Text(), nullable=False),
        sa.Column("label_code", sa.BigInteger(), nullable=False),
        sa.Column("updates", sa.BigInteger(), nullable=False),
        sa.Column("epochs", sa.BigInteger(), nullable=False),
        sa.Column("closed_epochs", sa.BigInteger(), nullable=False),
        sa.Column("stop_reason", sa.Text()),
        sa.Column("bias", sa.Double(), nullable=False),
        sa.Column("training_errors", sa.BigInteger()),
        sa.Column("separable", sa.Boolean()),
        sa.Column("oscillation", sa.JSON()),
        sa.Column("predictor", sa.LargeBinary()),
        sa.Column("checkpoint", sa.LargeBinary()),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="classifiers_run_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "classifier_index", name="classifiers_key"),
    )
    op.create_table(
        "trace_chunks",
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("classifier_index", sa.BigInteger(), nullable=False),
        sa.Column("last_step", sa.BigInteger(), nullable=False),
        sa.Column("closed_epochs", sa.BigInteger(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="trace_chunks_run_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint(
            "run_id", "classifier_index", "last_step", "closed_epochs", name="trace_chunks_key"
        ),
    )
    op.create_index(
        "trace_chunks_by_epoch",
        "trace_chunks",
        ["run_id", "classifier_index", "closed_epochs", "last_step"],
    )
    op.create_table(
        "trace_steps",
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("classifier_index", sa.BigInteger(), nullable=False),
        sa.Column("step", sa.BigInteger(), nullable=False),
        sa.Column("classifier", sa.Text(), nullable=False),
        sa.Column("epoch", sa.BigInteger(), nullable=False),
        sa.Column("row_index", sa.BigInteger()),
        sa.Column("score", sa.Double()),
        sa.Column("weights", sa.JSON()),
        sa.Column("bias", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="trace_steps_run_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "classifier_index", "step", name="trace_steps_key"),
    )
