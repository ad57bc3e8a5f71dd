"""Add workspaces, keys, guards, feedback, events, webhooks, and what finds and sorts runs."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

TEXT, WHOLE, REAL, JSON = sa.Text(), sa.BigInteger(), sa.Double[float](), sa.JSON()
TIME, BYTES = sa.DateTime(timezone=True), sa.LargeBinary()
_METRICS = ["accuracy", "balanced_accuracy", "f1", "roc_auc", "average_precision", "log_loss"]
_IN_WORKSPACES = ["datasets", "runs", "bounds", "materializations", "evaluations", "sweeps"]
_IN_WORKSPACES += ["audits", "model_names"]


def upgrade() -> None:
    for table in _IN_WORKSPACES:
        op.add_column(table, _workspace())
    _extend_runs()
    _index_names()
    _add("model_names", guard_dataset_id=TEXT, guard_metric=TEXT, guard_max_drop=REAL)
    _add("model_versions", cause=TEXT, rollback_to=WHOLE, key=TEXT)
    op.add_column(
        "model_versions", sa.Column("warnings", JSON, nullable=False, server_default="[]")
    )
    op.create_index("model_versions_by_run_id", "model_versions", ["run_id"])
    op.add_column("sweeps", sa.Column("tags", JSON, nullable=False, server_default="{}"))
    op.create_index("sweeps_by_best_run_id", "sweeps", ["best_run_id"])
    _create_jobs()
    _create_events()
    _create(
        "api_keys",
        *_required(name=TEXT, role=TEXT, workspace=TEXT, digest=TEXT),
        *_optional(revoked_at=TIME),
        sa.UniqueConstraint("digest", name="api_keys_one_digest"),
    )


def _extend_runs() -> None:
    for name, kind, default in (
        ("tags", JSON, "{}"),
        ("warnings", JSON, "[]"),
        ("steps_bytes", WHOLE, "0"),
    ):
        op.add_column("runs", sa.Column(name, kind, nullable=False, server_default=default))
    _add("runs", folded_name=TEXT, algorithm=TEXT, **dict.fromkeys(_METRICS, REAL))
    runs = sa.table(
        "runs",
        *_optional(params=JSON, validation=JSON, algorithm=TEXT, **dict.fromkeys(_METRICS, REAL)),
    )
    figures = {name: runs.c.validation[name].as_float() for name in _METRICS}
    algorithm = sa.func.coalesce(runs.c.params["algorithm"].as_string(), "perceptron")
    op.execute(runs.update().values(algorithm=algorithm, **figures))
    op.execute("""
        UPDATE runs SET steps_bytes = (
            SELECT coalesce(sum(120 + coalesce(length(CAST(weights AS TEXT)), 4)), 0)
            FROM trace_steps WHERE run_id = runs.id
        )
    """)
    op.create_index("runs_by_workspace", "runs", ["workspace", "id"])
    for name in ("algorithm", "training_accuracy", *_METRICS):
        op.create_index(f"runs_by_{name}", "runs", ["workspace", name, "id"])


def _index_names() -> None:
    terms = op.create_table(
        "run_terms",
        *_required(term=TEXT, run_id=TEXT),
        _belongs_to("runs", "run_terms", "run_id"),
        sa.PrimaryKeyConstraint("term", "run_id", name="run_terms_key"),
    )
    op.create_index("run_terms_by_run_id", "run_terms", ["run_id"])
    connection, folding = (
        op.get_bind(),
        sa.text("UPDATE runs SET folded_name = :name WHERE id = :id"),
    )
    for run_id, name in connection.execute(
        sa.text("SELECT id, name FROM runs WHERE name <> ''")
    ).all():
        folded = name.casefold()
        connection.execute(folding, {"name": folded, "id": run_id})
        if letters := {folded[start : start + 3] for start in range(len(folded) - 2)}:
            connection.execute(
                terms.insert(), [{"term": f"default {one}", "run_id": run_id} for one in letters]
            )


def _create_jobs() -> None:
    _create_job(
        "feedback",
        *_required(
            model=TEXT, number=WHOLE, n_rows=WHOLE, rows=BYTES, warnings=JSON, is_alone=sa.Boolean()
        ),
        *_optional(key=TEXT, base_run_id=TEXT, members=JSON, run_id=TEXT, errors_before=WHOLE),
        *_optional(outcome=TEXT, version=WHOLE, explanation=TEXT, finished_at=TIME),
        sa.UniqueConstraint(
            "workspace", "model", "number", name="feedback_one_workspace_model_number"
        ),
    )
    op.create_index("feedback_by_status", "feedback", ["status"])
    _create_job(
        "update_counts",
        *_required(run_id=TEXT, classifier_index=WHOLE, deadline=TIME, counted_steps=WHOLE),
        *_optional(counts=BYTES),
        _belongs_to("runs", "update_counts", "run_id"),
        sa.UniqueConstraint(
            "run_id", "classifier_index", name="update_counts_one_run_id_classifier_index"
        ),
    )


def _create_events() -> None:
    _create(
        "events",
        _workspace(),
        *_required(type=TEXT, data=JSON),
        *_optional(number=WHOLE),
        sa.UniqueConstraint("workspace", "number", name="events_one_workspace_number"),
    )
    _create(
        "webhooks",
        _workspace(),
        *_required(url=TEXT, secret=TEXT, done_number=WHOLE, failures=WHOLE, due_at=REAL),
        *_optional(types=JSON, holder=TEXT),
    )
    _create(
        "deliveries",
        _workspace(),
        *_required(webhook_id=TEXT, event_id=TEXT, type=TEXT, attempt=WHOLE, status=TEXT),
        *_optional(response_status=WHOLE, error=TEXT),
        _belongs_to("webhooks", "deliveries", "webhook_id"),
    )
    op.create_index("deliveries_by_webhook_id", "deliveries", ["webhook_id"])


def _create_job(table: str, *more: Any) -> None:
    _create(
        table,
        _workspace(),
        *_required(status=TEXT, attempt=WHOLE),
        *_optional(error=TEXT, job_id=TEXT),
        *more,
    )
    op.create_index(f"{table}_by_job_id", table, ["job_id"])


def _create(table: str, *more: Any) -> None:
    key = sa.PrimaryKeyConstraint("id", name=f"{table}_key")
    op.create_table(table, *_required(id=TEXT, created_at=TIME), *more, key)


def _add(table: str, **kinds: Any) -> None:
    for column in _optional(**kinds):
        op.add_column(table, column)


def _required(**kinds: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in kinds.items()]


def _optional(**kinds: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name, kind in kinds.items()]


def _workspace() -> sa.Column[str]:
    return sa.Column("workspace", TEXT, nullable=False, server_default="default")


def _belongs_to(owner: str, table: str, column: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        [column], [f"{owner}.id"], name=f"{table}_{column}_fkey", ondelete="CASCADE"
    )
