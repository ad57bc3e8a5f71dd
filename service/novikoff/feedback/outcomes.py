"""End batches as published or as held, in the transaction that decides which."""

from sqlalchemy.orm import Session

from novikoff import serving
from novikoff.context import Context
from novikoff.db import counters
from novikoff.feedback.tables import Feedback, FeedbackOutcome


def mark_published(batches: list[Feedback], run_id: str, version: int) -> None:
    others = f" with {len(batches) - 1:,} more" if len(batches) > 1 else ""
    for batch in batches:
        batch.outcome, batch.version, batch.run_id = FeedbackOutcome.PUBLISHED, version, run_id
        batch.explanation = (
            f"Learned{others} as version {version}. {batch.explanation or ''}".strip()
        )
        batch.end()


def mark_held(batch: Feedback, reasons: list[str]) -> None:
    batch.outcome, batch.held_run_id = FeedbackOutcome.HELD, batch.run_id
    batch.explanation = " ".join(reasons)
    batch.end()


def count_judged(context: Context, session: Session, batches: list[Feedback]) -> None:
    """Add to the model's counters. Call this first, so that no batch counts twice."""
    labels = " ".join(serving.entry_of(session, batches[0].model).counter_labels)
    new = [batch for batch in batches if batch.held_run_id is None]
    amounts = {
        ("model_feedback_rows", labels): sum(batch.n_rows for batch in new),
        ("model_feedback_errors", labels): sum(batch.errors_before or 0 for batch in new),
    }
    counters.add(context.database, session, amounts)
