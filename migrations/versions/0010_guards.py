"""Guard every model, and keep a deleted model's feedback from a new one of its name."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

# A model's name is qualified outside the default workspace, and a batch's `model` never is.
_VERSIONS_OF_ITS_MODEL = """
    FROM model_versions WHERE model_versions.name = CASE feedback.workspace
        WHEN 'default' THEN feedback.model ELSE feedback.workspace || '/' || feedback.model END
"""


def upgrade() -> None:
    _extend_models()
    _extend_feedback()


def _extend_models() -> None:
    for name in ("first_version", "trusted_version"):
        op.add_column(
            "model_names", sa.Column(name, sa.BigInteger, nullable=False, server_default="1")
        )
    op.add_column(
        "model_names", sa.Column("is_guarded", sa.Boolean, nullable=False, server_default=sa.true())
    )
    for name in ("added_rows", "dataset_ids"):
        op.add_column("model_versions", sa.Column(name, sa.JSON))
    op.execute("""
        UPDATE model_names SET trusted_version = version, first_version = coalesce(
            (SELECT min(version) FROM model_versions WHERE name = model_names.name), 1
        )
    """)
    # A guard that was deleted left these behind.
    op.execute("""
        UPDATE model_names SET guard_metric = NULL, guard_max_drop = NULL
        WHERE guard_dataset_id IS NULL
    """)


def _extend_feedback() -> None:
    for name in ("is_orphan", "is_forced"):
        op.add_column(
            "feedback", sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())
        )
    op.add_column("feedback", sa.Column("held_run_id", sa.Text))
    op.add_column("feedback", sa.Column("trials", sa.LargeBinary))
    op.add_column(
        "feedback", sa.Column("guard_seconds", sa.Double, nullable=False, server_default="0")
    )
    op.execute(f"""
        UPDATE feedback SET is_orphan = true WHERE NOT EXISTS (
            SELECT 1 {_VERSIONS_OF_ITS_MODEL} AND model_versions.created_at <= feedback.created_at
        )
    """)
    failing = sa.text("""
        UPDATE feedback
        SET status = 'failed', error = 'The model was deleted.', job_id = NULL, finished_at = :now
        WHERE is_orphan AND status IN ('queued', 'running')
    """)
    op.execute(failing.bindparams(sa.bindparam("now", datetime.now(UTC), sa.DateTime(True))))
    op.execute("UPDATE feedback SET held_run_id = run_id WHERE outcome = 'held'")
    # A batch whose run was switched to by hand must not be published a second time.
    served = f"{_VERSIONS_OF_ITS_MODEL} AND model_versions.run_id = feedback.run_id"
    op.execute(f"""
        UPDATE feedback
        SET outcome = 'published', version = (SELECT min(model_versions.version) {served})
        WHERE outcome = 'held' AND NOT is_orphan AND EXISTS (SELECT 1 {served})
    """)
