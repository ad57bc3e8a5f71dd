"""Let a new run into the queue, or turn it away."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.errors import BusyError, ConflictError
from novikoff.operations import idempotency
from novikoff.operations.context import Context
from novikoff.storage.models import Run, Status


def admit(
    context: Context, session: Session, run_id: str, ticket: idempotency.Ticket | None
) -> None:
    """Call this in the transaction that adds the run, before it is added."""
    # First, so that a retry gets its run although that run has filled the queue.
    idempotency.remember(context, session, ticket, run_id)
    context.database.take_turns(session, b"admit")
    queued = sa.select(sa.func.count(Run.id)).filter_by(status=Status.QUEUED, hidden_since=None)
    limit = context.limits.queued_runs
    if session.execute(queued).scalar_one() >= limit:
        raise BusyError(
            f"{limit:,} runs are queued, which is the limit. Try again later, add workers, "
            "or raise NOVIKOFF_MAX_QUEUED_RUNS.",
            limit=limit,
        )


def check_trace_has_room(context: Context, parent: Run) -> None:
    limit = context.limits.trace_bytes
    if parent.trace_bytes >= limit:
        raise ConflictError(
            f"continue_from: the run's trace has reached the limit of {limit:,} bytes. Go on with "
            "another dataset, which begins a new trace, or raise NOVIKOFF_MAX_TRACE_BYTES.",
            limit=limit,
        )
