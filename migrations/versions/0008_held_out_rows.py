"""Keep a run's held-out rows and scores, and start half-done measurements again."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("runs", sa.Column("held_out", sa.LargeBinary()))
    op.add_column("runs", sa.Column("held_out_scores", sa.LargeBinary()))
    op.add_column("sweeps", sa.Column("copies", sa.Text()))
    # Their folds were dealt, and their rows counted, in ways that can give a false figure.
    op.execute("UPDATE runs SET folds = NULL WHERE folds IS NOT NULL")
    op.execute("UPDATE evaluations SET counts = NULL, evaluated_rows = 0 WHERE counts IS NOT NULL")
    _restart_sweeps()


def _restart_sweeps() -> None:
    names = ("id", "status", "seconds", "checkpoint", "best_checkpoint")
    sweeps = sa.table("sweeps", *map(sa.column, names), sa.column("candidates", sa.JSON))
    pending = sa.select(sweeps.c.id, sweeps.c.candidates)
    pending = pending.where(sweeps.c.status.in_(["queued", "running"]))
    untried: dict[str, object] = {"status": "queued", "scores": []}
    untried |= dict.fromkeys(("error", "mean", "deviation"))
    for sweep_id, candidates in op.get_bind().execute(pending).all():
        op.get_bind().execute(
            sweeps.update()
            .where(sweeps.c.id == sweep_id)
            .values(
                candidates=[one | untried for one in candidates],
                seconds=0,
                checkpoint=None,
                best_checkpoint=None,
            )
        )
